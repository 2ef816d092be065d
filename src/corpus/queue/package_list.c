#include "corpus/queue/package_list.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/queue/queue.h"
#include "corpus/scratch.h"
#include "managers/tree_read.h"
#include "measure/measure.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "tree/tree.h"

#include <string.h>

static const struct lockfile_kind {
    const char *file, *manager;
} kinds[] = {{"package-lock.json", "npm"},
             {"npm-shrinkwrap.json", "npm"},
             {"pnpm-lock.yaml", "pnpm"},
             {"yarn.lock", "yarn"},
             {"bun.lock", "bun"}};

bool package_list_add(struct strv *specs, const char *spec, struct error *err)
{
    const char *version;
    auto_free char *name = measure_parse_spec(spec, &version, err);
    if (!name)
        return false;
    if (!queue_is_package_name(name))
        return error_input(err, "\"%s\" is not the name of a package", name);
    strv_add(specs, spec);
    return true;
}

bool package_list_parse(struct strv *specs, const char *name, const struct buffer *bytes, struct error *err)
{
    const char *at = buffer_text(bytes);
    if (strlen(at) != bytes->length)
        return error_input(err, "%s is not UTF-8 text. Save it as UTF-8", name);
    at = str_after(at, "\xef\xbb\xbf") ?: at;
    for (size_t line = 1; *at; line++) {
        at += strspn(at, " \t");
        size_t length = strcspn(at, "#\r\n");
        while (length && strchr(" \t", at[length - 1]))
            length--;
        auto_free char *spec = str_copy_n(at, length);
        if (length && !package_list_add(specs, spec, err))
            return error_wrap(err, "%s:%zu", name, line);
        at += strcspn(at, "\r\n");
        at += str_starts(at, "\r\n") ? 2 : *at != '\0';
    }
    return true;
}

bool package_list_read(struct strv *specs, const char *path, struct error *err)
{
    auto_fd int fd = str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    auto_buffer struct buffer bytes = {0};
    if (fd < 0 || !file_read_fd(fd, JSON_MOST_BYTES, &bytes))
        return error_of(err, ERROR_INPUT, errno, "%s", path);
    return package_list_parse(specs, path, &bytes, err);
}

static const struct lockfile_kind *kind_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_equal(path_name(path), kinds[i].file))
            return &kinds[i];
    return NULL;
}

bool package_list_is_lockfile(const char *path)
{
    return kind_of(path) != NULL;
}

/* npm's lockfile repeats the root's package.json, so it can be read apart from its project. */
static bool make_project_for_lockfile(const char *path, const char *dir, struct error *err)
{
    auto_json json_t *lockfile = json_read(path, 0, err), *empty = json_object();
    auto_free char *manifest = path_join(dir, "package.json"), *copy = path_join(dir, kinds[0].file);
    const json_t *root = json_object_get(json_object_get(lockfile, "packages"), "");
    return lockfile && json_write(manifest, root ?: empty, 0, FILE_UNSYNCED, err) &&
           json_write(copy, lockfile, 0, FILE_UNSYNCED, err);
}

bool package_list_read_lockfile(struct strv *specs, const char *path, bool all,
                                const struct user_dirs *user_dirs, struct error *err)
{
    const struct lockfile_kind *kind = kind_of(path);
    auto_free char *dir = path_parent(path), *manifest = path_join(dir, "package.json");
    const bool by_npm = !kind || str_equal(kind->manager, "npm"), alone = !kind || !path_exists(manifest);
    if (!path_exists(path))
        return error_of(err, ERROR_INPUT, ENOENT, "%s", path);
    if (alone && !by_npm)
        return error_input(err, "%s needs its package.json beside it", path);
    auto_tempdir struct tempdir scratch = {0};
    auto_project struct project project = {0};
    auto_tree struct tree tree = {0};
    /*
     * Only npm's lockfile says which packages have scripts. For the other managers, the installed tree is
     * read.
     */
    const struct tree_options options = {.mode = by_npm || all ? TREE_LOCKED : TREE_ON_DISK};
    if ((alone &&
         (!scratch_make(&scratch, user_dirs, err) || !make_project_for_lockfile(path, scratch.path, err))) ||
        !project_find(scratch.path ?: dir, kind ? kind->manager : "npm", &project, err))
        return false;
    if (!tree_read(&project, &options, &tree, err))
        return options.mode == TREE_ON_DISK && err->code == ENOENT
                   ? error_input(err,
                                 "%s does not say which packages have scripts. Run `stockade install` "
                                 "there first, or take every package with --all",
                                 path)
                   : error_wrap(err, "%s", path);
    tree_foreach (package, &tree) {
        const struct identity *identity = &package->identity;
        auto_free char *spec = str_format("%s@%s", identity->name ?: "", identity->version ?: "");
        if (package->role == TREE_INSTALLED && identity->kind == SOURCE_REGISTRY &&
            (all || package->has_scripts) && !package_list_add(specs, spec, err))
            return error_wrap(err, "%s", path);
    }
    return true;
}
