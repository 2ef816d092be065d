#include "managers/fetch.h"

#include "base/node_options.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/approvals/apply.h"
#include "managers/manager.h"
#include "managers/settings.h"
#include "managers/workspaces.h"
#include "os/process.h"
#include "os/tempdir.h"
#include "tree/manifest.h"

#include <ctype.h>
#include <string.h>

/* The statuses with which restraint.mjs and yarn/plugin.cjs end a manager, and what it was about to do. */
static const struct {
    int status;
    const char *cause;
} restraints[] = {
    {FETCH_PREPARES_GIT,
     "prepare a git dependency in a way that Stockade cannot take over, and so run its code unconfined. "
     "Depend on a release or a tarball of it"},
    {87, "install a package's dependency under a name that is a path, and so write over other files. Do "
         "without that package"},
    {88, "copy a directory of this machine that a package asked for. Do without that package, or override "
         "its dependency in package.json"},
};

static const char restraint[] =
#include "restraint.inc"
    ;

/* Options by their letters alone. With one of these, the manager would fill another directory than is then
 * built. */
static const char *const elsewhere_options[] = {"global", "location",      "prefix",    "dir",
                                                "cwd",    "modulesfolder", "modulesdir"};
/* Stockade's own flags set these, and would lose to another spelling. */
static const char *const guarded_options[] = {"ignorescripts", "sideeffectscache", "enableglobalvirtualstore",
                                              "scriptshell"};

/* What they ask for is what Stockade does anyway. */
static const char *const scripts_on_flags[] = {"--no-ignore-scripts", "--ignore-scripts=false",
                                               "--config.ignore-scripts=false", "--mode=build", "--trust"};

/* pnpm takes "--config.ignoreScripts" and "--config.ignore_scripts" for "--ignore-scripts". The caller frees.
 */
static char *letters_of(const char *name)
{
    struct buffer letters = {0};
    for (const char *at = strrchr(name, '.') ?: name; *at; at++)
        if (isalpha((unsigned char)*at))
            buffer_addf(&letters, "%c", tolower((unsigned char)*at));
    return buffer_take(&letters);
}

static bool is_respelled(const char *name, const char *letters)
{
    const char *plain = str_after(name, "--config.") ?: name;
    return (str_among(letters, guarded_options, COUNT_OF(guarded_options)) ||
            str_among(str_after(letters, "no") ?: "", guarded_options, COUNT_OF(guarded_options))) &&
           (plain[strspn(plain, "abcdefghijklmnopqrstuvwxyz-")] || !strchr(plain + strspn(plain, "-"), '-'));
}

static bool refuse_flag(const char *flag, struct error *err)
{
    return error_input(err, "\"%s\" could let the package manager run scripts unconfined. Leave it out",
                       flag);
}

static bool check_spelling(const char *flag, struct error *err)
{
    auto_free char *name = str_copy_n(flag, strcspn(flag, "=")), *letters = letters_of(name);
    return flag[0] != '-' || !is_respelled(name, letters) || refuse_flag(flag, err);
}

/* How many words, from this one on, turn scripts on. */
static size_t count_scripts_on(const char *flag, const char *next)
{
    if (str_equal(flag, "--ignore-scripts") && str_equal(next, "false"))
        return 2;
    return str_among(flag, scripts_on_flags, COUNT_OF(scripts_on_flags));
}

static bool check_flag(const char *flag, const char *next, struct error *err)
{
    auto_free char *name = str_copy_n(flag, strcspn(flag, "=")), *letters = letters_of(name);
    if (str_equal(name, "-g") || str_equal(name, "-C") ||
        (str_starts(name, "--") && str_among(letters, elsewhere_options, COUNT_OF(elsewhere_options))))
        return error_input(err, "%s would install outside this project. Run Stockade in the project itself",
                           name);
    /* Stockade's own flag wins over pnpm's "--config." form. */
    return str_equal(flag, "--") || (count_scripts_on(flag, next) && !str_starts(flag, "--config."))
               ? refuse_flag(flag, err)
               : check_spelling(flag, err);
}

static void add_words(struct strv *argv, const char *const *words)
{
    for (; *words; words++)
        strv_add(argv, *words);
}

/* The first flag comes twice, in case the user's last takes the next word as its value. */
bool fetch_turn_scripts_off(const struct manager *manager, const struct strv *words, struct strv *argv,
                            struct error *err)
{
    const char *const *flags = manager->scripts_off_anywhere;
    size_t i = 0;
    while (i < words->count && !str_equal(words->items[i], "--")) {
        const size_t dropped = count_scripts_on(words->items[i], words->items[i + 1]);
        if (!dropped && !check_spelling(words->items[i], err))
            return false;
        if (!dropped)
            strv_add(argv, words->items[i]);
        i += dropped ?: 1;
    }
    if (flags[0])
        strv_add(argv, flags[0]);
    add_words(argv, flags);
    for (; i < words->count; i++)
        strv_add(argv, words->items[i]);
    return true;
}

