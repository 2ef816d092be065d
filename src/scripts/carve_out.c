#include "scripts/carve_out.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/system_dirs.h"
#include "os/walk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_DIRECTORIES = 24 /* that are searched for links, in one carved directory */
};

void carver_free(struct carver *carver)
{
    strv_free(&carver->readable);
    strv_free(&carver->writable);
}

/* The jail applies the looser of two rules for one path, so an existing rule is changed and none added. */
void carve_out_path(struct carver *carver, enum sensitivity kind, const char *path)
{
    struct jail_plan *plan = carver->plan;
    if (walk_is_excluded(&carver->writable, path))
        return;
    const bool hides = kind == SENSITIVE_SECRET && !walk_is_excluded(&carver->readable, path);
    for (size_t i = 0; i < plan->rule_count; i++) {
        if (plan->rules[i].access > JAIL_KEEP || !str_equal(plan->rules[i].path, path))
            continue;
        if (hides)
            plan->rules[i].access = JAIL_HIDE;
        return;
    }
    jail_plan_add(plan, hides ? JAIL_HIDE : JAIL_KEEP, path);
}

/* `row` is the carved directory that holds the link, or NULL. */
static void carve_out_target(struct carver *carver, enum sensitivity kind, const char *link, const char *row)
{
    struct error ignored; /* a script cannot follow the link either */
    auto_free char *real = path_resolve(link, &ignored);
    if (!real || (row && path_below(real, row)) || strstr(real, "/node_modules/") ||
        walk_is_excluded(&carver->writable, link))
        return;
    const bool is_program = kind == SENSITIVE_CODE && row && str_ends(row, "/bin");
    const bool in_project = path_below(real, carver->project);
    const bool is_common = path_below(carver->project, real) || path_below(carver->home, real) ||
                           (!in_project && !path_below(real, carver->home) && system_dirs_cover(real));
    if (!is_common && !(is_program && in_project && carver->opens_project))
        carve_out_path(carver, walk_is_excluded(&carver->readable, link) ? SENSITIVE_CODE : kind, real);
}

/* Whether a directory failed to open for a reason that holds for the script too. */
static bool is_out_of_reach(int code)
{
    return code == ENOENT || code == ENOTDIR || code == EACCES || code == EPERM || code == ELOOP ||
           code == ENAMETOOLONG;
}

static void list(struct carver *carver, const char *dir, const struct dir_types *names)
{
    if (!dir_list_types(dir, names) && !is_out_of_reach(errno)) {
        error_errno(carver->err, "list %s", dir);
        carver->failed = true;
    }
}

/* A dotfile manager links single files, deep in real directories. A directory of a program's data is large.
 */
static void carve_out_targets_below(struct carver *carver, enum sensitivity kind, const char *top)
{
    auto_strv struct strv dirs = {0};
    strv_add(&dirs, top);
    for (size_t i = 0; i < dirs.count; i++) {
        auto_strv struct strv links = {0}, inner = {0};
        list(carver, dirs.items[i], &(struct dir_types){.links = &links, .dirs = &inner});
        strv_foreach (name, &links) {
            auto_free char *link = path_join(dirs.items[i], name);
            /* Deep in a tool's files, a link to a directory is its note of a project that uses it. */
            if (i == 0 || kind == SENSITIVE_SECRET || !path_is_directory(link))
                carve_out_target(carver, kind, link, top);
        }
        strv_foreach (name, &inner)
            if (dirs.count < MOST_DIRECTORIES && !str_equal(name, "node_modules"))
                strv_take(&dirs, path_join(dirs.items[i], name));
    }
}

