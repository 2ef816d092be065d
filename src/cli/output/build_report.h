/* What the script phase tells the user: words as each package ends, and JSON at the end. */
#pragma once

#include "cli/build/consent.h"
#include "cli/output/progress.h"
#include "scripts/phase.h"

struct build_report {
    const struct phase *phase;
    json_t **entries;              /* with --json, one for each job that has been told of; else NULL */
    struct build_consent *consent; /* told of each finished job, if not NULL */
    struct progress progress;
    int64_t began;
    size_t due, done, denied; /* counts of packages */
    bool is_partial;          /* a jail could not see every denial */
    bool told_early;          /* of a denial, while its script ran */
};

#define auto_build_report AUTO(build_report_free)

/* Tells of the jobs that the plan has already settled. */
void build_report_begin(struct build_report *report, const struct phase *phase, bool json);
/* Whether there is something to run, or to record. */
bool build_report_needs_run(const struct build_report *report);
/* Signs a note of the packages whose scripts are not as announced, if there are any. */
bool build_report_record(const struct build_report *report, struct invocation *invocation, struct error *err);
struct phase_observer build_report_observer(struct build_report *report);
void build_report_summary(struct build_report *report);
/* A new array, in the tree's order. */
json_t *build_report_packages(struct build_report *report);
void build_report_free(struct build_report *report);
