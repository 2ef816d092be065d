#include "managers/block/inputs.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/workspaces.h"
#include "managers/yarn/pnp_map.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "stage/rescue.h"
#include "tree/manifest.h"

#include <string.h>

static bool add(struct block_inputs *inputs, const char *name, bool by_hand, struct error *err)
{
    auto_free char *path = path_join(inputs->root, name), *real = path_resolve(path, err);
    auto_buffer struct buffer content = {0};
    struct stat status = {0};
    if (!real)
        return false;
    const bool existed = stat(real, &status) == 0;
    if (existed && !file_read(AT_FDCWD, real, JSON_MOST_BYTES, &content, err))
        return false;
    *MEM_APPEND(inputs->files, inputs->count) =
        (struct block_input){TAKE(real), existed, by_hand, status, content};
    content = (struct buffer){0};
    return true;
}

bool block_inputs_add(struct block_inputs *inputs, const char *name, struct error *err)
{
    return add(inputs, name, false, err);
}

bool block_inputs_keep(struct block_inputs *inputs, const struct project *project, struct error *err)
{
    const struct manager *manager = project->manager;
    auto_strv struct strv names = {0}, members = {0};
    inputs->root = str_copy(project->root);
    strv_split(&names, "package.json " PNP_RUNTIME " " PNP_DATA " " PNP_ESM_LOADER, ' ');
    for (const char *const *name = manager->lockfiles; *name; name++)
        strv_add(&names, *name);
    if (manager->overrides.file)
        strv_add(&names, manager->overrides.file);
    workspaces_list(project->root, &project->workspaces, &members);
    strv_foreach (member, &members)
        strv_take(&names, path_join(member, "package.json"));
    strv_foreach (name, &names)
        if (!add(inputs, name,
                 str_equal(path_name(name), "package.json") || str_equal(name, manager->overrides.file), err))
            return false;
    return true;
}

static json_t *without_managed_fields(json_t *manifest)
{
    static const char *const fields[] = {"dependencies",         "devDependencies",    "optionalDependencies",
                                         "peerDependencies",     "bundleDependencies", "dependenciesMeta",
                                         "peerDependenciesMeta", "packageManager"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_object_del(manifest, fields[i]);
    return manifest;
}

/* The manager would itself have overwritten an edit of the fields that it writes. */
static bool may_be_edited(const struct block_input *file)
{
    if (!file->by_hand || !path_exists(file->path) || file_holds(file->path, &file->content))
        return false;
    struct error other; /* it is YAML, or broken */
    auto_json json_t *now = manifest_read(file->path, &other),
                     *before = file->existed
                                   ? manifest_parse_leniently(file->path, buffer_text(&file->content),
                                                              file->content.length, &other)
                                   : json_object();
    return !json_equal(without_managed_fields(before), without_managed_fields(now));
}

static bool restore(const struct block_input *file, struct error *err)
{
    const struct stat *was = &file->status;
    if (!file->existed)
        return unlink(file->path) == 0 || errno == ENOENT || error_errno(err, "remove %s", file->path);
    if (!file_holds(file->path, &file->content)) {
        if (!file_replace(file->path, buffer_text(&file->content), file->content.length, 0600, FILE_SYNCED,
                          err))
            return false;
        if ((geteuid() == 0 && chown(file->path, was->st_uid, was->st_gid) < 0) ||
            chmod(file->path, was->st_mode & 0777) < 0)
            return error_errno(err, "restore %s", file->path);
    }
    /* Managers compare times to tell what is current. Only a file's owner may set them. */
    utimensat(AT_FDCWD, file->path, (struct timespec[]){was->st_atim, was->st_mtim}, 0);
    return true;
}

bool block_inputs_restore(const struct block_inputs *inputs, const struct user_dirs *user_dirs,
                          struct error *err)
{
    auto_rescue_batch struct rescue_batch batch = {.project = inputs->root, .user_dirs = user_dirs};
    bool restored = true;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct block_input *file = &inputs->files[i];
        restored &=
            (!may_be_edited(file) || rescue_batch_save(&batch, file->path, err)) && restore(file, err);
    }
    return restored;
}

void block_inputs_free(struct block_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->files[i].path);
        buffer_free(&inputs->files[i].content);
    }
    free(inputs->files);
    free(inputs->root);
    *inputs = (struct block_inputs){0};
}
