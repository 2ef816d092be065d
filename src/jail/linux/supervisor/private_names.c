#include "jail/linux/supervisor/private_names.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/walk.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_TEMPORARY_NAMES = 64,
    MOST_REDIRECTED_ENTRIES = 1024,
};

static const char shared_memory[] = "/dev/shm";

void private_names_start(struct supervisor *supervisor)
{
    auto_free char *source = str_format("%s/jail/" PRIVATE_SHM, supervisor->launch->scratch);
    /* A plan that names something in /dev/shm means the real one. */
    if (!rules_lie_below(&supervisor->rules, shared_memory, RULES_WRITABLE) &&
        !rules_rights(&supervisor->rules, shared_memory).read)
        rules_add_private(&supervisor->rules, shared_memory, source);
    const struct jail_plan *plan = supervisor->plan;
    for (const struct jail_redirect *each = plan->redirects; each < plan->redirects + plan->redirect_count;
         each++)
        if (!each->entries)
            rules_add_private(&supervisor->rules, each->path, each->source)->takes_link = true;
    for (size_t i = 0; i < plan->shadow_count; i++)
        rules_add_private(&supervisor->rules, plan->shadows[i].path, plan->shadows[i].source);
}

static bool is_replaceable(const struct rules *rules, const struct rule *rule)
{
    if (rule->access != JAIL_WRITE || rule->is_in_place ||
        (rule->kind != RULE_FILE && rule->kind != RULE_ABSENT))
        return false;
    auto_free char *parent = path_parent(rule->path);
    return !rules_rights(rules, parent).write;
}

bool private_names_are_possible(const struct supervisor *supervisor)
{
    const struct rules *rules = &supervisor->rules;
    for (size_t i = 0; i < rules->count; i++)
        if (is_replaceable(rules, &rules->items[i]))
            return true;
    return supervisor->plan->redirect_count > 0;
}

bool private_names_are_live(const struct supervisor *supervisor)
{
    return supervisor->temporary_live || supervisor->plan->redirect_count;
}

bool private_names_is_redirected(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    return resolved->rights.is_private && !path_below(resolved->path, shared_memory) &&
           !supervisor->rules.items[resolved->rights.rule].is_temporary;
}

bool private_names_find_stand_in(const struct supervisor *supervisor, const struct resolved_path *dir,
                                 struct resolved_path *stand_in)
{
    const struct jail_plan *plan = supervisor->plan;
    for (size_t i = plan->redirect_count; dir->type == S_IFDIR && !dir->rights.read && i--;) {
        const char *below =
            plan->redirects[i].entries ? path_below(dir->path, plan->redirects[i].path) : NULL;
        auto_free char *path = below ? path_join(plan->redirects[i].source, below) : NULL;
        if (!path || walk_is_excluded(&plan->spared, dir->path) || strlen(path) >= PATH_MAX)
            continue;
        *stand_in = (struct resolved_path){.type = S_IFDIR, .rights = rules_rights(&supervisor->rules, path)};
        memcpy(stand_in->path, path, strlen(path) + 1);
        return true;
    }
    return false;
}

bool private_names_from_stand_in(const struct supervisor *supervisor, char path[PATH_MAX])
{
    const struct jail_plan *plan = supervisor->plan;
    for (size_t i = plan->redirect_count; i--;) {
        const char *below = plan->redirects[i].entries ? path_below(path, plan->redirects[i].source) : NULL;
        auto_free char *real = below ? path_join(plan->redirects[i].path, below) : NULL;
        if (real)
            return snprintf(path, PATH_MAX, "%s", real) < PATH_MAX;
    }
    return true;
}

bool private_names_may_be_missed(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    return resolved->rights.is_private || (supervisor->plan->redirect_count && !resolved->is_nameless &&
                                           walk_is_excluded(&supervisor->plan->shared, resolved->path));
}

void private_names_make_dirs(struct supervisor *supervisor)
{
    if (!supervisor->has_private_dirs)
        supervisor->has_private_dirs =
            broker_ask(supervisor->broker, &(struct broker_request){.operation = BROKER_PREPARE}, NULL) == 0;
}

