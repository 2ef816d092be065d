/* A granted path is followed where it is a link, so whoever shows the grant names the place that it reaches.
 */
#pragma once

#include "policy/anchor.h"
#include "policy/permit.h"

/* Adds a sentence for each path of the permit that leads elsewhere. `label` names the package. */
void granted_links_describe(const struct anchors *anchors, const struct permit *permit, const char *label,
                            struct strv *notices);
