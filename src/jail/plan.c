#include "jail/plan.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "stage/stage.h"

void jail_plan_bind(struct jail_plan *plan, enum jail_access access, const char *path, const char *source)
{
    *MEM_APPEND(plan->rules, plan->rule_count) = (struct jail_rule){str_copy(path), access, str_copy(source)};
}

void jail_plan_add(struct jail_plan *plan, enum jail_access access, const char *path)
{
    jail_plan_bind(plan, access, path, NULL);
}

void jail_plan_add_stage(struct jail_plan *plan, const struct stage *stage)
{
    static const enum jail_access accesses[] = {
        [STAGE_VIEW_KEEP] = JAIL_KEEP, [STAGE_VIEW_READ] = JAIL_READ, [STAGE_VIEW_WRITE] = JAIL_WRITE};
    size_t count;
    const struct stage_view *views = stage_views(stage, &count);
    for (const struct stage_view *view = views; view < views + count; view++) {
        if (view->access == STAGE_VIEW_PRIVATE)
            jail_plan_redirect(plan, view->path, view->source, false);
        else
            jail_plan_bind(plan, accesses[view->access], view->path, view->source);
        if (view->access != STAGE_VIEW_WRITE || stage_log_descriptor(stage, WRITE_LOG_SURE) < 0)
            continue;
        strv_add(&plan->logged, view->path);
        if (view->shared)
            strv_add(&plan->shared, view->path);
    }
    free(plan->uncopied);
    plan->uncopied = str_copy(stage_deferred(stage));
    /* A trace explains what a call changed, and a call that ends on a deferred stage has changed nothing. */
    plan->traced = plan->traced && !plan->uncopied;
}

void jail_plan_substitute(struct jail_plan *plan, const char *path, const char *text)
{
    jail_plan_substitute_for(plan, NULL, path, text);
}

void jail_plan_substitute_for(struct jail_plan *plan, const char *reader, const char *path, const char *text)
{
    *MEM_APPEND(plan->substitutes, plan->substitute_count) =
        (struct jail_substitute){str_copy(path), str_copy(text), str_copy(reader)};
}

void jail_plan_redirect(struct jail_plan *plan, const char *path, const char *source, bool entries)
{
    *MEM_APPEND(plan->redirects, plan->redirect_count) =
        (struct jail_redirect){str_copy(path), str_copy(source), entries};
}

void jail_plan_shadow(struct jail_plan *plan, const char *path, const char *source)
{
    *MEM_APPEND(plan->shadows, plan->shadow_count) =
        (struct jail_redirect){.path = str_copy(path), .source = str_copy(source)};
}

void jail_plan_seek_clues(struct jail_plan *plan, const char *project, const char *home, const char *scratch)
{
    auto_free char *real = realpath(scratch, NULL);
    plan->places[JAIL_PLACE_PROJECT] = str_copy(project);
    plan->places[JAIL_PLACE_HOME] = str_copy(home);
    plan->places[JAIL_PLACE_PRIVATE_HOME] = path_join(real ?: scratch, "home");
    plan->places[JAIL_PLACE_BIN] = path_join(real ?: scratch, "bin");
}

