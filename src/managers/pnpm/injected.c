#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/settings.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/nofollow.h"
#include "os/platform.h"
#include "os/process.h"
#include "policy/sensitive.h"

#include <fnmatch.h>
#include <string.h>

/* Any dependency's script can read the copy. */
static bool is_private(const char *path)
{
    auto_free char *anchored = str_format("%s%s", anchor_prefix(ANCHOR_PROJECT), path_name(path));
    return str_equal(path_name(path), ".git") || sensitive_find(anchored, SENSITIVE_SECRET);
}

/* Adds the files below `dir`, less the well-known secrets, by their paths from `top`. A link counts as a
 * file. */
static bool list_all(const char *top, const char *dir, int depth, struct strv *files, struct error *err)
{
    auto_strv struct strv names = {0};
    if (depth > DIR_MOST_DEPTH)
        return error_input(err, "%s is nested more than %d deep", dir, DIR_MOST_DEPTH);
    if (!dir_list(AT_FDCWD, dir, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *path = path_join(dir, name);
        struct stat status;
        if (str_equal(name, "node_modules") || is_private(path) || lstat(path, &status) < 0)
            continue;
        if (!S_ISDIR(status.st_mode))
            strv_add(files, path_below(path, top));
        else if (!list_all(top, path, depth + 1, files, err))
            return false;
    }
    return true;
}

/* Asks pnpm which files it would publish. It adds none if the package cannot be packed, as with no version.
 */
static void list_published(const struct project *project, const char *dir, struct strv *files)
{
    auto_strv struct strv argv = {0};
    strv_take(&argv, manager_find_program(project->manager->command) ?: str_copy(PLATFORM_BIN "/false"));
    strv_split(&argv, "pack --dry-run --json --config.ignore-scripts=true", ' ');
    auto_buffer struct buffer output = {0};
    struct error failed;
    int status;
    if (!process_run(&(struct process){.argv = &argv, .cwd = dir, .output = &output, .quiet = true}, &status,
                     &failed) ||
        status != 0)
        return;
    auto_json json_t *packed = json_parse("pnpm pack", buffer_text(&output), output.length, 0, &failed);
    size_t index;
    const json_t *file;
    json_array_foreach (json_object_get(packed, "files"), index, file)
        if (json_text(file, "path") && path_stays_inside(json_text(file, "path")))
            strv_add(files, json_text(file, "path"));
}

/* For a package that pnpm cannot pack: keeps what "files" and "main" name, if there is a "files". */
static void keep_named(const json_t *manifest, struct strv *files)
{
    auto_strv struct strv patterns = {0}, all = {0};
    json_to_strv(json_object_get(manifest, "files"), &patterns);
    if (!patterns.count)
        return;
    strv_split(&patterns, "package.json README* LICENSE*", ' ');
    strv_add(&patterns, json_text(manifest, "main") ?: "package.json");
    all = *files;
    *files = (struct strv){0};
    strv_foreach (file, &all) {
        bool named = false;
        strv_foreach (written, &patterns) {
            auto_free char *pattern = str_copy(written + strspn(written, "!/"));
            path_clean(pattern);
            for (char *stars; (stars = strstr(pattern, "**/"));)
                memmove(stars + 1, stars + strlen("**/"), strlen(stars + strlen("**/")) + 1);
            named = fnmatch(pattern, file, FNM_LEADING_DIR) == 0 ? written[0] != '!' : named;
        }
        if (named)
            strv_add(files, file);
    }
}

static bool list_files(const struct project *project, const struct tree_package *workspace, const char *dir,
                       struct strv *files, struct error *err)
{
    const bool published =
        manager_satisfies(project, ">=11.10") && !manager_setting_is_on(project, "deploy-all-files");
    if (published)
        list_published(project, dir, files);
    if (files->count)
        return true;
    if (!list_all(dir, dir, 0, files, err))
        return false;
    if (published && !json_object_get(json_object_get(workspace->manifest, "publishConfig"), "directory"))
        keep_named(workspace->manifest, files);
    return true;
}

/* As pnpm does, this makes a hard link where it can, so that a later edit shows in the copy. */
static bool add_file(const char *from, const char *to, struct error *err)
{
    auto_free char *real = realpath(from, NULL);
    if (!real)
        return true;
    return nofollow_make_parents(to, err) &&
           (link(real, to) == 0 ||
            dir_copy_over(real, to, &(struct replace_options){.temp_name = ".stockade-injecting"}, err));
}

/* The copy's own script may have left links, so nothing of it stays but its node_modules. */
static bool replace_files(const char *from, const char *to, const struct strv *files, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, to, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *path = path_join(to, name);
        if (!str_equal(name, "node_modules") && !nofollow_remove(path, err))
            return false;
    }
    strv_foreach (file, files) {
        auto_free char *source = path_join(from, file), *target = path_join(to, file);
        if (!str_starts(file, "node_modules/") && !add_file(source, target, err))
            return false;
    }
    return true;
}

bool pnpm_update_injected(const struct project *project, const struct tree *tree,
                          const struct tree_package *workspace, struct error *err)
{
    auto_strv struct strv files = {0};
    const char *listed = NULL;
    tree_foreach (copy, tree) {
        if (lifecycle_original(tree, copy) != workspace)
            continue;
        auto_free char *from = path_join(tree->root, copy->identity.source), *to = tree_path(tree, copy);
        if (!str_equal(listed, copy->identity.source))
            strv_free(&files);
        listed = copy->identity.source;
        if ((!files.count && !list_files(project, workspace, from, &files, err)) ||
            !replace_files(from, to, &files, err))
            return error_wrap(err, "bring %s up to date with %s", copy->location, workspace->location);
    }
    return true;
}
