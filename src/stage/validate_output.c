#include "stage/validate_output.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/interrupt.h"
#include "stage/aliases.h"
#include "stage/built/package_record.h"
#include "stage/delta.h"
#include "stage/home.h"
#include "stage/links.h"

#include <string.h>

enum {
    /* Past this many changes in an area, one sync of the file system is quicker than one of each file. */
    MOST_SYNCED_SINGLY = 256
};

/* One path at which the trees differ. */
struct change {
    const char *path;
    char *real, *work, *shown;
    struct stat was, is;
    char *target; /* of a link */
    bool dropped;
    bool synced_singly;
    struct hash hash; /* of a file */
};

static void change_free(struct change *change)
{
    free(change->real);
    free(change->work);
    free(change->shown);
    free(change->target);
}

static char *shown_path(const struct validation *validation, const char *real)
{
    const char *in_project = path_below(real, validation->stage->metadata.project);
    const char *in_home = path_below(real, validation->stage->user_dirs->home);
    if (in_project && (!validation->area->cache || !in_home))
        return str_copy(*in_project ? in_project : ".");
    return in_home ? str_format("~/%s", in_home) : str_copy(real);
}

static bool retarget(struct change *change, const char *target, struct error *err)
{
    free(change->target);
    change->target = str_copy(target);
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(change->work);
    const char *name = path_name(change->work);
    return (unlinkat(parent.fd, name, 0) == 0 && symlinkat(target, parent.fd, name) == 0) ||
           error_errno(err, "write %s", change->shown);
}

static bool check_link(const struct validation *validation, struct change *change, struct error *err)
{
    if (!(change->target = nofollow_link_target(change->work)))
        return error_errno(err, "read %s", change->shown);
    if (change->dropped)
        return true;
    const struct stage *stage = validation->stage;
    const bool home = validation->area->cache;
    const enum link_position position =
        home ? LINK_ELSEWHERE : link_position_of(metadata_relative(&stage->metadata, change->real));
    auto_free char *direct = NULL;
    const enum link_end end = link_follow(stage, validation->area, change->real, change->target, &direct);
    if (position == LINK_FOR_DIRECTORY || position == LINK_FOR_PACKAGE)
        return error_set(err, "the script left %s, a link where the package manager keeps packages or bins",
                         change->shown);
    if (end == LINK_END_PROJECT)
        return error_set(
            err, "the script left %s, a link to %s, which is in no package and in no path that it may write",
            change->shown, change->target);
    if (end == LINK_END_OUTSIDE || end == LINK_END_UNSURE)
        return error_set(err, "the script left %s, a link to %s, which %s out of the %s", change->shown,
                         change->target, end == LINK_END_OUTSIDE ? "leads" : "could lead",
                         home ? "cache" : "project");
    /* A script that runs npm in its own directory leaves bins there, and has no further use for them. */
    change->dropped = end == LINK_END_TOOLCHAIN || position == LINK_FOR_BIN;
    return change->dropped ? nofollow_remove(change->work, err) : !direct || retarget(change, direct, err);
}

/* Without that file, a plain `yarn install` unpacks the package again and runs its scripts, unconfined. */
static bool is_yarns_mark(const struct validation *validation, const struct change *change)
{
    const char *location = metadata_relative(&validation->stage->metadata, change->real);
    auto_free char *package =
        str_starts(location, UNPLUGGED_DIR "/") ? package_record_owner_of(location) : NULL;
    return package && S_ISREG(change->was.st_mode) && str_equal(path_below(location, package), ".ready");
}

static bool check_entry(const struct validation *validation, struct change *change, struct error *err)
{
    const mode_t mode = change->is.st_mode;
    strv_foreach (left_out, &validation->area->excluded)
        if (*change->path && path_below(left_out, change->path) && !S_ISDIR(mode) && !change->dropped)
            return error_set(err, "the script replaced %s, which holds what is not its own", change->shown);
    if (!S_ISREG(mode) && is_yarns_mark(validation, change))
        return error_set(err, "the script removed %s, which tells Yarn not to run it again", change->shown);
    if (!mode)
        return true;
    if (S_ISLNK(mode))
        return check_link(validation, change, err);
    if (!S_ISREG(mode) && !S_ISDIR(mode))
        return error_set(err, "the script left %s, which is a device, a pipe or a socket", change->shown);
    /* A directory inherits set-group-id from its parent, and that bit gives no privilege. */
    if (mode & (S_ISDIR(mode) ? S_ISUID : S_ISUID | S_ISGID))
        return error_set(err, "the script left %s with a set-id bit", change->shown);
    return true;
}

