/* The packages whose scripts a project has refused in another tool's settings. */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

enum refusal_form {
    REFUSAL_VERDICTS,  /* {KEY: true or false} */
    REFUSAL_CHAINS,    /* the same, with LavaMoat's keys: "a>b>NAME" and "a>NAME#VERSION" */
    REFUSAL_BUILT,     /* {KEY: {"built": false}} */
    REFUSAL_REFUSED,   /* [KEY] */
    REFUSAL_EXCLUSIVE, /* [KEY], and all others are refused */
};

/* A setting that lists packages. A manager's lists lie in package.json and in at most one YAML file. */
struct refusal_list {
    const char *file, *section, *field; /* `section` may be NULL */
    enum refusal_form form;
};

/* Start from {0}. A key is NAME, NAME@VERSIONS, a source, or NAME@SOURCE. */
struct refusals {
    struct strv lists; /* where they were found: "allowScripts in package.json" */
    struct strv refused, approved;
    struct strv refusers;  /* for each of `refused`, the list that has it */
    const char *exclusive; /* the one of `lists` that refuses all that it does not approve; or NULL */
};

#define auto_refusals AUTO(refusals_free)

bool refusals_read(const struct project *project, struct refusals *refusals, struct error *err);
void refusals_free(struct refusals *refusals);

/* Sets each package's `refusal`. An approved package gains nothing: it runs in the jail like the rest. */
bool refusals_mark(const struct project *project, struct tree *tree, struct error *err);
