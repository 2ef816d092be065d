/* A package, and what is decided about it, as `list` and `explain` both give them. Text is raw bytes. */
#pragma once

#include "managers/uninstalled.h"
#include "policy/decide.h"
#include "policy/restriction.h"

#define PACKAGE_TEXT_STALE "it is installed, but the lockfile does not have this release"

/* It owns nothing. A package that is not installed has identity.commands_unknown. */
struct package_answer {
    const struct catalog *catalog;
    const struct policy *policy;
    const struct tree_package *package;
    const struct decision *decision;
    struct staleness stale;
};

/* As identity_label, with the version that is on disk. The caller frees. */
char *package_text_label(const struct package_answer *answer);

/* Adds a line for each command, "EVENT: COMMAND"; or one that says that there is none, or that it is unknown.
 */
void package_text_commands(const struct tree_package *package, struct strv *lines);
/* "FILE blocks NAME@RANGE (NOTES)", for the entry that blocks or denies it; or NULL. The caller frees. */
char *package_text_restriction(const struct package_answer *answer);
/* Adds the same for each entry of its name, whichever versions that covers; and all of them as JSON. */
void package_text_restrictions(const struct package_answer *answer, struct strv *lines, json_t *list);
/* Adds a line for each of the catalog and the policies that expects some of its denials. */
void package_text_expected(const struct package_answer *answer, struct strv *lines);
/* "the catalog and stockade.json", for those that give it something; or NULL. The caller frees. */
char *package_text_grantors(const struct package_answer *answer);
/* The fields that both commands have: see docs/list.md. */
json_t *package_text_to_json(const struct package_answer *answer);

/* The name of the policy that requires --strict, or NULL. */
const char *package_text_strict(const struct policy *policy);
/* {"policy", "file"}, or null. */
json_t *package_text_strict_to_json(const struct policy *policy);
