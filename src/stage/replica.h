/* Copies of trees and of single entries, with their modes and times, less files' set-id bits. */
#pragma once

#include "stage/walk.h"

enum replica_use {
    REPLICA_WORK,   /* the script will write to the copy */
    REPLICA_BACKUP, /* it will write to the source. Owners are kept, where that is permitted. */
};

struct replica {
    enum replica_use use;
    const struct strv *holes; /* left out; may be NULL */
    bool synced;
    struct stamps *stamps; /* if not NULL, gains the files that the script will see */
    struct strv *shared;   /* if not NULL, gains the source's files that have other names too */
};

/* `to` is absent, or an empty directory. Sockets, pipes and devices are left out. */
bool replica_make(const char *from, const char *to, const struct replica *replica, struct error *err);

struct replica_put {
    const char *spare; /* a name that is free in any directory */
    bool link;         /* nothing will write to either name, so a hard link will do for a copy */
    bool synced;
};

/* Replaces whatever is at `to`, in one step unless a directory is there. */
bool replica_put(const char *from, const char *to, const struct replica_put *put, struct error *err);
/* The bits of a mode that a copy keeps. */
mode_t replica_mode(mode_t mode);