static bool check_workspaces(const struct project *project, struct error *err)
{
    auto_strv struct strv members = {0};
    workspaces_list(project->root, &project->workspaces, &members);
    strv_foreach (member, &members) {
        auto_free char *dir = path_join(project->root, member);
        auto_json json_t *manifest = manifest_read_own(dir, err);
        if (!manifest)
            return false;
    }
    return true;
}

/* For a command line that Stockade is to put together. */
static bool check_request(const struct project *project, const struct fetch_request *request,
                          struct error *err)
{
    if (request->frozen && request->specs->count)
        return error_input(err, "--frozen cannot add %s, which would change the lockfile",
                           request->specs->items[0]);
    for (size_t i = 0; i < request->flags->count; i++)
        if (!check_flag(request->flags->items[i], request->flags->items[i + 1], err))
            return false;
    auto_free char *lockfile = manager_lockfile(project->manager, project->root);
    if (request->frozen && !lockfile)
        return error_input(err, "%s has no lockfile, and --frozen needs one. To make it: stockade install",
                           project->root);
    if (project->member && (json_is_true(manager_option(project, "ignore-workspace")) ||
                            json_is_false(manager_option(project, "workspaces"))))
        return error_input(err,
                           "%s would install in %s as if it were no workspace of %s. Leave that flag out",
                           project->manager->command, project->member, project->root);
    if (project->command && (request->frozen || request->specs->count))
        return error_input(err, "`%s %s` adds no package and changes no lockfile. Leave out %s",
                           project->manager->command, project->command,
                           request->frozen ? "--frozen" : request->specs->items[0]);
    return true;
}

bool fetch_check(const struct project *project, const struct fetch_request *request, struct error *err)
{
    auto_strv struct strv argv = {0};
    auto_approval_lists struct approval_lists lists = {0};
    return (request->words ? fetch_turn_scripts_off(project->manager, request->words, &argv, err)
                           : check_request(project, request, err)) &&
           check_workspaces(project, err) && approval_lists_read(project, NULL, &lists, err) &&
           project->manager->check(project, request->frozen, err) && manager_check_version(project, err);
}

