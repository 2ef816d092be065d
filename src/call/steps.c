#include "call/steps.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "call/copies.h"
#include "call/invocation_state.h"
#include "call/links.h"
#include "call/prepared.h"
#include "call/private_home.h"
#include "call/scratch_dirs.h"
#include "call/shadows.h"
#include "jail/limits.h"
#include "os/cgroup.h"
#include "os/clock.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/system_dirs.h"
#include "os/walk.h"
#include "toolchain/xcode.h"

#include <string.h>

/* The caller frees the path. */
static char *make_private(struct steps *steps, const char *name, enum jail_access access, struct error *err)
{
    auto_free char *path = path_join(steps->lease->scratch, name);
    if (mkdir(path, 0700) < 0) {
        error_errno(err, "make %s", path);
        return NULL;
    }
    jail_plan_add(&steps->plan, access, path);
    return TAKE(path);
}

static bool make_links(struct steps *steps, struct error *err)
{
    auto_free char *bin = make_private(steps, "bin", JAIL_READ, err);
    if (!bin || !links_write_wrappers(bin, &steps->call->wrappers, err) ||
        !links_make(bin, &steps->call->links, err) || !links_make(bin, &steps->call->spare_links, err))
        return false;
    strv_add(&steps->plan.quiet, steps->lease->scratch); /* CMake lists what holds each bin of PATH */
    links_set_variables(bin, &steps->call->link_variables, &steps->env);
    const char *rest = strv_getenv(&steps->env, "PATH");
    auto_free char *path = rest ? str_format("%s:%s", bin, rest) : str_copy(bin);
    strv_setenv(&steps->env, "PATH", path);
    return true;
}

static void list_ways(const struct steps *steps, struct strv *dirs)
{
    strv_add(dirs, steps->call->cwd);
    for (const struct jail_rule *rule = steps->call->plan.rules;
         rule < steps->call->plan.rules + steps->call->plan.rule_count; rule++)
        if ((rule->access == JAIL_READ || rule->access == JAIL_WRITE) && path_is_directory(rule->path))
            strv_add(dirs, rule->path);
    strv_add(dirs, steps->lease->scratch);
}

static bool make_outline(struct steps *steps, struct error *err)
{
    auto_strv struct strv dirs = {0};
    strv_add_all(&dirs, &steps->call->shown);
    if (steps->call->lists_parents)
        list_ways(steps, &dirs);
    if (!dirs.count)
        return true;
    if (!(steps->plan.outline = make_private(steps, "outline", JAIL_READ, err)))
        return false;
    strv_foreach (dir, &dirs) {
        auto_free char *shown = path_join(steps->plan.outline, dir + 1);
        if (!dir_make_all(shown, 0700, err))
            return false;
    }
    /* A listing of "/" stays a denial. */
    return steps->call->lists_parents || chmod(steps->plan.outline, S_IWUSR | S_IXUSR) == 0 ||
           error_errno(err, "close %s", steps->plan.outline);
}

/* With no outline to show in their place, these are listed as they are. */
static void list_real_ways(struct steps *steps)
{
    const struct call *call = steps->call;
    if (call->stage.project)
        strv_add(&steps->plan.listable, call->stage.project);
    if (call->lists_parents)
        path_list_parents(call->cwd, &steps->plan.listable);
}

static bool do_without_substitutes(struct steps *steps, struct error *err)
{
    list_real_ways(steps);
    scratch_dirs_find_vacant(&steps->plan, steps->call, &steps->vacant);
    steps->copies = make_private(steps, "copies", JAIL_READ, err);
    return steps->copies != NULL;
}

static bool make_scratch_dirs(struct steps *steps, struct error *err)
{
    if (!steps->call->scratch_dirs.count || !jail_host_can(&steps->invocation->host, JAIL_CAN_SUBSTITUTE))
        return true;
    steps->scratch_dirs = make_private(steps, "dirs", JAIL_WRITE, err);
    if (steps->scratch_dirs)
        scratch_dirs_redirect(&steps->plan, steps->call, steps->scratch_dirs);
    return steps->scratch_dirs != NULL;
}

static bool make_shadows(struct steps *steps, struct error *err)
{
    return !steps->call->shadow_count ||
           ((steps->shadows = make_private(steps, "shadows", JAIL_WRITE, err)) &&
            shadows_make(steps->call, steps->shadows, &steps->plan, err));
}

