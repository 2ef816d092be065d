#include "pool/lease.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/system_paths.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>

enum {
    LEASE_VERSION = 1,
    MOST_LEASE_BYTES = 64 << 10,
    WAIT_MS = 25,
    MOST_SCRATCH_LENGTH = 60, /* leaves room for a unix socket below it, whose path has at most 107 bytes */
};

struct usage {
    uint64_t workers;
    struct share share;
};

/* Leases are made, changed and counted only under this lock. Closing the descriptor unlocks. */
static int lock_pool(const char *pool, struct error *err)
{
    auto_fd int fd = dir_open(AT_FDCWD, pool);
    if (fd < 0 && errno == ENOENT) {
        if (!dir_make_all(pool, 0700, err))
            return -1;
        fd = dir_open(AT_FDCWD, pool);
    }
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return fd_take(&fd);
    error_errno(err, "lock %s", pool);
    return -1;
}

/* A lease's file is JSON lines that add up: one when it is opened, and one when it is admitted. */
static bool append(const struct lease *lease, const json_t *fields, struct error *err)
{
    auto_free char *text = json_dumps(fields, JSON_COMPACT);
    if (!text)
        return error_input(err, "the path %s is not UTF-8. Set TMPDIR to one that is", lease->scratch);
    auto_free char *line = str_format("%s\n", text);
    return file_write_fd(lease->fd, line, strlen(line)) || error_errno(err, "write %s", lease->path);
}

/* What a lease's file says. */
struct lease_record {
    json_int_t version;
    bool is_admitted;
    struct share share;
    char *scratch, *cgroup;
};

static void lease_record_free(struct lease_record *record)
{
    free(record->scratch);
    free(record->cgroup);
}

/* A line that its writer did not finish adds nothing. Sets errno. */
static bool read_record(int fd, struct lease_record *record)
{
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    const bool is_whole = file_read_fd(fd, MOST_LEASE_BYTES, &text);
    strv_split(&lines, buffer_text(&text), '\n');
    auto_json json_t *fields = json_object();
    strv_foreach (line, &lines)
        json_object_update_new(fields, json_loads(line, 0, NULL));
    *record = (struct lease_record){
        .version = json_integer_value(json_object_get(fields, "version")),
        .is_admitted = json_object_get(fields, "memory") != NULL,
        .share = {(uint64_t)json_integer_value(json_object_get(fields, "memory")),
                  (uint64_t)json_integer_value(json_object_get(fields, "cpus"))},
        .scratch = str_copy(json_text(fields, "scratch")),
        .cgroup = str_copy(json_text(fields, "cgroup")),
    };
    return is_whole;
}

/* Where a long scratch directory has its link, or NULL. The caller frees. */
static char *short_path(const char *scratch)
{
    return strlen(scratch) > MOST_SCRATCH_LENGTH ? path_join(system_temporary_dirs[0], path_name(scratch))
                                                 : NULL;
}

static bool clear(const char *scratch, const char *cgroup)
{
    struct error ignored; /* what stays is in TMPDIR, and holds no capacity */
    if (cgroup)
        rmdir(cgroup);
    if (!scratch || !str_starts(path_name(scratch), USER_DIRS_SCRATCH_PREFIX))
        return true;
    auto_free char *link = short_path(scratch);
    if (link)
        unlink(link);
    return dir_remove(AT_FDCWD, scratch, &ignored);
}

/* Under the pool's lock. A lease whose owner is dead counts until it is reclaimed, and is added to `dead`. */
static bool count(int pool, struct usage *usage, struct strv *dead, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(pool, ".", &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_fd int fd = openat(pool, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 && errno == ENOENT)
            continue;
        AUTO(lease_record_free) struct lease_record record = {0};
        if (fd < 0 || !read_record(fd, &record))
            return error_errno(err, "read the lease %s", name);
        if (record.version > LEASE_VERSION)
            return error_refuse(
                err, "the lease %s has a newer format than this Stockade reads. Upgrade Stockade", name);
        if (flock(fd, LOCK_SH | LOCK_NB) == 0)
            strv_add(dead, name);
        usage->workers += record.is_admitted;
        usage->share.memory_bytes += record.share.memory_bytes;
        usage->share.cpus += record.share.cpus;
    }
    return true;
}

/*
 * Not under the pool's lock: a process that will not die, or a large directory, would hold up every other
 * call. No lease is ever locked again by its owner, and all of this can be done twice at once.
 */
static void reclaim(const char *pool_dir, const struct strv *dead, lease_reaper *reap)
{
    strv_foreach (name, dead) {
        auto_free char *path = path_join(pool_dir, name);
        auto_fd int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        AUTO(lease_record_free) struct lease_record record = {0};
        struct error ignored; /* the lease then stays, and goes on holding its capacity */
        if (fd < 0 || !read_record(fd, &record) || !reap(strtoull(name, NULL, 16), &ignored))
            continue;
        clear(record.scratch, record.cgroup);
        unlink(path);
    }
}

bool lease_sweep(const struct user_dirs *user_dirs, lease_reaper *reap, struct error *err)
{
    auto_free char *pool_dir = path_join(user_dirs->state, "pool");
    if (!path_exists(pool_dir))
        return true;
    auto_strv struct strv dead = {0};
    auto_fd int pool = lock_pool(pool_dir, err);
    if (pool < 0 || !count(pool, &(struct usage){0}, &dead, err))
        return false;
    fd_close(&pool);
    reclaim(pool_dir, &dead, reap);
    return true;
}

