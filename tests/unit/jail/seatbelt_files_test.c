/*
 * The macOS profile under the model of Seatbelt, against the Linux jail's rules, on generated plans and
 * paths. They agree, but for the differences that `enum difference` names.
 */
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "seatbelt/model_rules.h"
#include "seatbelt/scene.h"
#include "support/unit.h"

#include <string.h>

enum {
    PLANS = 400,
    PATHS_A_PLAN = 40,
};

enum difference {
    AGREES,
    /* Seatbelt refuses, and Linux does not: */
    REMOVES_GRANTED_DIRECTORY, /* on Linux it only seems to go */
    MAKES_WAY_TO_RULE,         /* to make a directory cannot be told from renaming one into place */
    REMOVES_WAY_TO_RULE,       /* nor to remove one from renaming it away */
    REMOVES_HIDDEN,            /* the same */
    MAKES_LOOKALIKE,
    CHANGES_MODE_OF_WAY, /* Linux refuses only a mode that would keep a directory from being searched */
    /* For that reason too, Seatbelt renames what Linux would have the command copy and then remove. */
    MOVES_REMOVABLE,
    /* And since what is removable may be made again, it renames a directory to above a removable path. */
    RENAMES_TO_ABOVE_REMOVABLE,
    UNEXPLAINED,
    DIFFERENCES,
};

struct tally {
    size_t differences[DIFFERENCES];
    size_t answers[MODEL_CLONE + 1][2]; /* where both agree, by act: refused, permitted */
    bool is_quiet;
};

/* As the supervisor and the broker put the rules together, where no copy stands in for a move. */
static bool linux_permits(const struct rules *rules, const struct model_file_call *call)
{
    const struct rights rights = rules_rights(rules, call->path);
    switch (call->act) {
    case MODEL_READ:
    case MODEL_EXECUTE:
        return rights.read;
    case MODEL_CHANGE_MODE: /* to 0 */
        return rights.write &&
               !(call->type == S_IFDIR && rules_lie_below(rules, call->path, RULES_UNWRITABLE));
    case MODEL_CREATE:
        if (call->type == S_IFLNK)
            return rules_may_receive(rules, call->path, S_IFLNK);
        return rights.write || (call->type == S_IFDIR && rules_lie_below(rules, call->path, RULES_WRITABLE));
    case MODEL_REMOVE:
        return rights.remove && !rules_pin_link(rules, call->path);
    case MODEL_RENAME:
        return rules_may_give_up(rules, call->path) && !rules_find_granted_directory(rules, call->path) &&
               rules_may_receive(rules, call->to, call->type);
    case MODEL_LINK:
        return rights.write && rules_may_receive(rules, call->to, call->type);
    case MODEL_CLONE:
        return rights.read && rules_rights(rules, call->to).write;
    default:
        return rights.write;
    }
}

/* The kernel has the disk's spelling of what exists, and the command's own of a new name. */
static bool seatbelt_permits(struct scene *scene, const struct model_file_call *call)
{
    struct model_request requests[MODEL_MOST_REQUESTS];
    const size_t count = model_list_requests(call, requests);
    for (size_t i = 0; i < count; i++) {
        auto_free char *path = str_copy(requests[i].path);
        if (!scene_below(scene, 4))
            scene_change_case(strrchr(path, '/'));
        requests[i].path = path;
        if (!model_decide(scene->model, &requests[i]).allowed)
            return false;
    }
    return true;
}

static bool is_way_to_rule(const struct scene *scene, const char *path)
{
    const size_t length = strlen(path);
    for (size_t i = 0; i < scene->plan.rule_count; i++)
        if (strncasecmp(scene->plan.rules[i].path, path, length) == 0 &&
            scene->plan.rules[i].path[length] == '/')
            return true;
    return false;
}

/* Of the names that a removable "a*" stands for, all count as hidden if "a" is. */
static bool is_hidden(const struct rules *rules, const char *path)
{
    const struct rights rights = rules_rights(rules, path);
    auto_free char *start = rights.carved && rights.rule < rules->count
                                ? str_copy_n(path, rules->items[rights.rule].length)
                                : NULL;
    return !rights.read || (start && !rules_rights(rules, start).read);
}