static void set_unless_set(struct strv *env, const char *name, const char *value)
{
    if (!strv_getenv(env, name))
        strv_setenv(env, name, value);
}

/* The narrowest rule decides, so one for a path in there has to give way. */
static void keep_unwritten(struct jail_plan *plan, const struct strv *dirs)
{
    for (struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        struct error unresolvable; /* the jail gives nothing for it */
        auto_free char *real = rule->access == JAIL_WRITE ? path_resolve(rule->path, &unresolvable) : NULL;
        if (real && walk_is_excluded(dirs, real))
            rule->access = JAIL_READ;
    }
    strv_foreach (dir, dirs)
        jail_plan_add(plan, JAIL_KEEP, dir);
}

/* However wide its grant, a call reaches neither Stockade's own files nor another call's. */
static void protect_stockade(struct steps *steps)
{
    const struct invocation *invocation = steps->invocation;
    strv_foreach (path, &invocation->forbidden)
        jail_plan_add(&steps->plan, JAIL_FORBID, path);
    keep_unwritten(&steps->plan, &invocation->user_dirs->data);
    /* Some images keep the application in /usr/share or /usr/local/lib, and some accounts their home. */
    const char *const private[] = {steps->call->stage.project, invocation->user_dirs->home};
    for (size_t i = 0; i < COUNT_OF(private); i++)
        if (private[i] && system_dirs_enclose(private[i]))
            jail_plan_add(&steps->plan, JAIL_HIDE, private[i]);
    auto_free char *others = path_join(invocation->user_dirs->temporary, USER_DIRS_SCRATCH_PREFIX "*");
    jail_plan_add(&steps->plan, JAIL_HIDE, others);
}

static bool is_named(const struct call *call, const char *file)
{
    for (const struct jail_rule *rule = call->plan.rules; rule < call->plan.rules + call->plan.rule_count;
         rule++)
        if ((rule->access == JAIL_READ || rule->access == JAIL_WRITE) && str_equal(rule->path, file))
            return true;
    for (size_t i = 0; i < call->stage.path_count; i++) {
        auto_free char *real = realpath(call->stage.paths[i].path, NULL);
        if (str_equal(real, file))
            return true;
    }
    return false;
}

/* A grant that names a file gets the file itself. */
static void drop_granted_substitutes(struct jail_plan *plan, const struct call *call)
{
    auto_jail_plan struct jail_plan all = {.substitutes = TAKE(plan->substitutes),
                                           .substitute_count = plan->substitute_count};
    plan->substitute_count = 0;
    for (const struct jail_substitute *each = all.substitutes; each < all.substitutes + all.substitute_count;
         each++)
        if (each->reader || !is_named(call, each->path))
            jail_plan_substitute_for(plan, each->reader, each->path, each->text);
}

/* Whether the call can be stopped at its first write, and started again with no trace of that outside. */
static bool is_repeatable(const struct steps *steps)
{
    const struct call *call = steps->call;
    for (size_t i = 0; i < call->plan.rule_count; i++)
        if (call->plan.rules[i].access == JAIL_WRITE)
            return false;
    return call->streams == JAIL_STREAMS_CAPTURED && !steps->work &&
           !jail_network_is_open(&call->plan.network) &&
           jail_host_can(&steps->invocation->host, JAIL_CAN_SEE_DENIALS);
}

/* HOME has its real name, and only parts of it are granted. A jail that cannot redirect denies the rest. */
static bool has_partial_home(const struct call *call)
{
    return stage_request_writes_home(&call->stage) && !strv_getenv(&call->env, "HOME");
}

static void aliases_free(struct stage_aliases *aliases)
{
    strv_free(&aliases->from);
    strv_free(&aliases->to);
}

static void list_aliases(const struct steps *steps, struct stage_aliases *aliases)
{
    strv_add(&aliases->from, steps->home);
    strv_add(&aliases->to, steps->invocation->user_dirs->home);
    const struct strv *const lists[] = {&steps->call->links, &steps->call->spare_links};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        strv_foreach (entry, lists[i]) {
            const size_t length = strcspn(entry, "=");
            strv_addf(&aliases->from, "%s/bin/%.*s", steps->lease->scratch, (int)length, entry);
            strv_add(&aliases->to, entry + length + 1);
        }
    }
}

