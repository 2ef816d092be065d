/* What a project puts in place of its packages' dependencies, whichever manager's setting says so. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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

/* Copies the strings. A spec that changes nothing (NULL, "" or "*") is left out. */
void overrides_add(struct overrides *overrides, const char *key, const char *parent, const char *spec,
                   bool plain);
void overrides_free(struct overrides *overrides);

/* Whether the override may apply to a dependency of that name. */
bool override_names(const struct override *override, const char *name);
