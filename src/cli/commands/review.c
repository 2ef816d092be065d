#include "cli/command.h"
#include "cli/output/review_report.h"
#include "cli/output/say.h"

static int run(const struct arguments *args, struct error *err)
{
    const bool json = arguments_has(args, "json"), markdown = arguments_has(args, "markdown");
    auto_catalog struct catalog catalog = {0};
    auto_review struct review review = {0};
    const struct review_request request = {.dir = ".",
                                           .revision =
                                               args->operands.count ? args->operands.items[0] : "HEAD",
                                           .catalog = &catalog,
                                           .offline = arguments_has(args, "offline")};
    if (!arguments_expect(args, 0, 1, "the revision", err) ||
        (json && markdown && !error_input(err, "give --json or --markdown, not both")) ||
        !catalog_load(&catalog, arguments_value(args, "catalog"), err) || !review_run(&request, &review, err))
        return -1;
    strv_foreach (warning, &review.warnings)
        say(SAY_WARNING, "%s", warning);
    if (json) {
        auto_json json_t *answer = review_report_json(&review);
        say_json(answer);
    } else {
        auto_free char *text = markdown ? review_report_markdown(&review) : review_report_text(&review);
        say_data(text);
    }
    return changes_count_gains(&review.changes) ? ERROR_FAILED : 0;
}

const struct command command_review = {
    .name = "review",
    .usage = "[REV] [--json | --markdown] [--offline] [--catalog FILE]",
    .summary = "show what the working tree gains over a git revision; exit 1 if anything",
    .examples = "stockade review\n"
                "stockade review origin/main --markdown",
    .options =
        (const struct option_spec[]){
            {"json", NULL, "print every change as JSON"},
            {"markdown", NULL, "print the review for a pull request"},
            {"offline", NULL, "fetch nothing; scripts that only a fetch would tell are unknown"},
            {"catalog", "FILE", "use this catalog in place of the built-in one"},
            {0},
        },
    .own_failure = ERROR_INPUT, /* 1 always means a gain */
    .run = run,
};
