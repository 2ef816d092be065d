/* What a command leaves out in a jail that lacks an ability. */
#pragma once

#include "jail/host.h"

extern const char abilities_unseen_denials[];

/* Adds a sentence for each of these abilities that the jail lacks. */
void abilities_explain(const struct jail_host *host, unsigned used, struct strv *lines);
