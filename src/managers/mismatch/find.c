#include "managers/mismatch/find.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/formats/packument.h"
#include "managers/manager.h"
#include "managers/mismatch/caches.h"
#include "os/file.h"
#include "os/json_file.h"
#include "tree/manifest.h"
#include "tree/spec.h"

#include <string.h>

#define IMPLIED "node-gyp rebuild"
#define FLAG "hasInstallScript"

enum {
    MOST_MANIFEST_BYTES = 16 << 20,
    MOST_SHOWN = 200, /* bytes of a command */
};

struct search {
    const struct reading *reading;
    const struct manifest_cache *cache; /* or NULL */
    struct strv dirs;
    bool listed;
    struct strv flagging; /* those of `dirs` whose registry is seen to set hasInstallScript */
    const char *found_in; /* the one of `dirs` that the last release came from */
    json_t *mute;         /* by location, that directory for each manifest with no word on scripts */
};

/* {EVENT: COMMAND}. Publishing drops the usual path from before a command. */
static json_t *commands_of(const json_t *manifest)
{
    json_t *commands = json_object();
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++) {
        const char *command = json_text(json_object_get(manifest, "scripts"), lifecycle_name(event));
        if (command && command[0])
            json_object_set_new(commands, lifecycle_name(event),
                                json_from_bytes(str_after(command, "./node_modules/.bin/")
                                                    ?: str_after(command, "node_modules/.bin/") ?: command));
    }
    return commands;
}

/* What a package came with. */
struct tarball {
    json_t *commands;
    bool implied; /* its install command is only implied, by a binding.gyp */
    bool has_gyp; /* it has to do with node-gyp: publishing may have announced a binding.gyp that it lacks */
};

static void tarball_free(struct tarball *tarball)
{
    json_decref(tarball->commands);
}

static bool tarball_read(const struct reading *reading, const struct tree_package *package,
                         struct tarball *tarball)
{
    struct error unreadable;
    auto_json json_t *manifest = reading_manifest(reading, package->location, &unreadable);
    if (!manifest)
        return false;
    auto_free char *text = mem_check(json_dumps(manifest, JSON_COMPACT));
    tarball->has_gyp = strstr(text, "gyp");
    tarball->commands = commands_of(manifest);
    tarball->implied = package->scripts[TREE_INSTALL] && !json_object_get(tarball->commands, "install");
    if (tarball->implied)
        json_object_set_new(tarball->commands, "install", json_string(IMPLIED));
    return true;
}

/* Whether JSON may have an install script, or the flag for one. It spares parsing nearly every file. */
static bool may_name_script(const struct buffer *text)
{
    static const char *const marks[] = {"install\"", FLAG, "\\u006", "\\u007"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(buffer_text(text), text->length, marks[i], strlen(marks[i])))
            return true;
    return false;
}

/* As npm and most editors write a member. It too spares parsing. */
static bool spells_member(const struct buffer *text, const char *key, const char *value)
{
    auto_free char *member = str_format("\"%s\": \"%s\"", key, value ?: "");
    return memmem(buffer_text(text), text->length, member, strlen(member));
}

/*
 * Under npm, the tree's reader passes over the package.json of a package for which the lockfile announces no
 * script. This takes the file's claim, if that may differ from the lockfile, and tells if it may hide a
 * script.
 */
static bool skim_manifest(const struct reading *reading, struct tree_package *package)
{
    auto_free char *path = tree_location_in(package->location, "package.json");
    auto_buffer struct buffer text = {0};
    struct error unreadable;
    if (package->promise != TREE_PROMISES_NONE ||
        !file_read(reading->root, path, MOST_MANIFEST_BYTES, &text, &unreadable))
        return false;
    if (!spells_member(&text, "name", package->identity.name) ||
        !spells_member(&text, "version", package->identity.version)) {
        auto_json json_t *manifest =
            manifest_parse_leniently(path, buffer_text(&text), text.length, &unreadable);
        manifest_take_claim(package, manifest);
    }
    return may_name_script(&text);
}

static bool is_from_this_fetch(const struct reading *reading, const char *file)
{
    struct stat status;
    return stat(file, &status) == 0 && !file_time_is_before(status.st_mtim, reading->fetch_began);
}

