#include "scripts/profile/neighbours.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "managers/manager.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/nofollow.h"
#include "policy/sensitive.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

/* In the state directory: a path a line. */
#define KNOWN_FILE "projects"

static const char *const marks[] = {"package.json", ".git"};

bool neighbours_is_project(const char *dir)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (manager_has_file(dir, marks[i]))
            return true;
    return false;
}

/* Whether it counts. `dirs` gets the names of the directories in it. */
static bool look_in(const char *dir, struct strv *dirs)
{
    auto_strv struct strv names = {0};
    dir_list_types(dir, &(struct dir_types){.links = &names, .files = &names, .dirs = dirs});
    strv_foreach (name, &names)
        if (str_among(name, marks, COUNT_OF(marks)) || sensitive_project_secret(name))
            return true;
    return strv_has(dirs, ".git");
}

void neighbours_find(const char *start, unsigned depth, const char *skipped, struct strv *found)
{
    auto_strv struct strv queue = {0};
    struct stat top, status;
    if (stat(start, &top) < 0)
        return;
    strv_add(&queue, start);
    for (size_t i = 0, level = 0, level_end = 1; i < queue.count; i++) {
        if (i == level_end) {
            level++;
            level_end = queue.count;
        }
        auto_strv struct strv names = {0};
        if (lstat(queue.items[i], &status) == 0 && status.st_dev == top.st_dev &&
            look_in(queue.items[i], &names))
            strv_add(found, queue.items[i]);
        for (size_t each = 0; level < depth && each < names.count && queue.count < NEIGHBOURS_MOST_LISTED;
             each++) {
            const char *name = names.items[each];
            auto_free char *child = path_join(queue.items[i], name);
            if (name[0] != '.' && !str_equal(name, "node_modules") && !str_equal(child, skipped))
                strv_take(&queue, TAKE(child));
        }
    }
}

static bool still_counts(const char *dir)
{
    auto_strv struct strv dirs = {0};
    return dir[0] == '/' && nofollow_reaches(dir) && look_in(dir, &dirs);
}

bool neighbours_remember(const struct user_dirs *user_dirs, struct strv *found, struct error *err)
{
    auto_free char *file = path_join(user_dirs->state, KNOWN_FILE);
    auto_buffer struct buffer before = {0}, after = {0};
    if (!file_read(AT_FDCWD, file, (size_t)NEIGHBOURS_MOST_KNOWN * PATH_MAX, &before, err) &&
        err->code != ENOENT)
        return false;
    auto_strv struct strv earlier = {0};
    auto_strset struct strset known = {0};
    strv_split(&earlier, buffer_text(&before), '\n');
    strv_sort_unique(found);
    strv_foreach (dir, &earlier)
        if (strv_has_sorted(found, dir) || still_counts(dir))
            strset_add(&known, dir);
    /* The earlier ones keep their places. */
    strv_foreach (dir, found)
        if (known.list.count < NEIGHBOURS_MOST_KNOWN && !strchr(dir, '\n'))
            strset_add(&known, dir);
    strv_foreach (dir, &known.list) {
        buffer_add(&after, dir, strlen(dir));
        buffer_add(&after, "\n", 1);
    }
    strv_add_all(found, &known.list);
    strv_sort_unique(found);
    return str_equal(buffer_text(&before), buffer_text(&after)) ||
           (dir_make_all(user_dirs->state, 0700, err) &&
            file_replace(file, buffer_text(&after), after.length, 0600, FILE_UNSYNCED, err));
}
