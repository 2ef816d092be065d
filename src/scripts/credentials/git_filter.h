/* git's settings, less their credentials. What is shown of an entry depends on that entry alone. */
#pragma once

#include "scripts/credentials/filtered.h"

/* Starts a comment that keeps a credential's entry, after a script has removed it. */
#define GIT_FILTER_RETIRED "# removed by a script: "

settings_filter git_filter;
/* A section's name as it is shown, or NULL if none of the section is. The caller frees. */
char *git_filter_section(const char *section);
/*
 * `name` is SECTION.KEY, and a bare key has no value. False if the entry is left out; else sets what is
 * shown. The caller frees both either way.
 */
bool git_filter_setting(const char *name, const char *value, char **shown_name, char **shown_value);
/* Whether the entry leads to a file that is filtered or hidden for its sake. */
bool git_filter_names_file(const char *name, const char *value);
/* Whether the setting of that name includes a file. */
bool git_filter_is_include(const char *name);
