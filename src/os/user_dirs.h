/* Where the user's home and Stockade's own directories are. */
#pragma once

#include "base/auto.h"
#include "base/error.h"
#include "base/strv.h"

/* Every call's private directory starts so, in the user's TMPDIR. */
#define USER_DIRS_SCRATCH_PREFIX "stockade-call."

/* So do the others that Stockade makes there, with a word for their use after it. */
#define USER_DIRS_WORK_PREFIX "stockade-work."
/* How the names of all of Stockade's directories there start. Ends with NULL. */
extern const char *const user_dirs_temporary_prefixes[];

/* The settings of the whole machine. */
#define USER_DIRS_MACHINE "/etc/stockade"
#define USER_DIRS_MACHINE_POLICY USER_DIRS_MACHINE "/policy.json"

/* The directory of the shims, in user_dirs_data. */
#define USER_DIRS_SHIMS "shims"

/* Absolute, with links resolved. None is created here, and none need exist. */
struct user_dirs {
    char *home;
    char *state;     /* $XDG_STATE_HOME/stockade */
    char *cache;     /* $XDG_CACHE_HOME/stockade */
    char *config;    /* $XDG_CONFIG_HOME/stockade */
    char *temporary; /* $TMPDIR */
    /* Where one of Stockade's directories, or an entry of one, is behind a link: each spelling of it. */
    struct strv linked;
    /* Each spelling of $XDG_DATA_HOME/stockade, of the shims in it, and of the machine's settings. A jail may
     * read those, and never write. */
    struct strv data;
};

#define auto_user_dirs AUTO(user_dirs_free)

bool user_dirs_find(struct user_dirs *user_dirs, struct error *err);
void user_dirs_free(struct user_dirs *user_dirs);
/* $XDG_DATA_HOME/stockade, with its links left as they are. The caller frees. */
char *user_dirs_data(struct error *err);
/* The home that the system has for this user, whatever HOME says; or NULL. The caller frees. */
char *user_dirs_account_home(void);
