#include "measure/measure.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/host.h"
#include "journal/run_files.h"
#include "managers/npm/npmrc.h"
#include "measure/blind_spots.h"
#include "measure/connectivity.h"
#include "measure/fixture.h"
#include "measure/install.h"
#include "measure/measurement.h"
#include "measure/provenance.h"
#include "os/disk_path.h"
#include "os/interrupt.h"
#include "os/json_file.h"
#include "policy/grant.h"
#include "policy/semver.h"
#include "tree/spec.h"

#include <ctype.h>
#include <string.h>

/* The order of a record's fields, for a human reader. The other fields come between these two groups. */
static const char *const first_fields[] = {"recordVersion", "pkg",        "version",   "verdict",
                                           "cause",         "reason",     "state",     "cost",
                                           "grant",         "writePaths", "necessity", "hosts"};
static const char *const last_fields[] = {"cells", "provenance", "journal"};

static bool check_spec(const char *name, const char *version, struct error *err)
{
    struct semver parsed;
    if (!spec_is_name(name) || strchr(name, '+'))
        return error_input(err, "\"%s\" is not the name of a package", name);
    if (!isdigit((unsigned char)*version) || strpbrk(version, " \t\r\n") || !semver_parse(version, &parsed))
        return error_input(err, "a measurement is of one exact version: write %s@X.Y.Z%s%s%s", name,
                           *version ? ", not \"" : "", version, *version ? "\"" : "");
    return true;
}

char *measure_parse_spec(const char *spec, const char **version, struct error *err)
{
    auto_free char *name = spec_split(spec, version);
    return check_spec(name, *version, err) ? TAKE(name) : NULL;
}

static bool check_request(const struct measure_request *request, struct error *err)
{
    if (!check_spec(request->name, request->version, err) ||
        (request->at_grant && !grant_check(request->at_grant, GRANT_BY_CATALOG, "the grant", err)))
        return false;
    auto_json json_t *fixture = fixture_load(request->name, request->fixture, err);
    auto_json json_t *lockfile = fixture && request->lockfile ? json_read(request->lockfile, 0, err) : NULL;
    return fixture && (lockfile || !request->lockfile);
}

static json_t *new_record(const struct measure_request *request)
{
    return json_pack("{si ss ss s[] so}", "recordVersion", RECORD_VERSION, "pkg", request->name, "version",
                     request->version, "cells", "provenance", provenance_new());
}

static struct invocation *open_run(const struct measure_request *request, struct jail_host host,
                                   const struct user_dirs *user_dirs, struct error *err)
{
    auto_json json_t *asked = json_pack("{ss ss sb}", "package", request->name, "version", request->version,
                                        "disposableHost", request->disposable_host);
    const struct invocation_request run = {
        .command = "measure", .request = asked, .signing_key = request->signing_key, .host = host};
    return invocation_open(&run, user_dirs, err);
}

static json_t *order_fields(json_t *record)
{
    json_t *ordered = json_object();
    for (size_t i = 0; i < COUNT_OF(first_fields); i++)
        json_object_set(ordered, first_fields[i], json_object_get(record, first_fields[i]));
    json_object_update_missing(ordered, record);
    for (size_t i = 0; i < COUNT_OF(last_fields); i++) {
        json_object_del(ordered, last_fields[i]);
        json_object_set(ordered, last_fields[i], json_object_get(record, last_fields[i]));
    }
    return ordered;
}

static enum verdict verdict_of(const json_t *record)
{
    enum verdict verdict = VERDICT_HARNESS_ERROR;
    verdict_parse(json_text(record, "verdict"), &verdict);
    return verdict;
}

/* A record that cannot be read here, such as a newer Stockade's, may still be a result. */
static bool may_hold_result(const char *file)
{
    struct error unreadable;
    auto_json json_t *record = record_read(file, &unreadable);
    return record ? !str_starts(json_text(record, "verdict"), "HARNESS-") : path_exists(file);
}

static bool save_record(const struct measure_request *request, const json_t *record, const char *journal,
                        struct error *err)
{
    if (!request->records || request->at_grant)
        return true;
    auto_free char *dir =
        record_directory(request->records, record_platform(), request->name, request->version);
    auto_free char *file = path_join(dir, RECORD_FILE);
    return (verdict_is_harness(verdict_of(record)) && may_hold_result(file)) ||
           record_write(dir, record, journal, err);
}

