#include "measure/guesses.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "policy/sensitive.h"

#include <sys/stat.h>

/* Level by level, so that the limit cuts off the deepest. A need names no more of .git than its entries. */
static void guess_reads(const struct derive_context *context, const char *top, struct needs *guesses)
{
    auto_strv struct strv dirs = {0};
    strv_add(&dirs, top);
    size_t left = GUESSES_MOST_FILES;
    for (size_t i = 0; i < dirs.count; i++) {
        struct error unlisted; /* a script could not list it either */
        auto_strv struct strv names = {0};
        dir_list(AT_FDCWD, dirs.items[i], &names, &unlisted);
        strv_foreach (name, &names) {
            auto_free char *path = path_join(dirs.items[i], name);
            struct stat status;
            if (!left || str_equal(name, "node_modules") || lstat(path, &status) < 0 ||
                S_ISLNK(status.st_mode))
                continue;
            left--;
            if (S_ISDIR(status.st_mode) && !str_equal(dirs.items[i], context->anchors->git))
                strv_add(&dirs, path);
            auto_free char *target = str_format("%s%s", path, S_ISDIR(status.st_mode) ? "/" : "");
            derive_path(context, target, false, guesses);
        }
    }
    auto_free char *whole = str_format("%s/", top);
    derive_path(context, whole, false, guesses);
}

static void guess_writes(const struct experiment *experiment, struct needs *guesses)
{
    const struct derive_context *context = &experiment->derive_context;
    strv_foreach (path, &experiment->attempts[experiment->last_control].cell.effects.touched)
        derive_path(context, path, true, guesses);
    /* git replaces a file by way of its lock. */
    for (size_t i = 0; context->anchors->git && i < experiment->stable.count; i++) {
        const char *path = experiment->stable.items[i].path;
        auto_free char *lock = str_format("%s.lock", path);
        if (path_below(path, context->anchors->git) && !str_ends(path, "/"))
            derive_path(context, lock, true, guesses);
    }
}

/* A directory such as .git or ~/.config: to name it would open all the sensitive paths that it holds. */
static bool opens_too_much(const struct need *need)
{
    if (!need->name || !str_ends(need->name, "/"))
        return false;
    sensitive_foreach (row, sensitive_paths) {
        auto_free char *dir = str_format("%s/", row->path);
        if (str_starts(row->path, need->name) && !str_equal(dir, need->name))
            return true;
    }
    return false;
}

static unsigned rank(const struct need *need)
{
    const bool writes = need->kind != NEED_READ_PATH && need->kind != NEED_READ_SCOPE;
    const bool sensitive =
        need->name && need->kind != NEED_CACHE && sensitive_is_granted_by(need->name, writes);
    const unsigned width = !need->name ? 2 : str_ends(need->name, "/");
    return (unsigned)writes << 3 | (unsigned)sensitive << 2 | width;
}

static int by_modesty(const void *a, const void *b)
{
    const struct need *left = a, *right = b;
    if (rank(left) != rank(right))
        return rank(left) < rank(right) ? -1 : 1;
    return (int)need_state(left).cost - (int)need_state(right).cost ?: need_compare(left, right);
}

void guesses_list(const struct experiment *experiment, struct needs *guesses)
{
    const struct testbed *testbed = experiment->setup.testbed;
    auto_needs struct needs all = {0};
    guess_reads(&experiment->derive_context, testbed->project, &all);
    guess_reads(&experiment->derive_context, testbed->user_dirs.home, &all);
    /* A script with hosts gets a substitute for it, which not every program finds in such a jail. */
    if (testbed->lacks & JAIL_CAN_SUBSTITUTE)
        needs_add(&all, &(struct need){NEED_READ_PATH, .name = "$project/package.json"});
    guess_writes(experiment, &all);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_modesty);
    needs_foreach (need, &all)
        if (need->scope != SCOPE_DISK && !opens_too_much(need) && !needs_has(guesses, need))
            needs_add(guesses, need);
}
