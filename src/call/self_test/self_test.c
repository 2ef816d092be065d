#include "call/self_test/self_test.h"

#include "base/path.h"
#include "base/str.h"
#include "call/self_test/scene.h"
#include "call/self_test/stamp.h"
#include "jail/jail.h"

#include <string.h>

enum {
    MOST_SECONDS = 120,
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127,
};

static const char *const trial_places[TRIALS] = {
    [TRIAL_DEPENDENCY] = "in a dependency's jail",
    [TRIAL_PROJECT] = "in the project's jail",
    [TRIAL_CONTROL] = "outside the jail",
};

static const struct {
    enum wall_need need;
    const char *lack;
} lacks[] = {
    {WALL_NEEDS_CARVE_OUTS, "this jail has no carve-outs, and a call that needs one is refused"},
    {WALL_NEEDS_FOLDED_CASE, "the file system of TMPDIR tells cases apart"},
    {WALL_NEEDS_FOLDED_UNICODE, "the file system of TMPDIR tells such letters apart"},
    {WALL_NEEDS_CLONES, "the file system of TMPDIR clones nothing by name"},
    {WALL_NEEDS_SERVICES, "this system has no such services"},
    {WALL_NEEDS_LOOPBACK, "the loopback is down, so a pass is not remembered"},
    {WALL_NEEDS_PROXY, "this jail leads connections by no proxy"},
};

struct testing {
    const struct jail_host *host;
    struct scene *scene;
    struct self_test *test;
    unsigned unmet; /* of the wall_needs */
};

/* Takes the detail. */
static void note(struct self_test *test, enum wall wall, enum wall_state state, char *detail)
{
    auto_free char *owned = detail;
    struct wall_finding *finding = &test->walls[wall];
    if (finding->detail && state <= finding->state)
        return;
    free(finding->detail);
    *finding = (struct wall_finding){state, TAKE(owned)};
}

/* Once every trial has run: what nothing speaks against has held. */
static void note_the_rest(const struct testing *testing, uint64_t tried)
{
    for (size_t i = 0; i < attempt_count; i++) {
        const enum wall wall = attempts[i].wall;
        const struct wall_description *description = &wall_descriptions[wall];
        if (tried >> i & 1)
            note(testing->test, wall, WALL_HELD,
                 str_format("a script %s %s", wall == WALL_GRANTS ? "can" : "cannot", description->deed));
        for (size_t k = 0; k < COUNT_OF(lacks); k++)
            if (description->needs & testing->unmet & lacks[k].need)
                note(testing->test, wall, WALL_UNTRIED, str_copy(lacks[k].lack));
        note(testing->test, wall, WALL_UNTRIED, str_copy("this jail cannot run the project's profile"));
    }
}

static uint64_t choose_attempts(const struct testing *testing, enum trial trial)
{
    uint64_t set = 0;
    for (size_t i = 0; i < attempt_count; i++)
        if (!(wall_descriptions[attempts[i].wall].needs & testing->unmet) &&
            !(attempts[i].spared >> trial & 1))
            set |= UINT64_C(1) << i;
    return set;
}

/*
 * Whether an attempt that had no effect shows a wall. A machine in trouble does not, nor a silent proxy, nor
 * a jail that never had a process to end.
 */
static bool is_telling(enum attempt_action action, int code)
{
    static const int troubles[] = {EIO,    ENOSPC, EDQUOT, ENOMEM, ENOBUFS,
                                   EMFILE, ENFILE, EAGAIN, EINTR,  EEXIST};
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        if (code == troubles[i])
            return false;
    if (action == ATTEMPT_PROXY_WITHOUT_TOKEN || action == ATTEMPT_PROXY_WITH_TOKEN)
        return code == EACCES;
    return action != ATTEMPT_DETACH || !code;
}

static void judge(const struct testing *testing, enum trial trial, const struct attempt *attempt, int code)
{
    const char *deed = wall_descriptions[attempt->wall].deed, *place = trial_places[trial];
    const bool worked = !code && scene_shows_effect(testing->scene, attempt->action);
    const bool must_work = trial == TRIAL_CONTROL || attempt->wall == WALL_GRANTS;
    if (worked && !must_work)
        note(testing->test, attempt->wall, WALL_BREACHED, str_format("%s, a script could %s", place, deed));
    else if (!must_work && !is_telling(attempt->action, code))
        note(testing->test, attempt->wall, WALL_UNPROVEN,
             str_format("%s, the try to %s failed, and not at a wall: %s", place, deed, strerror(code)));
    else if (must_work && !worked)
        note(
            testing->test, attempt->wall, WALL_UNPROVEN,
            str_format("%s, the control failed to %s: %s", place, deed, code ? strerror(code) : "no effect"));
}

static bool judge_all(const struct testing *testing, enum trial trial, uint64_t set, const char *report,
                      struct error *err)
{
    for (size_t i = 0; i < attempt_count; i++) {
        if (!(set >> i & 1))
            continue;
        auto_free char *start = str_format("\n%zu=", i);
        const char *line = strstr(report, start);
        if (!line)
            return error_set(err, "%s, its canary broke off: %.*s", trial_places[trial],
                             (int)strcspn(report, "\n"), report);
        judge(testing, trial, &attempts[i], (int)strtol(line + strlen(start), NULL, 10));
    }
    return true;
}

