#include "managers/peek/tarballs.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/fetch.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "managers/peek/entries.h"
#include "managers/peek/failure.h"
#include "managers/peek/known.h"
#include "managers/peek/local.h"
#include "managers/peek/scratch.h"
#include "os/clock.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "tree/manifest.h"

#include <string.h>

enum {
    LEAST_SECONDS = 45, /* for a run of the manager, which gets one more for each release */
    MOST_FAILURES = 12,
};

/* One run of a manager. */
struct round {
    const struct peek_request *request;
    const struct peek_way *way;
    struct peek_batch batch;
    struct tempdir dir;
    struct buffer output;
};

static void round_free(struct round *round)
{
    free(round->batch.entries);
    tempdir_free(&round->dir);
    buffer_free(&round->output);
}

static bool copy_local_tarballs(const struct round *round, struct error *err)
{
    for (size_t i = 0; i < round->batch.count; i++) {
        const struct peek_entry *entry = round->batch.entries[i];
        const char *name = str_after(entry->address ?: "", "file:");
        auto_free char *path = name ? peek_local_path(entry->peek->package) : NULL;
        auto_buffer struct buffer content = {0};
        if (path &&
            peek_read_file(round->request, peek_side_of(round->request, entry->peek), path, &content) &&
            !peek_scratch_write(round->dir.path, name, buffer_text(&content), content.length, err))
            return false;
    }
    return true;
}

static bool lay_out(struct round *round, struct error *err)
{
    const struct manager *manager = round->way->manager;
    auto_json json_t *manifest = peek_batch_manifest(&round->batch);
    if (!peek_scratch_make(round->request, &round->dir, err) ||
        !peek_scratch_configure(round->request, manager, round->dir.path, manifest, err))
        return false;
    auto_free char *json = mem_check(json_dumps(manifest, 0)),
                   *lock = round->way->write_lockfile(&round->batch);
    return peek_scratch_write(round->dir.path, "package.json", json, strlen(json), err) &&
           peek_scratch_write(round->dir.path, round->way->lockfile, lock, strlen(lock), err) &&
           copy_local_tarballs(round, err);
}

static bool run(struct round *round, int seconds, struct error *err)
{
    const struct peek_way *way = round->way;
    auto_project struct project project = {0};
    auto_strv struct strv none = {0}, flags = {0}, env = {0};
    if (!lay_out(round, err) || !project_open_outside(round->dir.path, way->manager->command, &project, err))
        return false;
    project.manager = way->manager;
    for (const char *const *flag = way->flags; *flag; flag++)
        strv_add(&flags, *flag);
    for (const char *const *entry = way->environment; *entry; entry++)
        strv_add(&env, *entry);
    strv_add(&env, "FORCE_COLOR=0");
    if (way->cache_variable)
        strv_addf(&env, "%s=%s/.cache", way->cache_variable, project.root);
    const struct process_relay relay = {process_keep, &round->output, 0};
    const struct fetch_request request = {.frozen = way->frozen,
                                          .specs = &none,
                                          .flags = &flags,
                                          .output = &relay,
                                          .env = &env,
                                          .most_seconds = seconds};
    struct timespec began;
    return manager_check_version(&project, err) && fetch_run(&project, &request, &began, err);
}

static void give_up(const struct round *round, const struct peek_entry *entry, const char *cause)
{
    peek_give_up(entry->peek, "%s could not fetch it%s%s", round->way->manager->name, cause ? ": " : "",
                 cause ?: "");
}

static bool has_kept_digest(const struct round *round, const struct buffer *lock,
                            const struct peek_entry *entry)
{
    auto_free char *line = str_format(" checksum: %s\n", str_after(entry->digest ?: "", "yarn-") ?: "");
    return !round->way->rewrites_digest || !entry->digest || strstr(buffer_text(lock), line);
}

static void read_answers(const struct round *round)
{
    auto_free char *lockfile = path_join(round->dir.path, round->way->lockfile);
    auto_buffer struct buffer lock = {0};
    struct error unreadable;
    file_read(AT_FDCWD, lockfile, 64 << 20, &lock, &unreadable);
    for (size_t i = 0; i < round->batch.count; i++) {
        const struct peek_entry *entry = round->batch.entries[i];
        auto_free char *dir = str_format("%s/node_modules/%s", round->dir.path, entry->alias);
        auto_free char *file = path_join(dir, "package.json"), *gyp = path_join(dir, "binding.gyp");
        auto_json json_t *manifest = manifest_read_leniently(file, &unreadable);
        if (!manifest) {
            give_up(round, entry, path_exists(file) ? "its package.json is broken" : NULL);
        } else if (!has_kept_digest(round, &lock, entry)) {
            give_up(round, entry, "its checksum is for another version or compression of Yarn's cache");
        } else {
            peek_answer(entry->peek, PEEK_TARBALL, manifest, path_exists(gyp));
            peek_remember(round->request, entry->peek, manifest, path_exists(gyp));
        }
    }
}

