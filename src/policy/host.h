/* The hosts of a grant: NAME, IPV4 or [IPV6], in lower case, with or without :PORT. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* The one way to write a host. Fails, as ERROR_INPUT, for what is not a host. The caller frees. */
char *host_canonical(const char *typed, struct error *err);
/* The host of an http or https URL, with its port if it gives one; else NULL. The caller frees. */
char *host_of_url(const char *url);
/*
 * Adds the host of each variable in `names` whose value in `env` is a URL. They count as named by the user. A
 * proxy variable brings none: its host would lead to every other.
 */
void host_add_mirrors(const struct strv *names, const struct strv *env, struct strv *hosts);
