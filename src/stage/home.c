#include "stage/home.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "stage/delta.h"

#include <string.h>

enum {
    /*
     * Installers keep status files, indexes and links near the top of a cache, and write them again on every
     * run. The script gets a copy of such a file, so that the write does not fail.
     */
    COPIED_MOST_BYTES = 4096,
    COPIED_MOST_DEPTH = 2,
    MOST_COPIED = 256,
    MOST_HELD = 5000, /* each is a rule of the jail's */
};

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

/* A directory with a version or a hash for its name, or with files in it. One that only groups downloads is
 * none, nor is an index. */
static bool is_download(const char *dir, const struct strv *names)
{
    const char *name = path_name(dir);
    return names->count && (strpbrk(name, "0123456789") || (name[0] != '.' && holds_a_file(dir, names)));
}

struct survey {
    struct walk walk;
    struct live_area *live;
    const struct strv *granted;
};

static bool survey_entry(struct survey *survey, bool in_download, struct error *err)
{
    struct walk *walk = &survey->walk;
    const char *path = buffer_text(&walk->path);
    auto_free char *real = path_join(walk->root, path);
    auto_strv struct strv names = {0};
    struct stat status;
    if (walk_is_excluded(walk->excluded, path) || (in_download && walk->depth > COPIED_MOST_DEPTH))
        return true;
    if (lstat(real, &status) < 0)
        return nofollow_missing(errno) || walk_fail(walk, "look at", err);
    const bool named = !in_download && strv_has(survey->granted, real);
    const bool listed = S_ISDIR(status.st_mode) && dir_list(AT_FDCWD, real, &names, err);
    const bool held = !in_download && !named && (!listed || is_download(real, &names));
    if (held)
        strv_add(&survey->live->held, path);
    if (survey->live->held.count > MOST_HELD)
        return error_input(err,
                           "%s holds more than %d downloads and files, too many to protect. Empty it, or "
                           "grant a directory in it instead",
                           walk->root, MOST_HELD);
    const bool small = S_ISREG(status.st_mode) && !(status.st_mode & S_IXUSR) &&
                       status.st_size <= COPIED_MOST_BYTES && access(real, R_OK) == 0;
    if (!named && (small || (S_ISLNK(status.st_mode) && !in_download)) && walk->depth <= COPIED_MOST_DEPTH &&
        survey->live->copied.count < MOST_COPIED)
        strv_add(&survey->live->copied, path);
    strv_foreach (name, &names) {
        if (!walk_enter(walk, name, err) || !survey_entry(survey, in_download || held, err))
            return false;
        walk_leave(walk);
    }
    return true;
}

bool home_survey_cache(struct area *area, struct live_area *live, const struct strv *granted,
                       struct error *err)
{
    struct survey survey = {
        {.root = area->path, .excluded = &area->excluded, .limits = &stage_limits}, live, granted};
    const bool surveyed = survey_entry(&survey, false, err);
    walk_free(&survey.walk);
    strv_add_all(&area->excluded, &live->held);
    return surveyed;
}

char *home_copy_of(const char *private_home, const char *real)
{
    return str_format("%s/" STAGE_COPIES "/%.32s", private_home, hash_text(real).hex);
}

bool home_make_copies(const struct area *area, const struct live_area *live, const char *private_home,
                      struct error *err)
{
    strv_foreach (path, &live->copied) {
        auto_free char *real = path_join(area->path, path), *copy = home_copy_of(private_home, real);
        if (!nofollow_make_parents(copy, err) ||
            (!dir_copy_with(real, copy, &(struct copy_options){.purpose = COPY_FOR_WORK}, err) &&
             !nofollow_missing(err->code)))
            return false;
    }
    return true;
}

bool home_mirror(const char *real, const char *mirror, struct error *err)
{
    struct stat status;
    auto_strv struct strv names = {0};
    /* ELOOP: the mirror lies below a link, which shows the real path already. */
    if (!path_exists(real) || (!nofollow_stat(mirror, &status) && errno == ELOOP))
        return true;
    if (!nofollow_make_parents(mirror, err))
        return false;
    if (symlink(real, mirror) == 0)
        return true;
    if (errno != EEXIST || lstat(mirror, &status) < 0)
        return error_errno(err, "mirror %s", real);
    if (!S_ISDIR(status.st_mode) || !dir_list(AT_FDCWD, real, &names, err))
        return true; /* the script only sees less of the real home */
    strv_foreach (name, &names) {
        auto_free char *from = path_join(real, name), *to = path_join(mirror, name);
        if (!home_mirror(from, to, err))
            return false;
    }
    return true;
}
