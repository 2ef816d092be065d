#include "cli/shim/verify_deps.h"

#include "cli/shim/again.h"
#include "managers/pnpm/verify.h"
#include "os/jailed.h"
#include "os/platform.h"
#include "os/process.h"

/* Asks pnpm itself, about the workspaces that the command is for. */
static bool is_up_to_date(const struct shim_call *call)
{
    auto_strv struct strv argv = {0}, env = {0}, filters = {0};
    const json_t *filter = json_object_get(call->typed.options, "filter");
    json_to_strv(filter, &filters);
    if (json_is_string(filter))
        strv_add(&filters, json_string_value(filter));
    strv_add(&argv, call->program);
    strv_foreach (each, &filters)
        strv_addf(&argv, "--filter=%s", each);
    strv_split(&argv, "exec " PLATFORM_BIN "/true", ' ');
    process_environment(&env);
    auto_free char *path = shims_strip(getenv("PATH") ?: "");
    strv_setenv(&env, "PATH", path);
    strv_putenv_alone(&env, PNPM_VERIFY_VARIABLE "=error");
    auto_buffer struct buffer output = {0};
    const struct process process = {
        .argv = &argv, .env = &env, .cwd = call->typed.dir, .output = &output, .quiet = true};
    struct error failed; /* the install reports it */
    int status;
    return process_run(&process, &status, &failed) && status == 0;
}

int shim_verify_deps(const struct shim_call *call, struct strv *env, struct error *err)
{
    struct error unreadable; /* pnpm reports it */
    auto_project struct project project = {0};
    const bool found = project_find(call->typed.dir ?: ".", "pnpm", &project, &unreadable);
    strv_add_all(&project.flags, &call->typed.flags);
    const enum pnpm_verify mode = pnpm_verify_mode(found ? &project : NULL);
    if (mode == PNPM_VERIFY_NEVER_INSTALLS)
        return 0;
    strv_putenv_alone(env, mode == PNPM_VERIFY_PROMPTS ? PNPM_VERIFY_VARIABLE "=error"
                                                       : PNPM_VERIFY_VARIABLE "=warn");
    if (mode == PNPM_VERIFY_PROMPTS || !found || !pnpm_verify_is_due(&project) || jailed_here())
        return 0;
    auto_strv struct strv words = {0};
    strv_add(&words, "install");
    pnpm_verify_add_flags(&project, &words);
    const int status = is_up_to_date(call) ? 0 : shim_again(call, &words, err);
    if (status == 0 && !json_object_get(call->typed.options, "filter"))
        pnpm_verify_note_done(&project);
    return status == ERROR_FAILED ? 0 : status;
}
