/*
 * Where a package's prebuilt addon comes from, by its manifest and by the `prebuilt` and `mirror` lines of
 * catalog/remedies.txt. The manifest is hostile, and so is every text that is made from it.
 */
#pragma once

#include "policy/permit.h"
#include "tree/tree.h"

/* Adds the downloaders that its scripts name, or that a dependency of its own has as a command. */
void prebuilt_list_tools(const struct tree_package *package, struct strv *tools);
/* Adds the http and https addresses that the manifest gives the tool, as HOST[:PORT]/PATH, in the tool's
 * order. */
void prebuilt_list_places(const struct tree_package *package, const char *tool, struct strv *places);

/* A manifest may give its addon another's name, and so lay claim to that one's mirror. */
enum prebuilt_names {
    PREBUILT_ANY_NAME,
    PREBUILT_AKIN_NAME, /* the package's name, less its scope, is a whole part of it, as in a fork */
    PREBUILT_OWN_NAME,  /* the package's whole name, in one of the `module` forms */
};

/* Adds the variables that send the tool to a mirror, in the tool's order. */
void prebuilt_list_mirrors(const struct tree_package *package, const char *tool, enum prebuilt_names which,
                           struct strv *variables);
/* If the catalog lets the package download, lets it see the variables for its own mirror too. */
void prebuilt_permit_mirrors(const struct tree_package *package, struct permit *permit);
