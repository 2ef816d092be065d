#include "scripts/project/project_profile.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "policy/policy.h"
#include "scripts/credentials/credential.h"
#include "scripts/credentials/variables.h"
#include "scripts/profile/dotfiles.h"
#include "scripts/profile/project_files.h"
#include "scripts/profile/settings.h"
#include "scripts/profile/user_files.h"
#include "scripts/project/pnpm_store.h"

#define auto_scene AUTO(scene_free)

static void scene_free(struct profile_scene *scene)
{
    carver_free(&scene->carver);
    strv_free(&scene->inner);
    strv_free(&scene->others);
    strv_free(&scene->homes);
}

static bool is_fixed(const char *granted)
{
    const struct sensitive_path *row = sensitive_find(granted, SENSITIVE_SECRET);
    return row && row->use != SENSITIVE_OPEN;
}

static void expand(const struct project_profile *profile, const struct strv *granted, struct strv *paths)
{
    auto_free char *modules = path_join(profile->project->root, "node_modules");
    const struct anchors anchors = {.project = profile->project->root,
                                    .git = profile->project->git,
                                    .modules = modules,
                                    .user_dirs = profile->user_dirs};
    strv_foreach (each, granted) {
        char *path = anchor_expand(&anchors, each);
        /* A dotfile may be a link. No script can have made one at a well-known secret's name. */
        auto_free char *real = path && str_starts(each, anchor_prefix(ANCHOR_HOME)) && is_fixed(each)
                                   ? realpath(path, NULL)
                                   : NULL;
        if (real && !str_equal(real, path))
            strv_take(paths, TAKE(real));
        if (path)
            strv_take(paths, path);
    }
}

/* A grant opens all that is below it, unless it is of a directory such as /tmp or /home. */
static void spare(const struct project_profile *profile, const struct strv *paths, struct strv *spared)
{
    strv_foreach (path, paths)
        if (!path_below(profile->user_dirs->home, path) && !path_below(profile->project->root, path) &&
            !path_below(profile->user_dirs->temporary, path))
            strv_add(spared, path);
}

/*
 * The jail follows a rule's links when it starts. A path that can be read already gets no rule, since a
 * script may have put a link there; one with a WRITE rule cannot become a link.
 */
static void grant(struct jail_plan *plan, const struct strv *reads, const struct strv *writes)
{
    strv_foreach (path, reads)
        if (!carve_leaves_readable(plan, path))
            jail_plan_add(plan, JAIL_READ, path);
    strv_foreach (path, writes) {
        struct error unresolvable; /* it leads nowhere */
        auto_free char *real = path_resolve(path, &unresolvable);
        if (real && !str_equal(path_name(real), POLICY_FILE)) {
            jail_plan_add(plan, JAIL_WRITE, path);
            strv_add(&plan->network.sockets, real);
        }
    }
}

static void withhold_variables(struct project_profile *profile, struct profile_scene *scene)
{
    struct call *call = scene->call;
    auto_withheld_variables struct withheld_variables withheld = {0};
    variables_withhold(&call->env, &profile->permit->env, call->cwd, &withheld);
    strv_add_all(&profile->withheld, &withheld.names);
    strv_add_all(&call->secrets, &withheld.values);
    strv_foreach (name, &profile->permit->env)
        if (strv_getenv(&call->env, name))
            strv_add(&call->secrets, strv_getenv(&call->env, name));
    for (size_t i = 0; i < call->step_count; i++)
        credential_list_arguments(&call->steps[i].argv, &call->secrets);
    strv_foreach (path, &withheld.paths)
        carve_out_path(&scene->carver, SENSITIVE_SECRET, path);
    if (!strv_getenv(&call->env, "HOME"))
        strv_setenv(&call->env, "HOME", profile->user_dirs->home);
}

static bool add_files(struct project_profile *profile, struct profile_scene *scene, struct error *err)
{
    const struct permit *permit = profile->permit;
    struct jail_plan *plan = &scene->call->plan;
    auto_strv struct strv reads = {0}, writes = {0};
    expand(profile, &permit->read_paths, &reads);
    expand(profile, &permit->write_paths, &writes);
    strv_foreach (cache, &permit->home_caches)
        strv_take(&writes, path_join(profile->user_dirs->home, cache));
    spare(profile, &reads, &scene->carver.readable);
    spare(profile, &writes, &scene->carver.writable);
    if (permit->write & SCOPE_DISK)
        jail_plan_add(plan, JAIL_WRITE, "/");

    if (!project_files_find(scene, err))
        return false;
    user_files_add(scene);
    project_files_add(scene);
    withhold_variables(profile, scene);
    auto_settings_files struct settings_files settings = {0};
    if (!profile_settings_find(scene, &profile->withheld, &settings, err))
        return false;
    project_files_hide_settings(scene);
    user_files_finish(scene);
    dotfiles_add(scene);
    grant(plan, &reads, &writes);
    profile_settings_show(scene, &settings, &profile->filtered);
    pnpm_store_name(scene, &settings);
    return !scene->carver.failed;
}

bool project_profile_apply(struct project_profile *profile, struct call *call, struct error *err)
{
    const char *root = profile->project->root;
    auto_scene struct profile_scene scene = {
        .project = profile->project,
        .user_dirs = profile->user_dirs,
        .call = call,
        .has_substitutes = jail_host_can(profile->host, JAIL_CAN_SUBSTITUTE),
        .carver = {&call->plan, root, profile->user_dirs->home, .opens_project = true, .err = err}};
    if (!add_files(profile, &scene, err) ||
        !profile_temporary_open(&profile->temporary, profile->user_dirs->temporary, root, err))
        return error_as(err, ERROR_REFUSED);
    jail_plan_add(&call->plan, JAIL_WRITE, profile->temporary.path);
    strv_add(&call->plan.network.socket_dirs, profile->temporary.path);
    strv_setenv(&call->env, "TMPDIR", profile->temporary.path);
    call->plan.exact_moves = call->plan.network.shared = true;
    strv_add_all(&call->plan.network.user_hosts, &profile->permit->user_hosts);
    return true;
}

void project_profile_free(struct project_profile *profile)
{
    strv_free(&profile->withheld);
    strv_free(&profile->filtered);
    profile_temporary_close(&profile->temporary);
}
