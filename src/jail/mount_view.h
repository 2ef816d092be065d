/* A throw-away view of the disk for the calling process and all that it starts. Only measure/ uses it. */
#pragma once

#include "jail/plan.h"

/*
 * Enters new user and mount namespaces, for good, in which the directory `root` is "/". Of the real disk,
 * only /proc, /sys, a few devices and the paths of `view` that exist are there, each under its own name: a
 * READ rule is read-only, a WRITE rule writable, and a HIDE rule covers a directory inside another with an
 * empty one. Open descriptors still lead to the real disk. The process has one thread.
 */
bool mount_view_enter(const char *root, const struct jail_plan *view, struct error *err);
