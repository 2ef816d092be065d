#include "measure/record.h"

#include "base/path.h"
#include "base/str.h"
#include "journal/audit.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "policy/grant.h"

#include <string.h>
#include <strings.h>

static const char *const verdicts[VERDICT_COUNT] = {
    [VERDICT_MINIMUM] = "MINIMUM",
    [VERDICT_NO_STATE_PASSED] = "NO-STATE-PASSED",
    [VERDICT_BROKEN_EVEN_WITH_EVERYTHING] = "BROKEN-EVEN-WITH-EVERYTHING",
    [VERDICT_BROKEN_WITHOUT_JAIL_TOO] = "BROKEN-WITHOUT-JAIL-TOO",
    [VERDICT_NETWORK_UNAVAILABLE] = "NETWORK-UNAVAILABLE",
    [VERDICT_REFUSED_MALICIOUS] = "REFUSED-MALICIOUS",
    [VERDICT_SUFFICIENT] = "SUFFICIENT",
    [VERDICT_INSUFFICIENT] = "INSUFFICIENT",
    [VERDICT_HARNESS_TIMEOUT] = "HARNESS-TIMEOUT",
    [VERDICT_HARNESS_CRASH] = "HARNESS-CRASH",
    [VERDICT_HARNESS_ERROR] = "HARNESS-ERROR",
};

const char *verdict_name(enum verdict verdict)
{
    return verdicts[verdict];
}

bool verdict_parse(const char *name, enum verdict *verdict)
{
    for (enum verdict each = 0; each < VERDICT_COUNT; each++) {
        if (str_equal(name, verdicts[each])) {
            *verdict = each;
            return true;
        }
    }
    return false;
}

bool verdict_is_harness(enum verdict verdict)
{
    return verdict >= VERDICT_HARNESS_TIMEOUT;
}

const char *record_platform(void)
{
#if defined(__aarch64__)
    static const char *const platforms[GRANT_OS_COUNT] = {"linux-arm64", "darwin-arm64", "win32-arm64"};
#else
    static const char *const platforms[GRANT_OS_COUNT] = {"linux-x64", "darwin-x64", "win32-x64"};
#endif
    return platforms[grant_os_here()];
}

char *record_directory(const char *records, const char *platform, const char *name, const char *version)
{
    auto_free char *flat = str_copy(name);
    for (char *slash; (slash = strchr(flat, '/'));)
        *slash = '+';
    return str_format("%s/runs/%s/%s/%s", records, platform, flat, version);
}

json_t *record_read(const char *path, struct error *err)
{
    auto_json json_t *record = json_read(path, JSON_REJECT_DUPLICATES, err);
    if (!record)
        return NULL;
    const json_int_t version = json_integer_value(json_object_get(record, "recordVersion"));
    if (version > RECORD_VERSION)
        error_input(err, "%s has recordVersion %lld, and this Stockade reads up to %d. Upgrade it", path,
                    (long long)version, RECORD_VERSION);
    else if (!json_text(record, "pkg") || !json_text(record, "version") || !json_text(record, "verdict"))
        error_input(err, "%s is not a record: it needs \"pkg\", \"version\" and \"verdict\"", path);
    else
        return TAKE(record);
    return NULL;
}

/* Where the file system folds case, two packages' names can lead to one directory. */
static bool may_replace(const char *results, const json_t *record, struct error *err)
{
    struct error unreadable; /* it is then no package's */
    auto_json json_t *old = record_read(results, &unreadable);
    const char *owner = json_text(old, "pkg"), *name = json_text(record, "pkg");
    return !owner || !name || str_equal(owner, name) || strcasecmp(owner, name) != 0 ||
           error_set(err, "%s is the record of %s. Keep the records on a file system that tells cases apart",
                     results, owner);
}

bool record_write(const char *directory, const json_t *record, const char *journal, struct error *err)
{
    auto_free char *copy = path_join(directory, RECORD_JOURNAL);
    auto_free char *results = path_join(directory, RECORD_FILE);
    auto_buffer struct buffer lines = {0};
    if (!may_replace(results, record, err) || !dir_make_all(directory, 0777, err))
        return false;
    const bool copied = journal ? file_read(AT_FDCWD, journal, JSON_MOST_BYTES, &lines, err) &&
                                      file_replace(copy, lines.data, lines.length, 0666, FILE_SYNCED, err)
                                : dir_remove(AT_FDCWD, copy, err);
    return copied && json_write(results, record, JSON_INDENT(2), FILE_SYNCED, err);
}

struct hash record_digest(const json_t *record)
{
    return audit_fingerprint(record);
}

struct digest_search {
    struct hash digest;
    bool found;
};

static bool look_for_digest(const json_t *line, void *context, struct error *err)
{
    struct digest_search *digest_search = context;
    (void)err;
    digest_search->found |= str_equal(json_text(line, "type"), "note") &&
                            str_equal(json_text(line, "record"), digest_search->digest.hex);
    return true;
}

bool record_verify(const char *directory, const json_t *record, const struct public_key *key,
                   struct error *err)
{
    auto_free char *path = path_join(directory, RECORD_JOURNAL);
    const char *run = json_text(json_object_get(record, "journal"), "run");
    if (!run)
        return error_set(err, "the record in %s names no journal", directory);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_errno(err, "open %s", path);
    struct digest_search digest_search = {.digest = record_digest(record)};
    auto_audit struct audit audit = {.visit = look_for_digest, .context = &digest_search};
    if (!audit_journal(&audit, fd, run, key, err))
        return error_wrap(err, "%s", path);
    if (audit.state != RUN_COMPLETE || audit.torn)
        return error_set(err, "%s is incomplete", path);
    return digest_search.found ||
           error_set(err, "%s does not sign the record beside it: one was changed", path);
}
