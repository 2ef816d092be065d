/*
 * Removes links in node_modules that would mislead a package manager, which prunes and writes through them.
 * The stage publishes no such link, but Yarn unpacks them from tarballs, and a tree may be older than the
 * stage's check.
 */
#pragma once

#include "managers/project.h"

/* Adds a line to `notices` for each link. Call it before a manager or a script touches the tree. */
bool link_sweep(const struct project *project, struct strv *notices, struct error *err);
