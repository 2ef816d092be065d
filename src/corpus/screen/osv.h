/*
 * OSV's formats: the queries and answers of querybatch, and the advisories of a dump. `found` is
 * {"NAME@VERSION": [ID]}, and gains MAL- ids only. A NULL version stands for every version.
 */
#pragma once

#include "base/json.h"

json_t *osv_query(const char *name, const char *version);
/*
 * Gives the queries for the next pages: none, if this was the last. An answer with any shape but the expected
 * one fails, since a field that is misread looks just like a clean package.
 */
json_t *osv_take_answer(const json_t *queries, const json_t *answer, json_t *found, struct error *err);

/*
 * Reads a directory of advisories (OSV's npm/all.zip, unpacked), or a file with one advisory or an array of
 * them. A dump with no MAL- advisory for npm could flag nothing, and is ERROR_INPUT.
 */
json_t *osv_dump_read(const char *path, struct error *err);
/* Adds one advisory, or an array of them, to a dump that starts as {}. */
bool osv_dump_add(json_t *dump, json_t *advisory, struct error *err);
void osv_dump_find(const json_t *dump, const char *name, const char *version, json_t *found);
