#include "call/transfer.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <stdio.h>
#include <string.h>

/* The directory that holds `name`, made if need be, and reached through no link. Sets errno. */
static int open_parent(int root, const char *name)
{
    auto_free char *parent = path_parent(name);
    auto_strv struct strv parts = {0};
    strv_split(&parts, parent, '/');
    int dir = dir_open(root, ".");
    strv_foreach (part, &parts) {
        auto_fd int above = dir;
        if (above < 0 || (mkdirat(above, part, 0777) < 0 && errno != EEXIST))
            return -1;
        dir = dir_open(above, part);
    }
    return dir;
}

static int open_regular(int root, const char *name, struct stat *status, struct error *err)
{
    auto_fd int fd = path_open_beneath(root, name, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    if (fd < 0 && errno == ELOOP)
        error_input(err, "it is a symbolic link, or lies behind one");
    else if (fd < 0 || fstat(fd, status) < 0)
        error_input(err, "%s", strerror(errno));
    else if (!S_ISREG(status->st_mode))
        error_input(err, "not a regular file");
    else if (status->st_size > TRANSFER_MOST_BYTES)
        error_input(err, "larger than the limit of %lld bytes", (long long)TRANSFER_MOST_BYTES);
    else
        return fd_take(&fd);
    return -1;
}

/* Describes the copy in `list`, since the original may change meanwhile. Sets errno. */
static bool copy_and_describe(int from, int to, const char *name, mode_t mode, json_t *list,
                              struct hash *hash)
{
    if (!file_copy_fd(from, to) || lseek(to, 0, SEEK_SET) < 0 || !hash_fd(to, hash))
        return false;
    auto_free char *octal = str_format("%04o", mode & 0777);
    json_array_append_new(list,
                          json_pack("{so sI ss ss}", "path", json_from_bytes(name), "size",
                                    (json_int_t)lseek(to, 0, SEEK_CUR), "mode", octal, "sha256", hash->hex));
    return true;
}

static bool check_name(const char *name, const struct strv *forbidden, const char *real, struct error *err)
{
    auto_free char *clean = str_copy(name);
    path_clean(clean);
    if (!path_stays_inside(name) || !str_equal(clean, name) || str_equal(name, "."))
        return error_input(err, "it must be a file below the current directory");
    strv_foreach (path, forbidden)
        if (path_below(real, path))
            return error_refuse(err, "no call may reach %s", path);
    return !str_equal(path_name(real), "stockade.json") ||
           error_refuse(err, "no call may reach stockade.json");
}

static bool snapshot_input(struct transfer *transfer, const char *name, const struct strv *forbidden,
                           struct error *err)
{
    auto_free char *whole = path_join(transfer->call->cwd, name);
    auto_free char *real = path_resolve(whole, err);
    if (!real || !check_name(name, forbidden, real, err))
        return false;
    const char *inside = path_below(real, transfer->call->cwd);
    if (!inside)
        return error_input(err, "it is a link that leads out of the current directory");
    struct stat status;
    auto_fd int from = open_regular(transfer->origin, inside, &status, err);
    if (from < 0)
        return false;
    auto_fd int parent = open_parent(transfer->work, name);
    auto_fd int to = parent < 0 ? -1
                                : openat(parent, path_name(name), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                                         (status.st_mode & 0777) | S_IRUSR);
    struct hash hash;
    return (to >= 0 && copy_and_describe(from, to, name, status.st_mode, transfer->inputs, &hash)) ||
           error_errno(err, "take a snapshot");
}

static bool prepare_output(const struct transfer *transfer, const char *name, const struct strv *forbidden,
                           struct error *err)
{
    auto_free char *whole = path_join(transfer->call->cwd, name);
    if (!check_name(name, forbidden, whole, err))
        return false;
    auto_free char *above = path_parent(name);
    auto_fd int dir = path_open_beneath(transfer->origin, above, OPEN_HANDLE | O_DIRECTORY, 0);
    struct stat there;
    if (dir >= 0 && fstatat(dir, path_name(name), &there, AT_SYMLINK_NOFOLLOW) == 0)
        return error_input(
            err, "it exists, and an output never replaces anything. Remove it, or use another name");
    if (errno != ENOENT)
        return error_input(err, "%s", errno == ELOOP ? "it lies behind a symbolic link" : strerror(errno));
    auto_fd int parent = open_parent(transfer->work, name);
    return parent >= 0 || error_errno(err, "make its directory");
}

static bool prepare(struct transfer *transfer, const struct strv *forbidden, struct error *err)
{
    const struct call *call = transfer->call;
    if (call->inputs.count + call->outputs.count > TRANSFER_MOST_FILES)
        return error_input(err, "a call may have at most %d inputs and outputs", TRANSFER_MOST_FILES);
    if ((transfer->origin = open(call->cwd, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC)) < 0)
        return error_errno(err, "%s", call->cwd);
    if (mkdir(transfer->work_path, 0700) < 0 ||
        (transfer->work = dir_open(AT_FDCWD, transfer->work_path)) < 0)
        return error_errno(err, "make %s", transfer->work_path);
    strv_foreach (name, &call->inputs)
        if (!snapshot_input(transfer, name, forbidden, err))
            return error_wrap(err, "input %s", name);
    strv_foreach (name, &call->outputs)
        if (!prepare_output(transfer, name, forbidden, err))
            return error_wrap(err, "output %s", name);
    return true;
}

struct transfer *transfer_prepare(const struct call *call, const char *scratch, const struct strv *forbidden,
                                  struct error *err)
{
    auto_transfer struct transfer *transfer = mem_alloc(1, sizeof *transfer);
    *transfer = (struct transfer){.call = call,
                                  .origin = -1,
                                  .work = -1,
                                  .work_path = path_join(scratch, "work"),
                                  .inputs = json_array(),
                                  .outputs = json_array()};
    return prepare(transfer, forbidden, err) ? TAKE(transfer) : NULL;
}

static bool keep_output(struct transfer *transfer, const char *name, int kept_dir, struct error *err)
{
    struct stat status;
    if (fstatat(transfer->work, name, &status, AT_SYMLINK_NOFOLLOW) < 0 && errno == ENOENT)
        return error_set(err, "the command did not make it");
    auto_fd int from = open_regular(transfer->work, name, &status, err);
    if (from < 0)
        return false;
    struct kept_output *kept = MEM_APPEND(transfer->kept, transfer->kept_count);
    kept->mode = status.st_mode & 0777;
    auto_free char *token = hash_random_hex(8);
    auto_fd int to = openat(kept_dir, token, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (to >= 0 && copy_and_describe(from, to, name, status.st_mode, transfer->outputs, &kept->hash) &&
        file_sync_data(to) && renameat(kept_dir, token, kept_dir, kept->hash.hex) == 0)
        return true;
    error_errno(err, "keep a copy");
    unlinkat(kept_dir, token, 0); /* if it stays, nothing refers to it */
    return false;
}

bool transfer_seal(struct transfer *transfer, const char *kept_dir, struct error *err)
{
    if (!transfer->call->outputs.count)
        return true;
    if (!dir_make_all(kept_dir, 0700, err))
        return false;
    auto_fd int dir = dir_open(AT_FDCWD, kept_dir);
    if (dir < 0)
        return error_errno(err, "%s", kept_dir);
    strv_foreach (name, &transfer->call->outputs)
        if (!keep_output(transfer, name, dir, err))
            return error_wrap(err, "output %s", name);
    return dir_sync(dir, ".", err) && dir_sync(dir, "..", err);
}

bool transfer_publish(struct transfer *transfer, const char *kept_dir, struct error *err)
{
    for (size_t i = 0; i < transfer->kept_count; i++) {
        const char *name = transfer->call->outputs.items[i];
        auto_free char *kept = path_join(kept_dir, transfer->kept[i].hash.hex);
        auto_fd int from = open(kept, O_RDONLY | O_CLOEXEC);
        auto_fd int parent = from < 0 ? -1 : open_parent(transfer->origin, name);
        if (parent < 0 || !file_place(from, parent, path_name(name), transfer->kept[i].mode))
            return errno == EEXIST ? error_set(err, "publish %s: something else has taken that name", name)
                                   : error_errno(err, "publish %s", name);
        transfer->published++;
        if (!dir_sync(parent, ".", err))
            return error_wrap(err, "publish %s", name);
    }
    return true;
}

bool transfer_withdraw(struct transfer *transfer, struct error *err)
{
    for (; transfer->published; transfer->published--) {
        const char *name = transfer->call->outputs.items[transfer->published - 1];
        auto_fd int parent = open_parent(transfer->origin, name);
        if (parent < 0 || (unlinkat(parent, path_name(name), 0) < 0 && errno != ENOENT))
            return error_errno(err, "withdraw %s", name);
    }
    return true;
}

void transfer_free(struct transfer **variable)
{
    auto_free struct transfer *transfer = TAKE(*variable);
    if (!transfer)
        return;
    fd_close(&transfer->origin);
    fd_close(&transfer->work);
    free(transfer->work_path);
    free(transfer->kept);
    json_decref(transfer->inputs);
    json_decref(transfer->outputs);
}