void jail_plan_copy(struct jail_plan *copy, const struct jail_plan *plan)
{
    *copy = (struct jail_plan){.limits = plan->limits,
                               .policy = plan->policy,
                               .watches_writes = plan->watches_writes,
                               .traced = plan->traced,
                               .exact_moves = plan->exact_moves,
                               .uncopied = str_copy(plan->uncopied),
                               .outline = str_copy(plan->outline),
                               .network.any_public_host = plan->network.any_public_host,
                               .network.diversion = plan->network.diversion,
                               .network.proxy = plan->network.proxy,
                               .network.shared = plan->network.shared};
    for (size_t i = 0; i < plan->rule_count; i++)
        jail_plan_bind(copy, plan->rules[i].access, plan->rules[i].path, plan->rules[i].source);
    for (size_t i = 0; i < plan->substitute_count; i++)
        jail_plan_substitute_for(copy, plan->substitutes[i].reader, plan->substitutes[i].path,
                                 plan->substitutes[i].text);
    strv_add_all(&copy->network.public_hosts, &plan->network.public_hosts);
    strv_add_all(&copy->network.user_hosts, &plan->network.user_hosts);
    strv_add_all(&copy->network.proxy_settings, &plan->network.proxy_settings);
    strv_add_all(&copy->network.sockets, &plan->network.sockets);
    strv_add_all(&copy->network.socket_dirs, &plan->network.socket_dirs);
    strv_add_all(&copy->watched, &plan->watched);
    strv_add_all(&copy->quiet, &plan->quiet);
    strv_add_all(&copy->listable, &plan->listable);
    for (size_t i = 0; i < plan->redirect_count; i++)
        jail_plan_redirect(copy, plan->redirects[i].path, plan->redirects[i].source,
                           plan->redirects[i].entries);
    for (enum jail_place place = 0; place < JAIL_PLACES; place++)
        copy->places[place] = str_copy(plan->places[place]);
    for (size_t i = 0; i < plan->shadow_count; i++)
        jail_plan_shadow(copy, plan->shadows[i].path, plan->shadows[i].source);
    copy->kept = (struct jail_kept_name){str_copy(plan->kept.dir), str_copy(plan->kept.name),
                                         str_copy(plan->kept.unless)};
    strv_add_all(&copy->removable, &plan->removable);
    strv_add_all(&copy->in_place, &plan->in_place);
    strv_add_all(&copy->spared, &plan->spared);
    strv_add_all(&copy->logged, &plan->logged);
    strv_add_all(&copy->shared, &plan->shared);
}

static void free_redirects(struct jail_redirect *redirects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(redirects[i].path);
        free(redirects[i].source);
    }
    free(redirects);
}

void jail_plan_free(struct jail_plan *plan)
{
    for (size_t i = 0; i < plan->rule_count; i++) {
        free(plan->rules[i].path);
        free(plan->rules[i].source);
    }
    for (size_t i = 0; i < plan->substitute_count; i++) {
        free(plan->substitutes[i].path);
        free(plan->substitutes[i].text);
        free(plan->substitutes[i].reader);
    }
    free_redirects(plan->redirects, plan->redirect_count);
    free_redirects(plan->shadows, plan->shadow_count);
    free(plan->kept.dir);
    free(plan->kept.name);
    free(plan->kept.unless);
    strv_free(&plan->removable);
    strv_free(&plan->in_place);
    for (enum jail_place place = 0; place < JAIL_PLACES; place++)
        free(plan->places[place]);
    strv_free(&plan->spared);
    strv_free(&plan->logged);
    strv_free(&plan->shared);
    free(plan->rules);
    free(plan->substitutes);
    free(plan->uncopied);
    strv_free(&plan->network.public_hosts);
    strv_free(&plan->network.user_hosts);
    strv_free(&plan->network.proxy_settings);
    strv_free(&plan->network.sockets);
    strv_free(&plan->network.socket_dirs);
    strv_free(&plan->watched);
    strv_free(&plan->quiet);
    strv_free(&plan->listable);
    free(plan->outline);
    *plan = (struct jail_plan){0};
}

bool jail_plan_watches(const struct jail_plan *plan, enum jail_action action, const char *path)
{
    strv_foreach (watched, &plan->watched)
        if (path_below(path, watched))
            return true;
    return action == JAIL_ACTION_WRITE && plan->watches_writes;
}

bool jail_network_is_open(const struct jail_network *network)
{
    return network->shared || network->any_public_host || network->public_hosts.count ||
           network->user_hosts.count;
}

struct gate jail_network_gate(const struct jail_network *network)
{
    return (struct gate){.public_hosts = &network->public_hosts,
                         .user_hosts = &network->user_hosts,
                         .any_public_host = network->any_public_host,
                         .proxy_settings = &network->proxy_settings,
                         .diversion = network->diversion};
}

const char *jail_access_name(enum jail_access access)
{
    static const char *const names[] = {
        [JAIL_HIDE] = "hide",   [JAIL_KEEP] = "keep",   [JAIL_READ] = "read",
        [JAIL_WRITE] = "write", [JAIL_FORBID] = "seal",
    };
    return names[access];
}
