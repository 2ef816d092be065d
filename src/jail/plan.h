/* What a jail permits: paths, hosts and limits. It knows nothing of packages. */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "egress/gate.h"
#include "jail/result.h"

#include <stdint.h>

/*
 * Of the rules at or above a path, the longest decides, so a rule can carve a part out of a wider one. Of
 * rules for the very same path, the one that is later in this list decides. With no rule, there is no access.
 */
enum jail_access {
    JAIL_HIDE,   /* neither read nor write */
    JAIL_KEEP,   /* no write; read if the rules above give that */
    JAIL_READ,   /* read and execute, and no write */
    JAIL_WRITE,  /* everything */
    JAIL_FORBID, /* neither read nor write, whatever any rule above or below says */
};

struct jail_rule {
    /*
     * Absolute. It may be a file or a directory, and need not exist. Links in it are followed when the jail
     * starts. In a HIDE or KEEP rule, a last component that ends in '*' stands for every name that starts so.
     */
    char *path;
    enum jail_access access;
    /*
     * From a stage's view: the directory that is shown at the path; or NULL. A READ rule below such a
     * directory can bring the original back this way, given a place to mount it on.
     */
    char *source;
};

/* Reading the file at `path` gives `text`. */
struct jail_substitute {
    char *path, *text;
    char *reader; /* if not NULL, only for a process of that name. Any can take it, so this guards nothing */
};

/*
 * What the command does at `path` happens at `source`, which a WRITE rule covers. Both are canonical. It can
 * open, list, make and remove names there, but not enter a directory or execute a file.
 */
struct jail_redirect {
    char *path, *source;
    bool entries; /* not the directory itself, but all that is in it, less the plan's `spared` paths and the
                     way to them */
};

/*
 * No entry called `name` is made or changed at any depth below `dir`, which is canonical and has a carve-out,
 * but in a directory called `unless` or below a further WRITE rule. One that is there may be removed. All
 * three are NULL for no such name.
 */
struct jail_kept_name {
    char *dir, *name, *unless;
};

/* What a command's standard streams are, and what a signal to Stockade does to it. */
enum jail_streams {
    JAIL_STREAMS_CAPTURED, /* no input, and both outputs go to jail_result.output. A signal stops it */
    /* All three are relayed through pipes, with escapes made plain for a terminal. A signal stops it. */
    JAIL_STREAMS_RELAYED,
    /*
     * It has this process's own streams, with a terminal of its own in place of ours, and is sent the signals
     * that this process gets. It ends when it chooses to.
     */
    JAIL_STREAMS_FOREGROUND,
    JAIL_STREAMS_SCRIPT,       /* the same, but it is stopped soon after a signal */
    JAIL_STREAMS_SCRIPT_ASIDE, /* as that, and its standard output is our standard error */
};

/* For `seconds` and `processes`. */
#define JAIL_NO_LIMIT ((uint64_t)INT32_MAX)

/* Zero means the default in jail/limits.h. */
struct jail_limits {
    uint64_t seconds;      /* wall time, less what Stockade spends suspended */
    uint64_t memory_bytes; /* no limit by default */
    uint64_t cpus;         /* no limit by default */
    uint64_t processes;
    uint64_t files;        /* new names, also those that are removed again; no limit by default */
    uint64_t output_bytes; /* of captured output */
    /* Seconds left once the command has tried to connect, while every try has failed. No limit by default. */
    uint64_t stranded_seconds;
    uint64_t watched_seconds; /* the same, once it has read a watched path */
};

/* Stockade's own proxy, for a jail that has no transparent egress. {0} is none. */
struct jail_proxy {
    uint16_t port;  /* on the loopback */
    char token[33]; /* Secret: never recorded */
};

struct jail_network {
    struct strv public_hosts; /* HOST or HOST:PORT, that may resolve to public addresses only */
    struct strv user_hosts;   /* the same, named by the user: they may be private or loopback */
    bool any_public_host;
    /*
     * It has the machine's own network, loopback included, with no relay: it can listen, and connect to any
     * address but a link-local one that `user_hosts` does not name.
     */
    bool shared;
    struct strv sockets; /* with that: the unix sockets outside the jail that it may connect to */
    /* Canonical directories that only jails use. One that cannot tell whose a unix socket is permits those.
     */
    struct strv socket_dirs;
    /* NAME=VALUE, for where the user's environment names no proxy. Secret: never recorded. */
    struct strv proxy_settings;
    const struct gate_diversion *diversion; /* borrowed, or NULL. The supervisor is not told of it */
    struct jail_proxy proxy;                /* a back end sets it: see jail/proxy/client.h */
};

