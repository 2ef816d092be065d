/* What a script went without, though nothing was denied: the jail only left it out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum missed_kind {
    MISSED_VARIABLE, /* it is set for the user, was withheld, and the script's code mentions it */
    MISSED_PLACE,    /* absolute: where the variable `detail` leads */
    MISSED_FILE,     /* absolute: the script looked for it in its private home, and the real one has it */
    MISSED_ROUTINE,  /* the same, but a tool always looks for it, and nothing shows that it matters */
    MISSED_PROGRAM,  /* it is not in the script's PATH. `detail` is where the user's has it, or NULL */
    MISSED_BIN,      /* the command of a package that it does not depend on, whose label is `detail` */
    MISSED_BORROWED, /* such a command that it did find, and would lose with any grant */
    MISSED_HOST,     /* it would go there next, after the host `detail` */
    MISSED_REGISTRY, /* the user's registry, which it would use in place of the public one */
    MISSED_MIRROR,   /* a variable for the mirror of its prebuilt addon: set for the user, and withheld */
    MISSED_HOOKS,    /* absolute: git's hooks, which it says that it installs, and may not write */
    MISSED_KINDS,
};

struct missed_item {
    enum missed_kind kind;
    char *name, *detail; /* hostile */
    char *path;          /* of a bin's package, absolute, with a final '/'; else NULL */
};

/* What a script did when it could not download its addon. */
enum missed_fallback {
    FALLBACK_NONE,    /* it started no compile */
    FALLBACK_STARTED, /* it started one, and was stopped, or its work was not kept */
    FALLBACK_FAILED,  /* it failed, or its compile left no addon */
    FALLBACK_COMPILED,
    FALLBACKS,
};

/* A prebuilt addon that it was not allowed to download. {0} is none. */
struct missed_download {
    char *tool;
    char *place;    /* hostile: HOST[:PORT]/PATH from its manifest; or only the host of `mirror` */
    char *mirror;   /* the user's variable that names the place, or NULL */
    char *replaced; /* the place that it asked for since it did not get that variable, or NULL */
    enum missed_fallback fallback;
};

/* {0} is empty. */
struct missed {
    struct missed_item *items;
    size_t count;
    char *project_script; /* the name of one of the project's own scripts that it tried to run, or NULL */
    struct missed_download download;
};

bool missed_has(const struct missed *missed, enum missed_kind kind, const char *name);
/* NULL if it has the item already. */
struct missed_item *missed_add(struct missed *missed, enum missed_kind kind, const char *name,
                               const char *detail);
void missed_free(struct missed *missed);