bool steps_prepare(struct steps *steps, struct stage *stage, struct error *err)
{
    const struct call *call = steps->call;
    const struct share share = prepared_share(steps->invocation, steps->call);
    jail_plan_copy(&steps->plan, &steps->call->plan);
    steps->plan.limits.memory_bytes = share.memory_bytes;
    steps->plan.limits.cpus = share.cpus;
    if (steps->call->stage.path_count)
        steps->plan.limits.files = STAGE_MOST_MADE;
    strv_add_all(&steps->env, &steps->call->env);
    const struct jail_host *host = &steps->invocation->host;
    drop_granted_substitutes(&steps->plan, call);
    protect_stockade(steps);
    if (steps->work)
        jail_plan_add(&steps->plan, JAIL_WRITE, steps->work);

    const char *home = steps->home = make_private(steps, "home", JAIL_WRITE, err);
    auto_free char *temporary = home ? make_private(steps, "tmp", JAIL_WRITE, err) : NULL;
    if (!temporary || !make_scratch_dirs(steps, err) || !make_shadows(steps, err) ||
        (call->wrappers.count + call->links.count + call->spare_links.count && !make_links(steps, err)))
        return false;
    if (call->hooks.denied)
        jail_plan_seek_clues(&steps->plan, call->stage.project, steps->invocation->user_dirs->home,
                             steps->lease->scratch);
    if (!(jail_host_can(host, JAIL_CAN_SUBSTITUTE) ? make_outline : do_without_substitutes)(steps, err))
        return false;
    set_unless_set(&steps->env, "HOME",
                   stage_request_writes_home(&steps->call->stage) ? steps->invocation->user_dirs->home
                                                                  : home);
    auto_free char *short_temporary = path_join(steps->lease->short_scratch, path_name(temporary));
    set_unless_set(&steps->env, "TMPDIR", short_temporary);
    xcode_copy_cache(steps->invocation->user_dirs, temporary, &steps->env);
    if (has_partial_home(call))
        private_home_move_npm_cache(&steps->env, steps->call, steps->invocation->user_dirs, temporary);
    private_home_set_variables(&steps->env, call, steps->invocation->user_dirs, home);

    AUTO(aliases_free) struct stage_aliases aliases = {0};
    list_aliases(steps, &aliases);
    const struct stage_setting setting = {.bind = jail_host_can(host, JAIL_CAN_BIND),
                                          .home = home,
                                          .id = steps->lease->id,
                                          .repeatable = is_repeatable(steps),
                                          .logged = jail_host_can(host, JAIL_CAN_TRACE),
                                          .aliases = &aliases,
                                          .vacant = &steps->vacant};
    steps->stage = stage;
    return stage_begin(stage, &setting, err) && private_home_furnish(home, call, err);
}

static void keep_to_deadline(struct jail_limits *limits, int64_t deadline)
{
    const int64_t left = (deadline - clock_ms() + 999) / 1000;
    if (deadline && left < (int64_t)(limits->seconds ? limits->seconds : JAIL_DEFAULT_SECONDS))
        limits->seconds = left > 0 ? (uint64_t)left : 1;
}

static bool run_step(const struct steps *steps, const struct call_step *step, struct jail_result *result,
                     struct error *err)
{
    auto_strv struct strv env = {0};
    strv_add_all(&env, &steps->env);
    strv_foreach (entry, &step->env)
        strv_putenv(&env, entry);
    struct jail_command command = {.supervisor = steps->supervisor,
                                   .host = &steps->invocation->host,
                                   .id = steps->lease->id,
                                   .argv = &step->argv,
                                   .env = &env,
                                   .cwd = steps->work ? steps->work : steps->call->cwd,
                                   .scratch = steps->lease->scratch,
                                   .streams = steps->call->streams,
                                   .denied = steps->call->hooks.denied,
                                   .context = steps->call->hooks.context,
                                   .cgroup = steps->lease->cgroup,
                                   .write_log = {stage_log_descriptor(steps->stage, WRITE_LOG_SURE),
                                                 stage_log_descriptor(steps->stage, WRITE_LOG_SEEN)}};
    stage_lock_descriptors(steps->stage, command.locks, &command.lock_count);
    command.locks[command.lock_count++] = steps->lease->fd;
    auto_jail_plan struct jail_plan plan;
    jail_plan_copy(&plan, &steps->plan);
    keep_to_deadline(&plan.limits, steps->call->deadline);
    jail_plan_add_stage(&plan, steps->stage);
    if (steps->copies
            ? !copies_offer(steps->call, steps->copies, &plan, &env, err)
            : has_partial_home(steps->call) &&
                  !private_home_redirect(&plan, steps->call, steps->invocation->user_dirs, steps->home, err))
        return error_as(err, ERROR_REFUSED);
    return jail_run(&plan, &command, result, err);
}

