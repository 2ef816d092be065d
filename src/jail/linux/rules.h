/*
 * A plan's rules, checked against the disk: what each path may do, and whether the kernel can decide that.
 *
 * Landlock holds whole directories that exist. A directory with a part carved out, a single writable file, a
 * path that is still absent and one that is shared with the user are "brokered": the kernel refuses them, and
 * the broker acts instead.
 *
 * Paths here are canonical, and as the jail sees them. Where that differs from the supervisor's own view, the
 * "backing" path is the supervisor's.
 */
#pragma once

#include "jail/plan.h"
#include "os/file.h"

#include <limits.h>

enum rule_kind {
    RULE_ABSENT,
    RULE_FILE,
    RULE_DEVICE, /* a harmless one: it may be opened for writing, and never changed */
    RULE_DIRECTORY,
    RULE_PRIVATE, /* it exists only at its source, and only the broker leads there */
};

struct rule {
    char *path, *source;
    size_t length; /* of the path, less any '*' */
    char last;     /* of those, for a quick comparison */
    bool is_prefix;
    enum jail_access access;
    enum rule_kind kind;
    bool kernel_reads, kernel_writes; /* Landlock gives that for all that is below */
    bool is_removable, is_in_place;   /* see struct jail_plan */
    bool looks_removed;               /* the script has removed this directory, which must stay */
    bool takes_link;   /* it is one of the plan's redirects, whose source the script can replace anyway */
    bool is_temporary; /* see supervisor/private_names.h */
};

struct rules {
    struct rule *items; /* outer paths first, but for those added later */
    size_t count;
    /*
     * Root has granted a write in what another user owns. A script has no capability to use that with, so the
     * place is brokered, and the broker keeps its rights over files.
     */
    bool foreign;
    const struct jail_kept_name *kept; /* the plan's, or NULL */
    bool exact_moves;                  /* the plan's */
};

struct rights {
    bool read, write;
    bool remove; /* every write includes it */
    bool carved; /* a HIDE, KEEP or FORBID rule decided */
    bool is_device, is_private;
    bool kernel_reads;
    /* Not 0 if the kernel permits writes. Paths with the same number lie on the same mount of the jail's. */
    size_t kernel_writes;
    size_t rule; /* the number of the rule that decided */
};

/* The plan has been through jail_plan_resolve, and outlives the rules. */
void rules_compile(struct rules *rules, const struct jail_plan *plan);
void rules_free(struct rules *rules);
struct rule *rules_add_private(struct rules *rules, const char *path, const char *source);
void rules_remove(struct rules *rules, struct rule *rule);

struct rights rules_rights(const struct rules *rules, const char *path);
/* Whether the plan's kept name holds for the entries of this directory. */
bool rules_keep_name_in(const struct rules *rules, const char *dir);
/* The WRITE rule for exactly this path, or NULL. */
struct rule *rules_find_writable(const struct rules *rules, const char *path);

enum rules_sought {
    RULES_ANY,
    RULES_WRITABLE,
    RULES_UNWRITABLE,
    RULES_IMMOVABLE, /* unwritable, and not both removable and readable */
    RULES_UNREADABLE,
};

/* Whether such a rule lies strictly below the path. */
bool rules_lie_below(const struct rules *rules, const char *path, enum rules_sought sought);

/* The WRITE rule for exactly this path, if it was a directory when the jail started; or NULL. */
struct rule *rules_find_granted_directory(const struct rules *rules, const char *path);
/* Whether a file of that type may get this name. A link, or what may hold one, must not redirect a rule. */
bool rules_may_receive(const struct rules *rules, const char *path, mode_t type);
/* Whether the entry may be renamed away: it is writable, and holds nothing that has to stay. */
bool rules_may_give_up(const struct rules *rules, const char *path);
/* Whether it is a link on the way to a protected path, and so may be neither removed nor replaced. */
bool rules_pin_link(const struct rules *rules, const char *path);

/* Both are false if the result is too long. */
bool rules_to_backing(const struct rules *rules, const char *path, char backing[PATH_MAX]);
bool rules_from_backing(const struct rules *rules, char path[PATH_MAX]);
/* Opens a path's backing, with no link on the way. Sets errno. */
int rules_open(const struct rules *rules, const char *path, int flags, mode_t mode);

/* A name in its open directory, for the calls that act on an entry. */
struct rules_entry {
    int dir;
    char backing[PATH_MAX];
    const char *name;
};

#define auto_rules_entry AUTO(rules_close_entry)

/* Sets errno. Close the entry even after a failure. */
bool rules_open_entry(const struct rules *rules, const char *path, struct rules_entry *entry);
void rules_close_entry(struct rules_entry *entry);