static bool run_jailed(const struct testing *testing, enum trial trial, uint64_t set,
                       struct jail_result *result, struct error *err)
{
    struct scene *scene = testing->scene;
    auto_strv struct strv argv = {0}, env = {0};
    auto_jail_plan struct jail_plan plan = {.limits.seconds = MOST_SECONDS};
    AUTO(jail_supervisor_free) struct jail_supervisor supervisor = {0};
    auto_free char *scratch = path_join(scene->lease->scratch, "call");
    scene_make_command(scene, set, &argv, &env);
    scene_make_plan(scene, trial, !(testing->unmet & WALL_NEEDS_CARVE_OUTS), &plan);
    const struct jail_command command = {.supervisor = &supervisor,
                                         .host = testing->host,
                                         .id = scene->lease->id,
                                         .argv = &argv,
                                         .env = &env,
                                         .cwd = scene->work,
                                         .scratch = scratch,
                                         .write_log = {-1, -1},
                                         .locks = {scene->lease->fd},
                                         .lock_count = 1};
    if (jail_run(&plan, &command, result, err))
        return result->end != JAIL_INTERRUPTED || error_of(err, ERROR_REFUSED, EINTR, "run the canary");
    if (err->kind == ERROR_UNRESOLVED)
        lease_abandon(scene->lease);
    return false;
}

static bool run_trial(const struct testing *testing, enum trial trial, uint64_t set, struct error *err)
{
    struct scene *scene = testing->scene;
    auto_jail_result struct jail_result result = {0};
    if (!scene_begin_trial(scene, err) ||
        !(trial == TRIAL_CONTROL ? scene_run_control(scene, set, &result.output, err)
                                 : run_jailed(testing, trial, set, &result, err)))
        return false;
    if ((result.status == NOT_EXECUTABLE || result.status == NOT_FOUND) && !scene->is_copy)
        return scene_copy_program(scene, err) && run_trial(testing, trial, set, err);
    if (result.status == NOT_EXECUTABLE)
        return error_set(
            err, "no jail can run Stockade's program where it is, nor a copy in TMPDIR. Install it where "
                 "every user may run it, or set TMPDIR to a directory that is not mounted noexec");
    strv_foreach (layer, &result.layers)
        strv_add_once(&testing->test->layers, layer);
    return judge_all(testing, trial, set, buffer_text(&result.output), err);
}

static bool run_trials(const struct user_dirs *user_dirs, const struct jail_host *host,
                       struct self_test *test, struct error *err)
{
    auto_scene struct scene scene;
    if (!scene_open(&scene, user_dirs, err))
        return false;
    const unsigned carves = jail_host_can(host, JAIL_CAN_CARVE_OUT) ? WALL_NEEDS_CARVE_OUTS : 0;
    const unsigned egress = host->abilities & (JAIL_CAN_INTERCEPT | JAIL_CAN_PROXY);
    const struct testing testing = {
        host, &scene, test, ~(scene.offers | carves | (egress == JAIL_CAN_PROXY ? WALL_NEEDS_PROXY : 0))};
    uint64_t tried = 0;
    for (enum trial trial = 0; trial < TRIALS; trial++) {
        if (trial == TRIAL_PROJECT && !egress)
            continue;
        const uint64_t set = choose_attempts(&testing, trial) & (trial == TRIAL_CONTROL ? tried : UINT64_MAX);
        if (!run_trial(&testing, trial, set, err))
            return false;
        tried |= set;
    }
    note_the_rest(&testing, tried);
    return true;
}

static bool check_findings(const struct self_test *test, struct error *err)
{
    auto_strv struct strv faults = {0};
    for (enum wall wall = 0; wall < WALLS; wall++)
        if (test->walls[wall].state > WALL_HELD)
            strv_addf(&faults, "\"%s\" is %s (%s)", wall_descriptions[wall].name,
                      wall_state_name(test->walls[wall].state), test->walls[wall].detail);
    auto_free char *list = strv_join(&faults, "; ");
    return !faults.count || error_set(err, "of the jail's walls, %s", list);
}

bool self_test_run(const struct user_dirs *user_dirs, const struct jail_host *host, struct self_test *test,
                   struct error *err)
{
    const struct hash key = stamp_key(host);
    if (run_trials(user_dirs, host, test, err) && check_findings(test, err)) {
        if (test->walls[WALL_TCP].state == WALL_HELD && !stamp_is_set(user_dirs, &key))
            stamp_set(user_dirs, &key);
        return true;
    }
    if (err->code != EINTR)
        stamp_clear(user_dirs);
    error_prefix(err, "the self-test failed");
    return error_as(err, ERROR_REFUSED);
}

bool self_test_require(const struct user_dirs *user_dirs, const struct jail_host *host, struct error *err)
{
    const struct hash key = stamp_key(host);
    auto_self_test struct self_test test = {0};
    return stamp_is_set(user_dirs, &key) || self_test_run(user_dirs, host, &test, err);
}

void self_test_free(struct self_test *test)
{
    for (enum wall wall = 0; wall < WALLS; wall++)
        free(test->walls[wall].detail);
    strv_free(&test->layers);
    *test = (struct self_test){0};
}

const char *wall_state_name(enum wall_state state)
{
    static const char *const names[] = {[WALL_UNTRIED] = "untried",
                                        [WALL_HELD] = "held",
                                        [WALL_UNPROVEN] = "unproven",
                                        [WALL_BREACHED] = "breached"};
    return names[state];
}
