#include "corpus/records/keyring.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/queue/queue.h"
#include "os/dir.h"
#include "os/json_file.h"

#include <string.h>

void keyring_add(struct keyring *keyring, const struct public_key *key)
{
    strv_take(&keyring->keys, key_public_text(key));
}

bool keyring_read(const char *corpus, struct keyring *keyring, struct error *err)
{
    auto_free char *dir = path_join(corpus, KEYRING_DIR);
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, dir, &names, err))
        return err->code == ENOENT;
    strv_foreach (name, &names) {
        auto_free char *path = path_join(dir, name);
        struct public_key key;
        if (!str_ends(name, ".pub") || layout_is_litter(name))
            continue;
        if (!key_read_public(path, &key, err))
            return false;
        keyring_add(keyring, &key);
    }
    return true;
}

void keyring_free(struct keyring *keyring)
{
    strv_free(&keyring->keys);
}

char *keyring_key_path(const char *key)
{
    return str_format(KEYRING_DIR "/%.*s.pub", QUEUE_KEY_ID_LENGTH, hash_text(key).hex);
}

bool keyring_requires_signature(const struct result *result)
{
    return json_object_get(result->record, "journal") || (result_is_finding(result) && result->own);
}

/*
 * Always false. Improves the error if git has converted the line ends of the journal, whose bytes are signed.
 */
static bool explain_crlf(const char *directory, struct error *err)
{
    auto_free char *path = path_join(directory, RECORD_JOURNAL);
    auto_buffer struct buffer journal = {0};
    struct error unread; /* `err` already says why the journal failed */
    if (file_read(AT_FDCWD, path, JSON_MOST_BYTES, &journal, &unread) &&
        strstr(buffer_text(&journal), "\r\n"))
        error_set(err, "its journal's line ends have been changed to CRLF. Put \"" RECORD_JOURNAL
                       " -text\" in .gitattributes, and check it out again");
    return false;
}

bool keyring_verify(const struct keyring *keyring, const char *directory, struct error *err)
{
    auto_free char *path = path_join(directory, RECORD_FILE);
    auto_json json_t *record = record_read(path, err);
    if (!record)
        return false;
    const char *claimed = json_text(json_object_get(record, "journal"), "key");
    struct public_key key;
    if (!claimed)
        return error_set(err, "it is not signed");
    if (!strv_has(&keyring->keys, claimed))
        return error_set(err, "it is signed by a key that is not committed in " KEYRING_DIR "/: %s", claimed);
    return key_parse_public(path, claimed, &key, err) &&
           (record_verify(directory, record, &key, err) || explain_crlf(directory, err));
}
