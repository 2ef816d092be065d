#include "measure/isolate.h"

#include "base/path.h"
#include "base/str.h"
#include "call/access.h"
#include "call/environment.h"
#include "call/toolchain.h"
#include "jail/mount_view.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "os/spawn.h"
#include "os/system_dirs.h"
#include "os/system_view.h"

#include <string.h>

enum {
    MOST_SETTINGS_DEPTH = 4
};

/* Stockade itself needs these. A script gets only the certificates and the tools' directories. */
static const char *const kept_variables[] = {
    "PATH",           "*_proxy",     "*_PROXY",        "STOCKADE_*",
    "SSL_CERT_*",     "*_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS",
    "LD_LIBRARY_PATH"};

/* Hides what not everyone may read: a script that runs as root owns those files, and needs no capability. */
static bool hide_secrets(struct jail_plan *view, const char *dir, int depth, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, dir, &names, err)) {
        if (err->code == EACCES)
            jail_plan_add(view, JAIL_HIDE, dir);
        return err->code == EACCES || err->code == ENOENT || error_wrap(err, "look for secrets to hide");
    }
    strv_foreach (name, &names) {
        auto_free char *path = path_join(dir, name);
        struct stat status;
        if (lstat(path, &status) < 0) /* gone, or in a directory that a script cannot enter either */
            continue;
        if (!(status.st_mode & S_IROTH) || S_ISSOCK(status.st_mode))
            jail_plan_add(view, JAIL_HIDE, path);
        else if (S_ISDIR(status.st_mode) && depth < MOST_SETTINGS_DEPTH &&
                 !hide_secrets(view, path, depth + 1, err))
            return false;
    }
    return true;
}

/* Only a path inside a system directory needs a rule, because nothing else is shown. */
static void hide(struct jail_plan *view, const char *given)
{
    auto_free char *path = given ? realpath(given, NULL) : NULL;
    for (const char *const *shown = system_view.shown; path && *shown; shown++)
        if (path_below(path, *shown) && !str_equal(path, *shown))
            jail_plan_add(view, JAIL_HIDE, path);
}

/* What every jail may read there stays, or a control would have less than a cell. */
static void hide_personal(struct jail_plan *view, const char *path)
{
    hide(view, path);
    for (const char *const *needed = system_dirs; *needed; needed++)
        if (path_below(*needed, path) && path_exists(*needed))
            jail_plan_add(view, JAIL_READ, *needed);
}

static bool choose_view(struct jail_plan *view, const struct script_context *context,
                        const struct measure_request *request, struct error *err)
{
    for (const char *const *shown = system_view.shown; *shown; shown++)
        if (path_exists(*shown))
            jail_plan_add(view, JAIL_READ, *shown);
    for (const char *const *personal = system_view.personal; *personal; personal++)
        hide_personal(view, *personal);
    if (!hide_secrets(view, system_view.settings, 0, err))
        return false;

    struct error ignored; /* there may be no project; the root of a broken one is still set */
    auto_project struct project current = {0};
    project_find(".", "npm", &current, &ignored);
    const char *const own[] = {
        context->user_dirs->home, context->user_dirs->temporary, current.root, current.git_top,
        request->records,         request->signing_key};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        hide(view, own[i]);
    for (size_t i = 0; request->hidden && i < request->hidden->count; i++)
        hide(view, request->hidden->items[i]);
    return true;
}

static void reduce_environment(void)
{
    auto_strv struct strv before = {0};
    process_environment(&before);
    strv_foreach (entry, &before) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        if (!str_matches_any(name, kept_variables, COUNT_OF(kept_variables)))
            unsetenv(name);
    }
    setenv("LANG", system_view.locale, 1);

    /* In the mount view, a certificate file exists only under its real, absolute path. */
    auto_call struct call resolved = {0};
    environment_keep(&resolved);
    strv_foreach (entry, &resolved.env) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        setenv(name, entry + strlen(name) + 1, 1);
    }
}

static void reduce_settings(struct script_context *context)
{
    auto_strv struct strv before = context->npmrc.settings;
    context->npmrc.settings = (struct strv){0};
    strv_foreach (setting, &before)
        if (strstr(setting, "proxy=") || str_starts(setting, "npm_config_cafile="))
            strv_add(&context->npmrc.settings, setting);
    strv_free(&context->exported);
    strv_add_all(&context->exported, &context->npmrc.settings);
    auto_strv struct strv variables = context->variables;
    context->variables = (struct strv){0};
    strv_foreach (variable, &variables)
        if (!str_starts(variable, "NODE_ENV="))
            strv_add(&context->variables, variable);
}

static bool enter_mount_view(const struct testbed *testbed, const struct script_context *context,
                             struct error *err)
{
    auto_call struct call tools = {0};
    jail_plan_copy(&tools.plan, &testbed->view);
    environment_keep(&tools);
    call_grant_toolchain(&tools, &context->toolchain);
    const char *certificates = strv_getenv(&context->npmrc.settings, "npm_config_cafile");
    if (certificates && certificates[0] == '/' && !path_is_directory(certificates))
        jail_plan_add(&tools.plan, JAIL_READ, certificates);
    /* Each call spawns this program again. */
    auto_strv struct strv libraries = {0};
    spawn_list_libraries(&libraries);
    strv_foreach (library, &libraries)
        jail_plan_add(&tools.plan, JAIL_READ, library);
    jail_plan_add(&tools.plan, JAIL_WRITE, testbed->live);
    /* Stockade writes the journal there. Each call forbids it to the script. */
    jail_plan_add(&tools.plan, JAIL_WRITE, testbed->user_dirs.state);
    auto_free char *root = path_join(testbed->top.path, "disk");
    return mount_view_enter(root, &tools.plan, err);
}

bool isolate_process(struct testbed *testbed, struct script_context *context,
                     const struct measure_request *request, struct error *err)
{
    if (!choose_view(&testbed->view, context, request, err))
        return false;
    reduce_environment();
    reduce_settings(context);
    context->user_dirs = &testbed->user_dirs;
    return testbed->containment != CONTAINED_BY_NAMESPACES || enter_mount_view(testbed, context, err);
}

void isolate_plan(const struct testbed *testbed, struct jail_plan *plan)
{
    /* Some programs read the home from /etc/passwd, and not from $HOME. */
    auto_free char *users =
        str_format("user:x:%u:%u::%s:/bin/sh\n", geteuid(), getegid(), testbed->user_dirs.home);
    if (!(testbed->lacks & JAIL_CAN_SUBSTITUTE))
        jail_plan_substitute(plan, "/etc/passwd", users);

    size_t whole = 0;
    while (whole < plan->rule_count && !str_equal(plan->rules[whole].path, "/"))
        whole++;
    if (whole == plan->rule_count || testbed->containment == CONTAINED_BY_NAMESPACES)
        return;
    if (testbed->containment == CONTAINED_BY_NOTHING) {
        auto_free char *pristine = path_join(testbed->top.path, "pristine");
        jail_plan_add(plan, JAIL_FORBID, pristine);
        return;
    }
    free(plan->rules[whole].path);
    plan->rules[whole] = (struct jail_rule){str_copy(system_view.shown[0]), JAIL_READ, NULL};
    for (size_t i = 0; i < testbed->view.rule_count; i++)
        jail_plan_add(plan, testbed->view.rules[i].access, testbed->view.rules[i].path);
}
