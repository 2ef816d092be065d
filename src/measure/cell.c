#include "measure/cell.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "measure/compilers.h"
#include "measure/isolate.h"
#include "os/dir.h"
#include "os/interrupt.h"
#include "scripts/no_substitutes.h"
#include "scripts/script_call.h"

#include <string.h>

enum {
    MOST_LOG_BYTES = 8 << 10,
    STRANDED_SECONDS = 3,
};

/*
 * Used to leave out node_modules, which every script may read, and whose thousands of files would crowd out
 * the rest.
 */
static void watch_all_but(struct strv *watched, const char *dir, const char *except)
{
    struct error ignored; /* effects_collect lists the same directory, and reports a failure */
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, dir, &names, &ignored);
    strv_foreach (name, &names)
        if (!str_equal(name, except))
            strv_take(watched, path_join(dir, name));
}

/* Removes the base profile's rules for the project, and its substitute git repository. */
static void drop_project_rules(struct jail_plan *plan, const char *project)
{
    auto_jail_plan struct jail_plan base = {.rules = TAKE(plan->rules),
                                            .rule_count = plan->rule_count,
                                            .substitutes = TAKE(plan->substitutes),
                                            .substitute_count = plan->substitute_count};
    plan->rule_count = plan->substitute_count = 0;
    for (size_t i = 0; i < base.rule_count; i++)
        if (!path_below(base.rules[i].path, project))
            jail_plan_add(plan, base.rules[i].access, base.rules[i].path);
}

/*
 * Lets the call run as under npm: it may write anywhere, reach any public host, and use every package's bins.
 */
static void make_control(const struct cell_setup *setup, bool home, struct call *call)
{
    const struct testbed *testbed = setup->testbed;
    struct jail_plan *plan = &call->plan;
    drop_project_rules(plan, testbed->project);
    /* Nothing is staged, but for gyp's places in a jail that cannot redirect them. */
    char *project = TAKE(call->stage.project);
    stage_request_free(&call->stage);
    call->stage = (struct stage_request){.project = project};
    jail_plan_add(plan, JAIL_WRITE, "/");
    jail_plan_add(plan, JAIL_WRITE, testbed->project);
    jail_plan_add(plan, JAIL_WRITE, testbed->user_dirs.home);
    plan->policy = testbed->containment == CONTAINED_BY_NOTHING ? JAIL_POLICY_BARE : JAIL_POLICY_OFF;
    plan->network.any_public_host = true;
    plan->limits.stranded_seconds = home && setup->offline ? STRANDED_SECONDS : 0;
    if (!(testbed->lacks & JAIL_CAN_TRACE)) {
        watch_all_but(&plan->watched, testbed->project, "node_modules");
        strv_add(&plan->watched, testbed->user_dirs.home);
    }

    auto_free char *path = str_format("%s:%s/node_modules/.bin:%s/node_modules/.bin",
                                      strv_getenv(&call->env, "PATH"), call->cwd, testbed->project);
    strv_setenv(&call->env, "PATH", path);
    if (home)
        strv_setenv(&call->env, "HOME", testbed->user_dirs.home);
    json_object_set_new(call->subject, "grant", json_null());
}

static bool run_scripts(const struct cell_setup *setup, const struct tree_package *package,
                        const struct permit *permit, bool home, struct cell *cell, struct error *err)
{
    auto_call struct call call = {0};
    auto_compilers struct compilers compilers = {0};
    if (!script_call(setup->context, package, permit ?: &(struct permit){0}, &call, err))
        return false;
    /* The real address would give the operator's registry to the script and the journal. "null" is npm's. */
    strv_setenv(&call.env, "npm_package_resolved", "null");
    if (!compilers_watch(&compilers, setup->testbed, permit && !setup->may_compile, &call, err))
        return false;
    if (!permit)
        make_control(setup, home, &call);
    isolate_plan(setup->testbed, &call.plan);
    if (setup->stand_ins)
        stand_ins_apply(setup->stand_ins, &call);
    no_substitutes_fit(setup->context, package, invocation_host(setup->invocation), &call);
    call.plan.limits.seconds = setup->seconds;
    call.plan.watches_writes =
        setup->testbed->containment == CONTAINED_BY_NOTHING && !(setup->testbed->lacks & JAIL_CAN_TRACE);

    cell->began = time(NULL);
    if (!call_run(setup->invocation, &call, &cell->outcome, err))
        return false;
    cell->ended = time(NULL);
    if (interrupt_pending())
        return error_of(err, ERROR_FAILED, EINTR, "measuring was stopped");
    /* Counting a disk failure as a failed cell would make the grant too wide. */
    if (cell->outcome.disk_failed)
        return error_set(err, "%s", cell->outcome.reason);
    if (setup->stand_ins && !(cell->requests = stand_ins_take_requests(setup->stand_ins, err)))
        return false;
    cell->compiled = compilers_ran(&compilers, &cell->outcome.result);
    return true;
}

bool cell_run_in_place(const struct cell_setup *setup, const struct tree_package *package, bool home,
                       struct cell *cell, struct error *err)
{
    return run_scripts(setup, package, NULL, home, cell, err);
}

bool cell_run(const struct cell_setup *setup, const struct tree_package *package, const struct permit *permit,
              struct cell *cell, struct error *err)
{
    const struct timespec began = effects_now();
    if (!run_scripts(setup, package, permit, true, cell, err))
        return false;
    return effects_collect(setup->testbed, began, &cell->outcome.result.uses, &cell->effects, err);
}

bool cell_succeeded(const struct cell *cell)
{
    return cell->outcome.status == OUTCOME_SUCCEEDED;
}

json_t *cell_portable_text(const struct cell_setup *setup, const char *text)
{
    const struct testbed *testbed = setup->testbed;
    const char *node = setup->context->toolchain.node_dir;
    const char *const names[][2] = {
        {testbed->project, "$project"},
        {testbed->user_dirs.home, "$home"},
        {testbed->user_dirs.temporary, "$tmp"},
        {testbed->top.path, "$world"},
        {node && !path_below(node, "/usr") && strlen(node) > 1 ? node : NULL, "$node"},
    };
    auto_buffer struct buffer plain = {0};
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(names) && !(names[i][0] && str_starts(text, names[i][0])))
            i++;
        if (i < COUNT_OF(names))
            buffer_adds(&plain, names[i][1]);
        else
            buffer_add(&plain, text, 1);
        text += i < COUNT_OF(names) ? strlen(names[i][0]) : 1;
    }
    return json_from_bytes(buffer_text(&plain));
}

json_t *cell_log(const struct cell_setup *setup, const struct cell *cell)
{
    const struct buffer *output = &cell->outcome.result.output;
    const char *start = buffer_text(output), *end = start + output->length;
    if (output->length > MOST_LOG_BYTES) {
        const char *line = memchr(end - MOST_LOG_BYTES, '\n', MOST_LOG_BYTES - 1);
        start = line ? line + 1 : end - MOST_LOG_BYTES;
    }
    auto_free char *text = text_escape(start, (size_t)(end - start), TEXT_LINES);
    return cell_portable_text(setup, text);
}

void cell_free(struct cell *cell)
{
    outcome_free(&cell->outcome);
    effects_free(&cell->effects);
    json_decref(cell->requests);
    *cell = (struct cell){0};
}
