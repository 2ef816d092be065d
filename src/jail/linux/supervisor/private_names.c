#include "jail/linux/supervisor/private_names.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <string.h>

enum {
    MOST_SHADOWS = 64
};

static const char shared_memory[] = "/dev/shm";

void private_names_start(struct supervisor *supervisor)
{
    struct error ignored;
    auto_free char *scratch = path_resolve(supervisor->command->scratch, &ignored);
    supervisor->private_dir = path_join(scratch ? scratch : supervisor->command->scratch, "jail");
    auto_free char *source = path_join(supervisor->private_dir, "shm");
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

bool private_names_is_possible(const struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (is_replaceable(rules, &rules->items[i]))
            return true;
    return false;
}

void private_names_prepare(const struct supervisor *supervisor, const char *path)
{
    if (!path_below(path, shared_memory))
        return;
    auto_free char *source = path_join(supervisor->private_dir, "shm");
    mkdir(supervisor->private_dir, 0700);
    mkdir(source, 0700);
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
    if (resolved->type || resolved->rights.carved || supervisor->temporary_live == MOST_SHADOWS ||
        rules_lie_below(&supervisor->rules, resolved->path, RULES_ANY) ||
        !is_temporary_name(&supervisor->rules, resolved->path, is_exclusive) ||
        !place_has_parent(supervisor, resolved))
        return false;
    auto_free char *source = str_format("%s/%zu", supervisor->private_dir, supervisor->temporary_made++);
    mkdir(supervisor->private_dir, 0700);
    rules_add_private(&supervisor->rules, resolved->path, source);
    supervisor->temporary_live++;
    resolved->rights = rules_rights(&supervisor->rules, resolved->path);
    return true;
}

static bool is_shadow(const struct rule *rule)
{
    return rule && rule->kind == RULE_PRIVATE && strcmp(rule->path, shared_memory) != 0;
}

void private_names_review(struct supervisor *supervisor, const struct resolved_path *resolved)
{
    struct rule *rule =
        resolved->rights.is_private ? rules_find_writable(&supervisor->rules, resolved->path) : NULL;
    if (is_shadow(rule) && !path_exists(rule->source)) {
        rules_remove(&supervisor->rules, rule);
        supervisor->temporary_live--;
    }
}

void private_names_finish(struct supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor->rules.count; i++) {
        const struct rule *rule = &supervisor->rules.items[i];
        struct error ignored;
        if (is_shadow(rule)) {
            jail_events_add(&supervisor->result->denials, JAIL_ACTION_WRITE, rule->path);
            dir_remove(AT_FDCWD, rule->source, &ignored);
        }
    }
    free(TAKE(supervisor->private_dir));
}
