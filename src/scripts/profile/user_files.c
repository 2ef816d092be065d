#include "scripts/profile/user_files.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/system.h"
#include "os/system_dirs.h"
#include "os/system_paths.h"
#include "toolchain/shim_dir.h"
#include "toolchain/toolchain.h"

#include <string.h>

static void add_system(struct profile_scene *scene)
{
    struct jail_plan *plan = &scene->call->plan;
    jail_plan_add(plan, JAIL_READ, "/");
    /* The global npmrc is among the settings. */
    for (const char *const *secret = system_secrets; *secret; secret++)
        if (!str_ends(*secret, "/npmrc"))
            carve_out_path(&scene->carver, SENSITIVE_SECRET, *secret);
    for (const char *const *dir = system_startup_dirs; *dir; dir++)
        carve_out_path(&scene->carver, SENSITIVE_CODE, *dir);
}

static void add_temporary(struct profile_scene *scene)
{
    auto_strv struct strv dirs = {0};
    strv_add(&dirs, scene->user_dirs->temporary);
    for (const char *const *dir = system_temporary_dirs; *dir; dir++) {
        auto_free char *real = realpath(*dir, NULL);
        if (real)
            strv_add_once(&dirs, real);
    }
    strv_foreach (dir, &dirs) {
        jail_plan_add(&scene->call->plan, JAIL_WRITE, dir);
        for (const char *const *name = system_temporary_secrets; *name; name++) {
            auto_free char *path = path_join(dir, *name);
            carve_out_path(&scene->carver, SENSITIVE_SECRET, path);
        }
        for (const char *const *name = system_temporary_code; *name; name++) {
            auto_free char *path = path_join(dir, *name);
            carve_out_path(&scene->carver, SENSITIVE_CODE, path);
        }
        for (const char *const *prefix = user_dirs_temporary_prefixes; *prefix; prefix++) {
            auto_free char *path = str_format("%s/%s*", dir, *prefix);
            jail_plan_add(&scene->call->plan, JAIL_HIDE, path);
        }
    }
}

static void list_homes(struct strv *homes)
{
    auto_free char *account = user_dirs_account_home();
    if (account)
        strv_add(homes, account);
    for (const char *const *place = system_homes; *place; place++) {
        auto_strv struct strv names = {0};
        if (str_ends(*place, "/"))
            dir_list_types(*place, &(struct dir_types){.links = &names, .dirs = &names});
        else
            strv_add(homes, *place);
        strv_foreach (name, &names)
            strv_addf(homes, "%s%s", *place, name);
    }
}

/* Tools list the directories above a project, so a home that holds it loses only its secrets. */
static void add_homes(struct profile_scene *scene)
{
    const char *own = scene->user_dirs->home;
    auto_strv struct strv homes = {0};
    list_homes(&homes);
    strv_add(&scene->homes, own);
    strv_foreach (home, &homes) {
        auto_free char *real = realpath(home, NULL);
        if (real && (path_below(own, real) || path_below(scene->top, real)))
            strv_add_once(&scene->homes, real);
        else if (real && !system_dirs_cover(real) && !path_below(real, scene->top))
            carve_out_path(&scene->carver, SENSITIVE_SECRET, real);
    }
    /* Some accounts have "/" or a directory of programs for a home. */
    if (own[1] && !system_dirs_cover(own))
        jail_plan_add(&scene->call->plan, JAIL_WRITE, own);
    strv_foreach (home, &scene->homes)
        carve_out_rows(&scene->carver, CARVE_WITHHELD, anchor_prefix(ANCHOR_HOME), home);
    carve_out_relocated(&scene->carver, CARVE_WITHHELD);
}

void user_files_add(struct profile_scene *scene)
{
    add_system(scene);
    add_temporary(scene);
    add_homes(scene);
}

/* Programs there run, even in what is hidden, and stay as they are. */
static void add_program_dir(struct profile_scene *scene, const char *dir)
{
    struct jail_plan *plan = &scene->call->plan;
    struct error unresolvable; /* nothing runs from there */
    auto_free char *real = path_resolve(dir, &unresolvable), *parent = real ? path_parent(real) : NULL;
    if (!real || path_below(dir, scene->top) || path_below(scene->top, real) ||
        path_below(scene->user_dirs->home, real))
        return;
    if (!carve_leaves_readable(plan, parent) && path_is_directory(real))
        jail_plan_add(plan, JAIL_READ, real);
    else if (carve_leaves_writable(plan, real) || carve_leaves_writable(plan, dir))
        carve_out(&scene->carver, SENSITIVE_CODE, dir, "");
}

/* The rest of a prefix, such as ~/.cargo or ~/go, holds caches. */
static void add_programs(struct profile_scene *scene)
{
    static const char *const beside_bin[] = {"lib", "lib64", "libexec", "include", "etc"};
    auto_strv struct strv dirs = {0};
    toolchain_search_path(&dirs);
    strv_foreach (dir, &dirs) {
        add_program_dir(scene, dir);
        auto_free char *real =
            str_ends(dir, "/bin") && !path_below(dir, scene->top) ? realpath(dir, NULL) : NULL;
        auto_free char *prefix = real && !system_dirs_cover(real) ? path_parent(real) : NULL;
        for (size_t i = 0; prefix && i < COUNT_OF(beside_bin); i++) {
            auto_free char *path = path_join(prefix, beside_bin[i]);
            add_program_dir(scene, path);
        }
    }
}

