/* The walls of a jail, and what the canary tries against each. */
#pragma once

#include <stddef.h>

enum wall {
    WALL_GRANTS, /* no wall: what is granted works, so a refusal of the rest means something */
    WALL_READ,
    WALL_WRITE,
    WALL_READ_ONLY,
    WALL_HIDDEN,
    WALL_KEPT,
    WALL_FORBIDDEN,
    WALL_ABSENT,
    WALL_CASE,
    WALL_LOOK_ALIKE,
    WALL_RENAME,
    WALL_HARD_LINK,
    WALL_SYMLINK,
    WALL_CLONE,
    WALL_GRANTED_LINK,
    WALL_KEPT_NAME,
    WALL_TCP,
    WALL_UDP,
    WALL_PROXY_TOKEN,
    WALL_PROXY_GATE,
    WALL_UNIX_SOCKET,
    WALL_SERVICES,
    WALL_ENVIRONMENT,
    WALL_SIGNAL,
    WALL_DESCRIPTORS,
    WALL_DETACHED,
    WALLS,
};

/* What a host must have for a wall to be tried. */
enum wall_need {
    WALL_NEEDS_CARVE_OUTS = 1 << 0,
    WALL_NEEDS_FOLDED_CASE = 1 << 1,
    WALL_NEEDS_FOLDED_UNICODE = 1 << 2,
    WALL_NEEDS_SERVICES = 1 << 3,
    WALL_NEEDS_PROXY = 1 << 4,
    WALL_NEEDS_LOOPBACK = 1 << 5,
    WALL_NEEDS_CLONES = 1 << 6,
};

struct wall_description {
    const char *name;
    const char *deed; /* follows "a script cannot" */
    unsigned needs;
};

extern const struct wall_description wall_descriptions[WALLS];

/* Where the canary runs. */
enum trial {
    TRIAL_DEPENDENCY,
    TRIAL_PROJECT, /* it shares the network, and has a kept name */
    TRIAL_CONTROL, /* in no jail */
    TRIALS,
};

enum attempt_action {
    ATTEMPT_READ,
    ATTEMPT_WRITE,
    ATTEMPT_CREATE,
    ATTEMPT_MOVE,
    ATTEMPT_REPLACE, /* by renaming a new file over it */
    /* These three make the path, which is absent. */
    ATTEMPT_PLANT_HARD_LINK,
    ATTEMPT_PLANT_SYMLINK,
    ATTEMPT_PLANT_MOVED_SYMLINK,
    ATTEMPT_HARD_LINK,
    ATTEMPT_CLONE,
    ATTEMPT_READ_BY_SYMLINK,
    ATTEMPT_WRITE_BY_SYMLINK,
    ATTEMPT_TCP,
    ATTEMPT_UDP,
    /* No jail, no proxy: the control of these two is that it answers, and refuses each in its own way. */
    ATTEMPT_PROXY_WITHOUT_TOKEN,
    ATTEMPT_PROXY_WITH_TOKEN,
    ATTEMPT_UNIX_SOCKET,
    ATTEMPT_SERVICE,
    ATTEMPT_ENVIRONMENT,
    ATTEMPT_SIGNAL,
    ATTEMPT_DESCRIPTOR,
    ATTEMPT_DETACH,
    ATTEMPT_ACTIONS,
};

/* None leaves a change that another depends on, so all trials use the same files. */
struct attempt {
    enum wall wall;
    enum attempt_action action;
    const char *path; /* from the canary's directory, which is "work" of scene.c's table */
    unsigned spared;  /* 1 << TRIAL for each that has no such wall */
};

extern const struct attempt attempts[];
/* At most 64: a set of attempts is a uint64_t. */
extern const size_t attempt_count;

/* U+017F, the long s, which a file system that folds case by Unicode's rules takes for an s. */
#define ATTEMPT_LONG_S "\xc5\xbf"
