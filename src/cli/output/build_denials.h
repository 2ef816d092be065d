/* What a package was denied, each with the command that would allow it. */
#pragma once

#include "scripts/remedy/wants.h"

/* {0} has none. */
struct build_denials {
    json_t *list;  /* [{"access", "target"}], each with "allow" or "unallowable", and some with "caution" or
                      "expected" */
    size_t unsaid; /* how many are only counted: the expected ones, unless the script has failed */
    bool overflowed;
    const struct script_context *context;
};

#define auto_build_denials AUTO(build_denials_free)

void build_denials_read(struct build_denials *denials, const struct wants *wants);
/* Those that one command mends stand together, and a long list is cut short. */
void build_denials_say(const struct build_denials *denials, const char *label);
void build_denials_free(struct build_denials *denials);

/* A path as the user knows it, or another name, in a form that cannot pass for our words. The caller frees.
 */
char *build_denials_name(const char *name, const struct script_context *context);
/* "was denied write to .git/hooks". The caller frees. */
char *build_denials_clause(const char *access, const char *target, const struct script_context *context);
