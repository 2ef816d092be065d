#include "call/steps.h"

#include "base/path.h"
#include "base/str.h"
#include "call/invocation_state.h"
#include "call/prepared.h"
#include "jail/jail.h"
#include "jail/limits.h"
#include "jail/linux/profile.h"
#include "os/clock.h"
#include "os/dir.h"
#include "pool/cgroup.h"

#include <string.h>

/* The caller frees the path. */
static char *make_private(struct worker *worker, const char *name, enum jail_access access, struct error *err)
{
    auto_free char *path = path_join(worker->lease->scratch, name);
    if (mkdir(path, 0700) < 0) {
        error_errno(err, "make %s", path);
        return NULL;
    }
    jail_plan_add(&worker->plan, access, path);
    return TAKE(path);
}

/* Of two links with one name, the first stands. */
static bool make_links(struct worker *worker, struct error *err)
{
    auto_free char *bin = make_private(worker, "bin", JAIL_READ, err);
    if (!bin)
        return false;
    strv_foreach (entry, &worker->call->links) {
        const size_t length = strcspn(entry, "=/");
        auto_free char *link = str_format("%s/%.*s", bin, (int)length, entry);
        if (entry[length] != '=')
            return error_set(err, "\"%s\" does not name a program", entry);
        if (symlink(entry + length + 1, link) < 0 && errno != EEXIST)
            return error_errno(err, "make %s", link);
    }
    const char *rest = strv_getenv(&worker->env, "PATH");
    auto_free char *path = rest ? str_format("%s:%s", bin, rest) : str_copy(bin);
    strv_setenv(&worker->env, "PATH", path);
    return true;
}

static void set_unless_set(struct strv *env, const char *name, const char *value)
{
    if (!strv_getenv(env, name))
        strv_setenv(env, name, value);
}

/* However wide its grant, a call reaches neither Stockade's own files nor another call's. */
static void fence(struct worker *worker)
{
    const struct invocation *invocation = worker->invocation;
    strv_foreach (path, &invocation->sealed)
        jail_plan_add(&worker->plan, JAIL_SEAL, path);
    /* Some images keep the application in /usr/share or /usr/local/lib, and some accounts their home. */
    const char *const private[] = {worker->call->stage.project, invocation->places->home};
    for (size_t i = 0; i < COUNT_OF(private); i++)
        if (private[i] && profile_encloses(private[i]))
            jail_plan_add(&worker->plan, JAIL_HIDE, private[i]);
    auto_free char *others = path_join(invocation->places->temporary, LEASE_SCRATCH_PREFIX "*");
    jail_plan_add(&worker->plan, JAIL_HIDE, others);
}

/* Whether nothing outside the stage and the private directories could tell that the call had run. */
static bool is_repeatable(const struct worker *worker)
{
    const struct call *call = worker->call;
    const struct jail_network *network = &call->plan.network;
    for (size_t i = 0; i < call->plan.rule_count; i++)
        if (call->plan.rules[i].access == JAIL_WRITE)
            return false;
    return !call->relay && !worker->work && !network->any_public_host && !network->public_hosts.count &&
           !network->user_hosts.count;
}

bool worker_prepare(struct worker *worker, struct stage *stage, struct error *err)
{
    const struct share share = prepared_share(worker->invocation, worker->call);
    jail_plan_copy(&worker->plan, &worker->call->plan);
    worker->plan.limits.memory_bytes = share.memory_bytes;
    worker->plan.limits.cpus = share.cpus;
    if (worker->call->stage.path_count)
        worker->plan.limits.files = STAGE_MOST_MADE;
    strv_add_all(&worker->env, &worker->call->env);
    fence(worker);
    if (worker->work)
        jail_plan_add(&worker->plan, JAIL_WRITE, worker->work);

    auto_free char *home = make_private(worker, "home", JAIL_WRITE, err);
    auto_free char *temporary = home ? make_private(worker, "tmp", JAIL_WRITE, err) : NULL;
    if (!temporary || (worker->call->links.count && !make_links(worker, err)))
        return false;
    set_unless_set(&worker->env, "HOME", home);
    set_unless_set(&worker->env, "TMPDIR", temporary);

    const struct stage_setting setting = {worker->invocation->tier == JAIL_FULL, home, worker->lease->tag,
                                          is_repeatable(worker)};
    worker->stage = stage;
    return stage_begin(stage, &setting, err);
}

