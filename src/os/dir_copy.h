/*
 * Copying a file, a link or a tree, with modes and times. No link is followed, and no file keeps a set-id
 * bit.
 */
#pragma once

#include "os/ctime_index.h"
#include "os/walk.h"

/* To a name that is free. Fails at a socket, a pipe or a device, and below DIR_MOST_DEPTH. */
bool dir_copy(int from_dir, const char *from, int to_dir, const char *to, struct error *err);

/* A work copy and a backup leave out sockets, pipes and devices, and keep the bits of dir_copy_mode. */
enum copy_purpose {
    COPY_PLAIN,      /* as dir_copy */
    COPY_FOR_WORK,   /* the copy is about to be written to */
    COPY_FOR_BACKUP, /* the source is about to be written to. Owners are kept, where that is permitted */
};

/* Each pointer may be NULL. */
struct copy_options {
    enum copy_purpose purpose;
    const struct walk_limits *limits;
    const struct strv *excluded; /* relative paths to leave out */
    bool synced;
    struct ctime_index *ctime_index; /* gains the files of the side that is about to be written to */
    /*
     * Gains the source's files that have other names too. A backup links to them, so the caller must replace
     * them.
     */
    struct strv *hard_linked;
};

/* Both paths are absolute. `to` is absent, or an empty directory. */
bool dir_copy_with(const char *from, const char *to, const struct copy_options *options, struct error *err);

struct replace_options {
    const char *temp_name; /* a name that is free in any directory */
    bool link;             /* nothing will write to either name, so a hard link will do for a copy */
    bool synced;
};

/* Replaces whatever is at `to` with a backup of `from`, in one step unless `to` is a directory. */
bool dir_copy_over(const char *from, const char *to, const struct replace_options *replace,
                   struct error *err);
/* The bits of a mode that a work copy or a backup keeps. */
mode_t dir_copy_mode(mode_t mode);
