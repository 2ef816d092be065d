/*
 * A script that is denied one file of an SDK needs the rest next. This finds that rest, outside the project,
 * and never a directory that holds other things of the user's, but for a random name in the system's
 * temporary directory. catalog/prefixes.txt says how it is told.
 */
#pragma once

#include "policy/anchor.h"

/*
 * Adds the directories, each with a final '/', to grant in place of a clean, absolute path. The first holds
 * the path. It adds none if only the path itself is to be granted.
 */
void prefix_widen(const struct anchors *anchors, const char *path, bool write, struct strv *dirs);
