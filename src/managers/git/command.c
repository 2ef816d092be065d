#include "managers/git/command.h"

#include "base/str.h"
#include "managers/manager.h"
#include "os/clock.h"
#include "os/process.h"

#include <string.h>

/* Inside a git hook, these would turn each command on the user's own repository. */
static const char *const repository_variables[] = {
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR",
};

static const char *const git_settings[] = {"core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0",
                                           "maintenance.auto=false", "protocol.ext.allow=never"};

static bool run_for(int most_seconds, const char *dir, const char *const *words, const struct buffer *input,
                    struct buffer *output, struct error *err)
{
    auto_free char *path = manager_search_path();
    auto_free char *program = process_find(words[0], path);
    if (!program)
        return error_set(err, "there is no %s in PATH", words[0]);
    auto_strv struct strv argv = {0}, inherited = {0}, env = {0};
    strv_add(&argv, program);
    for (size_t i = 0; str_equal(words[0], "git") && i < COUNT_OF(git_settings); i++) {
        strv_add(&argv, "-c");
        strv_add(&argv, git_settings[i]);
    }
    for (const char *const *word = words + 1; *word; word++)
        strv_add(&argv, *word);
    process_environment(&inherited);
    strv_foreach (entry, &inherited) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        if (!str_among(name, repository_variables, COUNT_OF(repository_variables)))
            strv_add(&env, entry);
    }
    strv_setenv(&env, "PATH", path);
    strv_setenv(&env, "GIT_TERMINAL_PROMPT", "0");
    auto_buffer struct buffer none = {0}, ignored = {0}, errors = {0};
    const struct process process = {.argv = &argv,
                                    .env = &env,
                                    .cwd = dir,
                                    .input = input ?: &none,
                                    .output = output ?: &ignored,
                                    .errors = &errors,
                                    .most_seconds = most_seconds};
    int status;
    const int64_t began = clock_ms();
    if (!process_run(&process, &status, err))
        return false;
    if (status && most_seconds && clock_ms() - began >= (int64_t)most_seconds * 1000)
        return error_of(err, ERROR_FAILED, ETIMEDOUT, "%s %s", words[0], words[1]);
    return status == 0 || error_set(err, "%s %s failed with status %d: %.*s", words[0], words[1], status,
                                    (int)strcspn(buffer_text(&errors), "\n"), buffer_text(&errors));
}

bool git_command_run(const char *dir, const char *const *words, const struct buffer *input,
                     struct buffer *output, struct error *err)
{
    return run_for(0, dir, words, input, output, err);
}

bool git_command_ask(const char *dir, const char *const *words, struct buffer *output, struct error *err)
{
    return run_for(60, dir, words, NULL, output, err);
}
