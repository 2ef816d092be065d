/* A typed command that changes or builds the tree of a project. */
#include "base/path.h"
#include "base/str.h"
#include "cli/build/session.h"
#include "cli/frame.h"
#include "cli/output/say.h"
#include "cli/shim/again.h"
#include "cli/shim/ahead.h"
#include "cli/shim/become.h"
#include "cli/shim/shim.h"
#include "managers/manager.h"
#include "managers/settings.h"
#include "managers/workspaces.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "tree/manifest.h"
#include "tree/spec.h"

static const char *const frozen_options[] = {"frozen-lockfile", "immutable"};

/* `yarn workspace NAME add` is as `yarn add` in that workspace. */
static void stand_in_workspace(struct project *project, const char *name)
{
    auto_strv struct strv members = {0};
    workspaces_list(project->root, &project->workspaces, &members);
    strv_foreach (member, &members) {
        struct error unreadable; /* fetch_check reports that */
        auto_free char *dir = path_join(project->root, member);
        auto_json json_t *manifest = manifest_read_own(dir, &unreadable);
        if (str_equal(json_text(manifest, "name"), name)) {
            free(project->member);
            free(project->start);
            project->start = str_copy(dir);
            project->member = TAKE(dir);
        }
    }
}

static bool open_project(const struct typed_command *typed, struct project *project, struct error *err)
{
    const struct manager *manager = typed->manager;
    const json_t *options = typed->options;
    const struct project_search search = {.dir = typed->dir ?: ".",
                                          .manager = manager,
                                          .alone =
                                              json_is_true(json_object_get(options, "ignore-workspace")) ||
                                              json_is_false(json_object_get(options, "workspaces")),
                                          .exact = typed->dir && manager->roots.names_exactly};
    if ((search.exact && typed->operands.count && !dir_make_all(search.dir, 0777, err)) ||
        !project_find_typed(&search, project, err))
        return false;
    if (search.exact) {
        free(project->start);
        project->start = getcwd(NULL, 0) ?: str_copy(project->root);
    }
    if (typed->workspace)
        stand_in_workspace(project, typed->workspace);
    project->command = typed->name;
    strv_add_all(&project->specs, &typed->operands);
    strv_add_all(&project->flags, &typed->flags);
    strv_foreach (warning, &project->warnings)
        say(SAY_WARNING, "warning: %s", warning);
    return true;
}

static bool is_frozen(const struct project *project)
{
    bool frozen = lifecycle_find_command(project)->kind == INSTALL_FROZEN;
    for (size_t i = 0; i < COUNT_OF(frozen_options); i++)
        frozen |= json_is_true(manager_option(project, frozen_options[i]));
    return frozen;
}

static int install(const struct shim_call *call, struct project *project, const struct strv *words,
                   struct error *err)
{
    const struct fetch_request request = {
        .frozen = is_frozen(project), .specs = &project->specs, .flags = &project->flags, .words = words};
    if (lifecycle_find_command(project)->needs_manifest && !project->specs.count &&
        !manager_has_file(project->root, "package.json")) {
        error_input(err, "there is no package.json in %s. Run this in a project", project->root);
        return -1;
    }
    if (!fetch_check(project, &request, err))
        return -1;
    auto_build_session struct build_session *session = build_session_prepare(&call->options, project, err);
    return session ? build_session_install(session, request, err) : -1;
}

static int install_and_test(const struct shim_call *call, struct project *project, const char *first,
                            struct error *err)
{
    const struct typed_command *typed = &call->typed;
    auto_strv struct strv words = {0}, test = {0}, env = {0};
    for (size_t i = 0; i < typed->words.count; i++)
        strv_add(&words, i == typed->name_at ? first : typed->words.items[i]);
    const int code = install(call, project, &words, err);
    if (code != 0)
        return code;
    project_unlock(project);
    strv_add(&test, "test");
    strv_add_all(&test, &typed->flags);
    process_environment(&env);
    shim_ahead_guard(typed, &env);
    frame_release_signals();
    return shim_become(call->program, &test, &env, err);
}

/* pnpm 9 runs none of the project's scripts in the copy. */
static int install_and_deploy(const struct shim_call *call, struct project *project, struct error *err)
{
    const int code = install(call, project, &call->typed.words, err);
    if (code != 0 || !project->specs.count)
        return code;
    auto_free char *dir = path_join(project->start, project->specs.items[0]);
    auto_project struct project copy = {.deployed_from = str_copy(project->root)};
    if (!project_find_typed(&(struct project_search){dir, project->manager, .exact = true}, &copy, err))
        return -1;
    if (manager_setting_is_on(project, "dangerously-allow-all-builds"))
        strv_add(&copy.flags, "--dangerously-allow-all-builds");
    auto_build_session struct build_session *session = build_session_prepare(&call->options, &copy, err);
    if (!session)
        return -1;
    if (lifecycle_scripts_are_off(project))
        return build_session_end(session, build_block_check_disk(session, err) ? 0 : -1, err);
    session->own.kind = manager_satisfies(project, ">=10") ? INSTALL_FETCHED : INSTALL_CHANGE;
    return build_session_run(session, NULL, err);
}

/* npm would install them on the way, where they would stay unbuilt. */
static int install_missing_globals(const struct shim_call *call, const struct project *project,
                                   struct error *err)
{
    auto_npmrc struct npmrc npmrc = {0};
    manager_read_npmrc(project, &npmrc);
    auto_strv struct strv missing = {0}, words = {0};
    strv_foreach (spec, &project->specs) {
        const char *range;
        auto_free char *name = spec_split(spec, &range),
                       *dir = str_format("%s/lib/node_modules/%s", npmrc.prefix, name);
        auto_free char *local = path_join(project->start, spec);
        if (!path_is_directory(local) && (range[0] || !path_exists(dir)))
            strv_add(&missing, spec);
    }
    strv_split(&words, "install --global", ' ');
    strv_add_all(&words, &missing);
    strv_add_all(&words, &project->flags);
    return missing.count ? shim_again(call, &words, err) : 0;
}

int shim_project(const struct shim_call *call, struct error *err)
{
    auto_project struct project project = {0};
    if (!open_project(&call->typed, &project, err))
        return -1;
    const struct lifecycle_command *command = lifecycle_find_command(&project);
    if (command->with_tests)
        return install_and_test(call, &project, command->with_tests, err);
    if (command->deploys)
        return install_and_deploy(call, &project, err);
    return (command->links_global ? install_missing_globals(call, &project, err) : 0)
               ?: install(call, &project, &call->typed.words, err);
}