static bool add_hash(struct validation *validation, struct change *change, json_t *entry, struct error *err)
{
    validation->bytes += (uint64_t)change->is.st_size;
    if (validation->bytes > (uint64_t)STAGE_MOST_GIBIBYTES << 30)
        return error_set(err, "with %s, the script left more than the limit of %d GiB", change->shown,
                         STAGE_MOST_GIBIBYTES);
    if (interrupt_pending())
        return error_of(err, ERROR_FAILED, EINTR, "read %s", change->shown);
    if (!aliases_resolve_in(&validation->stage->aliases, change->work, &change->is, err))
        return error_wrap(err, "%s", change->shown);
    auto_fd int fd = path_open_nofollow(change->work, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0 || !hash_fd(fd, &change->hash))
        return error_errno(err, "read %s", change->shown);
    json_object_set_new(entry, "sha256", json_string(change->hash.hex));
    return !change->synced_singly || file_sync_data(fd) || error_errno(err, "sync %s", change->shown);
}

static bool describe(struct validation *validation, struct change *change, struct error *err)
{
    const mode_t mode = change->is.st_mode ? change->is.st_mode : change->was.st_mode;
    const char *what = !change->is.st_mode ? "removed" : change->was.st_mode ? "changed" : "added";
    const char *type = S_ISDIR(mode) ? "directory" : S_ISLNK(mode) ? "link" : "file";
    json_t *entry = json_pack("{so ss ss so so*}", "path", json_from_bytes(change->shown), "change",
                              change->dropped ? "dropped" : what, "type", type, "mode",
                              json_sprintf("%04o", mode & ALLPERMS), "target",
                              change->target ? json_from_bytes(change->target) : NULL);
    json_array_append_new(validation->changes, entry);
    return !S_ISREG(change->is.st_mode) || change->dropped || add_hash(validation, change, entry, err);
}

static struct change change_at(const struct validation *validation, const char *work, const char *path)
{
    struct change change = {
        .path = path, .real = path_join(validation->area->path, path), .work = path_join(work, path)};
    change.shown = shown_path(validation, change.real);
    return change;
}

/* A directory that a cache had stays as it was. Its files and downloads are out of the script's reach. */
static bool restore_in_cache(const struct validation *validation, const struct change *change,
                             struct error *err)
{
    const struct replace_options replace = txn_replace_options(&validation->stage->txn, validation->area);
    return delta_put(NULL, change->was.st_mode, change->work, &replace, err) &&
           delta_put_mode(change->was.st_mode, change->work, err);
}

static bool describe_changed_copies(struct validation *validation, const struct live_area *live,
                                    struct error *err)
{
    strv_foreach (path, &live->copied) {
        AUTO(change_free) struct change change = change_at(validation, live->work, path);
        auto_free char *copy = home_copy_of(validation->stage->private_home, change.real);
        change.dropped = nofollow_stat(change.real, &change.was) && !delta_is_same_content(change.real, copy);
        if (change.dropped && !describe(validation, &change, err))
            return false;
    }
    return true;
}

static bool sync_all(const char *dir, struct error *err)
{
    auto_fd int fd = path_open_nofollow(dir, O_RDONLY | O_NONBLOCK, 0);
    return (fd >= 0 && file_sync_all(fd)) || error_errno(err, "sync %s", dir);
}

bool validate_output(struct validation *validation, struct live_area *live, const struct strv *paths,
                     struct error *err)
{
    const struct area *area = validation->area;
    const bool many = paths->count > MOST_SYNCED_SINGLY;
    strv_foreach (path, paths) {
        AUTO(change_free) struct change change = change_at(validation, live->work, path);
        auto_free char *base = path_join(live->base, path);
        if (!nofollow_stat_or_absent(base, &change.was, err) ||
            !nofollow_stat_or_absent(change.work, &change.is, err))
            return false;
        const bool restored = change.dropped = area->cache && S_ISDIR(change.was.st_mode);
        change.synced_singly = area->synced && !many;
        if (!check_entry(validation, &change, err) || !describe(validation, &change, err) ||
            (restored && !restore_in_cache(validation, &change, err)))
            return false;
        if (!change.dropped || (change.was.st_mode && !restored)) {
            strv_add(&live->changed, path);
            strv_add(&validation->hashes, change.hash.hex);
        }
    }
    return describe_changed_copies(validation, live, err) &&
           (!area->synced || !many || sync_all(live->work, err));
}
