#include "managers/git/skeleton.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/pnpm/pnpm.h"
#include "managers/workspaces.h"
#include "managers/yarn/yarn.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "tree/manifest.h"
#include "tree/spec.h"

#include <string.h>

/* A workspace's location goes to the manager as a pattern, so it may have no character of one. */
#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789@._-/ "

static const char *const groups[] = {"dependencies", "devDependencies", "optionalDependencies",
                                     "peerDependencies"};
static const char *const plain_fields[] = {"version", "peerDependenciesMeta"};
/* These hold specs. They are in package.json, in its "pnpm" or in a manager's settings. */
static const char *const choosing_fields[] = {"overrides", "resolutions", "packageExtensions", "catalog",
                                              "catalogs"};
/* In a lockfile these hold prose, unless they are the names of dependencies. */
static const char *const prose_fields[] = {"deprecated", "funding", "license"};

static bool is_regular(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool find_files(struct git_layout *layout, const char *source, const char *location, int depth,
                       struct error *err)
{
    auto_free char *dir = path_join(source, location);
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, dir, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *path = path_join(dir, name), *inner = tree_location_in(location, name);
        struct stat status;
        struct error broken; /* a test's fixture, say */
        if (lstat(path, &status) < 0 || str_equal(name, "node_modules") || str_equal(name, ".git"))
            continue;
        if (S_ISREG(status.st_mode) && str_equal(name, "package.json"))
            json_object_set_new(layout->manifests, location, manifest_read_leniently(path, &broken));
        else if (S_ISREG(status.st_mode) && (str_ends(name, ".tgz") || str_ends(name, ".tar.gz")))
            strv_add(&layout->archives, inner);
        else if (S_ISDIR(status.st_mode) && depth < DIR_MOST_DEPTH &&
                 !find_files(layout, source, inner, depth + 1, err))
            return false;
    }
    return true;
}

static bool find_members(struct git_layout *layout, const char *source, const char *top, struct error *err)
{
    auto_free char *dir = path_join(source, top), *settings = path_join(dir, PNPM_SETTINGS_FILE);
    auto_strv struct strv patterns = {0};
    free(layout->top);
    layout->top = str_copy(top);
    strv_free(&layout->members);
    if (manager_has_file(dir, PNPM_SETTINGS_FILE) && !is_regular(settings))
        return error_refuse(err, "its " PNPM_SETTINGS_FILE " is not a file");
    if (!workspaces_patterns(dir, json_object_get(layout->manifests, top), &patterns, err))
        return false;
    const char *location;
    const json_t *manifest;
    json_object_foreach (layout->manifests, location, manifest) {
        const char *member = top[0] ? path_below(location, top) : location;
        if (member && !member[strspn(member, PLAIN)] && workspaces_match(&patterns, member))
            strv_add(&layout->members, member);
    }
    return true;
}

json_t *git_layout_manifest(const struct git_layout *layout, const char *location)
{
    auto_free char *whole = str_format("/%s/%s", layout->top, location);
    path_clean(whole);
    return json_object_get(layout->manifests, whole + 1);
}

bool git_layout_read(struct git_layout *layout, const char *source, const char *path, const char *workspace,
                     struct error *err)
{
    auto_free char *clean = str_format("/%s", path);
    path_clean(clean);
    layout->manifests = json_object();
    layout->package = str_copy(clean + 1);
    if (!find_files(layout, source, "", 0, err) || !find_members(layout, source, "", err))
        return false;
    if (!json_object_get(layout->manifests, layout->package))
        return error_set(err, "its repository has no package.json that can be read in %s", clean);
    if (layout->package[0] && !strv_has(&layout->members, layout->package) &&
        !find_members(layout, source, layout->package, err))
        return false;
    if (!workspace || str_equal(json_text(git_layout_manifest(layout, ""), "name"), workspace))
        return true;
    strv_foreach (member, &layout->members) {
        if (str_equal(json_text(git_layout_manifest(layout, member), "name"), workspace)) {
            free(layout->package);
            layout->package = tree_location_in(layout->top, member);
            return true;
        }
    }
    return error_set(err, "its repository has no workspace named %s", workspace);
}

void git_layout_free(struct git_layout *layout)
{
    json_decref(layout->manifests);
    strv_free(&layout->archives);
    free(layout->package);
    free(layout->top);
    strv_free(&layout->members);
    *layout = (struct git_layout){0};
}