static bool create(struct lease *lease, struct error *err)
{
    auto_fd int pool = lock_pool(lease->pool_dir, err);
    if (pool < 0)
        return false;
    lease->fd = open(lease->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (lease->fd < 0 || flock(lease->fd, LOCK_EX) < 0)
        return error_errno(err, "make %s", lease->path);
    auto_json json_t *fields = json_pack("{si ss}", "version", LEASE_VERSION, "scratch", lease->scratch);
    return append(lease, fields, err);
}

struct lease *lease_open(const struct user_dirs *user_dirs, uint64_t id, struct error *err)
{
    auto_lease struct lease *lease = mem_alloc(1, sizeof *lease);
    auto_free char *token = hash_random_hex(6);
    lease->fd = -1;
    lease->id = id;
    lease->pool_dir = path_join(user_dirs->state, "pool");
    lease->path = str_format("%s/%016" PRIx64, lease->pool_dir, lease->id);
    lease->scratch = str_format("%s/" USER_DIRS_SCRATCH_PREFIX "%s", user_dirs->temporary, token);
    if (!create(lease, err))
        return NULL;
    if (mkdir(lease->scratch, 0700) == 0) {
        auto_free char *link = short_path(lease->scratch);
        lease->short_scratch =
            link && symlink(lease->scratch, link) == 0 ? TAKE(link) : str_copy(lease->scratch);
        return TAKE(lease);
    }
    error_errno(err, "make a private directory in %s (set TMPDIR to use another)", user_dirs->temporary);
    free(TAKE(lease->scratch));
    return NULL;
}

static bool fits(const struct share *pool, const struct share *taken, const struct share *share)
{
    return (!pool->memory_bytes || taken->memory_bytes + share->memory_bytes <= pool->memory_bytes) &&
           (!pool->cpus || taken->cpus + share->cpus <= pool->cpus);
}

static bool admit_if_room(const struct lease *lease, const struct pool *pool, const struct share *share,
                          struct strv *dead, bool *admitted, struct error *err)
{
    auto_fd int lock = lock_pool(lease->pool_dir, err);
    struct usage usage = {0};
    if (lock < 0 || !count(lock, &usage, dead, err))
        return false;
    *admitted = usage.workers < pool->workers && fits(&pool->share, &usage.share, share);
    auto_json json_t *fields = json_pack("{sI sI ss*}", "memory", (json_int_t)share->memory_bytes, "cpus",
                                         (json_int_t)share->cpus, "cgroup", lease->cgroup);
    return !*admitted || append(lease, fields, err);
}

static bool try_admit(const struct lease *lease, const struct pool *pool, const struct share *share,
                      bool *admitted, struct error *err)
{
    auto_strv struct strv dead = {0};
    if (!admit_if_room(lease, pool, share, &dead, admitted, err))
        return false;
    reclaim(lease->pool_dir, &dead, pool->reap);
    return *admitted || !dead.count || admit_if_room(lease, pool, share, &dead, admitted, err);
}

bool lease_admit(struct lease *lease, const struct pool *pool, const struct lease_request *request,
                 struct error *err)
{
    const struct share *share = &request->share;
    if (!fits(&pool->share, &(struct share){0}, share))
        return error_refuse(err, "the call needs more memory or processors than the whole pool has. "
                                 "Ask for less, or enlarge the pool in settings.json");
    auto_free char *parent = cgroup_find(pool->cgroup, share);
    if (!parent && pool->cgroup && (share->memory_bytes || share->cpus))
        return error_refuse(err,
                            "%s is not a writable cgroup that hands down the memory and cpu controllers. "
                            "Mend or remove pool.cgroup in settings.json",
                            pool->cgroup);
    lease->cgroup = parent ? str_format("%s/stockade-%016" PRIx64, parent, lease->id) : NULL;

    for (bool admitted, first = true;; first = false) {
        if (interrupt_pending())
            return error_of(err, ERROR_REFUSED, EINTR, "wait for a place in the pool");
        if (!try_admit(lease, pool, share, &admitted, err))
            return false;
        if (admitted)
            return !lease->cgroup || cgroup_make(lease->cgroup, share, err);
        if (request->no_wait || (request->deadline && clock_ms() >= request->deadline))
            return error_refuse(err,
                                "no capacity: the pool of workers is full. Try again, or wait for a place");
        if (first && request->waiting)
            request->waiting(request->context);
        poll(NULL, 0, WAIT_MS);
    }
}

void lease_abandon(struct lease *lease)
{
    fd_close(&lease->fd);
}

void lease_free(struct lease **variable)
{
    auto_free struct lease *lease = TAKE(*variable);
    if (!lease)
        return;
    if (lease->fd >= 0) {
        /* Whoever finds the lease unlocked tries once more. */
        if (clear(lease->scratch, lease->cgroup))
            unlink(lease->path);
        fd_close(&lease->fd);
    }
    free(lease->pool_dir);
    free(lease->path);
    free(lease->scratch);
    free(lease->short_scratch);
    free(lease->cgroup);
}
