#include "managers/yarn/git_packs.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/git/skeleton.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

bool yarn_pack_next(const char *packs, struct yarn_pack *pack, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, packs, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *dir = path_join(packs, name), *file = path_join(dir, "wanted.json");
        if (!path_exists(file))
            continue;
        json_t *wanted = json_read(file, 0, err);
        *pack = (struct yarn_pack){.dir = TAKE(dir),
                                   .wanted = wanted,
                                   .name = json_text(wanted, "name") ?: "",
                                   .path = json_text(wanted, "path") ?: "",
                                   .workspace = json_text(wanted, "workspace"),
                                   .settings = json_object_get(wanted, "settings")};
        return wanted && dir_remove(AT_FDCWD, file, err) &&
               (spec_is_name(pack->name) || error_refuse(err, "\"%s\" is not a package's name", pack->name));
    }
    return true;
}

static bool read_layout(const struct yarn_pack *pack, struct git_layout *layout, struct error *err)
{
    auto_free char *repository = path_join(pack->dir, "repository");
    return git_layout_read(layout, repository, pack->path, pack->workspace, err);
}

static void fill_tree(const json_t *wanted, const struct project *project, struct tree *tree)
{
    const char *name = json_text(wanted, "name");
    const bool direct = json_is_true(json_object_get(wanted, "direct"));
    tree->root = str_copy(project->root);
    *MEM_APPEND(tree->packages, tree->count) = (struct tree_package){
        .location = str_copy(""), .role = TREE_ROOT, .manifest = json_incref(project->manifest)};
    *MEM_APPEND(tree->packages, tree->count) =
        (struct tree_package){.location = str_format("node_modules/%s", name),
                              .alias = str_copy(name),
                              .identity = {.name = str_copy(name),
                                           .version = str_copy(json_text(wanted, "version")),
                                           .kind = SOURCE_GIT,
                                           .source = str_copy(json_text(wanted, "source")),
                                           .direct = direct},
                              .role = TREE_INSTALLED,
                              .direct = direct,
                              .needs_prepare = true};
}

bool yarn_pack_tree(const struct yarn_pack *pack, const struct project *project, struct tree *tree,
                    struct error *err)
{
    auto_git_layout struct git_layout layout = {0};
    if (!read_layout(pack, &layout, err))
        return false;
    json_object_set(pack->wanted, "version",
                    json_object_get(json_object_get(layout.manifests, layout.package), "version"));
    fill_tree(pack->wanted, project, tree);
    return true;
}

bool yarn_pack_take(const struct yarn_pack *pack, const char *repository, const char *program,
                    struct error *err)
{
    auto_free char *from = path_join(pack->dir, "repository");
    auto_buffer struct buffer yarn = {0};
    return file_read(AT_FDCWD, json_text(pack->settings, "yarnPath") ?: "", JSON_MOST_BYTES, &yarn, err) &&
           file_replace(program, buffer_text(&yarn), yarn.length, 0700, FILE_UNSYNCED, err) &&
           (rename(from, repository) == 0 || error_errno(err, "move %s", from));
}

bool yarn_pack_deliver(const struct yarn_pack *pack, int archive, struct error *err)
{
    auto_fd int dir = dir_open(AT_FDCWD, pack->dir);
    return (dir >= 0 && file_place(archive, dir, "package.tgz", 0600)) ||
           error_errno(err, "copy its archive to %s", pack->dir);
}

bool yarn_pack_deliver_unprepared(const struct yarn_pack *pack, struct error *err)
{
    auto_git_layout struct git_layout layout = {0};
    if (!read_layout(pack, &layout, err))
        return false;
    auto_free char *repository = path_join(pack->dir, "repository"), *git = path_join(repository, ".git"),
                   *from = path_join(repository, layout.package), *to = path_join(pack->dir, "unprepared");
    return dir_remove(AT_FDCWD, git, err) && (rename(from, to) == 0 || error_errno(err, "move %s", from));
}

void yarn_pack_free(struct yarn_pack *pack)
{
    free(pack->dir);
    json_decref(pack->wanted);
    *pack = (struct yarn_pack){0};
}

static char *note_path(const struct project *project, const struct user_dirs *user_dirs)
{
    return str_format("%s/failed-packs/%.32s", user_dirs->state, hash_text(project->root).hex);
}

bool yarn_pack_note_failure(const struct yarn_pack *pack, const struct project *project,
                            const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *path = note_path(project, user_dirs), *dir = path_parent(path);
    if (!pack)
        return !path_exists(path) || dir_remove(AT_FDCWD, path, err);
    return dir_make_all(dir, 0700, err) && json_write(path, pack->wanted, 0, FILE_UNSYNCED, err);
}

bool yarn_pack_recall_failure(const char *name, const struct project *project,
                              const struct user_dirs *user_dirs, struct tree *tree)
{
    auto_free char *path = note_path(project, user_dirs);
    struct error absent;
    auto_json json_t *wanted = json_read(path, 0, &absent);
    if (!str_equal(json_text(wanted, "name"), name))
        return false;
    fill_tree(wanted, project, tree);
    return true;
}
