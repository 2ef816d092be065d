#include "call/toolchain.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "call/secrets.h"
#include "os/disk_path.h"
#include "os/process.h"
#include "policy/sensitive.h"

#include <string.h>

/* Dotfiles are often links, so what one leads to is secret too. */
static void add_secret(struct strv *secrets, const char *dir, const char *name)
{
    auto_free char *path = path_join(dir, name);
    path_clean(path);
    auto_free char *real = path_exists(path) ? realpath(path, NULL) : NULL;
    if (real && !str_equal(real, path))
        strv_take(secrets, TAKE(real));
    strv_take(secrets, TAKE(path));
}

static void add_secrets_below(struct strv *secrets, const char *usual, const char *dir)
{
    sensitive_foreach (row, sensitive_paths)
        if (row->kind == SENSITIVE_SECRET && str_starts(row->path, usual))
            add_secret(secrets, dir, row->path + strlen(usual));
}

void call_list_secrets(const struct user_dirs *user_dirs, struct strv *secrets)
{
    add_secrets_below(secrets, anchor_prefix(ANCHOR_HOME), user_dirs->home);
    for (const struct sensitive_variable *moved = sensitive_variables; moved->name; moved++) {
        auto_strv struct strv values = {0};
        strv_split(&values, getenv(moved->name) ?: "", ':');
        strv_foreach (value, &values) {
            auto_free char *real = realpath(value, NULL);
            if (real && moved->usual)
                add_secrets_below(secrets, moved->usual, real);
            else if (real && moved->kind == SENSITIVE_SECRET && !path_below(user_dirs->home, real))
                strv_add(secrets, real);
        }
    }
}

void call_find_toolchain(struct toolchain *toolchain, const struct user_dirs *user_dirs, const char *project,
                         const struct strv *settings, const struct toolchain_manager *manager)
{
    auto_strv struct strv env = {0}, secrets = {0};
    process_environment(&env);
    /* The project can name a setting anything, but none may pass for one of the user's variables. */
    for (size_t i = 0; settings && i < settings->count; i++)
        if (strcspn(settings->items[i], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") > strcspn(settings->items[i], "="))
            strv_putenv(&env, settings->items[i]);
    call_list_secrets(user_dirs, &secrets);
    toolchain_find(toolchain, &(struct toolchain_request){
                                  .user_dirs = user_dirs,
                                  .project = project,
                                  .env = &env,
                                  .secrets = &secrets,
                                  .is_plain = environment_is_plain,
                                  .has_credential = secrets_are_in,
                                  .manager = manager ? *manager : (struct toolchain_manager){0},
                              });
}

void call_grant_toolchain(struct call *call, const struct toolchain *toolchain)
{
    strv_foreach (path, &toolchain->readable)
        jail_plan_add(&call->plan, JAIL_READ, path);
    strv_foreach (path, &toolchain->hidden)
        jail_plan_add(&call->plan, JAIL_HIDE, path);
    for (size_t i = 0; i < toolchain->substitute_count; i++)
        jail_plan_substitute(&call->plan, toolchain->substitutes[i].path, toolchain->substitutes[i].text);
    strv_add_all(&call->plan.quiet, &toolchain->unlisted);
    strv_add_all(&call->links, &toolchain->links);
    strv_add_all(&call->wrappers, &toolchain->wrappers);
    toolchain_home_copy(&call->home, &toolchain->home);
    strv_foreach (entry, &toolchain->env)
        strv_putenv(&call->env, entry);
    strv_add_all(&call->stage.tools, &toolchain->readable);
    strv_foreach (dir, &toolchain->path)
        if (!strv_has(&toolchain->unlisted, dir))
            strv_add(&call->stage.tools, dir);
    auto_strv struct strv dirs = {0};
    strv_add_all(&dirs, &toolchain->path);
    strv_add_all(&dirs, &toolchain->closed_path);
    auto_free char *path = strv_join(&dirs, ":");
    strv_setenv(&call->env, "PATH", path);
}
