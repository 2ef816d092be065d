/* The commands with which a script calls the project's manager, wherever that is installed. */
#pragma once

#include "scripts/script_context.h"

/* Adds to a list of links and to one of their variables, as struct call has them. */
void manager_links_add(const struct script_context *context, bool jailed, struct strv *links,
                       struct strv *variables);