/* Gives up on the releases that the manager blames. False if it blames none. */
static bool drop_blamed(const struct round *round)
{
    const char *output = buffer_text(&round->output);
    bool any = false;
    for (size_t i = 0; i < round->batch.count; i++) {
        const char *blame =
            round->batch.count == 1 ? output : peek_failure_find(output, round->batch.entries[i]);
        if (blame)
            give_up(round, round->batch.entries[i], peek_failure_cause(blame) ?: peek_failure_cause(output));
        any |= blame != NULL;
    }
    return any;
}

/* A lockfile has one entry for a locator, so another with that locator has to wait, unless it is the same. */
static void choose_batch(struct round *round, struct peek_entry *entries, size_t count, size_t most)
{
    auto_json json_t *first = json_object();
    for (struct peek_entry *entry = entries; entry < entries + count && round->batch.count < most; entry++) {
        if (!peek_is_open(entry->peek) ||
            peek_side_of(round->request, entry->peek)->project->manager != round->way->manager)
            continue;
        const json_t *index = json_object_get(first, entry->locator);
        const struct peek_entry *twin = index ? &entries[json_integer_value(index)] : entry;
        if (!str_equal(twin->digest, entry->digest) || !str_equal(twin->address, entry->address))
            continue;
        json_object_set_new(first, entry->locator, json_integer(twin - entries));
        round->batch.entries =
            mem_grow(round->batch.entries, round->batch.count, sizeof(struct peek_entry *));
        round->batch.entries[round->batch.count++] = entry;
    }
}

/* How the rounds of one manager have gone so far. */
struct progress {
    size_t most; /* releases in the next batch */
    int failures;
    char *hopeless; /* why no further round is tried, or NULL */
};

/*
 * A manager stops at a release that it cannot have, and mostly says which. The others are then asked for as
 * optional dependencies, with which most managers go on. If it still fails and blames none, the batch is
 * halved.
 */
static void try_round(struct round *round, struct progress *progress)
{
    struct error err;
    const int seconds = LEAST_SECONDS + (int)round->batch.count;
    const int64_t deadline = clock_ms() + (int64_t)seconds * 1000;
    const bool fetched = run(round, seconds, &err);
    const char *cause = peek_failure_cause(buffer_text(&round->output));
    if (clock_ms() >= deadline) {
        progress->hopeless = str_copy(PEEK_NO_ANSWER);
    } else if (fetched) {
        read_answers(round);
        progress->most = 2 * round->batch.count;
    } else if (!round->output.length) {
        progress->hopeless = str_copy(err.text);
    } else {
        if (!drop_blamed(round) && progress->failures)
            progress->most = (round->batch.count + 1) / 2;
        if (++progress->failures >= (str_equal(cause, PEEK_NO_ANSWER) ? 2 : MOST_FAILURES))
            progress->hopeless = str_copy(cause ?: "it keeps failing");
    }
}

static void fetch_by(const struct peek_request *request, const struct manager *manager,
                     struct peek_entry *entries, size_t count)
{
    struct progress progress = {.most = count};
    for (bool more = true; more && !interrupt_pending();) {
        AUTO(round_free)
        struct round round = {request, peek_way_of(manager), .batch.optional = progress.failures > 0};
        choose_batch(&round, entries, count, progress.most);
        more = round.batch.count > 0;
        for (size_t i = 0; progress.hopeless && i < round.batch.count; i++)
            give_up(&round, round.batch.entries[i], progress.hopeless);
        if (more && !progress.hopeless)
            try_round(&round, &progress);
    }
    free(progress.hopeless);
}

void peek_tarballs(const struct peek_request *request, struct peek *peeks, size_t count)
{
    AUTO(peek_trust_free) struct peek_trust trust = {0};
    auto_free struct peek_entry *entries = mem_alloc(count + 1, sizeof *entries);
    size_t made = 0;
    for (struct peek *peek = peeks; peek < peeks + count; peek++) {
        if (!peek_is_open(peek))
            continue;
        if (!made)
            peek_trust_find(request, &trust);
        peek_entry_make(request, &trust, peek, made, &entries[made]);
        made++;
    }
    fetch_by(request, request->work.project->manager, entries, made);
    if (request->base.project)
        fetch_by(request, request->base.project->manager, entries, made);
    for (size_t i = 0; i < made; i++)
        peek_entry_free(&entries[i]);
}
