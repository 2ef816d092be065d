#include "corpus/records/salvage.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/records/logline.h"
#include "corpus/scratch.h"
#include "corpus/verify.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <stdio.h>
#include <string.h>

struct salvaging {
    const struct corpus *corpus;
    const struct user_dirs *user_dirs;
    const char *scratch;
    json_t *payloads; /* as from logline_parse with "line", or {"line", "why"} */
    json_t *outcomes;
};

static bool read_log(const char *path, json_t *payloads, struct error *err)
{
    FILE *file = str_equal(path, "-") ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
    if (!file)
        return error_of(err, ERROR_INPUT, errno, "%s", path);
    auto_free char *line = NULL;
    size_t room = 0;
    bool is_utf16 = false;
    for (json_int_t number = 1; !is_utf16 && getline(&line, &room, file) > 0; number++) {
        json_t *payload;
        is_utf16 = number == 1 && (str_starts(line, "\xff\xfe") || str_starts(line, "\xfe\xff"));
        if (!logline_parse(line, &payload, err))
            payload = json_pack("{so}", "why", json_from_bytes(err->text));
        if (payload) {
            json_object_set_new(payload, "line", json_integer(number));
            json_array_append_new(payloads, payload);
        }
    }
    const bool read = !ferror(file) || error_of(err, ERROR_INPUT, errno, "%s", path);
    fclose(file);
    return read && (!is_utf16 || error_input(err, "%s:1: the file is UTF-16. Save it as UTF-8", path));
}

static bool is_authentic(const struct salvaging *salvaging, const json_t *payload,
                         const struct keyring *keyring, struct result *result, struct error *err)
{
    json_t *record = json_object_get(payload, "record");
    const char *journal = json_text(payload, "journal");
    if (!record)
        return error_set(err, "%s", json_text(payload, "why"));
    auto_free char *path = path_join(salvaging->scratch, RECORD_JOURNAL);
    result_of_record(json_incref(record), "the record", result);
    return record_write(salvaging->scratch, record, NULL, err) &&
           file_replace(path, journal, strlen(journal), 0666, FILE_UNSYNCED, err) &&
           keyring_verify(keyring, salvaging->scratch, err) &&
           verify_record(result, salvaging->scratch, keyring, err) &&
           ((result_is_finding(result) && result->os != GRANT_OS_COUNT) ||
            error_set(err, "it is not a result"));
}

/* NULL if the record may be added to the corpus. */
static const char *reason_to_leave_out(const struct salvaging *salvaging, const struct changeset *changeset,
                                       const char *place, const json_t *row, const json_t *record)
{
    auto_free char *file = path_join(place, RECORD_FILE), *path = path_join(salvaging->corpus->dir, file);
    if (path_exists(path) || strset_has(&changeset->files, file))
        return "the corpus has a record of it";
    if (row && row_status(row) == ROW_CLAIMED && !row_is_held_by(row, json_text(record, "runner")))
        return "another runner holds its row";
    if (row && row_status(row) == ROW_REFUSED &&
        !str_equal(json_text(record, "verdict"), verdict_name(VERDICT_REFUSED_MALICIOUS)))
        return "its row has been refused";
    return NULL;
}

static void trust_own_key(const struct user_dirs *user_dirs, struct keyring *keyring)
{
    auto_free char *path = path_join(user_dirs->state, "key");
    auto_key struct key key = {0};
    struct error absent; /* without the key, its records are rejected, and each says so */
    if (key_read(path, &key, &absent))
        keyring_add(keyring, &key.public);
}

static bool recover(struct changeset *changeset, void *context, struct error *err)
{
    const struct salvaging *salvaging = context;
    auto_keyring struct keyring committed = {0}, trusted = {0};
    if (!keyring_read(salvaging->corpus->dir, &committed, err))
        return false;
    strv_add_all(&trusted.keys, &committed.keys);
    trust_own_key(salvaging->user_dirs, &trusted);
    json_array_clear(salvaging->outcomes);
    size_t index, recovered = 0;
    const json_t *payload;
    json_array_foreach (salvaging->payloads, index, payload) {
        auto_result struct result result = {0};
        json_t *outcome =
            json_pack("{sO ss}", "line", json_object_get(payload, "line"), "outcome", "rejected");
        json_array_append_new(salvaging->outcomes, outcome);
        if (!is_authentic(salvaging, payload, &trusted, &result, err)) {
            json_object_set_new(outcome, "why", json_from_bytes(err->text));
            continue;
        }
        const char *key = json_text(json_object_get(result.record, "journal"), "key");
        auto_free char *spec = row_spec(result.record);
        auto_free char *place = result_directory(
            json_text(json_object_get(result.record, "provenance"), "platform"), result.record);
        json_t *row = queue_find(&changeset->queue, result.os, result.name, result.version);
        const char *why = path_stays_inside(place)
                              ? reason_to_leave_out(salvaging, changeset, place, row, result.record)
                              : "its place is outside the corpus";
        json_object_update_new(outcome, json_pack("{ss ss ss*}", "outcome", why ? "kept" : "recovered",
                                                  "package", spec, "why", why));
        if (why)
            continue;
        if (!strv_has(&committed.keys, key))
            changeset_put_key(changeset, key);
        if (!changeset_put_record(changeset, place, salvaging->scratch, err))
            return false;
        if (row)
            row_close(row, result.record);
        changeset_set_message(changeset, "Salvage %zu records from a log", ++recovered);
    }
    return true;
}

json_t *salvage(const struct corpus *corpus, const char *log, const struct user_dirs *user_dirs,
                struct error *err)
{
    auto_json json_t *payloads = json_array(), *outcomes = json_array();
    auto_tempdir struct tempdir scratch = {0};
    const bool made = scratch_make(&scratch, user_dirs, err);
    struct salvaging salvaging = {corpus, user_dirs, scratch.path, payloads, outcomes};
    return made && read_log(log, payloads, err) && corpus_update(corpus, recover, &salvaging, err)
               ? TAKE(outcomes)
               : NULL;
}
