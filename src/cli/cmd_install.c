#include "cli/build.h"
#include "cli/say.h"
#include "npm/bins.h"
#include "npm/fetch.h"

/* The manager has linked bins by now. A package must not keep one that shadows a tool by failing the install.
 */
static void guard_bins_anyway(const struct project *project)
{
    struct error err;
    auto_tree struct tree tree = {0};
    const struct tree unknown = {.root = project->root};
    const bool known = tree_read(project, &(struct tree_options){.mode = TREE_ON_DISK}, &tree, &err);
    auto_strv struct strv notices = {0};
    if (!bins_guard(known ? &tree : &unknown, &notices, &err))
        say_error(&err);
    strv_foreach (notice, &notices)
        say(SAY_WARNING, "%s", notice);
}

static int run(const struct arguments *args, struct error *err)
{
    auto_project struct project project = {0};
    if (!project_find(".", arguments_value(args, "pm"), &project, err))
        return -1;
    strv_foreach (warning, &project.warnings)
        say(SAY_WARNING, "warning: %s", warning);
    const struct fetch_request request = {arguments_has(args, "frozen"), &args->operands, &args->rest};
    if (!fetch_check(&project, &request, err))
        return -1;
    auto_build_session struct build_session *session = build_session_prepare(args, &project, err);
    if (!session)
        return -1;

    struct timespec began = {0};
    int status = -1;
    if (fetch_run(&project, &request, &began, err)) {
        build_session_fetched(session, began);
        status = build_session_run(session, NULL,
                                   args->operands.count ? BUILD_OWN_WORKSPACES : BUILD_OWN_ALWAYS, err);
    }
    if (status < 0 && began.tv_sec)
        guard_bins_anyway(&project);
    return status;
}

const struct command command_install = {
    .name = "install",
    .usage = "[OPTION...] [SPEC...] [-- FLAGS FOR THE MANAGER]",
    .summary = "Fetch with the project's package manager, scripts off, then run each script in its jail",
    .examples = "stockade install\n"
                "stockade install --frozen --strict\n"
                "stockade install esbuild -- --save-dev",
    .options =
        (const struct option_spec[]){
            {"pm", "npm|pnpm|yarn|bun", "use this package manager (default: the project's)"},
            {"frozen", NULL, "install exactly what the lockfile has, or fail"},
            BUILD_OPTIONS,
            {0},
        },
    .takes_rest = true,
    .run = run,
};
