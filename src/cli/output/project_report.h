/* What a command under the project's profile was denied or went without, and the line that mends it. */
#pragma once

#include "scripts/project/project_call.h"
#include "scripts/script_context.h"

struct project_report {
    const struct script_context *context; /* it needs the project, the user's directories and a tree */
    const char *label, *command;
    const json_t *manifest; /* whose scripts the command may name, or NULL */
    const struct permit *permit;
    const struct project_result *result;
};

/* If `entry` is not NULL, it gets "denied", and "missed", "remedy" and "withheld" where there are any. */
void project_report_say(const struct project_report *report, json_t *entry);
/* The same for an install script, whose denials may be expected. */
void project_report_say_script(const struct project_report *report, const struct jail_events *unexpected,
                               json_t *entry);
