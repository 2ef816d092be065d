#include "corpus/prescreen.h"

#include "base/mem.h"
#include "base/str.h"
#include "corpus/assets.h"
#include "measure/measure.h"
#include "os/interrupt.h"

struct screening {
    enum grant_os os;
    json_t *targets;  /* {SPEC: {"name", "version"}} */
    json_t *verdicts; /* {SPEC: [ID]} */
    size_t refused;
};

static void screening_free(struct screening *screening)
{
    json_decref(screening->targets);
    json_decref(screening->verdicts);
}

static bool is_open(const json_t *row, enum grant_os os)
{
    return row_status(row) == ROW_PENDING && (os == GRANT_OS_COUNT || row_os(row) == os);
}

static bool list_targets(struct step *step, void *context, struct error *err)
{
    struct screening *screening = context;
    (void)err;
    json_object_clear(screening->targets);
    queue_foreach (row, &step->queue) {
        auto_free char *spec = row_spec(row);
        if (is_open(row, screening->os))
            json_object_set_new(
                screening->targets, spec,
                json_pack("{ss ss}", "name", json_text(row, "pkg"), "version", json_text(row, "version")));
    }
    return true;
}

static bool refuse_rows(struct step *step, void *context, struct error *err)
{
    struct screening *screening = context;
    (void)err;
    screening->refused = 0;
    queue_foreach (row, &step->queue) {
        auto_free char *spec = row_spec(row);
        const json_t *ids = json_object_get(screening->verdicts, spec);
        if (ids && is_open(row, screening->os)) {
            row_refuse(row, ids);
            step_describe(step, "Refuse %zu malicious rows", ++screening->refused);
        }
    }
    return true;
}

static void condemn(struct screening *screening, const char *spec, json_t *found, voice_function *voice)
{
    const char *culprit;
    json_t *ids;
    json_object_foreach (found, culprit, ids)
        voice(VOICE_WARNING, "%s: %s has %s", spec, culprit, json_string_value(json_array_get(ids, 0)));
    if (json_object_size(found))
        json_object_set_new(screening->verdicts, spec, advisories_ids(found));
}

bool prescreen(const struct corpus *corpus, const struct advisories *advisories, enum grant_os os,
               const struct user_dirs *user_dirs, voice_function *voice, struct prescreen_tally *tally,
               struct error *err)
{
    AUTO(screening_free) struct screening screening = {os, json_object(), json_object(), 0};
    if (!corpus_update(corpus, list_targets, &screening, err))
        return false;
    /* The targets come first: a registry withdraws malware, and then its tree cannot be resolved. */
    auto_json json_t *targets = json_array();
    const char *spec;
    json_t *target;
    json_object_foreach (screening.targets, spec, target)
        json_array_append(targets, target);
    auto_json json_t *direct = advisories_find(advisories, targets, err);
    if (!direct)
        return false;
    json_object_foreach (screening.targets, spec, target) {
        const struct measure_request request = {.name = json_text(target, "name"),
                                                .version = json_text(target, "version")};
        json_t *own = json_object_get(direct, spec);
        auto_json json_t *tree = own ? NULL : measure_resolve(&request, user_dirs, err);
        if (interrupt_pending())
            return error_of(err, ERROR_FAILED, EINTR, "screen %s", spec);
        if (!own && !tree) {
            voice(VOICE_WARNING, "%s is not screened: its tree cannot be resolved", spec);
            voice(VOICE_QUOTED, "%s", err->text);
            tally->unresolved++;
            continue;
        }
        auto_json json_t *found = own ? json_pack("{sO}", spec, own) : advisories_find(advisories, tree, err);
        if (!found)
            return false;
        condemn(&screening, spec, found, voice);
        tally->screened++;
    }
    const bool stored = corpus_update(corpus, refuse_rows, &screening, err);
    tally->refused = screening.refused;
    return stored;
}

bool prescreen_self_test(const struct advisories *advisories, voice_function *voice, struct error *err)
{
    auto_json json_t *known = mem_check(json_loads(asset_self_test, 0, NULL));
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
    voice(VOICE_GOOD, "The screen works: it flags %s (%s) and passes %s.", malicious,
          json_string_value(json_array_get(json_object_get(found, malicious), 0)), clean);
    return true;
}