static bool leads_to_spared(const struct jail_plan *plan, const char *dir)
{
    strv_foreach (spared, &plan->spared)
        if (path_below(spared, dir))
            return true;
    return false;
}

/* Makes private the highest directory on the way to the path that leads to nothing spared. */
static void redirect_entry(struct supervisor *supervisor, const struct jail_redirect *redirect,
                           const char *path)
{
    const char *below = path_below(path, redirect->path);
    if (!below || !*below || supervisor->redirected == MOST_REDIRECTED_ENTRIES ||
        walk_is_excluded(&supervisor->plan->spared, path))
        return;
    for (const char *end = below; *end;) {
        end = strchrnul(end + 1, '/');
        auto_free char *entry = str_copy_n(path, (size_t)(end - path));
        if (leads_to_spared(supervisor->plan, entry))
            continue;
        auto_free char *source = path_join(redirect->source, entry + (below - path));
        if (!rules_find_writable(&supervisor->rules, entry)) {
            rules_add_private(&supervisor->rules, entry, source)->takes_link = true;
            supervisor->redirected++;
        }
        return;
    }
}

void private_names_prepare(struct supervisor *supervisor, const char *path)
{
    if (path_below(path, shared_memory))
        private_names_make_dirs(supervisor);
    for (size_t i = 0; i < supervisor->plan->redirect_count; i++)
        if (supervisor->plan->redirects[i].entries)
            redirect_entry(supervisor, &supervisor->plan->redirects[i], path);
}

static bool is_temporary_name(const struct rules *rules, const char *path, bool is_exclusive)
{
    const char *name = path_name(path);
    const size_t parent_length = (size_t)(name - path);
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        const char *granted = path_name(rule->path);
        if ((size_t)(granted - rule->path) == parent_length &&
            strncmp(rule->path, path, parent_length) == 0 && is_replaceable(rules, rule) &&
            (is_exclusive || strstr(name, granted) || strcasestr(name, "tmp") || strcasestr(name, "temp")))
            return true;
    }
    return false;
}

/* An installer may leave a mark in a download that it finds, and fail if it cannot. */
static bool is_in_kept_download(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    const struct rules *rules = &supervisor->rules;
    return supervisor->plan->redirect_count && resolved->rights.read &&
           rules->items[resolved->rights.rule].access == JAIL_KEEP &&
           walk_is_excluded(&supervisor->plan->shared, resolved->path);
}

bool private_names_add(struct supervisor *supervisor, struct resolved_path *resolved, bool is_exclusive)
{
    if (resolved->type || supervisor->temporary_live == MOST_TEMPORARY_NAMES ||
        rules_lie_below(&supervisor->rules, resolved->path, RULES_ANY) ||
        !(resolved->rights.carved ? is_in_kept_download(supervisor, resolved)
                                  : is_temporary_name(&supervisor->rules, resolved->path, is_exclusive)))
        return false;
    auto_rules_entry struct rules_entry entry;
    if (!rules_open_entry(&supervisor->rules, resolved->path, &entry))
        return false;
    auto_free char *source = str_format("%s/jail/" PRIVATE_NAMES "/%zu", supervisor->launch->scratch,
                                        supervisor->temporary_made++);
    private_names_make_dirs(supervisor);
    rules_add_private(&supervisor->rules, resolved->path, source)->is_temporary = true;
    supervisor->temporary_live++;
    resolved->rights = rules_rights(&supervisor->rules, resolved->path);
    return true;
}

void private_names_review(struct supervisor *supervisor, const struct resolved_path *resolved)
{
    struct rule *rule =
        resolved->rights.is_private ? rules_find_writable(&supervisor->rules, resolved->path) : NULL;
    if (rule && rule->is_temporary && !path_exists(rule->source)) {
        rules_remove(&supervisor->rules, rule);
        supervisor->temporary_live--;
    }
}

void private_names_finish(struct supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor->rules.count; i++)
        if (supervisor->rules.items[i].is_temporary)
            event_log_denial(&supervisor->log, JAIL_ACTION_WRITE, supervisor->rules.items[i].path);
}