/* With no checksum in common, the name and version have to do. */
static bool is_same_release(const json_t *release, const struct identity *identity)
{
    const char *checksum = json_text(json_object_get(release, "dist"), "integrity");
    return release && checksum_compare(checksum, identity->checksum) != CHECKSUM_DIFFERENT;
}

static json_t *read_release(struct search *search, const char *dir, const char *file,
                            const struct identity *identity, bool only_new)
{
    auto_buffer struct buffer text = {0};
    struct error absent;
    if ((only_new && !is_from_this_fetch(search->reading, file)) ||
        !file_read(AT_FDCWD, file, JSON_MOST_BYTES, &text, &absent) || (only_new && !may_name_script(&text)))
        return NULL;
    if (!search->cache->is_whole && !strv_has(&search->flagging, dir) &&
        strstr(buffer_text(&text), "\"" FLAG "\""))
        strv_add(&search->flagging, dir);
    auto_json json_t *release = packument_release(&text, identity->version);
    return is_same_release(release, identity) ? TAKE(release) : NULL;
}

/*
 * The registry's manifest of the package, if the manager has kept one; one with the commands if there is a
 * choice. For a package without scripts, only a file that this fetch wrote is worth the time.
 */
static json_t *find_release(struct search *search, const struct tree_package *package, bool only_new)
{
    const struct identity *identity = &package->identity;
    const struct project *project = search->reading->project;
    if (!search->cache || !identity->version || !spec_is_name(identity->name) ||
        (identity->kind != SOURCE_REGISTRY && !package->doubt))
        return NULL;
    if (!search->listed)
        search->cache->list_dirs(project, &search->dirs);
    search->listed = true;
    json_t *found = NULL;
    strv_foreach (dir, &search->dirs) {
        auto_strv struct strv files = {0};
        search->cache->list_files(project, dir, identity, &files);
        for (size_t i = 0; i < files.count && !json_object_get(found, "scripts"); i++) {
            json_t *release = read_release(search, dir, files.items[i], identity, only_new);
            if (!release)
                continue;
            json_decref(found);
            found = release;
            search->found_in = dir;
        }
    }
    return found;
}

/* The commands that a manifest announces; or true if it says only that there are some. */
static json_t *announcement_of(const json_t *release)
{
    auto_json json_t *commands = commands_of(release);
    return !json_object_size(commands) && json_is_true(json_object_get(release, FLAG)) ? json_true()
                                                                                       : TAKE(commands);
}

static bool announces_any(const json_t *expected)
{
    return json_is_true(expected) || json_object_size(expected);
}

/* Publishing adds the command that a binding.gyp implies, or does not; and the file may then be left out. */
static const char *kind_of_difference(const json_t *expected, const struct tarball *tarball)
{
    const size_t found = json_object_size(tarball->commands);
    if (!announces_any(expected))
        return found ? "unannounced" : NULL;
    if (json_is_true(expected))
        return found || tarball->has_gyp ? NULL : "missing";
    auto_json json_t *announced = json_deep_copy(expected);
    if (!json_object_get(tarball->commands, "install") && str_equal(json_text(announced, "install"), IMPLIED))
        json_object_del(announced, "install");
    if (json_equal(announced, tarball->commands))
        return NULL;
    return found ? "changed" : "missing";
}

static void note(struct tree_package *package, const char *kind, const char *source, json_t *expected,
                 const struct tarball *tarball)
{
    package->mismatch =
        json_pack("{so so so ss ss sO sO}", "name", json_from_bytes(package->identity.name), "version",
                  json_from_bytes(package->identity.version), "path", json_from_bytes(package->location),
                  "kind", kind, "source", source, "expected", expected, "found", tarball->commands);
}

