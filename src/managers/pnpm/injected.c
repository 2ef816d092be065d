#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/settings.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/nofollow.h"
#include "os/process.h"

#include <string.h>

/* Adds the files below `dir`, by their paths from `top`. A link counts as a file. */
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
        if (str_equal(name, "node_modules") || lstat(path, &status) < 0)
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
    auto_free char *path = manager_search_path();
    auto_strv struct strv argv = {0};
    strv_take(&argv, process_find(project->manager->command, path) ?: str_copy("/bin/false"));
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
    tree_foreach (copy, tree) {
        if (lifecycle_original(tree, copy) != workspace)
            continue;
        auto_free char *from = path_join(tree->root, copy->identity.source), *to = tree_path(tree, copy);
        if (!files.count && manager_satisfies(project, ">=11.10") &&
            !manager_setting_is_on(project, "deploy-all-files"))
            list_published(project, from, &files);
        if ((!files.count && !list_all(from, from, 0, &files, err)) || !replace_files(from, to, &files, err))
            return error_wrap(err, "bring %s up to date with %s", copy->location, workspace->location);
    }
    return true;
}
