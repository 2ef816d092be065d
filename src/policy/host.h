/* The hosts of a grant: NAME, IPV4 or [IPV6], in lower case, with or without :PORT. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* The canonical form of a host. Fails, as ERROR_INPUT, for what is not a host. The caller frees. */
char *host_canonical(const char *typed, struct error *err);
/* The host of an http or https URL, with its port if it gives one; else NULL. The caller frees. */
char *host_of_url(const char *url);
/*
 * Adds the host of each variable in `names` whose value in `env` is a URL. They count as named by the user.
 * Proxy variables are skipped: a proxy would reach every other host.
 */
void host_add_mirrors(const struct strv *names, const struct strv *env, struct strv *hosts);
bool host_is_proxy_variable(const char *name);