static void compare(struct search *search, struct tree_package *package)
{
    const struct reading *reading = search->reading;
    const bool suspect =
        package->has_scripts || package->promise == TREE_PROMISES_SOME || skim_manifest(reading, package);
    if (!suspect && (package->promise || !reading->fetch_began.tv_sec))
        return;
    auto_json json_t *release = suspect ? NULL : find_release(search, package, true);
    AUTO(tarball_free) struct tarball tarball = {0};
    if ((!suspect && !release) || !tarball_read(reading, package, &tarball))
        return;
    const size_t found = json_object_size(tarball.commands);
    const bool only_implied = tarball.implied && found == 1;
    if (package->promise == TREE_PROMISES_NONE) {
        auto_json json_t *none = json_object();
        if (found && (!only_implied || package->identity.kind == SOURCE_REGISTRY))
            note(package, "unannounced", "lockfile", none, &tarball);
        return;
    }
    if (suspect)
        release = find_release(search, package, false);
    auto_json json_t *expected = release ? announcement_of(release) : NULL;
    /* npm sets its flag for any binding.gyp too, so the registry's word comes first. */
    const bool by_lockfile =
        package->promise == TREE_PROMISES_SOME && !json_object_size(expected) && (!expected || !found);
    if (by_lockfile) {
        json_decref(expected);
        expected = json_true();
    }
    if (!expected || (only_implied && !by_lockfile && search->cache->drops_flag))
        return;
    if (!announces_any(expected) && !search->cache->is_whole && !json_object_get(release, "scripts"))
        json_object_set_new(search->mute, package->location, json_from_bytes(search->found_in));
    const char *kind = kind_of_difference(expected, &tarball);
    if (kind)
        note(package, kind, by_lockfile ? "lockfile" : "registry", expected, &tarball);
}

/* A patch of the project's may change the scripts. */
static bool is_patched(const struct project *project, const struct tree_package *package)
{
    const char *key = package->lock_key ?: "";
    auto_free char *release = str_format("%s@%s", package->identity.name, package->identity.version ?: "");
    return strstr(key, "(patch_hash=") || strstr(key, "@patch:") ||
           json_object_get(json_object_get(project->manifest, "patchedDependencies"), release);
}

/* Many mirrors leave the flag out of every short manifest, and its absence then says nothing. */
static void excuse_mute_registries(const struct search *search)
{
    tree_foreach (package, search->reading->tree) {
        const char *dir = json_text(search->mute, package->location);
        if (dir && !strv_has(&search->flagging, dir))
            json_decref(TAKE(package->mismatch));
    }
}

void mismatches_find(const struct reading *reading)
{
    struct tree *tree = reading->tree;
    struct search search = {
        .reading = reading, .cache = reading->project->manager->manifest_cache, .mute = json_object()};
    tree_foreach (package, tree)
        if (reading->on_disk && package->role == TREE_INSTALLED && !package->stray &&
            package->identity.kind != SOURCE_BUNDLED && !is_patched(reading->project, package))
            compare(&search, package);
    excuse_mute_registries(&search);
    tree_foreach (package, tree)
        if (package->mismatch)
            strv_take(&tree->warnings, mismatch_describe(package));
    strv_free(&search.dirs);
    strv_free(&search.flagging);
    json_decref(search.mute);
}

json_t *mismatches_list(const struct tree *tree)
{
    json_t *list = json_array();
    tree_foreach (package, tree)
        if (package->mismatch)
            json_array_append(list, package->mismatch);
    return list;
}

static void add_commands(struct buffer *text, json_t *commands)
{
    const char *event, *separator = "";
    const json_t *command;
    if (!json_object_size(commands))
        buffer_adds(text, json_is_true(commands) ? "an install script" : "no install script");
    json_object_foreach (commands, event, command) {
        buffer_addf(text, "%s%s `%.*s%s`", separator, event, MOST_SHOWN, json_string_value(command),
                    json_string_length(command) > MOST_SHOWN ? "..." : "");
        separator = " and ";
    }
}

char *mismatch_describe(const struct tree_package *package)
{
    auto_free char *label = identity_label(&package->identity);
    json_t *found = json_object_get(package->mismatch, "found");
    auto_buffer struct buffer text = {0};
    buffer_addf(&text, "%s is not as announced: %s has ", label,
                str_equal(json_text(package->mismatch, "source"), "lockfile") ? "the lockfile"
                                                                              : "the registry's manifest");
    add_commands(&text, json_object_get(package->mismatch, "expected"));
    buffer_adds(&text, ", and the package has ");
    add_commands(&text, found);
    size_t taken = 0;
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        taken += package->identity.commands[event] != NULL;
    if (json_object_size(found))
        buffer_adds(&text, taken >= json_object_size(found)
                               ? ". Stockade goes by the package"
                               : ". As under npm, a script that the lockfile does not announce is not run");
    return buffer_take(&text);
}
