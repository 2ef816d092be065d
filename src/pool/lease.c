#include "pool/lease.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/jail.h"
#include "os/cgroup.h"
#include "os/clock.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/interrupt.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>

enum {
    LEASE_VERSION = 1,
    MOST_LEASE_BYTES = 64 << 10,
    WAIT_MS = 25,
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

static json_t *read_lease(int fd)
{
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    file_read_fd(fd, MOST_LEASE_BYTES, &text);
    strv_split(&lines, buffer_text(&text), '\n');
    json_t *fields = json_object();
    strv_foreach (line, &lines)
        json_object_update_new(fields, json_loads(line, 0, NULL));
    return fields;
}

static bool clear(const char *scratch, const char *cgroup)
{
    struct error ignored; /* what stays is in TMPDIR, and holds no capacity */
    if (cgroup)
        rmdir(cgroup);
    return !scratch || !str_starts(path_name(scratch), LEASE_SCRATCH_PREFIX) ||
           dir_remove(AT_FDCWD, scratch, &ignored);
}

/* False while a process of the dead owner's call may be alive. */
static bool reclaim(int pool, const char *name, const json_t *fields)
{
    struct error ignored;
    /* An owner unlinks its lease before it unlocks it, and needs no lock on the pool for that. */
    if (faccessat(pool, name, F_OK, 0) < 0)
        return true;
    if (json_object_get(fields, "memory") && !jail_end_tag(strtoull(name, NULL, 16), &ignored))
        return false;
    clear(json_text(fields, "scratch"), json_text(fields, "cgroup"));
    unlinkat(pool, name, 0);
    return true;
}

static bool count(int pool, struct usage *usage, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(pool, ".", &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_fd int fd = openat(pool, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 && errno != ENOENT)
            return error_errno(err, "read the lease %s", name);
        if (fd < 0)
            continue;
        auto_json json_t *fields = read_lease(fd);
        if (json_integer_value(json_object_get(fields, "version")) > LEASE_VERSION)
            return error_refuse(
                err, "the lease %s has a newer format than this Stockade reads. Upgrade Stockade", name);
        if ((flock(fd, LOCK_SH | LOCK_NB) == 0 && reclaim(pool, name, fields)) ||
            !json_object_get(fields, "memory"))
            continue;
        usage->workers++;
        usage->share.memory_bytes += (uint64_t)json_integer_value(json_object_get(fields, "memory"));
        usage->share.cpus += (uint64_t)json_integer_value(json_object_get(fields, "cpus"));
    }
    return true;
}

bool lease_sweep(const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *path = path_join(user_dirs->state, "pool");
    if (!path_exists(path))
        return true;
    auto_fd int pool = lock_pool(path, err);
    return pool >= 0 && count(pool, &(struct usage){0}, err);
}

static bool create(struct lease *lease, struct error *err)
{
    auto_fd int pool = lock_pool(lease->pool, err);
    if (pool < 0)
        return false;
    lease->fd = open(lease->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (lease->fd < 0 || flock(lease->fd, LOCK_EX) < 0)
        return error_errno(err, "make %s", lease->path);
    auto_json json_t *fields = json_pack("{si ss}", "version", LEASE_VERSION, "scratch", lease->scratch);
    return append(lease, fields, err);
}

struct lease *lease_open(const struct user_dirs *user_dirs, struct error *err)
{
    auto_lease struct lease *lease = mem_alloc(1, sizeof *lease);
    auto_free char *token = hash_random_hex(6);
    lease->fd = -1;
    lease->tag = jail_new_tag();
    lease->pool = path_join(user_dirs->state, "pool");
    lease->path = str_format("%s/%016" PRIx64, lease->pool, lease->tag);
    lease->scratch = str_format("%s/" LEASE_SCRATCH_PREFIX "%s", user_dirs->temporary, token);
    if (!create(lease, err))
        return NULL;
    if (mkdir(lease->scratch, 0700) == 0)
        return TAKE(lease);
    error_errno(err, "make a private directory in %s (set TMPDIR to use another)", user_dirs->temporary);
    free(TAKE(lease->scratch));
    return NULL;
}

static bool fits(const struct share *pool, const struct share *taken, const struct share *share)
{
    return (!pool->memory_bytes || taken->memory_bytes + share->memory_bytes <= pool->memory_bytes) &&
           (!pool->cpus || taken->cpus + share->cpus <= pool->cpus);
}

static bool try_admit(const struct lease *lease, const struct settings *settings, const struct share *share,
                      bool *admitted, struct error *err)
{
    auto_fd int pool = lock_pool(lease->pool, err);
    struct usage usage = {0};
    if (pool < 0 || !count(pool, &usage, err))
        return false;
    *admitted = usage.workers < settings->workers && fits(&settings->pool, &usage.share, share);
    auto_json json_t *fields = json_pack("{sI sI ss*}", "memory", (json_int_t)share->memory_bytes, "cpus",
                                         (json_int_t)share->cpus, "cgroup", lease->cgroup);
    return !*admitted || append(lease, fields, err);
}

bool lease_admit(struct lease *lease, const struct settings *settings, const struct share *share,
                 const struct call *call, struct error *err)
{
    if (!fits(&settings->pool, &(struct share){0}, share))
        return error_refuse(err, "the call needs more memory or processors than the whole pool has. "
                                 "Ask for less, or enlarge the pool in settings.json");
    auto_free char *parent = cgroup_find(settings->cgroup, share);
    if (!parent && settings->cgroup && (share->memory_bytes || share->cpus))
        return error_refuse(err,
                            "%s is not a writable cgroup that hands down the memory and cpu controllers. "
                            "Mend or remove pool.cgroup in settings.json",
                            settings->cgroup);
    lease->cgroup = parent ? str_format("%s/stockade-%016" PRIx64, parent, lease->tag) : NULL;

    for (bool admitted, first = true;; first = false) {
        if (interrupt_pending())
            return error_of(err, ERROR_REFUSED, EINTR, "wait for a place in the pool");
        if (!try_admit(lease, settings, share, &admitted, err))
            return false;
        if (admitted)
            return !lease->cgroup || cgroup_make(lease->cgroup, share, err);
        if (call->no_wait || (call->deadline && clock_ms() >= call->deadline))
            return error_refuse(err,
                                "no capacity: the pool of workers is full. Try again, or wait for a place");
        if (first && call->hooks.waiting)
            call->hooks.waiting(call->hooks.context);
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
    free(lease->pool);
    free(lease->path);
    free(lease->scratch);
    free(lease->cgroup);
}