/* Only the controls of `measure` run with the policy off. The plan's paths and hosts hold all the same. */
enum jail_policy {
    JAIL_POLICY_ON,
    /*
     * If the jail has a network of its own, the command has real TCP and unix sockets, and may make the calls
     * that reach nothing outside. A unix socket reaches whatever the disk shows, so the caller has called
     * mount_view_enter.
     */
    JAIL_POLICY_OFF,
    JAIL_POLICY_BARE, /* the same in any jail, and nearly any other call: the machine is disposable */
};

enum jail_place {
    JAIL_PLACE_PROJECT,
    JAIL_PLACE_HOME,
    JAIL_PLACE_PRIVATE_HOME,
    JAIL_PLACE_BIN, /* the first directory in PATH */
    JAIL_PLACES,
};

/* {0} permits the base profile alone: the system's programs and libraries, and the private directories. */
struct jail_plan {
    struct jail_rule *rules;
    size_t rule_count;
    struct jail_substitute *substitutes;
    size_t substitute_count;
    struct jail_redirect *redirects;
    size_t redirect_count;
    struct strv spared;
    /* Regular files, each of which is opened and replaced at its source. A stat sees the real one. */
    struct jail_redirect *shadows;
    size_t shadow_count;
    /* Canonical paths of HIDE and KEEP rules. What is there may be removed, though not changed or made. */
    struct strv removable;
    /* Canonical paths of WRITE rules that no new file is renamed over. To allow for that slows each stat. */
    struct strv in_place;
    struct jail_kept_name kept;
    /* A hard link is real or fails with EXDEV, and no rename leaves its source. Else a copy may stand in. */
    bool exact_moves;
    struct jail_network network;
    struct jail_limits limits;
    enum jail_policy policy;
    /* Permitted reads and writes at or below these paths are reported too, in jail_result.uses. */
    struct strv watched;
    bool watches_writes; /* so is every other permitted write */
    /* Denials of exactly these paths are routine probes, and are not reported. One that is hidden seems
     * absent. */
    struct strv quiet;
    /*
     * NULL, or a readable directory that stands for "/". Where a directory may not be listed and this has one
     * at the same path, that is listed in its place.
     */
    char *outline;
    /* In a jail that cannot substitute: canonical directories that may be listed, for getcwd and Bun. */
    struct strv listable;
    /* Canonical, or NULL. With these, jail_result.clues is filled in. The supervisor then sees each stat. */
    char *places[JAIL_PLACES];
    bool traced;    /* fill in jail_result.trace: the supervisor then sees each stat too */
    char *uncopied; /* from jail_plan_add_stage: a write in this directory gives JAIL_NEEDS_COPY. Or NULL */
    /* From there too, paths of WRITE rules: */
    struct strv
        logged; /* writes go in the command's write log, and if the plan is traced their sources too */
    struct strv shared; /* of those: no write can escape the log */
};

struct stage;

#define auto_jail_plan AUTO(jail_plan_free)

void jail_plan_add(struct jail_plan *plan, enum jail_access access, const char *path);
/* Adds what a stage that has begun needs: see stage_views and stage_deferred. */
void jail_plan_add_stage(struct jail_plan *plan, const struct stage *stage);
/* For jail/ alone. */
void jail_plan_bind(struct jail_plan *plan, enum jail_access access, const char *path, const char *source);
void jail_plan_substitute(struct jail_plan *plan, const char *path, const char *text);
void jail_plan_substitute_for(struct jail_plan *plan, const char *reader, const char *path, const char *text);
void jail_plan_redirect(struct jail_plan *plan, const char *path, const char *source, bool entries);
void jail_plan_shadow(struct jail_plan *plan, const char *path, const char *source);
/* Sets the places. `scratch` holds the directories "home" and "bin". */
void jail_plan_seek_clues(struct jail_plan *plan, const char *project, const char *home, const char *scratch);
void jail_plan_copy(struct jail_plan *copy, const struct jail_plan *plan);
void jail_plan_free(struct jail_plan *plan);

/* Whether a permitted access to this path goes in jail_result.uses. */
bool jail_plan_watches(const struct jail_plan *plan, enum jail_action action, const char *path);
/* Whether any host is granted. */
bool jail_network_is_open(const struct jail_network *network);
/* The network must outlive the gate. */
struct gate jail_network_gate(const struct jail_network *network);

const char *jail_access_name(enum jail_access access);
