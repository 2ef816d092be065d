#include "scripts/profile/neighbours.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <sys/stat.h>

static bool is_project(const char *dir)
{
    auto_free char *manifest = path_join(dir, "package.json"), *git = path_join(dir, ".git");
    return path_exists(manifest) || path_exists(git);
}

/* Adds at most `*left` of the directories in one, and counts them off. */
static void list_children(const char *dir, const char *skipped, size_t *left, struct strv *children)
{
    auto_strv struct strv names = {0};
    struct stat outer, inner;
    if (!*left || stat(dir, &outer) < 0)
        return;
    dir_list_types(dir, &(struct dir_types){.dirs = &names});
    strv_foreach (name, &names) {
        auto_free char *child = path_join(dir, name);
        if (!*left || name[0] == '.' || str_equal(name, "node_modules") || str_equal(child, skipped))
            continue;
        --*left;
        if (lstat(child, &inner) == 0 && inner.st_dev == outer.st_dev)
            strv_take(children, TAKE(child));
    }
}

void neighbours_find(const struct neighbours_search *search, struct strv *found)
{
    auto_strv struct strv level = {0};
    strv_add_all(&level, search->starts);
    size_t left = NEIGHBOURS_MOST_LISTED;
    for (unsigned depth = 0; depth < search->depth; depth++) {
        auto_strv struct strv children = {0};
        strv_foreach (dir, &level)
            list_children(dir, search->skipped, &left, &children);
        strv_free(&level);
        strv_foreach (child, &children) {
            if (strv_has(search->starts, child))
                continue;
            const bool is_found = is_project(child);
            if (is_found)
                strv_add(found, child);
            if (!is_found || search->enters_projects)
                strv_add(&level, child);
        }
    }
}
