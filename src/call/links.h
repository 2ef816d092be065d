/* A directory of commands for a PATH. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Makes each of `links` in `dir`, as struct call describes them. Of two with one name, the first stands. */
bool links_make(const char *dir, const struct strv *links, struct error *err);
/* For each VARIABLE=NAME, sets the variable to the path of that link. */
void links_set_variables(const char *dir, const struct strv *variables, struct strv *env);
