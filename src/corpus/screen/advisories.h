/* Which releases have a MAL- advisory, by OSV's service or by a dump of its database. It fails closed. */
#pragma once

#include "base/json.h"

struct advisories {
    char *url;    /* of the service's querybatch; NULL with a dump */
    json_t *dump; /* as from osv_dump_read */
};

#define auto_advisories AUTO(advisories_free)

/* With no dump, the service is at $STOCKADE_OSV_URL, or else OSV's own. Nothing is sent yet. */
bool advisories_open(struct advisories *advisories, const char *dump, struct error *err);
void advisories_free(struct advisories *advisories);
/*
 * `packages` is [{"name", "version"}]. Gives {"NAME@VERSION": [ID]} for those that have any. Whatever keeps
 * one of them from being answered is ERROR_REFUSED.
 */
json_t *advisories_find(const struct advisories *advisories, const json_t *packages, struct error *err);
/* Every id in a result of advisories_find, sorted. */
json_t *advisories_ids(const json_t *found);
