#include "corpus/screen/prescreen.h"

#include "base/mem.h"
#include "base/str.h"
#include "measure/measure.h"
#include "os/interrupt.h"

static const char self_test_releases[] = {
#include "corpus/screen/self_test.json.inc"
};

struct target {
    char *name, *version;
    json_t *advisory_ids; /* NULL unless a package in its tree is flagged */
};

struct screening {
    enum grant_os os;
    struct strset specs;    /* NAME@VERSION of the pending rows */
    struct target *targets; /* one for each of `specs` */
    size_t count, refused;
};

static void screening_clear(struct screening *screening)
{
    for (size_t i = 0; i < screening->count; i++) {
        free(screening->targets[i].name);
        free(screening->targets[i].version);
        json_decref(screening->targets[i].advisory_ids);
    }
    free(screening->targets);
    strset_free(&screening->specs);
    *screening = (struct screening){.os = screening->os};
}

static bool is_pending(const json_t *row, enum grant_os os)
{
    return row_status(row) == ROW_PENDING && (os == GRANT_OS_COUNT || row_os(row) == os);
}

static bool list_targets(struct changeset *changeset, void *context, struct error *err)
{
    struct screening *screening = context;
    (void)err;
    screening_clear(screening);
    queue_foreach (row, &changeset->queue) {
        auto_free char *spec = row_spec(row);
        if (is_pending(row, screening->os) && strset_add(&screening->specs, spec))
            *MEM_APPEND(screening->targets, screening->count) =
                (struct target){str_copy(json_text(row, "pkg")), str_copy(json_text(row, "version")), NULL};
    }
    return true;
}

static bool refuse_rows(struct changeset *changeset, void *context, struct error *err)
{
    struct screening *screening = context;
    (void)err;
    screening->refused = 0;
    queue_foreach (row, &changeset->queue) {
        auto_free char *spec = row_spec(row);
        const size_t index = strset_find(&screening->specs, spec);
        const json_t *ids = index == STRSET_ABSENT ? NULL : screening->targets[index].advisory_ids;
        if (ids && is_pending(row, screening->os)) {
            row_refuse(row, ids);
            changeset_set_message(changeset, "Refuse %zu malicious rows", ++screening->refused);
        }
    }
    return true;
}

static void flag_target(struct target *target, const char *spec, json_t *found, notify_function *notify)
{
    const char *culprit;
    json_t *ids;
    json_object_foreach (found, culprit, ids)
        notify(NOTIFY_WARNING, "%s: %s has %s", spec, culprit, json_string_value(json_array_get(ids, 0)));
    if (json_object_size(found))
        target->advisory_ids = advisories_ids(found);
}

bool prescreen(const struct corpus *corpus, const struct advisories *advisories, enum grant_os os,
               const struct user_dirs *user_dirs, notify_function *notify, struct prescreen_tally *tally,
               struct error *err)
{
    AUTO(screening_clear) struct screening screening = {.os = os};
    if (!corpus_update(corpus, list_targets, &screening, err))
        return false;
    /*
     * The targets themselves are screened first: once a registry has withdrawn malware, its tree cannot be
     * resolved.
     */
    auto_json json_t *targets = json_array();
    for (size_t i = 0; i < screening.count; i++)
        json_array_append_new(targets, json_pack("{ss ss}", "name", screening.targets[i].name, "version",
                                                 screening.targets[i].version));
    auto_json json_t *direct = advisories_find(advisories, targets, err);
    if (!direct)
        return false;
    for (size_t i = 0; i < screening.count; i++) {
        struct target *target = &screening.targets[i];
        const char *spec = screening.specs.list.items[i];
        const struct measure_request request = {.name = target->name, .version = target->version};
        json_t *own = json_object_get(direct, spec);
        auto_json json_t *tree = own ? NULL : measure_resolve(&request, user_dirs, err);
        if (interrupt_pending())
            return error_of(err, ERROR_FAILED, EINTR, "screen %s", spec);
        if (!own && !tree) {
            notify(NOTIFY_WARNING, "%s is not screened: its tree cannot be resolved", spec);
            notify(NOTIFY_QUOTED, "%s", err->text);
            tally->unresolved++;
            continue;
        }
        auto_json json_t *found = own ? json_pack("{sO}", spec, own) : advisories_find(advisories, tree, err);
        if (!found)
            return false;
        flag_target(target, spec, found, notify);
        tally->screened++;
    }
    const bool updated = corpus_update(corpus, refuse_rows, &screening, err);
    tally->refused = screening.refused;
    return updated;
}

bool prescreen_self_test(const struct advisories *advisories, notify_function *notify, struct error *err)
{
    auto_json json_t *known = mem_check(json_loads(self_test_releases, 0, NULL));
    json_t *bad = json_object_get(known, "malicious"), *good = json_object_get(known, "clean");
    auto_json json_t *packages = json_pack("[OO]", bad, good),
                     *found = advisories_find(advisories, packages, err);
    auto_free char *malicious = str_format("%s@%s", json_text(bad, "name"), json_text(bad, "version"));
    auto_free char *clean = str_format("%s@%s", json_text(good, "name"), json_text(good, "version"));
    if (!found)
        return false;
    if (!json_object_get(found, malicious))
        return error_set(err, "the screen cannot alarm: it passes %s, which is known to be malicious",
                         malicious);
    if (json_object_get(found, clean))
        return error_set(err, "the screen is not to be trusted: it flags %s, which is known to be clean",
                         clean);
    notify(NOTIFY_GOOD, "The screen works: it flags %s (%s) and passes %s.", malicious,
           json_string_value(json_array_get(json_object_get(found, malicious), 0)), clean);
    return true;
}
