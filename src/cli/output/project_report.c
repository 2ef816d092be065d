#include "cli/output/project_report.h"

#include "base/text.h"
#include "cli/output/abilities.h"
#include "cli/output/build_denials.h"
#include "cli/output/build_remedy.h"
#include "cli/output/say.h"

#include <string.h>

enum {
    MOST_NAMED = 8,
    CANNOT_EXECUTE = 126,
};

/* A command that could not start, or that a signal ended, did not fail for want of a variable. */
static bool has_failed(const struct jail_result *result)
{
    return result->end == JAIL_EXITED && result->status != 0 && result->status < CANNOT_EXECUTE;
}

/* Those that no line has named yet. */
static void say_withheld(const struct strv *withheld, const struct missed *missed)
{
    auto_strv struct strv others = {0};
    size_t count = 0;
    strv_foreach (name, withheld) {
        bool told = false;
        for (size_t i = 0; i < missed->count; i++)
            told |= strcmp(missed->items[i].name, name) == 0;
        if (!told && count++ < MOST_NAMED)
            strv_take(&others, text_escape(name, strlen(name), TEXT_WORD));
    }
    if (count > MOST_NAMED)
        strv_addf(&others, "and %zu more", count - MOST_NAMED);
    auto_free char *names = strv_join(&others, ", ");
    if (count)
        say(SAY_FAINT, "  Stockade withheld %s%s. If it needs one: stockade allow . --env NAME", names,
            missed->count ? " too" : "");
}

/* To read a copy is no denial, so nothing else tells why a registry or a forge asked for a login. */
static void say_filtered(const struct strv *filtered, const struct script_context *context)
{
    auto_strv struct strv names = {0};
    for (size_t i = 0; i < filtered->count && i < MOST_NAMED; i++)
        strv_take(&names, build_denials_name(filtered->items[i], context));
    auto_free char *list = strv_join(&names, ", ");
    if (names.count)
        say(SAY_FAINT,
            "  Stockade withheld the credentials in %s. If it needs those: stockade allow . --read FILE",
            list);
}

static void tell(const struct project_report *report, const struct jail_events *unexpected, bool exited_well,
                 json_t *entry)
{
    const struct project_result *result = report->result;
    const bool failed = has_failed(&result->outcome.result);
    AUTO(missed_free) struct missed missed = {0};
    if (failed)
        trouble_find_variables(&missed, &result->withheld, report->command, report->manifest);
    const struct outcome *outcome = &result->outcome;
    auto_wants struct wants wants;
    auto_build_denials struct build_denials denials = {0};
    wants_find(&wants, (struct trouble){.context = report->context,
                                        .permit = report->permit,
                                        .outcome = outcome,
                                        .denials = exited_well ? unexpected : &outcome->result.denials,
                                        .unexpected = unexpected,
                                        .exited_well = exited_well,
                                        .missed = &missed,
                                        .failed = failed});
    build_denials_read(&denials, &wants);
    build_denials_say(&denials, report->label);
    build_remedy_say(&wants);
    if (failed) {
        say_withheld(&result->withheld, &missed);
        say_filtered(&result->filtered, report->context);
    }
    if (!entry)
        return;
    json_object_set(entry, "denied", denials.list);
    build_remedy_describe(&wants, entry);
    if (denials.overflowed || result->outcome.result.denials.partial)
        json_object_set_new(entry, "moreDenied", json_true());
    if (failed && result->withheld.count)
        json_object_set_new(entry, "withheld", json_from_strv(&result->withheld));
}

void project_report_say(const struct project_report *report, json_t *entry)
{
    tell(report, &report->result->outcome.result.denials, false, entry);
}

void project_report_say_script(const struct project_report *report, const struct jail_events *unexpected,
                               json_t *entry)
{
    tell(report, unexpected, report->result->outcome.status == OUTCOME_SUCCEEDED, entry);
    const struct jail_result *result = &report->result->outcome.result;
    if (has_failed(result) && result->denials.partial)
        say(SAY_FAINT, "  %s", abilities_unseen_denials);
}
