/*
 * The processes' part of /proc, as a script sees it: the jail's own, and no other. Landlock refuses all of
 * /proc, and the supervisor opens each file itself, for a process that has the jail's tag.
 *
 * No real directory of /proc that names processes is handed over. The script lists a private one, which the
 * broker fills with an empty directory for each.
 */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

/* Whether the path is in a process's directory, and has to be taken apart by this file: it is not walked. */
bool proc_view_takes(const char *path);
/* What such a path would be if it were there. */
mode_t proc_view_type(const char *path);
/* Turns the path of a private directory back into the one that it stands for. Others stay as they are. */
void proc_view_from_stand_in(const struct supervisor *supervisor, char path[PATH_MAX]);

/* Opens a path for reading. Returns a descriptor, a negated errno, or REPLY_NOT_OURS. */
int proc_view_open(struct supervisor *supervisor, const struct notification *notification,
                   const struct resolved_path *resolved);
/*
 * Where the jail has a pid namespace but no /proc of its own, the kernel would look up another process. This
 * gives a handle on what a call's directory and path mean, or -1 if the kernel's answer will do.
 */
int proc_view_pin(const struct supervisor *supervisor, const struct notification *notification);
