#include "call/copies.h"

#include "base/node_options.h"
#include "base/path.h"
#include "base/str.h"
#include "call/links.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/walk.h"

#include <string.h>

static const char preload[] =
#include "copies_preload.inc"
    ;

/* The jail keeps it unwritten. Its mode passes to the copies that a script makes of it. */
static bool write_copy(const char *dir, const char *name, const char *text, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    return file_replace(path, text, strlen(text), 0600, FILE_UNSYNCED, err);
}

/* Keys and values alternate. A path can hold any byte but NUL. */
static bool write_table(const char *dir, const char *name, const struct strv *words, struct error *err)
{
    auto_buffer struct buffer table = {0};
    strv_foreach (word, words)
        buffer_add(&table, word, strlen(word) + 1);
    auto_free char *path = path_join(dir, name);
    return file_replace(path, buffer_text(&table), table.length, 0400, FILE_UNSYNCED, err);
}

/* The writable paths, and those in them that are not. Of two rules for one path, the later stands. */
static void list_rules(const struct jail_plan *plan, struct strv *words)
{
    static const enum jail_access order[] = {JAIL_READ, JAIL_WRITE};
    auto_strv struct strv written = {0};
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++)
        if (rule->access == JAIL_WRITE)
            strv_add(&written, rule->path);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
            struct error unresolvable; /* the jail gives nothing for it */
            char *real = rule->access == order[i] && walk_is_excluded(&written, rule->path)
                             ? path_resolve(rule->path, &unresolvable)
                             : NULL;
            if (!real)
                continue;
            strv_take(words, real);
            strv_add(words, jail_access_name(rule->access));
        }
    }
}

/* `paths` has each real one, then its copy. */
static bool load_preload(const char *dir, const struct strv *paths, const struct strv *rules,
                         struct strv *env, struct error *err)
{
    auto_free char *preload_path = path_join(dir, "copies.cjs");
    if (!write_table(dir, "paths", paths, err) || !write_table(dir, "rules", rules, err) ||
        !write_copy(dir, path_name(preload_path), preload, err))
        return false;
    /* It comes first, since another preload may be one of the files. */
    auto_strv struct strv alone = {0};
    node_options_require(&alone, preload_path);
    const char *others = strv_getenv(env, "NODE_OPTIONS");
    auto_free char *options =
        str_format("%s%s%s", strv_getenv(&alone, "NODE_OPTIONS"), others ? " " : "", others ?: "");
    strv_setenv(env, "NODE_OPTIONS", options);
    return true;
}

static void add_pairs(const struct jail_redirect *redirects, size_t count, struct strv *paths)
{
    for (size_t i = 0; i < count; i++) {
        strv_add(paths, redirects[i].path);
        strv_add(paths, redirects[i].source);
    }
}

static bool write_own(const struct call *call, const char *dir, const struct jail_plan *taken,
                      struct strv *env, struct error *err)
{
    strv_foreach (entry, &call->copies) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        if (!write_copy(dir, name, entry + strlen(name) + 1, err))
            return false;
    }
    auto_strv struct strv links = {0};
    strv_foreach (path, &call->copy_links) {
        const char *target = path;
        for (size_t i = 0; i < taken->shadow_count; i++)
            target = str_equal(taken->shadows[i].path, path) ? taken->shadows[i].source : target;
        strv_addf(&links, "%s=%s", path_name(path), target);
    }
    links_set_variables(dir, &call->copy_variables, env);
    return links_make(dir, &links, err);
}

bool copies_offer(const struct call *call, const char *dir, struct jail_plan *plan, struct strv *env,
                  struct error *err)
{
    auto_jail_plan struct jail_plan taken = {.substitutes = TAKE(plan->substitutes),
                                             .substitute_count = plan->substitute_count,
                                             .redirects = TAKE(plan->redirects),
                                             .redirect_count = plan->redirect_count,
                                             .shadows = TAKE(plan->shadows),
                                             .shadow_count = plan->shadow_count};
    plan->substitute_count = plan->redirect_count = plan->shadow_count = 0;
    auto_strv struct strv paths = {0}, rules = {0};
    for (size_t i = 0; i < taken.substitute_count; i++) {
        const struct jail_substitute *substitute = &taken.substitutes[i];
        /* One for a single reader protected nothing. */
        if (substitute->reader)
            continue;
        auto_free char *name = str_format("%zu", i);
        if (!write_copy(dir, name, substitute->text, err))
            return false;
        jail_plan_add(plan, JAIL_HIDE, substitute->path);
        strv_add(&paths, substitute->path);
        strv_take(&paths, path_join(dir, name));
    }
    add_pairs(taken.redirects, taken.redirect_count, &paths);
    add_pairs(taken.shadows, taken.shadow_count, &paths);
    /* A package's script may take its program out of a dependency. */
    if (call->stage.packages)
        list_rules(plan, &rules);
    return write_own(call, dir, &taken, env, err) &&
           (!(paths.count + rules.count) || load_preload(dir, &paths, &rules, env, err));
}
