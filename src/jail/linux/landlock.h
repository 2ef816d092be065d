/* The Landlock rulesets for a jail's rules. */
#pragma once

#include "jail/linux/rules.h"

#include <sys/stat.h>

enum {
    LANDLOCK_LEAST_ABI = 2,
    LANDLOCK_SCOPES_SIGNALS = 6, /* the ABI that keeps signals inside */
    LANDLOCK_SPARES_A_DEVICE = 32,
    LANDLOCK_SPARES = 4 * LANDLOCK_SPARES_A_DEVICE,
};

/* An entry of a brokered directory, which was given a rule of its own so that it can be executed. */
struct landlock_entry {
    char *path;
    ino_t inode;
};

struct landlock_spare {
    int fd;
    dev_t device;
};

/* The caller sets the first three fields. It lives as long as its process. */
struct landlock {
    int abi;
    bool permits_sockets; /* for a plan whose policy is off */
    bool shares_network;
    int command_ruleset;
    int supervisor_ruleset; /* the same, with /proc and the cgroups to read */
    struct landlock_entry *entries;
    size_t entry_count;
    /*
     * Nameless empty files that may be executed. No broker can execute for a script, and a ruleset cannot
     * grow, so a new program in a brokered directory is copied into one of these when it is first run.
     */
    struct landlock_spare *spares;
    size_t spare_count;
};

/* 0 if Landlock is missing or off. $STOCKADE_LANDLOCK_ABI lowers it, to imitate an older kernel. */
int landlock_abi(void);
bool landlock_build(struct landlock *landlock, const struct rules *rules, struct error *err);
/* Confines the calling thread, which has set no_new_privs. Sets errno. */
bool landlock_enforce(int ruleset);
/* The same for the broker: each grant whole, and for a file or an absent path the directory around it. */
bool landlock_confine_broker(const struct landlock *landlock, const struct rules *rules, const char *scratch);
/* Confines it to reading and executing these paths, of which any may be absent. */
bool landlock_confine_reader(const struct strv *paths);
/* Makes a writable file in a brokered directory executable in the kernel's eyes, if a spare is left. */
void landlock_admit_program(struct landlock *landlock, const struct rules *rules, const char *path);
