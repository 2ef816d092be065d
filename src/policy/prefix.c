#include "policy/prefix.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/system_paths.h"
#include "policy/outside.h"

#include <fnmatch.h>
#include <string.h>

enum row_kind {
    ROW_PLACE,
    ROW_PART,
    ROW_CODE,
    ROW_OTHER,
};

static const struct {
    enum row_kind kind;
    const char *pattern;
} rows[] = {
#include "prefixes.inc"
};

static bool is_a(enum row_kind kind, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].kind == kind && fnmatch(rows[i].pattern, text, 0) == 0)
            return true;
    return false;
}

/* Only the highest directory that fits a pattern is meant, since '*' also takes a slash. */
static bool is_place(const char *dir)
{
    auto_free char *parent = path_parent(dir);
    return is_a(ROW_PLACE, dir) && !is_a(ROW_PLACE, parent) && !str_equal(path_name(dir), "etc") &&
           !str_equal(path_name(dir), "src");
}

static bool holds_only_code(const char *dir)
{
    struct error unlisted; /* it is then not known to */
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, dir, &names, &unlisted);
    bool code = false;
    strv_foreach (name, &names) {
        const bool telling = is_a(ROW_PART, name) || is_a(ROW_CODE, name);
        if (!telling && !is_a(ROW_OTHER, name))
            return false;
        code |= telling;
    }
    return code;
}

/* A grant in the home has nothing carved out of it, so there it may hold no secret either. */
static bool may_be_granted(const struct anchors *anchors, const char *dir)
{
    if (!strchr(dir + 1, '/') || !path_is_directory(dir) || outside_is_common(anchors, dir))
        return false;
    auto_free char *anchored = anchor_from_absolute(anchors, dir);
    auto_strv struct strv secrets = {0};
    if (anchored)
        outside_list_withheld(anchors, dir, SENSITIVE_SECRET, &secrets);
    return !anchored || (!secrets.count && !sensitive_find(anchored, SENSITIVE_SECRET));
}

/* People keep their own programs in such a `bin`, so of a directory that is theirs only code to build with.
 */
static bool is_part_of(const struct anchors *anchors, const char *dir, const char *name)
{
    auto_free char *part = path_join(dir, name), *real = realpath(part, NULL);
    const bool personal = outside_is_common(anchors, dir);
    return is_a(ROW_PART, name) && !(personal && str_ends(name, "bin")) && str_equal(real, part) &&
           may_be_granted(anchors, part);
}

static void add_parts(const struct anchors *anchors, const char *dir, const char *first, struct strv *dirs)
{
    strv_addf(dirs, "%s/%s/", dir, first);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].kind == ROW_PART && !str_equal(rows[i].pattern, first) &&
            is_part_of(anchors, dir, rows[i].pattern))
            strv_addf(dirs, "%s/%s/", dir, rows[i].pattern);
}

/* From the top down: the first directory that is a prefix, or else has a part that holds the path. */
static void widen_read(const struct anchors *anchors, const char *path, struct strv *dirs)
{
    for (const char *end = strchrnul(path + 1, '/'); !dirs->count; end = strchrnul(end + 1, '/')) {
        auto_free char *dir = str_copy_n(path, (size_t)(end - path));
        auto_free char *next = *end ? str_copy_n(end + 1, strcspn(end + 1, "/")) : NULL;
        if ((is_place(dir) || holds_only_code(dir)) && may_be_granted(anchors, dir))
            strv_addf(dirs, "%s/", dir);
        else if (next && end > strchrnul(path + 1, '/') && is_part_of(anchors, dir, next))
            add_parts(anchors, dir, next, dirs);
        if (!*end)
            return;
    }
}

/* Whether it looks like a temporary name that was made up for this run, so that a grant of it mends nothing.
 */
static bool is_made_up(const char *path, const char *parent)
{
    bool temporary = false;
    for (const char *const *dir = system_temporary_dirs; *dir; dir++)
        temporary = temporary || str_equal(parent, *dir);
    return temporary && !path_exists(path) &&
           strpbrk(path_name(path), "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

/* Any other write is widened only to the directory that it is in, if that is empty or lies in a prefix. */
static void widen_write(const struct anchors *anchors, const char *path, struct strv *dirs)
{
    struct error unlisted; /* it is then not known to be empty */
    auto_free char *parent = path_parent(path);
    auto_strv struct strv names = {0}, prefix = {0};
    if (is_made_up(path, parent))
        strv_addf(dirs, "%s/", parent);
    if (path_is_directory(path) || !may_be_granted(anchors, parent) || !outside_user_may_write(parent))
        return;
    widen_read(anchors, parent, &prefix);
    if (prefix.count || (dir_list(AT_FDCWD, parent, &names, &unlisted) && !names.count))
        strv_addf(dirs, "%s/", parent);
}

void prefix_widen(const struct anchors *anchors, const char *path, bool write, struct strv *dirs)
{
    if (!path[1])
        return;
    (write ? widen_write : widen_read)(anchors, path, dirs);
    /* A wider grant would leave it out. */
    if (dirs->count && (outside_is_sensitive(anchors, path, SENSITIVE_SECRET) ||
                        (write && outside_is_sensitive(anchors, path, SENSITIVE_CODE))))
        strv_free(dirs);
}