static void keep_to_deadline(struct jail_limits *limits, int64_t deadline)
{
    const int64_t left = (deadline - clock_ms() + 999) / 1000;
    if (deadline && left < (int64_t)(limits->seconds ? limits->seconds : JAIL_DEFAULT_SECONDS))
        limits->seconds = left > 0 ? (uint64_t)left : 1;
}

static bool run_step(const struct worker *worker, const struct call_step *step, struct jail_result *result,
                     struct error *err)
{
    auto_strv struct strv env = {0};
    strv_add_all(&env, &worker->env);
    strv_foreach (entry, &step->env) {
        const size_t length = strcspn(entry, "=");
        auto_free char *name = str_copy_n(entry, length);
        strv_setenv(&env, name, entry + length + (entry[length] == '='));
    }
    const struct jail_command command = {.argv = &step->argv,
                                         .env = &env,
                                         .cwd = worker->work ? worker->work : worker->call->cwd,
                                         .tier = worker->invocation->tier,
                                         .scratch = worker->lease->scratch,
                                         .relay = worker->call->relay,
                                         .tag = worker->lease->tag,
                                         .cgroup = worker->lease->cgroup,
                                         .tripwire = stage_deferred(worker->stage)};
    auto_jail_plan struct jail_plan plan;
    jail_plan_copy(&plan, &worker->plan);
    /* A trace explains what a call changed, and one that ends on a deferred stage has changed nothing. */
    plan.traced = plan.traced && !stage_deferred(worker->stage);
    keep_to_deadline(&plan.limits, worker->call->deadline);
    size_t count;
    const struct stage_view *views = stage_views(worker->stage, &count);
    for (size_t i = 0; i < count; i++)
        jail_plan_bind(&plan, views[i].writable ? JAIL_WRITE : JAIL_READ, views[i].path, views[i].source);
    return jail_run(&plan, &command, result, err);
}

static bool run_steps(const struct worker *worker, struct outcome *outcome, struct error *err)
{
    struct jail_result *result = &outcome->result;
    for (size_t i = 0; i < worker->call->step_count && result->end == JAIL_EXITED && result->status == 0;
         i++) {
        const struct call_step *step = &worker->call->steps[i];
        /* Another process's append may have failed meanwhile. */
        if (i > 0 && !invocation_is_sound(worker->invocation, err))
            return error_as(err, ERROR_REFUSED);
        if (!run_step(worker, step, result, err))
            return false;
        if (result->end == JAIL_EXITED && worker->lease->cgroup && cgroup_ran_out(worker->lease->cgroup))
            result->end = JAIL_OUT_OF_MEMORY;
        free(outcome->step);
        outcome->step = str_copy(step->name);
    }
    return true;
}

static bool empty_private(const struct worker *worker, const char *name, struct error *err)
{
    auto_free char *path = path_join(worker->lease->scratch, name);
    return dir_remove(AT_FDCWD, path, err) && dir_make_all(path, 0700, err);
}

/* What else the first start was denied stays on the record, whatever the second does. */
static void keep_other_denials(struct jail_result *result, const char *package)
{
    auto_jail_result struct jail_result first = *result;
    *result = (struct jail_result){.denials.overflowed = first.denials.overflowed};
    for (size_t i = 0; i < first.denials.count; i++) {
        const struct jail_event *event = &first.denials.items[i];
        if (event->action != JAIL_ACTION_WRITE || !path_below(event->target, package))
            jail_events_add(&result->denials, event->action, event->target);
    }
}

bool worker_run(const struct worker *worker, struct outcome *outcome, struct error *err)
{
    const char *deferred = stage_deferred(worker->stage);
    if (!run_steps(worker, outcome, err))
        return false;
    if (!deferred || !jail_events_write_in(&outcome->result.denials, 0, deferred))
        return true;
    /* It does write in its package, and was stopped there. It starts again, from nothing, on a copy. */
    keep_other_denials(&outcome->result, deferred);
    if (!empty_private(worker, "home", err) || !empty_private(worker, "tmp", err) ||
        !empty_private(worker, "jail", err) || !stage_catch_up(worker->stage, err))
        return error_as(err, ERROR_REFUSED);
    return run_steps(worker, outcome, err);
}

void worker_free(struct worker *worker)
{
    jail_plan_free(&worker->plan);
    strv_free(&worker->env);
}
