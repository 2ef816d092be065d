/* What the parts of the project's profile share while they fill in one call. */
#pragma once

#include "call/call.h"
#include "managers/project.h"
#include "scripts/carve_out.h"

struct profile_scene {
    const struct project *project;
    const struct user_dirs *user_dirs;
    struct call *call;
    bool has_substitutes; /* the jail's ability */
    struct carver carver;
    const char *top;   /* the repository's top, if that is writable as the project is; else the root */
    const char *git;   /* the project's git directory, if it is known to be its own; or NULL */
    struct strv inner; /* the packages and repositories below `top`, and the directories from it to the cwd */
    struct strv others; /* the user's other projects, and other directories with a project's secrets */
    struct strv homes;  /* the user's, and any other that holds it or the project */
};
