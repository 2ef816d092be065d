#include "stage/leftover.h"

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/str.h"
#include "stage/marker.h"
#include "stage/stage.h"

#include <string.h>

/* One path at which the trees differ. */
struct change {
    const char *path;
    char *real, *work, *shown;
    struct stat was, is;
    char *target; /* of a link */
    bool dropped;
};

static void change_free(struct change *change)
{
    free(change->real);
    free(change->work);
    free(change->shown);
    free(change->target);
}

static char *shown_path(const struct leftover *leftover, const char *real)
{
    const char *in_project = path_below(real, leftover->txn->store->project);
    const char *in_home = path_below(real, leftover->home);
    if (in_project && (leftover->area->way != AREA_HOME || !in_home))
        return str_copy(*in_project ? in_project : ".");
    return in_home ? str_format("~/%s", in_home) : str_copy(real);
}

/* Where "a/.." leads depends on what `a` is, which a later script could change. */
static bool climbs_after_a_name(const char *target)
{
    auto_strv struct strv parts = {0};
    strv_split(&parts, target, '/');
    bool named = false;
    strv_foreach (part, &parts) {
        if (named && str_equal(part, ".."))
            return true;
        named = named || !(str_equal(part, ".") || str_equal(part, ".."));
    }
    return false;
}

static bool stays_inside(const struct leftover *leftover, const char *end)
{
    const struct txn *txn = leftover->txn;
    if (path_below(end, leftover->area->path))
        return true;
    if (leftover->area->way == AREA_HOME)
        return false;
    for (size_t i = 0; i < txn->area_count; i++)
        if (path_below(end, txn->areas[i].path))
            return true;
    return path_below(end, txn->store->project) || store_manages(txn->store, end);
}

static bool is_tool(const struct strv *tools, const char *end)
{
    struct error ignored;
    strv_foreach (tool, tools) {
        auto_free char *real = path_resolve(tool, &ignored);
        if (real && path_below(end, real))
            return true;
    }
    return false;
}

/* A link in a home cache may name another entry of it by way of the private HOME, which will not last. */
static bool mend_link(const struct leftover *leftover, struct change *change, struct error *err)
{
    const char *below = leftover->area->way == AREA_HOME ? path_below(change->target, leftover->work) : NULL;
    if (!below)
        return true;
    auto_free char *private = change->target;
    change->target = path_join(leftover->area->path, below);
    auto_spot_parent struct spot_parent parent = spot_parent_enter(change->work);
    const char *name = path_name(change->work);
    return (unlinkat(parent.fd, name, 0) == 0 && symlinkat(change->target, parent.fd, name) == 0) ||
           error_errno(err, "write %s", change->shown);
}

static bool check_link(const struct leftover *leftover, struct change *change, struct error *err)
{
    auto_fd int parent = spot_open_parent(change->work);
    if (parent < 0 || !(change->target = spot_read_link(parent, path_name(change->work))))
        return error_errno(err, "read %s", change->shown);
    if (change->dropped)
        return true;
    if (!mend_link(leftover, change, err))
        return false;
    auto_free char *dir = path_parent(change->real), *named = path_join(dir, change->target);
    path_clean(named);
    auto_free char *end = path_resolve(named, err);
    const bool plain = !climbs_after_a_name(change->target);
    if (plain && stays_inside(leftover, end ? end : named))
        return true;
    if (end && is_tool(leftover->tools, end)) {
        change->dropped = true;
        return spot_remove(change->work, err);
    }
    return error_set(err, "the script left %s, a link to %s, which %s out of the %s", change->shown,
                     change->target, plain ? "leads" : "could lead",
                     leftover->area->way == AREA_HOME ? "cache" : "project");
}

static bool check_entry(const struct leftover *leftover, struct change *change, struct error *err)
{
    const mode_t mode = change->is.st_mode;
    strv_foreach (hole, &leftover->area->holes)
        if (*change->path && path_below(hole, change->path) && !S_ISDIR(mode) && !change->dropped)
            return error_set(err, "the script replaced %s, which holds what is not its own", change->shown);
    if (!mode)
        return true;
    if (S_ISLNK(mode))
        return check_link(leftover, change, err);
    if (!S_ISREG(mode) && !S_ISDIR(mode))
        return error_set(err, "the script left %s, which is a device, a pipe or a socket", change->shown);
    /* A directory inherits set-group-id from its parent, and gives nobody anything by it. */
    if (mode & (S_ISDIR(mode) ? S_ISUID : S_ISUID | S_ISGID))
        return error_set(err, "the script left %s with a set-id bit", change->shown);
    return true;
}

static bool add_hash(struct leftover *leftover, const struct change *change, json_t *entry, struct error *err)
{
    leftover->bytes += (uint64_t)change->is.st_size;
    if (leftover->bytes > (uint64_t)STAGE_MOST_GIBIBYTES << 30)
        return error_set(err, "with %s, the script left more than the limit of %d GiB", change->shown,
                         STAGE_MOST_GIBIBYTES);
    if (interrupt_pending())
        return error_of(err, ERROR_FAILED, EINTR, "read %s", change->shown);
    struct hash hash;
    auto_fd int fd = spot_open(change->work, O_RDONLY | O_NONBLOCK);
    if (fd < 0 || !hash_fd(fd, &hash))
        return error_errno(err, "read %s", change->shown);
    json_object_set_new(entry, "sha256", json_string(hash.hex));
    return !leftover->area->synced || fdatasync(fd) == 0 || error_errno(err, "sync %s", change->shown);
}

static bool describe(struct leftover *leftover, const struct change *change, struct error *err)
{
    const mode_t mode = change->is.st_mode ? change->is.st_mode : change->was.st_mode;
    const char *what = !change->is.st_mode ? "removed" : change->was.st_mode ? "changed" : "added";
    const char *type = S_ISDIR(mode) ? "directory" : S_ISLNK(mode) ? "link" : "file";
    json_t *entry = json_pack("{so ss ss so so*}", "path", json_from_bytes(change->shown), "change",
                              change->dropped ? "dropped" : what, "type", type, "mode",
                              json_sprintf("%04o", mode & ALLPERMS), "target",
                              change->target ? json_from_bytes(change->target) : NULL);
    json_array_append_new(leftover->changes, entry);
    return !S_ISREG(change->is.st_mode) || change->dropped || add_hash(leftover, change, entry, err);
}

bool leftover_check(struct leftover *leftover, const struct strv *paths, struct strv *kept, struct error *err)
{
    const struct area *area = leftover->area;
    auto_free char *token = leftover->txn->marked ? path_join(leftover->txn->marked, MARKER_FILE) : NULL;
    const char *refused = NULL; /* the last entry of a home cache that stays as it is */
    strv_foreach (path, paths) {
        AUTO(change_free) struct change change = {.path = path};
        auto_free char *base = path_join(leftover->base, path);
        change.real = path_join(area->path, path);
        change.work = path_join(leftover->work, path);
        change.shown = shown_path(leftover, change.real);
        if ((token && path_below(change.real, token)) ||
            (refused && (!*refused || path_below(path, refused))))
            continue;
        if (!spot_look(base, &change.was, err) || !spot_look(change.work, &change.is, err))
            return false;
        if (area->way == AREA_HOME && change.was.st_mode && !(area->file && S_ISREG(change.is.st_mode))) {
            change.dropped = true;
            refused = path;
        }
        if (!check_entry(leftover, &change, err) || !describe(leftover, &change, err))
            return false;
        if (!change.dropped || (change.was.st_mode && area->way != AREA_HOME))
            strv_add(kept, path);
    }
    return true;
}