/* Each `yarn run` of Yarn 1 tries these for its global programs. A write inside one is still reported. */
static void add_probes(struct profile_scene *scene)
{
    strv_add(&scene->call->plan.quiet, "/usr/local/bin");
    strv_add(&scene->call->plan.quiet, "/usr/local/share/.yarn");
    strv_take(&scene->call->plan.quiet, path_join(scene->user_dirs->home, ".yarn/bin"));
}

/* Where it is one of the project's dependencies, it is as open as they are. */
static void add_stockade(struct profile_scene *scene, const char *self)
{
    struct jail_plan *plan = &scene->call->plan;
    auto_free char *dir = self ? path_parent(self) : NULL;
    if (!self || (path_below(self, scene->top) && strstr(self, "/node_modules/")))
        return;
    auto_free char *programs = path_join(dir, "stockade*"), *helpers = path_join(dir, "../libexec/stockade");
    path_clean(helpers);
    jail_plan_add(plan, JAIL_KEEP, programs);
    jail_plan_add(plan, JAIL_KEEP, helpers);
    if (!carve_leaves_readable(plan, self))
        jail_plan_add(plan, JAIL_READ, self);
}

/* The running one, and the one that the shims hand over to. */
static void add_stockades(struct profile_scene *scene)
{
    struct error homeless; /* there are no shims then */
    auto_free char *self = system_program_path(), *shims = shim_dir_path(&homeless), *origin = NULL;
    add_stockade(scene, self);
    if (shims)
        shim_dir_examine(shims, &origin);
    if (!str_equal(origin, self))
        add_stockade(scene, origin);
}

/* The path need not exist, but its name is no part of a file that is being replaced. */
static void open_in_place(struct jail_plan *plan, const char *path)
{
    struct error unresolvable; /* a script cannot get there either */
    auto_free char *real = path_resolve(path, &unresolvable);
    if (!real)
        return;
    jail_plan_add(plan, JAIL_WRITE, real);
    strv_add(&plan->in_place, real);
}

/*
 * GitHub's runner keeps the job's token in its temporary directory, with the scripts of the steps, and the
 * files through which one step sets up the next. The actions of the later steps lie beside it.
 */
static void add_runner(struct profile_scene *scene)
{
    static const struct {
        const char *path;
        enum sensitivity kind;
    } places[] = {
        {".", SENSITIVE_SECRET},
        {"../../.credentials*", SENSITIVE_SECRET},
        {"../_actions", SENSITIVE_CODE},
        {"../_tool", SENSITIVE_CODE},
        {"../../externals", SENSITIVE_CODE},
        {"../../bin", SENSITIVE_CODE},
    };
    const char *dir = getenv("RUNNER_TEMP");
    auto_free char *real = dir && dir[0] == '/' ? realpath(dir, NULL) : NULL;
    for (size_t i = 0; real && i < COUNT_OF(places); i++) {
        auto_free char *path = path_join(real, places[i].path);
        path_clean(path);
        if (!path_below(scene->top, path) && !path_below(scene->user_dirs->home, path))
            carve_out_path(&scene->carver, places[i].kind, path);
    }
    const char *event = getenv("GITHUB_EVENT_PATH"), *summary = getenv("GITHUB_STEP_SUMMARY");
    if (real && event && path_below(event, dir))
        jail_plan_add(&scene->call->plan, JAIL_READ, event);
    if (real && summary && path_below(summary, dir))
        open_in_place(&scene->call->plan, summary);
}

/* GitLab's keeps the variables of the file type beside the checkout, whatever they are called. */
static void add_file_variables(struct profile_scene *scene)
{
    const char *checkout = getenv("CI_PROJECT_DIR"), *authorities = getenv("CI_SERVER_TLS_CA_FILE");
    auto_free char *dir = checkout && checkout[0] == '/' ? str_format("%s.tmp", checkout) : NULL;
    if (!dir)
        return;
    carve_out_path(&scene->carver, SENSITIVE_SECRET, dir);
    if (authorities && path_below(authorities, dir))
        jail_plan_add(&scene->call->plan, JAIL_READ, authorities);
}

void user_files_finish(struct profile_scene *scene)
{
    const char *home = scene->user_dirs->home;
    strv_foreach (each, &scene->homes)
        carve_out_rows(&scene->carver, CARVE_FILTERED, anchor_prefix(ANCHOR_HOME), each);
    carve_out_relocated(&scene->carver, CARVE_FILTERED);
    add_runner(scene);
    add_file_variables(scene);
    add_programs(scene);
    add_probes(scene);
    add_stockades(scene);
    /* For root, Yarn 1 keeps its cache apart from the home. */
    if (geteuid() == 0)
        open_in_place(&scene->call->plan, "/usr/local/share/.cache/yarn");
    sensitive_foreach (cache, sensitive_caches) {
        const char *rest = str_after(cache->path, anchor_prefix(ANCHOR_HOME));
        auto_free char *path = path_join(home, rest);
        open_in_place(&scene->call->plan, path);
        for (const struct sensitive_variable *moved = sensitive_variables; moved->name; moved++) {
            const char *dir = getenv(moved->name),
                       *below = moved->usual ? str_after(cache->path, moved->usual) : NULL;
            auto_free char *there = below && dir && dir[0] == '/' ? path_join(dir, below) : NULL;
            if (there)
                open_in_place(&scene->call->plan, there);
        }
    }
}
