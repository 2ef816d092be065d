/* All that a package may do beyond the base profile: the sum of its grants, none narrowing another. */
#pragma once

#include "base/hash.h"
#include "policy/grant.h"

/* {0} permits nothing. Every field adds to the others. Its lists are sorted. */
struct permit {
    unsigned read, write;                /* whole scopes, less what policy/sensitive.h lists */
    struct strv read_paths, write_paths; /* anchored: see policy/anchor.h. Nothing is carved out of these. */
    struct strv home_caches;             /* relative to the home */
    bool any_public_host;
    struct strv public_hosts; /* the catalog's: HOST or HOST:PORT */
    struct strv user_hosts;   /* the project's: they may be private or loopback */
    struct strv env;          /* names of variables that pass into the jail */
    struct strv bins;         /* see struct grant. It changes nothing for a script */
    bool catalog_hosts;       /* some of the network access comes from the catalog */

    /* What the catalog gives to every script. The paths are anchored or absolute. */
    struct strv baseline_read, baseline_write;
    struct strv baseline_env; /* NAME=VALUE */

    unsigned narrowed_read, narrowed_write; /* the scopes that the paths lie in: only for permit_to_json */
};

#define auto_permit AUTO(permit_free)

void permit_free(struct permit *permit);
/* The baseline does not count. */
bool permit_is_empty(const struct permit *permit);
void permit_add(struct permit *permit, const struct grant *grant, enum grant_author author);
/*
 * As a grant, canonical, without the baseline; {} for nothing. Where a single grant cannot express the
 * permit, "whole" lists the scopes that "paths" does not narrow, and "userHosts" the hosts that add to any
 * public one.
 */
json_t *permit_to_json(const struct permit *permit);
/* The reverse, for any value at all: nothing in it is checked, and what has another type is passed over. */
void permit_from_json(const json_t *value, struct permit *permit);
/* Changes when anything that a script may do changes, the baseline included; and only then. */
struct hash permit_digest(const struct permit *permit);
/* The baseline and `bins` do not count: they give this script nothing that another lacks. */
bool permit_grants_any(const struct permit *permit);
/* Whether one of its "$project/" paths, to read or to write, covers this path from the project's root. */
bool permit_names_in_project(const struct permit *permit, const char *location);
