#include "managers/block/inputs.h"

#include "base/mem.h"
#include "base/path.h"
#include "managers/workspaces.h"
#include "managers/yarn/pnp_map.h"
#include "os/disk_path.h"
#include "os/json_file.h"

#include <string.h>

bool block_inputs_add(struct block_inputs *inputs, const char *root, const char *name, struct error *err)
{
    auto_free char *path = path_join(root, name), *real = path_resolve(path, err);
    auto_buffer struct buffer content = {0};
    struct stat status = {0};
    if (!real)
        return false;
    const bool existed = stat(real, &status) == 0;
    if (existed && !file_read(AT_FDCWD, real, JSON_MOST_BYTES, &content, err))
        return false;
    *MEM_APPEND(inputs->files, inputs->count) = (struct block_input){TAKE(real), existed, status, content};
    content = (struct buffer){0};
    return true;
}

bool block_inputs_keep(struct block_inputs *inputs, const struct project *project, struct error *err)
{
    const struct manager *manager = project->manager;
    auto_strv struct strv names = {0}, members = {0};
    strv_split(&names, "package.json " PNP_RUNTIME " " PNP_DATA " " PNP_ESM_LOADER, ' ');
    for (const char *const *name = manager->lockfiles; *name; name++)
        strv_add(&names, *name);
    if (manager->overrides.file)
        strv_add(&names, manager->overrides.file);
    workspaces_list(project->root, &project->workspaces, &members);
    strv_foreach (member, &members)
        strv_take(&names, path_join(member, "package.json"));
    strv_foreach (name, &names)
        if (!block_inputs_add(inputs, project->root, name, err))
            return false;
    return true;
}

static bool is_unchanged(const struct block_input *file)
{
    auto_buffer struct buffer now = {0};
    struct error gone;
    return file_read(AT_FDCWD, file->path, JSON_MOST_BYTES, &now, &gone) &&
           now.length == file->content.length &&
           memcmp(buffer_text(&now), buffer_text(&file->content), now.length) == 0;
}

static bool restore(const struct block_input *file, struct error *err)
{
    const struct stat *was = &file->status;
    if (!file->existed)
        return unlink(file->path) == 0 || errno == ENOENT || error_errno(err, "remove %s", file->path);
    if (!is_unchanged(file)) {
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

bool block_inputs_restore(const struct block_inputs *inputs, struct error *err)
{
    bool restored = true;
    for (size_t i = 0; i < inputs->count; i++)
        restored &= restore(&inputs->files[i], err);
    return restored;
}

void block_inputs_free(struct block_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->files[i].path);
        buffer_free(&inputs->files[i].content);
    }
    free(inputs->files);
    *inputs = (struct block_inputs){0};
}