static enum difference explain_refusal(const struct scene *scene, const struct model_file_call *call)
{
    const char *made = call->act == MODEL_CREATE ? call->path : call->to;
    const char *removed[] = {call->act == MODEL_REMOVE || call->act == MODEL_RENAME ? call->path : NULL,
                             call->replaced ? call->to : NULL};
    if (call->act == MODEL_CHANGE_MODE && is_way_to_rule(scene, call->path))
        return CHANGES_MODE_OF_WAY;
    if (made && is_way_to_rule(scene, made))
        return MAKES_WAY_TO_RULE;
    if (made && (strstr(path_name(made), LONG_S) || strstr(made, SHARP_S)))
        return MAKES_LOOKALIKE;
    for (size_t i = 0; i < COUNT_OF(removed); i++) {
        if (!removed[i])
            continue;
        if (rules_find_granted_directory(&scene->rules, removed[i]))
            return REMOVES_GRANTED_DIRECTORY;
        if (is_way_to_rule(scene, removed[i]))
            return REMOVES_WAY_TO_RULE;
        if (is_hidden(&scene->rules, removed[i]))
            return REMOVES_HIDDEN;
    }
    return UNEXPLAINED;
}

static bool is_way_to_removable_alone(const struct scene *scene, const char *path)
{
    const size_t length = strlen(path);
    for (const struct jail_rule *rule = scene->plan.rules; rule < scene->plan.rules + scene->plan.rule_count;
         rule++)
        if (strncasecmp(rule->path, path, length) == 0 && rule->path[length] == '/' &&
            !(rule->access == JAIL_KEEP && strv_has(&scene->plan.removable, rule->path)))
            return false;
    return is_way_to_rule(scene, path);
}

static enum difference explain_permission(const struct scene *scene, const struct model_file_call *call)
{
    const struct rules *rules = &scene->rules;
    const struct rights rights = rules_rights(rules, call->path);
    if (call->act != MODEL_RENAME || !rights.read || !rights.remove ||
        rules_lie_below(rules, call->path, RULES_IMMOVABLE) ||
        rules_find_granted_directory(rules, call->path))
        return UNEXPLAINED;
    if (rules_may_receive(rules, call->to, call->type))
        return rights.write ? UNEXPLAINED : MOVES_REMOVABLE;
    return call->type == S_IFDIR && rules_may_receive(rules, call->to, S_IFREG) &&
                   is_way_to_removable_alone(scene, call->to)
               ? RENAMES_TO_ABOVE_REMOVABLE
               : UNEXPLAINED;
}

static void print_path(const struct scene *scene, const char *label, const char *path)
{
    const char *rest = path + strlen(scene->root);
    auto_free char *escaped = text_escape(rest, strlen(rest), TEXT_LINE);
    print_error("  %s %s%s\n", label, escaped, strv_has(&scene->plan.removable, path) ? " (removable)" : "");
}

static void compare(struct scene *scene, const struct model_file_call *call, struct tally *tally)
{
    const bool permitted = seatbelt_permits(scene, call);
    const enum difference difference = permitted == linux_permits(&scene->rules, call) ? AGREES
                                       : permitted ? explain_permission(scene, call)
                                                   : explain_refusal(scene, call);
    tally->answers[call->act][permitted] += difference == AGREES;
    if (tally->differences[difference]++ || difference != UNEXPLAINED || tally->is_quiet)
        return;
    print_error("plan %s: only %s permits act %d on type %#o\n", path_name(scene->root),
                permitted ? "Seatbelt" : "Linux", call->act, call->type);
    print_path(scene, "of", call->path);
    if (call->to)
        print_path(scene, call->replaced ? "over" : "to", call->to);
    for (size_t i = 0; i < scene->plan.rule_count; i++)
        print_path(scene, jail_access_name(scene->plan.rules[i].access), scene->plan.rules[i].path);
    if (scene->plan.kept.dir)
        print_path(scene, "kept name in", scene->plan.kept.dir);
}

