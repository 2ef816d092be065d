/* The settings of the project's package manager, from wherever that version of it takes them. */
#pragma once

#include "managers/npm/npmrc.h"
#include "managers/project.h"

/*
 * A setting by its dashed name, "strict-dep-builds": from the command line, else the environment, the
 * project's files, the user's or the machine's. It is true, false, a string, a list or an object; NULL if it
 * is not set. It is valid until project_reload.
 */
const json_t *manager_setting(const struct project *project, const char *name);
/* Whether a setting is true. */
bool manager_setting_is_on(const struct project *project, const char *name);
/* Adds the strings of a setting that is one, or a list of them. */
void manager_setting_list(const struct project *project, const char *name, struct strv *list);
/* The same as manager_setting, for the command line alone. */
const json_t *manager_option(const struct project *project, const char *name);
/* Whether the command line has a word that is no option: a package to add. */
bool manager_has_operands(const struct project *project);

/* npm's files and variables, with the machine's file of the Node that runs the project's manager. */
void manager_read_npmrc(const struct project *project, struct npmrc *npmrc);
/* Sets the npm_config_* variables that the manager gives a script, and those of this process that it passes
 * on. */
void manager_export_settings(const struct project *project, struct strv *env);

/* For a manager's `read_settings`. Each adds to the object, over what it has. A file may be missing. */
void settings_add_npmrc(json_t *settings, const struct project *project);
void settings_add_yaml(json_t *settings, const char *dir, const char *name);
/* The variables that start with `prefix`, in any case. */
void settings_add_variables(json_t *settings, const char *prefix);
void settings_add(json_t *settings, const char *name, const char *text);
