#include "jail/macos/scaffold.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

/* Any tool may keep its files in these. A Mac's home often lacks them. */
static const char *const common_dirs[] = {"/.cache", "/.config", "/.local", "/.local/share", "/.local/state"};

static int open_parent(const char *path)
{
    auto_free char *parent = path_parent(path);
    return path_open_nofollow(parent, OPEN_HANDLE | O_DIRECTORY, 0);
}

/* A failure is left for the command to meet. */
static void make_with_parents(struct scaffold *scaffold, const char *dir)
{
    auto_free char *parent = path_parent(dir);
    if (path_exists(dir) || str_equal(parent, dir))
        return;
    make_with_parents(scaffold, parent);
    auto_fd int above = open_parent(dir);
    if (above >= 0 && mkdirat(above, path_name(dir), 0777) == 0)
        strv_add(&scaffold->dirs, dir);
}

/* Whether a rule of that kind is at or above the path. */
static bool lies_within(const struct jail_plan *plan, const char *path, enum jail_access access)
{
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++)
        if (rule->access == access && path_below(path, rule->path))
            return true;
    return false;
}

static bool is_wanted(const struct jail_plan *plan, const char *dir)
{
    for (size_t i = 0; i < COUNT_OF(common_dirs); i++)
        if (str_ends(dir, common_dirs[i]))
            return lies_within(plan, dir, JAIL_WRITE);
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++)
        if (rule->access == JAIL_WRITE && str_equal(rule->path, dir))
            return true;
    return false;
}

/* To make every directory above a protected path would litter the home and the project. */
static void make_wanted_ways(struct scaffold *scaffold, const struct jail_plan *plan)
{
    auto_strset struct strset seen = {0};
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        auto_strv struct strv parents = {0};
        path_list_parents(rule->path, &parents);
        strv_foreach (dir, &parents) {
            if (strset_add(&seen, dir) && is_wanted(plan, dir) && !lies_within(plan, dir, JAIL_FORBID))
                make_with_parents(scaffold, dir);
        }
    }
}

/* Any other file's lock, such as Podfile.lock, may be one to keep. */
static bool is_gits(const char *dir, const char *path)
{
    auto_free char *head = path_join(dir, "HEAD");
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (path_exists(head) || str_ends(path, "/.gitconfig"));
}

void scaffold_put_up(struct scaffold *scaffold, struct jail_plan *plan)
{
    make_wanted_ways(scaffold, plan);
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        if (rule->access != JAIL_WRITE || lies_within(plan, rule->path, JAIL_FORBID))
            continue;
        auto_free char *parent = path_parent(rule->path);
        make_with_parents(scaffold, parent);
        auto_free char *lock = str_format("%s.lock", rule->path);
        if (is_gits(parent, rule->path) && !path_exists(lock) && !lies_within(plan, lock, JAIL_WRITE))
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
