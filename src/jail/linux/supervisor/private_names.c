#include "jail/linux/supervisor/private_names.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"

#include <string.h>

enum {
    MOST_TEMPORARY_NAMES = 64
};

static const char shared_memory[] = "/dev/shm";

void private_names_start(struct supervisor *supervisor)
{
    auto_free char *source = str_format("%s/jail/" PRIVATE_SHM, supervisor->launch->scratch);
    /* A plan that names something in /dev/shm means the real one. */
    if (!rules_lie_below(&supervisor->rules, shared_memory, RULES_WRITABLE) &&
        !rules_rights(&supervisor->rules, shared_memory).read)
        rules_add_private(&supervisor->rules, shared_memory, source);
}

static bool is_replaceable(const struct rules *rules, const struct rule *rule)
{
    if (rule->access != JAIL_WRITE || (rule->kind != RULE_FILE && rule->kind != RULE_ABSENT))
        return false;
    auto_free char *parent = path_parent(rule->path);
    return !rules_rights(rules, parent).write;
}

bool private_names_are_possible(const struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (is_replaceable(rules, &rules->items[i]))
            return true;
    return false;
}

/* If this fails, so does the call that needs them, with ENOENT. */
static void make_private_dirs(struct supervisor *supervisor)
{
    if (!supervisor->has_private_dirs)
        supervisor->has_private_dirs =
            broker_ask(supervisor->broker, &(struct broker_request){.operation = BROKER_PREPARE}, NULL) == 0;
}

void private_names_prepare(struct supervisor *supervisor, const char *path)
{
    if (path_below(path, shared_memory))
        make_private_dirs(supervisor);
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

bool private_names_add(struct supervisor *supervisor, struct resolved_path *resolved, bool is_exclusive)
{
    if (resolved->type || resolved->rights.carved || supervisor->temporary_live == MOST_TEMPORARY_NAMES ||
        rules_lie_below(&supervisor->rules, resolved->path, RULES_ANY) ||
        !is_temporary_name(&supervisor->rules, resolved->path, is_exclusive))
        return false;
    auto_rules_entry struct rules_entry entry;
    if (!rules_open_entry(&supervisor->rules, resolved->path, &entry))
        return false;
    auto_free char *source = str_format("%s/jail/" PRIVATE_NAMES "/%zu", supervisor->launch->scratch,
                                        supervisor->temporary_made++);
    make_private_dirs(supervisor);
    rules_add_private(&supervisor->rules, resolved->path, source);
    supervisor->temporary_live++;
    resolved->rights = rules_rights(&supervisor->rules, resolved->path);
    return true;
}

static bool is_temporary(const struct rule *rule)
{
    return rule && rule->kind == RULE_PRIVATE && strcmp(rule->path, shared_memory) != 0;
}

void private_names_review(struct supervisor *supervisor, const struct resolved_path *resolved)
{
    struct rule *rule =
        resolved->rights.is_private ? rules_find_writable(&supervisor->rules, resolved->path) : NULL;
    if (is_temporary(rule) && !path_exists(rule->source)) {
        rules_remove(&supervisor->rules, rule);
        supervisor->temporary_live--;
    }
}

void private_names_finish(struct supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor->rules.count; i++)
        if (is_temporary(&supervisor->rules.items[i]))
            event_log_denial(&supervisor->log, JAIL_ACTION_WRITE, supervisor->rules.items[i].path);
}
