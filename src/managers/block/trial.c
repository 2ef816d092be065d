#include "managers/block/trial.h"

#include "base/str.h"
#include "managers/block/inputs.h"
#include "managers/block/traits.h"
#include "managers/settings.h"
#include "os/interrupt.h"

/* restraint.mjs and yarn/plugin.cjs know it. */
#define RESOLVE_ONLY "STOCKADE_RESOLVE_ONLY=1"

bool block_trial_is_possible(const struct project *project, const struct fetch_request *request)
{
    auto_strv struct strv commands = {0};
    strv_split(&commands, block_traits_of(project->manager)->resolving, ',');
    /* Nobody would see its questions. */
    const bool asks = manager_option(project, "interactive") || strv_has(&project->flags, "-i");
    return !request->frozen && !asks && strv_has(&commands, project->command ?: "install");
}

/* The flag comes after the user's, so that it wins. */
static void add_with_flag(struct strv *words, const struct strv *given, const char *flag)
{
    strv_foreach (word, given) {
        if (flag && str_equal(word, "--"))
            strv_add(words, TAKE(flag));
        strv_add(words, word);
    }
    if (flag)
        strv_add(words, flag);
}

static bool resolve(struct project *project, struct fetch_request request, struct buffer *output,
                    struct error *err)
{
    const struct process_relay relay = {process_keep, .context = output};
    auto_strv struct strv words = {0}, env = {0};
    add_with_flag(&words, request.words ?: request.flags, block_traits_of(project->manager)->resolve_flag);
    *(request.words ? &request.words : &request.flags) = &words;
    strv_add(&env, RESOLVE_ONLY);
    request.env = &env;
    request.output = &relay;
    struct timespec began;
    return fetch_run(project, &request, &began, err);
}

bool block_trial_run(const struct block_trial *trial, struct block_findings *findings, struct buffer *output,
                     struct error *err)
{
    struct project *project = trial->project;
    auto_block_inputs struct block_inputs inputs = {0};
    bool kept = block_inputs_keep(&inputs, project, err);
    /* npm writes its record of node_modules as if it had installed. */
    for (const char *const *name = project->manager->unpack_again.records; kept && *name; name++)
        kept = block_inputs_add(&inputs, *name, err);
    if (!kept)
        return false;
    interrupt_defer();
    const bool resolved = resolve(project, *trial->request, output, err);
    auto_free char *lockfile = manager_lockfile(project->manager, project->root);
    /* `audit fix` fails while any advisory remains, whatever it has mended. */
    const bool tried = (resolved || lockfile) && block_find_locked(project, trial->policy, findings, err) &&
                       (resolved || !findings->count);
    const bool restored =
        block_inputs_restore(&inputs, trial->user_dirs, err) && project_reload(project, err);
    interrupt_deliver();
    return tried && restored;
}
