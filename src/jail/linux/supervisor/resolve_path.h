/* Where a trapped call's path leads, and what the jail may do there. */
#pragma once

#include "jail/linux/supervisor/supervisor.h"

struct place {
    char path[PATH_MAX]; /* canonical; the caller's own /proc directory is "/proc/self" */
    mode_t type;         /* S_IFREG and so on, or 0 if nothing is there */
    bool is_nameless;    /* a pipe, socket or deleted file, reached by a descriptor: no rule applies */
    const char *substitute;
    struct rights rights;
};

enum place_flags {
    PLACE_FOLLOW = 1,  /* a link at the end is followed */
    PLACE_OR_SELF = 2, /* an empty path means the descriptor itself */
};

/* From AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
unsigned place_flags_from(uint64_t at_flags);
/* Reads a directory descriptor and a path from arguments `first` and the next. Returns 0 or a negated errno.
 */
int place_find(struct place *place, struct broker *broker, const struct notice *notice, size_t first,
               unsigned flags);
/* Moves from a program to the one that its "#!" line names, for the trace alone. False if there is none. */
bool place_find_interpreter(struct place *place, struct broker *broker, const struct notice *notice);
/* The place that a descriptor of the supervisor's is open on. */
int place_of_descriptor(struct place *place, const struct broker *broker, int fd);

/* Where the supervisor acts on a directory entry. */
struct place_entry {
    int dir;
    char backing[PATH_MAX];
    const char *name;
};

#define auto_place_entry AUTO(place_entry_close)

/* Sets errno. Close the entry even after a failure. */
bool place_entry_open(struct place_entry *entry, const struct broker *broker, const struct place *place);
void place_entry_close(struct place_entry *entry);
bool place_has_parent(const struct broker *broker, const struct place *place);
/* The mode that the kernel would give a new file or directory, less any set-id bit. */
mode_t place_new_mode(const struct notice *notice, uint64_t mode);