/* Whether a relative path goes above the repository, from a location in it. */
static bool climbs_out(const char *location, const char *path)
{
    auto_free char *whole = str_format("%s/%s", location, path);
    auto_strv struct strv parts = {0};
    strv_split(&parts, whole, '/');
    int depth = 0;
    strv_foreach (part, &parts) {
        depth += str_equal(part, "..") ? -1 : !str_equal(part, ".");
        if (depth < 0)
            return true;
    }
    return false;
}

/*
 * Whether any manager could take a part of the text for a path outside the repository, for code to run, or
 * for an address that is to get the registry's token. A spec may be wrapped in others, and encoded each time.
 */
static bool text_leads_out(const char *text, const char *location)
{
    static const char *const barred[] = {"\\",    "${",      "exec:",        "git+file",
                                         "git+/", "file://", "__archiveUrl", "::ext"};
    for (size_t i = 0; i < COUNT_OF(barred); i++)
        if (strcasestr(text, barred[i]))
            return true;
    const bool simple =
        str_starts(text, "link:") || str_starts(text, "file:") || str_starts(text, "workspace:");
    const char *first = simple ? strchr(text, ':') + 1 : text;
    if (strstr(text, "..") &&
        (first[strspn(first, PLAIN)] || strchr(first, ' ') || climbs_out(location, first)))
        return true;
    for (const char *at = text; *at; at++) {
        const bool starts = at == text || (unsigned char)at[-1] <= ' ' || (unsigned char)at[-1] > '~' ||
                            strchr(":@#&=!(,", at[-1]);
        const bool is_host =
            at > text && at[-1] == ':' && at[1] == '/' && at[2] != '/' &&
            ((at - text >= 4 && (str_starts(at - 4, "ssh:") || str_starts(at - 4, "git:"))) ||
             (at - text >= 5 && str_starts(at - 5, "http:")) ||
             (at - text >= 6 && str_starts(at - 6, "https:")));
        if (starts && ((*at == '/' && !is_host) || str_starts(at, "~/") || str_equal(at, "~")))
            return true;
    }
    auto_free char *decoded = spec_decode(text, strlen(text));
    return !str_equal(decoded, text) && text_leads_out(decoded, location);
}

/* The same for every key and string. In pnpm's lockfile, a workspace's paths start at the workspace. */
static bool leads_out(json_t *value, const char *location, bool importers)
{
    const char *key;
    size_t index;
    json_t *member;
    json_array_foreach (value, index, member)
        if (leads_out(member, location, false))
            return true;
    json_object_foreach (value, key, member) {
        const bool prose = json_is_string(member) && str_among(key, prose_fields, COUNT_OF(prose_fields)) &&
                           !spec_is_local(json_string_value(member));
        if (text_leads_out(key, "") || (!prose && leads_out(member, importers ? key : location,
                                                            str_equal(key, "importers") && !location[0])))
            return true;
    }
    return json_is_string(value) && text_leads_out(json_string_value(value), location);
}

/* A patch is left to the jail, or out. npm and Yarn 1 link a workspace for any range that it is in. */
static char *spec_for(const struct git_recipe *recipe, const char *spec)
{
    const char *patched = str_after(spec, "patch:"), *inner;
    if (patched) {
        auto_free char *whole = spec_decode(patched, strcspn(patched, "#"));
        free(spec_split(whole, &inner));
        return str_starts(inner, "patch:") ? str_copy("*") : str_copy(inner);
    }
    const bool has_protocol = recipe->fetcher == &pnpm_manager || recipe->fetcher == &yarn4_manager;
    return str_copy(!has_protocol && str_starts(spec, "workspace:") ? "*" : spec);
}

static json_t *vet_specs(const struct git_recipe *recipe, json_t *specs, const char *location, bool named)
{
    json_t *kept = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (specs, key, value) {
        auto_free char *spec = json_is_string(value) ? spec_for(recipe, json_string_value(value)) : NULL;
        auto_json json_t *copy = spec ? json_from_bytes(spec) : json_incref(value);
        if ((!named || (spec && spec_is_name(key))) && !text_leads_out(key, "") &&
            !leads_out(copy, location, false))
            json_object_set(kept, key, copy);
    }
    return kept;
}

static json_t *vet_choices(const struct git_recipe *recipe, const json_t *holder)
{
    json_t *kept = json_object();
    for (size_t i = 0; i < COUNT_OF(choosing_fields); i++)
        if (json_is_object(json_object_get(holder, choosing_fields[i])))
            json_object_set_new(kept, choosing_fields[i],
                                vet_specs(recipe, json_object_get(holder, choosing_fields[i]), "", false));
    return kept;
}

