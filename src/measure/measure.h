/* Finds the least grant under which one package's install scripts do their work. See docs/measure.md. */
#pragma once

#include "jail/host.h"
#include "measure/record.h"
#include "os/user_dirs.h"

#include <stdint.h>

/* Any of these may be NULL. They run in a forked process, so what they write to memory is lost. */
struct measure_hooks {
    /*
     * The tree is resolved; no tarball is unpacked and no script has run. `resolved` is as from
     * measure_resolve. What the hook sets in `fields` joins the signed record, and a "verdict" there ends the
     * measurement. False ends it with HARNESS-ERROR.
     */
    bool (*screen)(void *context, const json_t *resolved, json_t *fields, struct error *err);
    /* A cell has ended: an element of the record's "cells". */
    void (*cell)(void *context, const json_t *cell);
    void *context;
};

/* Only the first two are required. */
struct measure_request {
    const char *name, *version; /* exact: see measure_parse_spec */
    const char *records;        /* the directory that holds runs/; NULL writes no file */
    const char *lockfile; /* a package-lock.json that pins the tree; what is not needed of it is left out */
    const char *fixture;  /* a file of additions to the project, after the built-in ones */
    const char *tier;     /* as for jail_host_choose */
    const char *signing_key;   /* a file; NULL for the user's own key */
    const struct strv *hidden; /* more paths to keep from scripts, beside the home and the current project */
    const json_t *at_grant;    /* try only this grant: the verdict is then SUFFICIENT or INSUFFICIENT */
    bool disposable_host;      /* bare controls, which may read and change this machine */
    uint64_t seconds;          /* for each script; 0 is the jail's default */
    struct measure_hooks hooks;
};

/* Splits NAME@VERSION. Anything but an exact version is ERROR_INPUT. The caller frees the name. */
char *measure_parse_spec(const char *spec, const char **version, struct error *err);

/*
 * Gives the record, whatever its verdict, and writes it with its journal below `records`; a HARNESS-* record
 * never replaces a result. NULL means that there is none: ERROR_INPUT for a bad request, ERROR_REFUSED if
 * this machine cannot confine, err->code EINTR after an interrupt. It prints nothing, and calls
 * interrupt_defer.
 */
json_t *measure_package(const struct measure_request *request, const struct user_dirs *user_dirs,
                        struct error *err);

/*
 * The tree that measure_package would install, on this system or another, with nothing unpacked or run:
 * [{"name", "version", "source": "registry"|"git"|..., "integrity"}], sorted, the target among them.
 */
json_t *measure_resolve(const struct measure_request *request, const struct user_dirs *user_dirs,
                        struct error *err);

/* A signed record with no measurement, written as above. `fields` has its "verdict", and anything else. */
json_t *measure_declare(const struct measure_request *request, json_t *fields,
                        const struct user_dirs *user_dirs, struct error *err);

/* Whether this machine reaches an outside host, so that NETWORK-UNAVAILABLE is worth measuring again. */
bool measure_reaches_outside(const struct user_dirs *user_dirs);

/* As jail_host_choose. It refuses a jail that has no carve-outs, or no egress of either kind. */
bool measure_choose_host(const char *tier, struct jail_host *host, struct error *err);

/* provenance.harnessSha256: it changes with the sources of src/measure/ and with the built-in fixtures. */
const char *measure_harness_hash(void);
