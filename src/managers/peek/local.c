#include "managers/peek/local.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/peek/answer.h"
#include "managers/pnpm/pnpm.h"
#include "policy/semver.h"
#include "tree/manifest.h"
#include "tree/spec.h"

#include <string.h>

/* Yarn 3 and 4 write a path as it is from the package that asks for it, which ends the entry's key. */
static char *path_from_root(const char *key, const char *path)
{
    const char *parameters = strstr(key ?: "", "::"), *asker = strstr(parameters ?: "", "locator=");
    if (!asker)
        return str_copy(path);
    asker += strlen("locator=");
    auto_free char *locator = spec_decode(asker, strcspn(asker, "&"));
    const char *reference;
    free(spec_split(locator, &reference));
    const char *workspace = str_after(reference, "workspace:");
    char *joined = workspace ? path_join(workspace, path) : NULL;
    if (joined)
        path_clean(joined);
    return joined;
}

char *peek_local_path(const struct tree_package *package)
{
    return path_from_root(package->lock_key, package->identity.source ?: "");
}

void peek_directory(const struct peek_request *request, struct peek *peek)
{
    const struct tree_package *package = peek->package;
    const bool copied = package->role == TREE_INSTALLED;
    if (copied && (package->identity.kind != SOURCE_FILE || spec_is_archive(package->identity.source ?: "")))
        return;
    const struct peek_side *side = peek_side_of(request, peek);
    auto_free char *dir = copied ? peek_local_path(package) : str_copy(package->location);
    auto_free char *file = tree_location_in(dir ?: "", "package.json"),
                   *gyp = tree_location_in(dir ?: "", "binding.gyp");
    auto_buffer struct buffer text = {0}, gyp_text = {0};
    struct error broken;
    auto_json json_t *manifest =
        dir && peek_read_file(request, side, file, &text)
            ? manifest_parse_leniently(file, buffer_text(&text), text.length, &broken)
            : NULL;
    if (!manifest) {
        peek_give_up(peek, "the package.json in %s cannot be read", package->identity.source);
        return;
    }
    peek_answer(peek, PEEK_DIRECTORY, manifest, peek_read_file(request, side, gyp, &gyp_text));
    if (!copied)
        peek->scripts[TREE_PREPARE] = str_copy(manifest_script(manifest, "prepare"));
}

/* Which of these places counts depends on the manager's version, so none hides another. */
void peek_list_patches(const char *root, struct strv *paths, struct strv *keys)
{
    struct error broken; /* reading the project reports it */
    auto_json json_t *manifest = manifest_read_own(root, &broken);
    auto_json json_t *settings = yaml_read_settings(root, PNPM_SETTINGS_FILE, &broken);
    const json_t *const holders[] = {manifest, json_object_get(manifest, "pnpm"), settings}, *path;
    const char *key;
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        json_object_foreach (json_object_get(holders[i], "patchedDependencies"), key, path) {
            strv_add(paths, json_string_value(path) ?: "");
            if (keys)
                strv_add(keys, key);
        }
    }
}

/* Yarn's key is NAME@patch:INNER#FILE::PARAMETERS, with several files joined by "&". */
static void add_yarn_patches(const char *key, struct strv *files)
{
    const char *list = strstr(key, "@patch:") ? strchr(key, '#') : NULL;
    auto_free char *decoded =
        list ? spec_decode(list + 1, (size_t)((strstr(list, "::") ?: strchr(list, '\0')) - list - 1)) : NULL;
    auto_strv struct strv names = {0};
    strv_split(&names, decoded ?: "", '&');
    strv_foreach (flagged, &names) {
        const char *name = strchr(flagged, '!') ? strrchr(flagged, '!') + 1 : flagged;
        const char *rooted = str_after(name, "~/");
        if (!str_starts(name + (name[0] == '~'), "builtin<"))
            strv_take(files, rooted ? str_copy(rooted) : path_from_root(key, name) ?: str_copy(""));
    }
}

static void add_listed_patches(const struct strv *paths, const struct strv *keys,
                               const struct identity *identity, struct strv *files)
{
    for (size_t i = 0; i < keys->count; i++) {
        const char *range;
        auto_free char *name = spec_split(keys->items[i], &range);
        if (str_equal(name, identity->name) && (!range[0] || !identity->version || !semver_is_range(range) ||
                                                semver_satisfies(identity->version, range)))
            strv_add(files, paths->items[i]);
    }
}

/* Whether it touches a binding.gyp, or a line of a package.json that can have to do with scripts. */
static bool may_change_scripts(const struct buffer *patch)
{
    static const char *const signs[] = {"install", "scripts", "gyp", "\\"};
    auto_strv struct strv lines = {0};
    strv_split(&lines, buffer_text(patch), '\n');
    bool has_manifest = false, has_sign = false;
    strv_foreach (line, &lines) {
        const bool heading = str_starts(line, "+++") || str_starts(line, "---") || !strchr("+- @", line[0]);
        if (heading &&
            (strstr(line, "binding.gyp") ||
             (strstr(line, "package.json") && (str_starts(line, "rename") || str_starts(line, "copy")))))
            return true;
        has_manifest |= heading && strstr(line, "package.json");
        for (size_t i = 0; !heading && strchr("+-", line[0]) && i < COUNT_OF(signs); i++)
            has_sign |= strchr(line, '"') && strstr(line, signs[i]);
    }
    return (has_manifest && has_sign) || strlen(buffer_text(patch)) != patch->length;
}

void peek_patched(const struct peek_request *request, struct peek *peeks, size_t count)
{
    auto_strv struct strv paths = {0}, keys = {0}, base_paths = {0}, base_keys = {0};
    peek_list_patches(request->work.project->root, &paths, &keys);
    if (request->base.project)
        peek_list_patches(request->base.project->root, &base_paths, &base_keys);
    for (struct peek *peek = peeks; peek < peeks + count; peek++) {
        auto_strv struct strv files = {0};
        add_listed_patches(peek->of_base ? &base_paths : &paths, peek->of_base ? &base_keys : &keys,
                           &peek->package->identity, &files);
        add_yarn_patches(peek->package->lock_key ?: "", &files);
        strv_foreach (file, &files) {
            auto_buffer struct buffer patch = {0};
            if (peek_is_open(peek) && (!peek_read_file(request, peek_side_of(request, peek), file, &patch) ||
                                       may_change_scripts(&patch)))
                peek_give_up(peek, "the patch %s may change its scripts", file);
        }
    }
}