static json_t *vet_manifest(const struct git_recipe *recipe, const json_t *manifest, const char *location)
{
    json_t *kept = json_pack("{sb}", "private", true);
    const char *name = json_text(manifest, "name");
    if (name && spec_is_name(name))
        json_object_set_new(kept, "name", json_string(name));
    for (size_t i = 0; i < COUNT_OF(plain_fields); i++) {
        json_t *value = json_object_get(manifest, plain_fields[i]);
        if (value && !leads_out(value, "", false))
            json_object_set(kept, plain_fields[i], value);
    }
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (json_object_size(json_object_get(manifest, groups[i])))
            json_object_set_new(kept, groups[i],
                                vet_specs(recipe, json_object_get(manifest, groups[i]), location, true));
    return kept;
}

static bool write_in(const char *dir, const char *name, const json_t *value, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    return dir_make_all(dir, 0700, err) && json_write(path, value, JSON_INDENT(2), FILE_UNSYNCED, err);
}

/* With a `parse`, a file that it rejects or that leads out is not copied. */
static bool copy_file(const char *from, const char *to, const char *name, lockfile_parser *parse,
                      struct error *err)
{
    auto_free char *path = path_join(from, name), *copy = path_join(to, name), *dir = path_parent(copy);
    auto_buffer struct buffer content = {0};
    if (!is_regular(path))
        return true;
    if (!file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, err))
        return false;
    const char *bytes = buffer_text(&content);
    struct error broken; /* the manager resolves the ranges anew */
    auto_json json_t *lock = parse ? parse(name, bytes, content.length, &broken) : NULL;
    /* What the parsers here and a manager's may read differently: escapes, and more than one document. */
    if (parse && (!lock || leads_out(lock, "", false) || strstr(bytes, "\\x") || strstr(bytes, "\\u") ||
                  strstr(bytes, "\n---") || strstr(bytes, "<<<<<<<")))
        return true;
    return dir_make_all(dir, 0700, err) &&
           file_replace(copy, bytes, content.length, 0600, FILE_UNSYNCED, err);
}

/* Writes the choices in a settings file of the repository's, together with `more`. */
static bool write_settings(const struct git_recipe *recipe, const char *source, const char *root,
                           const char *name, json_t *more, struct error *err)
{
    auto_free char *path = path_join(source, name);
    auto_json json_t *declared = is_regular(path) ? yaml_read_settings(source, name, err) : json_object(),
                     *settings = vet_choices(recipe, declared);
    json_object_update(settings, more);
    return declared && write_in(root, name, settings, err);
}

static bool make_root(const struct git_layout *layout, const struct git_recipe *recipe, const char *source,
                      const char *root, const char *pinned, struct error *err)
{
    const json_t *original = git_layout_manifest(layout, "");
    auto_json json_t *manifest = vet_manifest(recipe, original, layout->top),
                     *members = json_from_strv(&layout->members);
    json_object_update_new(manifest, vet_choices(recipe, original));
    if (pinned)
        json_object_set_new(manifest, "packageManager", json_string(pinned));
    if (recipe->fetcher == &pnpm_manager) {
        json_object_set_new(manifest, "pnpm", vet_choices(recipe, json_object_get(original, "pnpm")));
        json_array_append_new(members, json_string("."));
        auto_json json_t *packages = json_pack("{sO}", "packages", members);
        return write_in(root, "package.json", manifest, err) &&
               write_settings(recipe, source, root, PNPM_SETTINGS_FILE, packages, err);
    }
    if (layout->members.count)
        json_object_set(manifest, "workspaces", members);
    return write_in(root, "package.json", manifest, err) &&
           (recipe->fetcher != &yarn4_manager ||
            write_settings(recipe, source, root, ".yarnrc.yml", NULL, err));
}

bool git_skeleton_make(const struct git_layout *layout, const struct git_recipe *recipe, const char *source,
                       const char *dir, const char *pinned, struct error *err)
{
    const char *location;
    const json_t *manifest;
    json_object_foreach (layout->manifests, location, manifest) {
        auto_free char *inner = path_join(dir, location);
        auto_json json_t *kept = vet_manifest(recipe, manifest, location);
        if (!write_in(inner, "package.json", kept, err))
            return false;
    }
    strv_foreach (archive, &layout->archives)
        if (!copy_file(source, dir, archive, NULL, err))
            return false;
    auto_free char *from = path_join(source, layout->top), *root = path_join(dir, layout->top);
    return make_root(layout, recipe, from, root, pinned, err) &&
           copy_file(from, root, recipe->lockfile, recipe->parse, err);
}
