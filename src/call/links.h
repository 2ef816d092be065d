/* A directory of commands for a PATH. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* These make each NAME=PROGRAM a link, and each NAME=TEXT a script, unless the directory has that name. */
bool links_make(const char *dir, const struct strv *links, struct error *err);
bool links_write_wrappers(const char *dir, const struct strv *wrappers, struct error *err);
/* For each VARIABLE=NAME, sets the variable to the path of that link. */
void links_set_variables(const char *dir, const struct strv *variables, struct strv *env);
