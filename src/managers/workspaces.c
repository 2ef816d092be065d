#include "managers/workspaces.h"

#include "base/extglob.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_PATTERNS = 4096,
    MOST_PATTERN_BYTES = 1024,
};

/* Adds a pattern, once for each choice in its braces. False past the limits. */
static bool add_pattern(struct strv *patterns, const char *pattern)
{
    if (patterns->count >= MOST_PATTERNS || strlen(pattern) > MOST_PATTERN_BYTES)
        return false;
    const char *close = strchr(pattern, '}');
    const char *open = close ? memrchr(pattern, '{', (size_t)(close - pattern)) : NULL;
    if (!open) {
        const size_t marks = strspn(pattern, "!");
        auto_free char *path = str_copy(pattern + marks + strspn(pattern + marks, "/"));
        for (char *at = path; (at = strchr(at, '\\'));)
            *at = '/';
        path_clean(path);
        strv_addf(patterns, "%s%s", marks % 2 ? "!" : "", path);
        return true;
    }
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        auto_free char *one = str_format("%.*s%.*s%s", (int)(open - pattern), pattern,
                                         (int)strcspn(choice, ",}"), choice, close + 1);
        if (!add_pattern(patterns, one))
            return false;
    }
    return true;
}

static bool add_patterns(const char *root, const char *file, const json_t *list, struct strv *patterns,
                         struct error *err)
{
    if (list && !json_is_null(list) && !json_is_array(list))
        return error_input(err, "%s/%s: the workspaces must be a list of paths", root, file);
    size_t index;
    const json_t *pattern;
    json_array_foreach (list, index, pattern) {
        if (!json_is_string(pattern))
            return error_input(err, "%s/%s: workspace %zu must be a path", root, file, index + 1);
        if (!add_pattern(patterns, json_string_value(pattern)))
            return error_input(err, "%s/%s: the workspaces pass the limit of %d patterns of %d bytes", root,
                               file, MOST_PATTERNS, MOST_PATTERN_BYTES);
    }
    return true;
}

bool workspaces_patterns(const char *root, const json_t *manifest, struct strv *patterns, struct error *err)
{
    auto_json json_t *pnpm = yaml_read_settings(root, "pnpm-workspace.yaml", err);
    if (!pnpm)
        return false;
    const json_t *list = json_object_get(pnpm, "packages");
    if (list)
        return add_patterns(root, "pnpm-workspace.yaml", list, patterns, err);
    list = json_object_get(manifest, "workspaces");
    if (json_is_object(list))
        list = json_object_get(list, "packages");
    return add_patterns(root, "package.json", list, patterns, err);
}

static const char *next_component(const char *path)
{
    path = strchrnul(path, '/');
    return path + (*path == '/');
}

static bool is_any_depth(const char *pattern)
{
    return str_equal(pattern, "**") || str_starts(pattern, "**/");
}

static bool component_matches(const char *pattern, const char *path)
{
    auto_free char *glob = str_copy_n(pattern, strcspn(pattern, "/"));
    auto_free char *name = str_copy_n(path, strcspn(path, "/"));
    return !str_equal(name, "node_modules") && extglob_matches(glob, name);
}

/* On a mismatch, the last "**" takes one component more. */
static bool path_matches(const char *pattern, const char *path)
{
    const char *after_stars = NULL, *retry = NULL;
    while (*path || is_any_depth(pattern)) {
        if (is_any_depth(pattern)) {
            pattern = after_stars = next_component(pattern);
            retry = path;
        } else if (*pattern && component_matches(pattern, path)) {
            pattern = next_component(pattern);
            path = next_component(path);
        } else if (retry && component_matches("*", retry)) {
            pattern = after_stars;
            path = retry = next_component(retry);
        } else {
            return false;
        }
    }
    return !*pattern;
}

bool workspaces_match(const struct strv *patterns, const char *location)
{
    bool member = false;
    strv_foreach (pattern, patterns) {
        if (pattern[0] == '!' && path_matches(pattern + 1, location))
            return false;
        member = member || (pattern[0] != '!' && path_matches(pattern, location));
    }
    return member && location[0];
}

/* Adds the directories below `dir` that the rest of a pattern leads to. */
static void find_matching_dirs(const char *dir, const char *pattern, struct strv *found)
{
    if (!*pattern) {
        strv_add(found, dir);
        return;
    }
    const bool deep = is_any_depth(pattern);
    if (deep)
        find_matching_dirs(dir, next_component(pattern), found);

    auto_strv struct strv names = {0};
    struct error unlisted; /* the manager finds no workspace there either */
    if (strcspn(pattern, "*?[(") >= strcspn(pattern, "/"))
        strv_take(&names, str_copy_n(pattern, strcspn(pattern, "/")));
    else
        dir_list(AT_FDCWD, dir, &names, &unlisted);
    strv_foreach (name, &names) {
        auto_free char *path = path_join(dir, name);
        struct stat status;
        if (component_matches(pattern, name) && (deep ? lstat : stat)(path, &status) == 0 &&
            S_ISDIR(status.st_mode))
            find_matching_dirs(path, deep ? pattern : next_component(pattern), found);
    }
}

void workspaces_list(const char *root, const struct strv *patterns, struct strv *locations)
{
    auto_strv struct strv found = {0};
    strv_foreach (pattern, patterns)
        if (pattern[0] != '!')
            find_matching_dirs(root, pattern, &found);
    strv_foreach (dir, &found) {
        const char *location = path_below(dir, root);
        auto_free char *manifest = path_join(dir, "package.json");
        if (location && !str_equal(location, ".") && workspaces_match(patterns, location) &&
            path_exists(manifest))
            strv_add(locations, location);
    }
    strv_sort_unique(locations);
}
