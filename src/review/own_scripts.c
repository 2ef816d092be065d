#include "review/compare.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "tree/manifest.h"
#include "tree/spec.h"

/* What any manager runs of the project's own during an install, beside a dependency's events. */
static const char *const own_events[] = {"pnpm:devPreinstall", "prepublish",      "preprepare",
                                         "postprepare",        "predependencies", "dependencies",
                                         "postdependencies"};

struct change *compare_commands(struct changes *changes, struct change_subject subject, const json_t *was,
                                json_t *now)
{
    bool gains = false, differs = false;
    const char *event;
    const json_t *command;
    json_object_foreach (now, event, command) {
        gains |= !json_object_get(was, event);
        differs |= !json_equal(json_object_get(was, event), command);
    }
    if (!differs)
        return NULL;
    struct change *change = gains ? changes_add(changes, CHANGE_SCRIPT, subject, "gains a script")
                                  : changes_add(changes, CHANGE_COMMANDS, subject, "has other commands");
    json_object_foreach (now, event, command) {
        if (json_equal(json_object_get(was, event), command))
            continue;
        auto_free char *label = str_format("%s was", event);
        if (json_text(was, event))
            change_add_detail(change, label, json_text(was, event));
        change_add_detail(change, event, json_string_value(command));
    }
    return change;
}

static json_t *commands_of(const struct tree_package *package)
{
    json_t *commands = manifest_scripts_to_json(package);
    for (size_t i = 0; i < COUNT_OF(own_events); i++) {
        const char *command = manifest_script(package->manifest, own_events[i]);
        if (command)
            json_object_set_new(commands, own_events[i], json_from_bytes(command));
    }
    return commands;
}

/* Yarn builds the directory behind a "portal:", and its lockfile's tree has no package for it. */
static void add_portal(json_t *all, const struct side *side, const char *top, const struct tree_package *from,
                       const struct tree_edge *edge)
{
    auto_free char *path = spec_path(edge->spec), *own = tree_path(&side->tree, from);
    auto_free char *dir = path_join(own, path);
    path_clean(dir);
    auto_free char *file = path_join(dir, "package.json"), *location = path_relative(side->tree.root, dir);
    struct error unreadable; /* Yarn then fails too */
    auto_json json_t *manifest = path_below(dir, top) ? manifest_read_leniently(file, &unreadable) : NULL;
    struct tree_package portal = {.role = TREE_INSTALLED};
    manifest_add_scripts(&portal, manifest, manifest && manager_has_file(dir, "binding.gyp"));
    if (!json_object_get(all, location))
        json_object_set_new_nocheck(all, location,
                                    json_pack("{s:o}", "commands", manifest_scripts_to_json(&portal)));
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        free(portal.scripts[event]);
}

/* {LOCATION: {"name", "commands"}} */
static json_t *list_directories(const struct side *side, const char *top)
{
    json_t *all = json_object();
    for (size_t i = 0; i < side->tree.count; i++) {
        const struct tree_package *package = &side->tree.packages[i];
        if (tree_is_dependency(package))
            continue;
        json_object_set_new_nocheck(all, package->location,
                                    json_pack("{s:o, s:o}", "name", json_from_bytes(package->identity.name),
                                              "commands", commands_of(package)));
        for (size_t j = 0; j < package->edge_count; j++)
            if (!package->edges[j].to && str_starts(package->edges[j].spec, "portal:"))
                add_portal(all, side, top, package, &package->edges[j]);
    }
    return all;
}

void compare_own_scripts(const struct comparison *comparison)
{
    auto_json json_t *before = list_directories(comparison->base, comparison->base_top);
    auto_json json_t *after = list_directories(comparison->work, comparison->work->project.git_top);
    auto_json json_t *moved = json_object();
    const char *location;
    json_t *directory;
    json_object_foreach (before, location, directory)
        if (!json_object_get(after, location))
            json_object_set(moved, json_text(directory, "name"), directory);
    json_object_foreach (after, location, directory) {
        const json_t *was =
            json_object_get(before, location) ?: json_object_get(moved, json_text(directory, "name"));
        auto_free char *name =
            str_format("%s%s", location[0] && location[0] != '.' ? "./" : "", location[0] ? location : ".");
        compare_commands(comparison->changes, (struct change_subject){.name = name},
                         json_object_get(was, "commands"), json_object_get(directory, "commands"));
    }
}
