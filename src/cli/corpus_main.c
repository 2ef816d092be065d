/* The helper program behind `stockade corpus`. */
#include "base/str.h"
#include "cli/corpus/actions.h"
#include "cli/frame.h"
#include "cli/output/say.h"
#include "cli/suggest.h"
#include "os/dir.h"

#include <stdint.h>

static const struct action {
    const char *name;
    size_t least, most;  /* operands, after the name */
    const char *options; /* beside -C. With "local", it works through the remote */
    corpus_action *run;
} actions[] = {
    {"add", 0, SIZE_MAX - 1, "os list lockfile all push", corpus_add},
    {"status", 0, 0, "json", corpus_status},
    {"run", 0, 0,
     "slice chain stale name timeout tier signing-key osv-dump no-screen disposable-host local json",
     corpus_run},
    {"reclaim", 1, 1, "os local dry-run", corpus_reclaim},
    {"reconcile", 0, 0, "local dry-run", corpus_reconcile},
    {"collate", 0, 0, "out format", corpus_collate},
    {"verify", 0, 0, "expect catalog signed json", corpus_verify},
    {"purge", 0, 0, "binary stale-harness os local dry-run json", corpus_purge},
    {"prescreen", 0, 0, "osv-dump os self-test local dry-run", corpus_prescreen},
    {"salvage", 0, 0, "log local dry-run json", corpus_salvage},
    {"report", 0, 0, "out", corpus_report},
};

static const struct action *find_action(const struct arguments *args, struct error *err)
{
    const char *name = args->operands.count ? args->operands.items[0] : NULL;
    auto_strv struct strv known = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (str_equal(name, actions[i].name))
            return &actions[i];
        strv_add(&known, actions[i].name);
    }
    const char *near = name ? suggest_nearest(name, &known) : NULL;
    auto_free char *all = strv_join(&known, ", ");
    if (near)
        error_input(err, "unknown action \"%s\". Did you mean: stockade corpus %s", name, near);
    else
        error_input(err, "say what to do: %s. See: stockade corpus --help", all);
    return NULL;
}

static bool read_systems(const struct action *action, struct corpus_call *call, struct error *err)
{
    auto_strv struct strv values = {0}, names = {0};
    arguments_values(call->args, "os", &values);
    strv_foreach (value, &values)
        strv_split(&names, str_equal(value, "all") ? "linux,macos,windows" : value, ',');
    strv_foreach (name, &names) {
        if (!grant_os_parse(name, &call->os))
            return error_input(err, "--os takes linux, macos or windows, not \"%s\"", name);
        call->systems |= 1U << call->os;
    }
    if (names.count > 1)
        call->os = GRANT_OS_COUNT;
    return names.count <= 1 || action->run == corpus_add ||
           error_input(err, "`corpus %s` takes one --os, or none for all", action->name);
}

static enum corpus_mode choose_mode(const struct arguments *args, const struct strv *options)
{
    if (arguments_has(args, "dry-run") || arguments_has(args, "self-test"))
        return CORPUS_DRY_RUN;
    return arguments_has(args, "push") || (strv_has(options, "local") && !arguments_has(args, "local"))
               ? CORPUS_SHARED
               : CORPUS_LOCAL;
}

static int run(const struct arguments *args, struct error *err)
{
    const struct action *action = find_action(args, err);
    if (!action)
        return -1;
    auto_strv struct strv options = {0};
    strv_split(&options, action->options, ' ');
    strv_foreach (name, &args->names) {
        if (!str_equal(name, "C") && !strv_has(&options, name)) {
            error_input(err, "`corpus %s` takes no --%s", action->name, name);
            return -1;
        }
    }
    const char *dir = arguments_value(args, "C") ?: ".";
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_corpus struct corpus corpus = {.may_be_new = action->run == corpus_add};
    struct corpus_call call = {args, &corpus, &user_dirs, GRANT_OS_COUNT, 0};
    const bool ready = arguments_expect(args, action->least + 1, action->most + 1, "MINUTES", err) &&
                       read_systems(action, &call, err) && user_dirs_find(&user_dirs, err) &&
                       (!corpus.may_be_new || dir_make_all(dir, 0777, err)) &&
                       corpus_open(&corpus, dir, choose_mode(args, &options), err);
    if (!ready)
        return -1;
    auto_strv struct strv unread = {0};
    layout_list_strays(corpus.dir, &unread);
    strv_foreach (sentence, &unread)
        say(SAY_WARNING, "%s", sentence);
    return action->run(&call, err);
}

int main(int argc, char **argv)
{
    return argc > 0 ? frame_helper(&command_corpus, run, argv) : ERROR_FAILED;
}
