#include "jail/macos/scaffold.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

static int open_parent(const char *path)
{
    auto_free char *parent = path_parent(path);
    return path_open_nofollow(parent, OPEN_HANDLE | O_DIRECTORY, 0);
}

/* A failure is left for the command to meet. */
static void make_parents(struct scaffold *scaffold, const char *path)
{
    auto_free char *parent = path_parent(path);
    if (path_exists(parent) || str_equal(parent, path))
        return;
    make_parents(scaffold, parent);
    auto_fd int above = open_parent(parent);
    if (above >= 0 && mkdirat(above, path_name(parent), 0777) == 0)
        strv_add(&scaffold->dirs, parent);
}

/* Whether a rule of that kind is at or above the path. */
static bool lies_within(const struct jail_plan *plan, const char *path, enum jail_access access)
{
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++)
        if (rule->access == access && path_below(path, rule->path))
            return true;
    return false;
}

void scaffold_put_up(struct scaffold *scaffold, struct jail_plan *plan)
{
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        if (rule->access != JAIL_WRITE || lies_within(plan, rule->path, JAIL_FORBID))
            continue;
        make_parents(scaffold, rule->path);
        auto_free char *lock = str_format("%s.lock", rule->path);
        struct stat status;
        if (lstat(rule->path, &status) == 0 && S_ISREG(status.st_mode) && !path_exists(lock) &&
            !strv_has(&plan->in_place, rule->path) && !lies_within(plan, lock, JAIL_WRITE))
            strv_add_once(&scaffold->locks, lock);
    }
    strv_foreach (lock, &scaffold->locks)
        jail_plan_add(plan, JAIL_WRITE, lock);
}

void scaffold_take_down(struct scaffold *scaffold)
{
    strv_foreach (lock, &scaffold->locks) {
        auto_fd int parent = open_parent(lock);
        struct error left; /* git then says which lock is in its way */
        if (parent >= 0)
            dir_remove(parent, path_name(lock), &left);
    }
    for (size_t i = scaffold->dirs.count; i-- > 0;) {
        auto_fd int parent = open_parent(scaffold->dirs.items[i]);
        if (parent >= 0)
            unlinkat(parent, path_name(scaffold->dirs.items[i]), AT_REMOVEDIR);
    }
    strv_free(&scaffold->locks);
    strv_free(&scaffold->dirs);
}
