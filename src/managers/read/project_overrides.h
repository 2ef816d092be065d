/* What a project puts in place of its packages' dependencies, in any manager's words. */
#pragma once

#include "managers/project.h"

struct override {
    char *key;    /* in npm's "overrides", a name; elsewhere a selector, such as "a>b@1" or "a/b" */
    char *parent; /* the name that it is nested under, or NULL */
    char *spec;
    bool plain; /* no version narrows it or its parent, and it is at most one level down */
};

/* {0} is empty. */
struct overrides {
    struct override *items;
    size_t count;
};

/* Only the settings that the project's manager reads. */
bool project_overrides_read(const struct project *project, struct overrides *overrides, struct error *err);
void overrides_free(struct overrides *overrides);
/* Whether it may be meant for a dependency of that name. */
bool override_names(const struct override *override, const char *name);
