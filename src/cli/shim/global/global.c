/* A typed command for the manager's global packages. */
#include "base/str.h"
#include "cli/output/say.h"
#include "cli/shim/global/build.h"
#include "cli/shim/relay.h"
#include "jail/host.h"
#include "managers/bun/bun.h"
#include "managers/fetch.h"
#include "managers/global/npm.h"
#include "managers/global/places.h"
#include "managers/npm/npm.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/jailed.h"
#include "stage/built/marker.h"

/* Any other command installs. Those that only run scripts do so whatever their flags say, and are not
 * started. */
static const struct {
    const char *name;
    enum global_aim aim;
} aims[] = {
    {"remove", GLOBAL_CHANGE},          {"unlink", GLOBAL_CHANGE},   {"link", GLOBAL_CHANGE},
    {"global remove", GLOBAL_CHANGE},   {"rebuild", GLOBAL_REBUILD}, {"pm trust", GLOBAL_APPROVE},
    {"approve-builds", GLOBAL_APPROVE}, {"approve", GLOBAL_APPROVE}, {"permissions approve", GLOBAL_APPROVE},
};

static enum global_aim aim_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(aims); i++)
        if (str_equal(name, aims[i].name))
            return aims[i].aim;
    return GLOBAL_INSTALL;
}

static int build_for_npm(const struct shim_call *call, const char *path, struct error *err)
{
    auto_json json_t *record = global_npm_read_record(path, err);
    auto_project struct project project = {0};
    if (!record || !global_build_open(call, json_text(record, "root"), &project, err))
        return -1;
    global_npm_use_record(&project, record);
    strv_add(&project.flags, "--global=true"); /* however it was said, a script finds npm_config_global */
    const bool unpacked = json_is_true(json_object_get(record, "unpacked"));
    struct global_build build = {
        .call = call, .request.aim = unpacked ? GLOBAL_INSTALL : GLOBAL_REBUILD, .npm_record = record};
    if (!project_lock(&project, NULL, err))
        return -1;
    global_npm_move_records_in(&project);
    const int code = global_build_run(&build, &project, err);
    /* The next build recovers from what an unresolved one has left. */
    const bool unresolved = (code < 0 ? (int)err->kind : code) == ERROR_UNRESOLVED;
    struct error later;
    if (!unresolved &&
        !(project_lock(&project, NULL, &later) && global_npm_move_records_out(&project, &later)))
        say_error(&later);
    return code;
}

static int run_npm(const struct shim_call *call, struct strv *env, struct error *err)
{
    auto_tempdir struct tempdir files = {0};
    /* With scripts off, the tests would pass without running. */
    if (str_equal(call->typed.name, "install-test")) {
        error_input(err, "Stockade takes `npm install --global` and `npm test` only as two commands");
        return -1;
    }
    if (!npm_set_up_fetch(&(struct project){0}, env, &files, err) ||
        !global_npm_set_up(&call->typed.words, env, &files, err))
        return -1;
    const int status = shim_relay_scripts_off(call, env, err);
    if (status != 0 || global_npm_was_loaded(&files))
        return status;
    error_set(err, "%s does not pass NODE_OPTIONS on to npm, so no package was built", call->program);
    return -1;
}

/* It installs in a directory of its own making, which it then moves. */
static bool check_not_volta(const struct shim_call *call, struct error *err)
{
    return !shims_is_volta(call->program) || call->typed.manager == &bun_manager ||
           aim_of(call->typed.name) == GLOBAL_CHANGE ||
           error_refuse(
               err,
               "Volta takes over `%s %s`, and Stockade could not build after it. Use: npm install --global",
               call->typed.shim->name, call->typed.name);
}

static bool check_can_confine(const struct shim_call *call, struct error *err)
{
    struct jail_host host;
    return jailed_here() || jail_host_choose(arguments_value(&call->options, "tier"), &host, err);
}

static bool is_changed(const char *path, struct timespec since)
{
    struct stat status;
    return stat(path, &status) == 0 && !file_time_is_before(status.st_ctim, since);
}

/* Nothing has checked the packages' commands yet, and any directory that has changed may hold them. */
static bool ask_places_afterwards(const struct global_build *build, struct global_places *places,
                                  struct error *err)
{
    const struct shim_call *call = build->call;
    auto_strv struct strv env = {0}, dirs = {0}, unchanged = {0};
    strv_add_all(&env, build->env);
    strv_split(&dirs, strv_getenv(&env, "PATH"), ':');
    strv_foreach (dir, &dirs)
        if (!is_changed(dir, build->request.began))
            strv_add(&unchanged, dir);
    auto_free char *path = strv_join(&unchanged, ":");
    strv_setenv(&env, "PATH", path);
    return !is_changed(call->program, build->request.began)
               ? global_places_ask(&call->typed, call->program, &env, places, err)
               : error_refuse(err, "the install has replaced %s", call->program);
}

