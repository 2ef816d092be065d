#include "cli/runs/find.h"

#include "base/mem.h"
#include "call/search/bundles.h"
#include "cli/output/say.h"
#include "cli/output/search_text.h"
#include "cli/package_word.h"

enum {
    MOST_PROBLEMS = 10
};

static void keys_free(struct search_keys *keys)
{
    free(keys->each);
}

static bool search_dirs(struct run_search *search, const struct arguments *args, struct error *err)
{
    auto_strv struct strv dirs = {0}, files = {0};
    arguments_values(args, "in", &dirs);
    arguments_values(args, "key", &files);
    strv_sort_unique(&dirs);
    if (files.count && !dirs.count)
        return error_input(err, "--key is for bundles. Name their directory with --in");
    AUTO(keys_free) struct search_keys keys = {0};
    strv_foreach (file, &files)
        if (!key_read_public(file, MEM_APPEND(keys.each, keys.count), err))
            return false;
    strv_foreach (dir, &dirs)
        if (!run_search_bundles(search, dir, &keys, err))
            return false;
    return true;
}

static void say_problems(const struct run_search *search)
{
    for (size_t i = 0; i < search->problem_count && i < MOST_PROBLEMS; i++) {
        const struct search_problem *problem = &search->problems[i];
        say(SAY_WARNING, "%s%s%s%.200s%s%s", problem->bundle ?: "", problem->bundle ? ": " : "",
            problem->run ? "run " : "", problem->run ?: "", problem->run ? ": " : "", problem->text);
    }
    if (search->problem_count > MOST_PROBLEMS)
        say(SAY_WARNING, "And %zu more. --json has them all.", search->problem_count - MOST_PROBLEMS);
}

int runs_find(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err)
{
    auto_package_range struct package_range named = {0};
    auto_run_search struct run_search search = {.named = &named};
    if (!package_word_parse(&named, args->operands.items[1], err) || !search_dirs(&search, args, err))
        return -1;
    run_search_own_runs(&search, user_dirs);
    run_search_finish(&search);
    if (arguments_has(args, "json")) {
        auto_json json_t *result = run_search_to_json(&search);
        say_json(result);
    } else {
        auto_free char *text = search_text(&search);
        say_data(text);
    }
    say_problems(&search);
    return run_search_totals(&search).held ? 0 : search.problem_count ? ERROR_UNRESOLVED : ERROR_FAILED;
}