static mode_t type_on_disk(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static bool is_behind_link(const struct scene *scene, const char *path)
{
    const char *rest = scene->link ? path_below(path, scene->link) : NULL;
    return rest && *rest;
}

/* What is not on the disk may have been made since the jail started, as any type. */
static void compare_on_a_path(struct scene *scene, struct tally *tally)
{
    static const mode_t types[] = {S_IFREG, S_IFDIR, S_IFLNK};
    auto_free char *path = scene_make_path(scene), *to = scene_make_path(scene);
    if (is_behind_link(scene, path) || is_behind_link(scene, to))
        return;
    const mode_t found = type_on_disk(path), type = found ?: types[scene_below(scene, COUNT_OF(types))];
    const mode_t in_the_way = type_on_disk(to);
    for (enum model_act act = MODEL_READ; act <= MODEL_CLONE; act++) {
        struct model_file_call call = {act, path, type, act >= MODEL_RENAME ? to : NULL, 0};
        if (act == MODEL_RENAME)
            call.replaced = in_the_way ?: scene_below(scene, 2) ? type : 0;
        const bool cannot_be = (act == MODEL_CREATE && found) || (act > MODEL_RENAME && in_the_way) ||
                               (act == MODEL_LINK && type == S_IFDIR) ||
                               (act == MODEL_CLONE && type != S_IFREG) ||
                               (call.replaced && (call.replaced == S_IFDIR) != (type == S_IFDIR));
        if (!cannot_be)
            compare(scene, &call, tally);
    }
}

static void compare_on_a_plan(struct scene *scene, struct tally *tally)
{
    for (size_t i = 0; i < PATHS_A_PLAN; i++)
        compare_on_a_path(scene, tally);
}

UNIT_TEST(the_profile_decides_as_the_linux_jail_does)
{
    struct tally tally = {0};
    const char *rounds = getenv("ROUNDS");
    for (unsigned seed = 1; seed <= PLANS * (rounds && *rounds ? strtoul(rounds, NULL, 10) : 1); seed++) {
        auto_scene struct scene scene;
        scene_make(&scene, seed);
        compare_on_a_plan(&scene, &tally);
    }
    if (rounds)
        for (enum difference difference = AGREES; difference < DIFFERENCES; difference++)
            print_message("difference %d: %zu\n", difference, tally.differences[difference]);
    assert_int_equal(tally.differences[UNEXPLAINED], 0);
    for (enum difference difference = AGREES; difference < UNEXPLAINED; difference++)
        assert_true(tally.differences[difference] > 0);
    for (enum model_act act = MODEL_READ; act <= MODEL_CLONE; act++)
        assert_true(tally.answers[act][false] > PLANS && tally.answers[act][true] > PLANS);
}

struct mutation {
    const char *operation;
    enum {
        DROP_DENIALS,
        DROP_PERMISSIONS,
        REVERSE
    } change;
};

static bool is_under(const struct model_rule *rule, const char *operation)
{
    for (size_t i = 0; i < rule->operation_count; i++)
        if (str_equal(rule->operations[i]->name, operation))
            return true;
    return false;
}

static void mutate(struct model *model, const struct mutation *mutation)
{
    for (struct model_rule *rule = model->rules, *last = rule + model->count - 1; rule <= last; rule++) {
        if (!is_under(rule, mutation->operation))
            continue;
        if (mutation->change != REVERSE) {
            for (size_t i = 0;
                 rule->allows == (mutation->change == DROP_PERMISSIONS) && i < rule->operation_count; i++)
                if (str_equal(rule->operations[i]->name, mutation->operation))
                    rule->operations[i] = model_find_operation("file-revoke");
        } else if (rule->any.part_count) {
            while (!is_under(last, mutation->operation))
                last--;
            const struct model_rule first = *rule;
            *rule = *last;
            *last-- = first;
        }
    }
}

UNIT_TEST(a_profile_that_loses_or_reorders_rules_is_caught)
{
    static const struct mutation mutations[] = {
        {"file-read*", DROP_DENIALS},
        {"file-read*", DROP_PERMISSIONS},
        {"file-read*", REVERSE},
        {"file-write*", DROP_DENIALS},
        {"file-write*", DROP_PERMISSIONS},
        {"file-write*", REVERSE},
        {"file-write-unlink", DROP_DENIALS},
        {"file-write-unlink", DROP_PERMISSIONS},
        {"file-write-create", DROP_DENIALS},
        {"file-write-data", DROP_DENIALS},
        {"file-link", DROP_DENIALS},
        {"file-clone", DROP_DENIALS},
        {"process-exec*", DROP_DENIALS},
        {"file-write-mode", DROP_DENIALS},
    };
    for (const struct mutation *mutation = mutations; mutation < mutations + COUNT_OF(mutations);
         mutation++) {
        struct tally tally = {.is_quiet = true};
        for (unsigned seed = 1; seed <= PLANS && !tally.differences[UNEXPLAINED]; seed++) {
            auto_scene struct scene scene;
            scene_make(&scene, seed);
            mutate(scene.model, mutation);
            compare_on_a_plan(&scene, &tally);
        }
        if (!tally.differences[UNEXPLAINED])
            fail_msg("change %d to %s went unnoticed", mutation->change, mutation->operation);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(the_profile_decides_as_the_linux_jail_does),
        unit_in_directory(a_profile_that_loses_or_reorders_rules_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
