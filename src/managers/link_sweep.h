/*
 * Links in node_modules that would lead a package manager astray: it prunes and writes through them. The
 * stage publishes no such link, but Yarn unpacks them from tarballs, and a tree may be older than that check.
 */
#pragma once

#include "managers/project.h"

/* Removes each, with a line in `notices`. Call it before a manager or a script touches the tree. */
bool link_sweep(const struct project *project, struct strv *notices, struct error *err);
