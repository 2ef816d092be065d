/* Copies of trees and of single entries, with their modes and times, less files' set-id bits. */
#pragma once

#include "os/ctime_index.h"
#include "os/walk.h"

enum copy_purpose {
    COPY_FOR_WORK,   /* the script will write to the copy */
    COPY_FOR_BACKUP, /* it will write to the source. Owners are kept, where that is permitted. */
};

struct copy_options {
    enum copy_purpose purpose;
    const struct strv *excluded; /* left out; may be NULL */
    bool synced;
    struct ctime_index *ctime_index; /* if not NULL, gains the files that the script will see */
    struct strv *hard_linked;        /* if not NULL, gains the source's files that have other names too */
};

/* `to` is absent, or an empty directory. Sockets, pipes and devices are left out. */
bool dir_copy_with(const char *from, const char *to, const struct copy_options *options, struct error *err);

struct replace_options {
    const char *temp_name; /* a name that is free in any directory */
    bool link;             /* nothing will write to either name, so a hard link will do for a copy */
    bool synced;
};

/* Replaces whatever is at `to`, in one step unless a directory is there. */
bool dir_copy_over(const char *from, const char *to, const struct replace_options *replace,
                   struct error *err);
/* The bits of a mode that a copy keeps. */
mode_t dir_copy_mode(mode_t mode);