/* Variables that would mislead restraint.mjs. */
static bool is_dropped(const char *entry)
{
    static const char *const starts[] = {"npm_lifecycle_", "BERRY_BIN_FOLDER=", "_PACOTE_NO_PREPARE_="};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(entry, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void fetch_environment(const struct manager *manager, struct strv *env)
{
    auto_strv struct strv inherited = {0};
    process_environment(&inherited);
    strv_foreach (entry, &inherited)
        if (!is_dropped(entry))
            strv_add(env, entry);
    auto_free char *path = manager_search_path();
    auto_free char *git = process_find("git", path);
    strv_setenv(env, "PATH", path);
    strv_putenv_alone(env, "npm_config_ignore_scripts=true");
    strv_setenv(env, "STOCKADE_FETCH", "1"); /* the hooks of `init` then stand aside */
    strv_setenv(env, "npm_config_git", git ? git : "git");
    for (const char *const *entry = manager->environment; *entry; entry++)
        strv_putenv_alone(env, *entry);
    if (manager->restrained)
        node_options_import(env, restraint);
}

/* Passes the manager's output on, and watches it for the manager's own refusal of a local dependency. */
struct output_watch {
    const struct process_relay *output;
    const char *refusal;
    struct buffer recent;
    bool refused;
};

static void watch_output(void *context, const char *bytes, size_t length)
{
    struct output_watch *output_watch = context;
    output_watch->output->take(output_watch->output->context, bytes, length);
    if (!output_watch->refusal)
        return;
    struct buffer *recent = &output_watch->recent;
    const size_t size = strlen(output_watch->refusal);
    buffer_add(recent, bytes, length);
    output_watch->refused |= memmem(recent->data, recent->length, output_watch->refusal, size) != NULL;
    buffer_consume(recent, recent->length > size ? recent->length - size : 0);
}

/* Runs the manager, and sees what it has done before its record is edited. */
static bool run_and_report(const struct project *project, struct fetch_report *report,
                           const struct process *process, int *status, struct error *err)
{
    const struct manager_lifecycle *lifecycle = project->manager->lifecycle;
    auto_free char *before = report && lifecycle->stamp ? lifecycle->stamp(project) : NULL;
    if (report)
        clock_gettime(CLOCK_REALTIME_COARSE, &report->began);
    if (!process_run(process, status, err))
        return false;
    auto_free char *after = report && lifecycle->stamp ? lifecycle->stamp(project) : NULL;
    if (report)
        report->changed = !str_equal(before, after);
    if (report && lifecycle->list_pending)
        lifecycle->list_pending(project, report);
    return true;
}

static bool run_manager(const struct project *project, const struct fetch_request *request,
                        struct process process, struct error *err)
{
    const struct manager *manager = project->manager;
    struct output_watch output_watch = {.output = request->output, .refusal = manager->refuses_local};
    const struct process_relay relay = {watch_output, &output_watch, request->output->terminal};
    struct output_watch error_watch = {.output = request->errors, .refusal = manager->refuses_local};
    const struct process_relay error_relay = {watch_output, &error_watch,
                                              request->errors ? request->errors->terminal : 0};
    process.relay = &relay;
    process.error_relay = request->errors ? &error_relay : NULL;
    int status;
    const bool edits = manager->edit_record && !(project->locked && lifecycle_leaves_tree(project));
    const bool ran = (!edits || manager->edit_record(project, true, err)) &&
                     run_and_report(project, request->report, &process, &status, err) &&
                     (!edits || manager->edit_record(project, false, err));
    buffer_free(&output_watch.recent);
    buffer_free(&error_watch.recent);
    if (!ran || status == 0)
        return ran;
    for (size_t i = 0; manager->restrained && i < COUNT_OF(restraints); i++)
        if (status == restraints[i].status)
            return error_refuse(err, "%s was about to %s", manager->name, restraints[i].cause);
    if (output_watch.refused || error_watch.refused)
        return error_refuse(err,
                            "%s refused a package that depends on a path of this machine. No script has run",
                            manager->name);
    error_set(err, "%s %s failed with status %d. No script has run", manager->command,
              project->command ?: process.argv->items[1], status);
    err->status = request->words ? status : 0;
    return false;
}

/*
 * The scripts-off flags come last so that they win. One also comes before the user's flags, in case the last
 * of those takes the next word as its value. They are left out where Yarn 4 would take none, since its plugin
 * does the same, and where they would undo a mode of the user's that links nothing.
 */
static void add_arguments(const struct project *project, const struct fetch_request *request,
                          struct strv *argv)
{
    const struct manager *manager = project->manager;
    const bool other = project->command && !project->typed;
    if (other)
        strv_split(argv, project->command, ' ');
    else
        add_words(argv, request->specs->count ? manager->add
                        : request->frozen     ? manager->frozen
                                              : manager->install);
    strv_add_all(argv, request->specs);
    if (other || (str_starts(manager->scripts_off[0], "--mode=") && lifecycle_leaves_tree(project))) {
        strv_add_all(argv, request->flags);
        return;
    }
    if (request->flags->count)
        strv_add(argv, manager->scripts_off_too ? manager->scripts_off_too : manager->scripts_off[0]);
    strv_foreach (flag, request->flags)
        if (!str_equal(flag, manager->scripts_off[0]))
            strv_add(argv, flag);
    add_words(argv, manager->scripts_off);
}

bool fetch_run(struct project *project, const struct fetch_request *request, struct timespec *began,
               struct error *err)
{
    const struct manager *manager = project->manager;
    auto_strv struct strv env = {0}, argv = {0};
    fetch_environment(manager, &env);
    for (size_t i = 0; request->env && i < request->env->count; i++)
        strv_putenv(&env, request->env->items[i]);
    auto_free char *program = manager_find_program(manager->command);
    if (!program)
        return error_input(err, "this project uses %s, and there is no %s in PATH. Install it", manager->name,
                           manager->command);

    if (manager->program.must_answer && !manager_check_version(project, err))
        return false;
    auto_tempdir struct tempdir files = {0};
    if (manager->set_up_fetch && !manager->set_up_fetch(project, &env, &files, err))
        return false;

    const bool adds = request->specs->count > 0;
    strv_add(&argv, program);
    if (!request->words)
        add_arguments(project, request, &argv);
    else if (!fetch_turn_scripts_off(manager, request->words, &argv, err))
        return false;

    /* A spec may be a path relative to the user's working directory. */
    const char *cwd = request->words ? NULL : adds ? project->start : project->member ?: project->root;
    const struct process process = {
        .argv = &argv, .env = &env, .cwd = cwd, .most_seconds = request->most_seconds};
    clock_gettime(CLOCK_REALTIME_COARSE, began); /* the clock that file times come from */
    return run_manager(project, request, process, err) && project_reload(project, err);
}