/* The manager's record must not have a later plain command run the scripts again. */
static bool edit_record(const struct global_build *build, char *dir, bool fetching, struct error *err)
{
    const struct manager *manager = build->call->typed.manager;
    return !dir || !manager->edit_record ||
           manager->edit_record(&(struct project){.root = dir, .manager = manager}, fetching, err);
}

/* The last two edits tell Yarn 1 which files the build has left, or its next plain command would remove them.
 */
static int build_tree(struct global_build *build, const char *dir, struct error *err)
{
    auto_project struct project project = {0};
    if (!global_build_open(build->call, dir, &project, err) || !edit_record(build, project.root, false, err))
        return -1;
    const int code = global_build_run(build, &project, err);
    return code < 0 || (edit_record(build, project.root, true, err) &&
                        edit_record(build, project.root, false, err))
               ? code
               : -1;
}

/* The worst exit code, or -1 with the first error. One tree does not keep the next unbuilt. */
static int build_trees(struct global_build *build, const struct global_places *places, struct error *err)
{
    auto_strv struct strv dirs = {0};
    global_places_list_trees(places, build->request.began, &dirs);
    build->places = places;
    int worst = 0;
    strv_foreach (dir, &dirs) {
        struct error failure = {0};
        const int code = build_tree(build, dir, &failure);
        if (code < 0 && worst >= 0)
            *err = failure;
        else if (code < 0)
            say_error(&failure);
        worst = code < 0 || worst < 0 ? -1 : code > worst ? code : worst;
    }
    build->places = NULL;
    return worst;
}

static int only_build(struct global_build *build, struct error *err)
{
    auto_global_places struct global_places places = {0};
    if (!global_places_ask(&build->call->typed, build->call->program, build->env, &places, err))
        return -1;
    auto_global_bins struct global_bins bins = {.dir = places.commands};
    build->bins = &bins;
    const int code = build_trees(build, &places, err);
    build->bins = NULL;
    if (code != 0 || build->found)
        return code;
    say(build->request.specs->count ? SAY_BAD : SAY_PLAIN,
        "Nothing to build in %s. To build a package that was installed without Stockade, remove it and add "
        "it again.",
        places.packages);
    return build->request.specs->count ? ERROR_FAILED : 0;
}

/* For a refusal to put back. A removal stands, whatever is left. */
static bool keep_inputs(struct global_build *build, char *dir, struct error *err)
{
    return !dir || build->request.aim != GLOBAL_INSTALL ||
           block_inputs_keep(&build->inputs,
                             &(struct project){.root = dir, .manager = build->call->typed.manager}, err);
}

/*
 * Where the manager names no place, it usually fails too, in its own words. One that fails half way may have
 * installed some packages, so those are built all the same.
 */
static int install_and_build(struct global_build *build, struct error *err)
{
    const struct shim_call *call = build->call;
    auto_global_places struct global_places places = {0};
    const bool known = global_places_ask(&call->typed, call->program, build->env, &places, err);
    auto_global_bins struct global_bins bins = {.dir = places.commands};
    global_bins_note(&bins);
    if (known)
        marker_list_built(places.packages, &build->request.built_before);
    if (!keep_inputs(build, places.packages, err) || !edit_record(build, places.packages, true, err))
        return -1;
    clock_gettime(CLOCK_REALTIME_COARSE, &build->request.began);
    const int status = shim_relay_scripts_off(call, build->env, err);
    if (status < 0 || (!known && status != 0))
        return status;
    if (!known && !ask_places_afterwards(build, &places, err)) {
        error_wrap(err, "no package was built");
        return -1;
    }
    bins.dir = places.commands;
    build->bins = &bins;
    const int code =
        global_bins_hold(&bins, build->request.began, err) ? build_trees(build, &places, err) : -1;
    build->bins = NULL;
    if (code < 0 && err->kind == ERROR_REFUSED)
        return code;
    if (status != 0 && code < 0)
        say_error(err);
    return status ?: code;
}

static int run_other(const struct shim_call *call, const struct strv *env, struct error *err)
{
    if (!check_not_volta(call, err) || !check_can_confine(call, err))
        return -1;
    struct global_build build = {
        .call = call,
        .env = env,
        .request = {.aim = aim_of(call->typed.name), .specs = &call->typed.operands}};
    const bool installs = build.request.aim == GLOBAL_INSTALL || build.request.aim == GLOBAL_CHANGE;
    const int code = (installs ? install_and_build : only_build)(&build, err);
    strv_free(&build.request.built_before);
    block_inputs_free(&build.inputs);
    return code;
}

int shim_global(const struct shim_call *call, struct error *err)
{
    const bool is_npm = call->typed.manager == &npm_manager;
    const char *record = getenv(GLOBAL_NPM_RECORD);
    if (record && is_npm)
        return build_for_npm(call, record, err);
    interrupt_defer(); /* the manager rolls back first */
    auto_strv struct strv env = {0};
    fetch_environment(call->typed.manager, &env);
    return is_npm ? run_npm(call, &env, err) : run_other(call, &env, err);
}
