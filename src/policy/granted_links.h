/* The jail follows a granted path that is a link, so the user is told where such a path leads. */
#pragma once

#include "policy/anchor.h"
#include "policy/permit.h"

/* Adds a sentence for each path of the permit that leads elsewhere, and those of outside_describe. `label`
 * names the package. */
void granted_links_describe(const struct anchors *anchors, const struct permit *permit, const char *label,
                            struct strv *notices);
