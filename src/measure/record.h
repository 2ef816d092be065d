/*
 * The record of a measurement: RECORDS/runs/PLATFORM/NAME/VERSION/results.json, with journal.jsonl beside it.
 *
 *     {"recordVersion": 1, "pkg", "version", "verdict", "integrity", "scripts": {EVENT: COMMAND},
 *      "state", "cost", "grant", "writePaths",                         MINIMUM; "grant" is {} for nothing
 *      "necessity": [{"need": "write $git/hooks/", "cell": INDEX}],    MINIMUM: the cell that lacked it
 *      "ignore": {"read", "write", "hosts"},                           MINIMUM: the denials it did without
 *      "hosts": [HOST],                                                all that the control asked for
 *      "standIns": {"hosts", "variables", "unpin", "requests"},        if its origins were stand-ins
 *      "unverifiedHosts": {HOST: ORIGIN},                              granted on the fixture's word
 *      "cause",                                                        BROKEN-WITHOUT-JAIL-TOO
 *      "reason",                                                       a sentence, for all but MINIMUM
 *      "notKnown": [TEXT],                                             for want of what the jail lacks
 *      "cells": [{"role", "state", "cost", "needs", "pass", "rc", "why", "ms", "denied", "moreDenied",
 *                 "log"}],
 *      "provenance": {"platform", "at", "stockade", "commit", "binarySha256", "harnessSha256", "node",
 *                     "toolchain", "kernel", "tier", "control": "namespaces"|"bare"|TIER,
 *                     "lacks": [ABILITY]},
 *      "journal": {"run", "key"}}
 *
 * docs/measure.md describes each field. All text in a record may be a package's own.
 */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "journal/key.h"

#define RECORD_FILE "results.json"
#define RECORD_JOURNAL "journal.jsonl"

enum {
    RECORD_VERSION = 1
};

enum verdict {
    VERDICT_MINIMUM,
    VERDICT_NO_STATE_PASSED,
    VERDICT_BROKEN_EVEN_WITH_EVERYTHING,
    VERDICT_BROKEN_WITHOUT_JAIL_TOO,
    VERDICT_NETWORK_UNAVAILABLE,
    VERDICT_REFUSED_MALICIOUS, /* only from measure_hooks.screen */
    VERDICT_SUFFICIENT,        /* these two answer measure_request.at_grant, and are never stored */
    VERDICT_INSUFFICIENT,
    VERDICT_HARNESS_TIMEOUT,
    VERDICT_HARNESS_CRASH,
    VERDICT_HARNESS_ERROR,
    VERDICT_COUNT,
};

/* "MINIMUM", "NO-STATE-PASSED" and so on. */
const char *verdict_name(enum verdict verdict);
/* The name may be NULL. */
bool verdict_parse(const char *name, enum verdict *verdict);
/* Whether the instrument failed, so that the record says nothing of the package. */
bool verdict_is_harness(enum verdict verdict);

/* This machine's, in Node's words: "linux-x64", "darwin-arm64" and so on. */
const char *record_platform(void);
/* RECORDS/runs/PLATFORM/NAME/VERSION, with "+" for a scope's slash. The caller frees. */
char *record_directory(const char *records, const char *platform, const char *name, const char *version)
    __attribute__((returns_nonnull));
/* Reads a results.json, ours or nub's. A newer recordVersion is ERROR_INPUT; err->code is ENOENT for none. */
json_t *record_read(const char *path, struct error *err);
/* Writes the record in that directory, after a copy of the journal at `journal`, which may be NULL. */
bool record_write(const char *directory, const json_t *record, const char *journal, struct error *err);

/* What the journal's note {"record": DIGEST} signs: all of the record, whatever its spacing and key order. */
struct hash record_digest(const json_t *record);
/*
 * Whether the journal in that directory is whole, is signed by the key, and signs this very record. The key
 * that a record claims is its journal.key, in OpenSSH's form: the caller decides whether to trust it.
 */
bool record_verify(const char *directory, const json_t *record, const struct public_key *key,
                   struct error *err);