void carve_out(struct carver *carver, enum sensitivity kind, const char *dir, const char *name)
{
    auto_free char *path = path_join(dir, name);
    carve_out_path(carver, kind, path);
    if (str_ends(path, "/node_modules") || str_ends(path, "/.bin"))
        return;
    auto_strv struct strv links = {0}, dirs = {0};
    auto_free char *parent = path_parent(path);
    struct stat status;
    const bool is_prefix = str_ends(path, "*");
    if (is_prefix)
        list(carver, parent, &(struct dir_types){.links = &links, .dirs = &dirs});
    else if (lstat(path, &status) == 0 && (S_ISLNK(status.st_mode) || S_ISDIR(status.st_mode)))
        strv_add(S_ISLNK(status.st_mode) ? &links : &dirs, path_name(path));
    strv_add_all(&dirs, &links);
    strv_foreach (each, &dirs) {
        auto_free char *entry = path_join(parent, each);
        if (is_prefix && strncmp(entry, path, strlen(path) - 1) != 0)
            continue;
        if (strv_has(&links, each))
            carve_out_target(carver, kind, entry, NULL);
        carve_out_targets_below(carver, kind, entry);
    }
}

static bool takes(enum carve_set set, enum sensitivity kind, enum sensitive_use use)
{
    switch (set) {
    case CARVE_SECRETS:
        return kind == SENSITIVE_SECRET;
    case CARVE_WITHHELD:
        return use == SENSITIVE_WITHHELD;
    case CARVE_FILTERED:
        return use == SENSITIVE_FILTERED;
    default:
        return true;
    }
}

void carve_out_rows(struct carver *carver, enum carve_set set, const char *prefix, const char *dir)
{
    const struct sensitive_path *const tables[] = {sensitive_paths,
                                                   set == CARVE_WITHHELD ? sensitive_parts : NULL};
    for (size_t i = 0; i < COUNT_OF(tables) && tables[i]; i++) {
        sensitive_foreach (row, tables[i]) {
            const char *rest = str_after(row->path, prefix);
            auto_free char *path = rest && takes(set, row->kind, row->use) ? path_join(dir, rest) : NULL;
            if (path && row->place == SENSITIVE_MACOS_GUARDED)
                carve_out_path(carver, row->kind, path);
            else if (path)
                carve_out(carver, row->kind, path, "");
        }
    }
}

void carve_out_relocated(struct carver *carver, enum carve_set set)
{
    for (const struct sensitive_variable *moved = sensitive_variables; moved->name; moved++) {
        auto_strv struct strv values = {0};
        strv_split(&values, getenv(moved->name) ?: "", ':');
        for (size_t i = 0; i < values.count; i++) {
            char *path = values.items[i];
            path_clean(path);
            if (path[0] == '/' && moved->usual)
                carve_out_rows(carver, set, moved->usual, path);
            else if (path[0] == '/' && takes(set, moved->kind, moved->use) &&
                     !path_below(carver->project, path) && !path_below(carver->home, path))
                carve_out(carver, moved->kind, path, "");
        }
    }
}

/* The rule that decides for a path, as jail/plan.h has it; or NULL. */
static const struct jail_rule *find_decider(const struct jail_plan *plan, const char *path, bool for_reads)
{
    const struct jail_rule *decider = NULL;
    size_t longest = 0;
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        const bool is_prefix = rule->access <= JAIL_KEEP && str_ends(rule->path, "*");
        const size_t length = strlen(rule->path) - is_prefix;
        if ((for_reads && rule->access == JAIL_KEEP) ||
            !(is_prefix ? strncmp(path, rule->path, length) == 0 : path_below(path, rule->path) != NULL))
            continue;
        if (!decider || length > longest || (length == longest && rule->access > decider->access)) {
            decider = rule;
            longest = length;
        }
    }
    return decider;
}

bool carve_leaves_readable(const struct jail_plan *plan, const char *path)
{
    const struct jail_rule *decider = find_decider(plan, path, true);
    return decider && (decider->access == JAIL_READ || decider->access == JAIL_WRITE);
}

bool carve_leaves_writable(const struct jail_plan *plan, const char *path)
{
    const struct jail_rule *decider = find_decider(plan, path, false);
    return decider && decider->access == JAIL_WRITE;
}
