#include "jail/linux/supervisor/private_names.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"

#include <string.h>

enum {
    MOST_SHADOWS = 64
};

static const char shared_memory[] = "/dev/shm";

void shadow_start(struct broker *broker)
{
    struct error ignored;
    auto_free char *scratch = path_resolve(broker->command->scratch, &ignored);
    broker->private_dir = path_join(scratch ? scratch : broker->command->scratch, "jail");
    auto_free char *source = path_join(broker->private_dir, "shm");
    /* A plan that names something in /dev/shm means the real one. */
    if (!rules_lie_below(&broker->rules, shared_memory, RULES_WRITABLE) &&
        !rules_rights(&broker->rules, shared_memory).read)
        rules_add_private(&broker->rules, shared_memory, source);
}

static bool is_replaceable(const struct rules *rules, const struct rule *rule)
{
    if (rule->access != JAIL_WRITE || (rule->kind != RULE_FILE && rule->kind != RULE_ABSENT))
        return false;
    auto_free char *parent = path_parent(rule->path);
    return !rules_rights(rules, parent).write;
}

bool shadow_is_possible(const struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (is_replaceable(rules, &rules->items[i]))
            return true;
    return false;
}

void shadow_prepare(const struct broker *broker, const char *path)
{
    if (!path_below(path, shared_memory))
        return;
    auto_free char *source = path_join(broker->private_dir, "shm");
    mkdir(broker->private_dir, 0700);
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

bool shadow_add(struct broker *broker, struct place *place, bool is_exclusive)
{
    if (place->type || place->rights.carved || broker->shadows_live == MOST_SHADOWS ||
        rules_lie_below(&broker->rules, place->path, RULES_ANY) ||
        !is_temporary_name(&broker->rules, place->path, is_exclusive) || !place_has_parent(broker, place))
        return false;
    auto_free char *source = str_format("%s/%zu", broker->private_dir, broker->shadows_made++);
    mkdir(broker->private_dir, 0700);
    rules_add_private(&broker->rules, place->path, source);
    broker->shadows_live++;
    place->rights = rules_rights(&broker->rules, place->path);
    return true;
}

static bool is_shadow(const struct rule *rule)
{
    return rule && rule->kind == RULE_PRIVATE && strcmp(rule->path, shared_memory) != 0;
}

void shadow_review(struct broker *broker, const struct place *place)
{
    struct rule *rule = place->rights.is_private ? rules_find_writable(&broker->rules, place->path) : NULL;
    if (is_shadow(rule) && !path_exists(rule->source)) {
        rules_remove(&broker->rules, rule);
        broker->shadows_live--;
    }
}

void shadow_finish(struct broker *broker)
{
    for (size_t i = 0; i < broker->rules.count; i++) {
        const struct rule *rule = &broker->rules.items[i];
        struct error ignored;
        if (is_shadow(rule)) {
            jail_events_add(&broker->result->denials, JAIL_ACTION_WRITE, rule->path);
            dir_remove(AT_FDCWD, rule->source, &ignored);
        }
    }
    free(TAKE(broker->private_dir));
}