static bool run_steps(const struct steps *steps, struct outcome *outcome, struct error *err)
{
    struct jail_result *result = &outcome->result;
    for (size_t i = 0; i < steps->call->step_count && result->end == JAIL_EXITED && result->status == 0;
         i++) {
        const struct call_step *step = &steps->call->steps[i];
        /* Another thread's append may have failed meanwhile. */
        if (i > 0 && !invocation_is_sound(steps->invocation, err))
            return error_as(err, ERROR_REFUSED);
        if (!run_step(steps, step, result, err))
            return false;
        if (result->end == JAIL_EXITED && steps->lease->cgroup && cgroup_ran_out(steps->lease->cgroup))
            result->end = JAIL_OUT_OF_MEMORY;
        free(outcome->step);
        outcome->step = str_copy(step->name);
    }
    return true;
}

static bool empty_private(const struct steps *steps, const char *name, struct error *err)
{
    auto_free char *path = path_join(steps->lease->scratch, name);
    return dir_remove(AT_FDCWD, path, err) && dir_make_all(path, 0700, err);
}

/* The call starts again, from nothing, on a copy. What the first start was denied stays on the record. */
static bool run_again(const struct steps *steps, struct outcome *outcome, struct error *err)
{
    auto_jail_result struct jail_result first = outcome->result;
    outcome->result = (struct jail_result){.denials = first.denials};
    first.denials = (struct jail_events){0};
    if (!empty_private(steps, "home", err) || !empty_private(steps, "tmp", err) ||
        (steps->scratch_dirs && !empty_private(steps, "dirs", err)) || !empty_private(steps, "jail", err) ||
        !stage_catch_up(steps->stage, err) || !private_home_furnish(steps->home, steps->call, err))
        return error_as(err, ERROR_REFUSED);
    return run_steps(steps, outcome, err);
}

static void report_home(const struct steps *steps, struct outcome *outcome)
{
    auto_strv struct strv paths = {0};
    private_home_list_output(steps->home, steps->call, steps->invocation->user_dirs, &paths);
    strv_foreach (path, &paths) {
        char *target = text_escape(path, strlen(path), TEXT_UTF8);
        jail_events_add(&outcome->result.denials, JAIL_ACTION_WRITE, target);
        strv_take(&outcome->discarded, target);
    }
}

static void report_strays(const struct steps *steps, struct outcome *outcome)
{
    auto_strv struct strv paths = {0};
    scratch_dirs_list_strays(steps->call, steps->scratch_dirs ? &steps->call->scratch_dirs : &steps->vacant,
                             steps->scratch_dirs, &paths);
    strv_foreach (path, &paths) {
        auto_free char *target = text_escape(path, strlen(path), TEXT_UTF8);
        jail_events_add(&outcome->result.denials, JAIL_ACTION_WRITE, target);
    }
}

bool steps_run(const struct steps *steps, struct outcome *outcome, struct error *err)
{
    if (!run_steps(steps, outcome, err) ||
        (outcome->result.end == JAIL_NEEDS_COPY && !run_again(steps, outcome, err)))
        return false;
    if (steps->call->reports_home)
        report_home(steps, outcome);
    report_strays(steps, outcome);
    return stage_clear_scratch(steps->stage, err) &&
           (!steps->shadows || shadows_merge(steps->call, steps->shadows, err));
}

void steps_free(struct steps *steps)
{
    jail_plan_free(&steps->plan);
    strv_free(&steps->env);
    free(steps->home);
    free(steps->scratch_dirs);
    strv_free(&steps->vacant);
    free(steps->shadows);
    free(steps->copies);
}
