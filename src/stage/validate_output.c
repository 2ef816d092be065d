#include "stage/validate_output.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/interrupt.h"
#include "stage/links.h"
#include "stage/marker.h"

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

static char *shown_path(const struct validation *validation, const char *real)
{
    const char *in_project = path_below(real, validation->stage->metadata.project);
    const char *in_home = path_below(real, validation->stage->user_dirs->home);
    if (in_project && (validation->area->method != AREA_HOME || !in_home))
        return str_copy(*in_project ? in_project : ".");
    return in_home ? str_format("~/%s", in_home) : str_copy(real);
}

/*
 * A link in a home cache may name another entry of the cache through the private HOME, which will not last.
 */
static bool retarget_home_link(const struct validation *validation, struct change *change, struct error *err)
{
    const char *below =
        validation->area->method == AREA_HOME ? path_below(change->target, validation->work) : NULL;
    if (!below)
        return true;
    auto_free char *private = change->target;
    change->target = path_join(validation->area->path, below);
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(change->work);
    const char *name = path_name(change->work);
    return (unlinkat(parent.fd, name, 0) == 0 && symlinkat(change->target, parent.fd, name) == 0) ||
           error_errno(err, "write %s", change->shown);
}

static bool check_link(const struct validation *validation, struct change *change, struct error *err)
{
    auto_fd int parent = nofollow_open_parent(change->work);
    if (parent < 0 || !(change->target = nofollow_read_link(parent, path_name(change->work))))
        return error_errno(err, "read %s", change->shown);
    if (change->dropped)
        return true;
    if (!retarget_home_link(validation, change, err))
        return false;
    const struct stage *stage = validation->stage;
    const bool home = validation->area->method == AREA_HOME;
    const enum link_position position =
        home ? LINK_ELSEWHERE : link_position_of(metadata_relative(&stage->metadata, change->real));
    const enum link_end end = link_follow(stage, validation->area, change->real, change->target);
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
    change->dropped = end == LINK_END_TOOL || position == LINK_FOR_BIN;
    return !change->dropped || nofollow_remove(change->work, err);
}

/* Archives do not count: an interrupted download leaves one beside the directories that it unpacks into. */
static bool holds_a_file(const char *dir, const struct strv *names)
{
    strv_foreach (name, names) {
        auto_free char *path = path_join(dir, name);
        const bool archive = str_ends(name, ".zip") || str_ends(name, ".tgz") || strstr(name, ".tar");
        if (name[0] != '.' && !archive && !path_is_directory(path))
            return true;
    }
    return false;
}

/*
 * Whether a new path of a home cache lies in a download that is there already: in a directory with a version
 * or a hash for its name, or with files in it. A directory that only groups downloads is no download, nor is
 * an index.
 */
static bool is_in_download(const struct validation *validation, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        auto_free char *above = str_copy_n(path, (size_t)(slash - path));
        auto_free char *dir = path_join(validation->base, above);
        auto_strv struct strv names = {0};
        struct error unlisted; /* absent, or not a directory: delta_find has just listed any other */
        if (!dir_list(AT_FDCWD, dir, &names, &unlisted) || !names.count)
            return path_exists(dir) && !path_is_directory(dir);
        if (strpbrk(path_name(above), "0123456789") ||
            (path_name(above)[0] != '.' && holds_a_file(dir, &names)))
            return true;
    }
    return false;
}

static bool check_entry(const struct validation *validation, struct change *change, struct error *err)
{
    const mode_t mode = change->is.st_mode;
    strv_foreach (left_out, &validation->area->excluded)
        if (*change->path && path_below(left_out, change->path) && !S_ISDIR(mode) && !change->dropped)
            return error_set(err, "the script replaced %s, which holds what is not its own", change->shown);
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

static bool add_hash(struct validation *validation, const struct change *change, json_t *entry,
                     struct error *err)
{
    validation->bytes += (uint64_t)change->is.st_size;
    if (validation->bytes > (uint64_t)STAGE_MOST_GIBIBYTES << 30)
        return error_set(err, "with %s, the script left more than the limit of %d GiB", change->shown,
                         STAGE_MOST_GIBIBYTES);
    if (interrupt_pending())
        return error_of(err, ERROR_FAILED, EINTR, "read %s", change->shown);
    struct hash hash;
    auto_fd int fd = path_open_nofollow(change->work, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0 || !hash_fd(fd, &hash))
        return error_errno(err, "read %s", change->shown);
    json_object_set_new(entry, "sha256", json_string(hash.hex));
    return !validation->area->synced || file_sync_data(fd) || error_errno(err, "sync %s", change->shown);
}

static bool describe(struct validation *validation, const struct change *change, struct error *err)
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

bool validate_output(struct validation *validation, const struct strv *paths, struct strv *kept,
                     struct error *err)
{
    const struct area *area = validation->area;
    const char *marked = validation->stage->txn.marked;
    auto_free char *token = marked ? path_join(marked, MARKER_FILE) : NULL;
    const char *refused = NULL; /* the last dropped path of a home cache; what is below it is skipped */
    strv_foreach (path, paths) {
        AUTO(change_free) struct change change = {.path = path};
        auto_free char *base = path_join(validation->base, path);
        change.real = path_join(area->path, path);
        change.work = path_join(validation->work, path);
        change.shown = shown_path(validation, change.real);
        if ((token && path_below(change.real, token)) ||
            (refused && (!*refused || path_below(path, refused))))
            continue;
        if (!nofollow_stat_or_absent(base, &change.was, err) ||
            !nofollow_stat_or_absent(change.work, &change.is, err))
            return false;
        if (area->method == AREA_HOME && (change.was.st_mode ? !(area->file && S_ISREG(change.is.st_mode))
                                                             : is_in_download(validation, path))) {
            change.dropped = true;
            refused = path;
        }
        if (!check_entry(validation, &change, err) || !describe(validation, &change, err))
            return false;
        if (!change.dropped || (change.was.st_mode && area->method != AREA_HOME))
            strv_add(kept, path);
    }
    return true;
}