/* Signs the record's digest in the journal, ends the run, and writes the record and the journal. */
static json_t *sign_and_save(const struct measure_request *request, json_t *draft,
                             struct invocation *invocation, const struct user_dirs *user_dirs,
                             struct error *err)
{
    auto_key struct key key = {0};
    if (!run_files_key(user_dirs, request->signing_key, &key, err))
        return NULL;
    auto_free char *public = key_public_text(&key.public);
    json_object_set_new(draft, "journal",
                        json_pack("{ss ss}", "run", invocation_id(invocation), "key", public));
    auto_json json_t *record = order_fields(draft);
    auto_json json_t *note =
        json_pack("{ss ss}", "record", record_digest(record).hex, "verdict", json_text(record, "verdict"));
    auto_free char *journal = run_files_path(user_dirs, invocation_id(invocation), RUN_FILE_JOURNAL);
    const bool saved = invocation_record(invocation, "note", note, FILE_UNSYNCED, err) &&
                       invocation_close(invocation, verdict_is_harness(verdict_of(record)), NULL, err) &&
                       save_record(request, record, journal, err);
    return saved ? TAKE(record) : NULL;
}

json_t *measure_declare(const struct measure_request *request, json_t *fields,
                        const struct user_dirs *user_dirs, struct error *err)
{
    if (!check_spec(request->name, request->version, err))
        return NULL;
    auto_json json_t *record = new_record(request);
    json_object_update(record, fields);
    auto_invocation struct invocation *invocation = open_run(request, jail_host_unused(), user_dirs, err);
    return invocation ? sign_and_save(request, record, invocation, user_dirs, err) : NULL;
}

bool measure_choose_host(const char *tier, struct jail_host *host, struct error *err)
{
    if (!jail_host_choose(tier, host, err) ||
        !jail_host_require(host, JAIL_CAN_CARVE_OUT, "measuring", err) ||
        (!jail_host_can(host, JAIL_CAN_PROXY) &&
         !jail_host_require(host, JAIL_CAN_INTERCEPT, "measuring", err)))
        return false;
    jail_host_permit_policy_off(host);
    return true;
}

json_t *measure_package(const struct measure_request *request, const struct user_dirs *user_dirs,
                        struct error *err)
{
    struct jail_host host;
    auto_testbed struct testbed testbed = {0};
    interrupt_defer();
    if (!check_request(request, err) || !measure_choose_host(request->tier, &host, err) ||
        !testbed_make(&testbed, user_dirs, err))
        return NULL;
    testbed.containment = request->disposable_host              ? CONTAINED_BY_NOTHING
                          : jail_host_can(&host, JAIL_CAN_BIND) ? CONTAINED_BY_NAMESPACES
                                                                : CONTAINED_BY_JAIL;
    testbed.lacks = blind_spots_lacking(&host);
    auto_invocation struct invocation *invocation = open_run(request, host, &testbed.user_dirs, err);
    if (!invocation)
        return NULL;
    auto_json json_t *draft = new_record(request);
    json_object_update_new(
        json_object_get(draft, "provenance"),
        json_pack("{ss ss}", "tier", host.tier, "control", containment_name(testbed.containment, &host)));
    blind_spots_describe(&testbed, draft);

    struct measurement measurement = {request, user_dirs, &testbed, invocation, draft};
    auto_buffer struct buffer text = {0};
    bool answered;
    if (!invocation_fork(invocation, measurement_run, &measurement, &text, &answered, err))
        return NULL;
    auto_json json_t *answer =
        answered ? json_loadb(buffer_text(&text), text.length, JSON_ALLOW_NUL, NULL) : NULL;
    if (interrupt_pending()) {
        invocation_close(invocation, ERROR_FAILED, "interrupted", err);
        error_of(err, ERROR_FAILED, EINTR, "measuring was stopped");
        return NULL;
    }
    if (answer)
        return sign_and_save(request, answer, invocation, user_dirs, err);
    /* That run may have a call with no result. If so it stays unresolved, and another signs the record. */
    json_object_update_new(draft, json_pack("{ss ss}", "verdict", verdict_name(VERDICT_HARNESS_CRASH),
                                            "reason", "the process that measured it was killed"));
    invocation_close(invocation, ERROR_FAILED, json_text(draft, "reason"), err);
    return measure_declare(request, draft, user_dirs, err);
}

json_t *measure_resolve(const struct measure_request *request, const struct user_dirs *user_dirs,
                        struct error *err)
{
    auto_testbed struct testbed testbed = {0};
    auto_install struct install install = {.any_platform = true};
    if (!check_request(request, err) || !testbed_make(&testbed, user_dirs, err))
        return NULL;
    if (install_fetch(&install, request, &testbed, TREE_LOCKED, err))
        return install_list_packages(&install);
    install_add_log(&install, err);
    return NULL;
}

bool measure_reaches_outside(const struct user_dirs *user_dirs)
{
    auto_npmrc struct npmrc npmrc = {0};
    npmrc_read(&(struct npmrc_places){.root = user_dirs->home, .home = user_dirs->home}, &npmrc);
    return connectivity_probe(&npmrc.settings);
}
