#include "cache/entry.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#define BUILDS "builds"
#define DRAFT "draft."
#define PURPOSE "stockade build cache"

enum {
    SIGNATURE_DIGITS = 2 * sizeof(struct signature),
    MOST_RECORD_BYTES = 32 << 20,
};

struct entry_file {
    char *file;
    struct stat status;
};

struct entry_files {
    struct entry_file *all;
    size_t count;
};

static void entry_files_free(struct entry_files *entry_files)
{
    for (size_t i = 0; i < entry_files->count; i++)
        free(entry_files->all[i].file);
    free(entry_files->all);
}

static int by_last_use(const void *a, const void *b)
{
    const struct timespec left = ((const struct entry_file *)a)->status.st_mtim,
                          right = ((const struct entry_file *)b)->status.st_mtim;
    return left.tv_sec != right.tv_sec ? (left.tv_sec < right.tv_sec) - (left.tv_sec > right.tv_sec)
                                       : (int)(right.tv_nsec - left.tv_nsec);
}

/* A draft's writer holds a lock on it. Removing a draft that is not locked yet only loses that entry. */
static void remove_abandoned_draft(const char *file)
{
    auto_fd int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0)
        unlink(file);
}

/* Adds one key's entries, the last used first. */
static void list_key(const char *dir, struct entry_files *entry_files)
{
    const size_t first = entry_files->count;
    auto_strv struct strv names = {0};
    struct error ignored; /* entries that cannot be listed are not replayed */
    dir_list(AT_FDCWD, dir, &names, &ignored);
    strv_foreach (name, &names) {
        auto_free char *file = path_join(dir, name);
        struct stat status;
        if (str_starts(name, DRAFT))
            remove_abandoned_draft(file);
        else if (lstat(file, &status) == 0)
            *MEM_APPEND(entry_files->all, entry_files->count) = (struct entry_file){TAKE(file), status};
    }
    if (entry_files->count > first)
        qsort(entry_files->all + first, entry_files->count - first, sizeof *entry_files->all, by_last_use);
}

char *cache_entries_dir(const struct user_dirs *user_dirs, const struct hash *key)
{
    return str_format("%s/" BUILDS "/%s", user_dirs->cache, key->hex);
}

void cache_entries_list(const char *dir, struct strv *files)
{
    AUTO(entry_files_free) struct entry_files entry_files = {0};
    list_key(dir, &entry_files);
    for (size_t i = 0; i < entry_files.count && i < CACHE_MOST_PER_KEY; i++)
        strv_add(files, entry_files.all[i].file);
}

bool cache_entry_open(struct cache_entry *entry, const struct invocation *invocation, const char *file,
                      struct error *err)
{
    if (!mapping_open(&entry->file, open(file, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)))
        return error_errno(err, "read it");
    const char *start = entry->file.bytes;
    const size_t length = entry->file.length;
    const char *end = memchr(start, '\n', length < MOST_RECORD_BYTES ? length : MOST_RECORD_BYTES);
    struct signature signature = {0};
    if (!end || end - start <= SIGNATURE_DIGITS || start[SIGNATURE_DIGITS] != ' ' ||
        sodium_hex2bin(signature.bytes, sizeof signature.bytes, start, SIGNATURE_DIGITS, NULL, NULL, NULL) !=
            0)
        return error_set(err, "it has no signed record");
    const char *text = start + SIGNATURE_DIGITS + 1;
    if (!invocation_verify(invocation, PURPOSE, &signature, text, (size_t)(end - text)))
        return error_set(err, "its record is not as your key signed it");
    if (!(entry->record = json_parse("its record", text, (size_t)(end - text), 0, err)))
        return false;
    const json_int_t version = json_integer_value(json_object_get(entry->record, "version"));
    if (version != CACHE_VERSION)
        return error_set(err, "it has version %lld, and this Stockade reads %d", version, CACHE_VERSION);
    auto_free char *dir = path_parent(file);
    entry->bytes = end + 1;
    entry->length = length - (size_t)(entry->bytes - start);
    return str_equal(json_text(entry->record, "key"), path_name(dir)) ||
           error_set(err, "it was signed for another build");
}

void cache_entry_free(struct cache_entry *entry)
{
    mapping_free(&entry->file);
    json_decref(entry->record);
    *entry = (struct cache_entry){0};
}

bool cache_draft_begin(struct cache_draft *draft, const struct invocation *invocation, const char *dir,
                       json_t *record, struct error *err)
{
    json_object_update_new(record, json_pack("{si ss ss}", "version", CACHE_VERSION, "key", path_name(dir),
                                             "run", invocation_id(invocation)));
    auto_free char *inputs =
        mem_check(json_dumps(json_object_get(record, "inputs"), JSON_COMPACT | JSON_SORT_KEYS));
    auto_free char *text = mem_check(json_dumps(record, JSON_COMPACT));
    const struct signature signature = invocation_sign(invocation, PURPOSE, text, strlen(text));
    char digits[SIGNATURE_DIGITS + 1];
    sodium_bin2hex(digits, sizeof digits, signature.bytes, sizeof signature.bytes);
    auto_free char *line = str_format("%s %s\n", digits, text);
    if (strlen(line) > MOST_RECORD_BYTES)
        return error_set(err, "its record is over the limit of %d MiB", MOST_RECORD_BYTES >> 20);

    auto_free char *temporary = path_join(dir, DRAFT "XXXXXX");
    unlink(dir); /* a file or a link in its place would keep this key out for good */
    if (!dir_make_all(dir, 0700, err))
        return false;
    const int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "write in %s", dir);
    *draft = (struct cache_draft){TAKE(temporary), path_join(dir, hash_text(inputs).hex), fd};
    return (flock(fd, LOCK_EX) == 0 && file_write_fd(fd, line, strlen(line))) ||
           error_errno(err, "write in %s", dir);
}

/* Nothing is synced: an entry that a power cut has torn fails its check. */
bool cache_draft_finish(struct cache_draft *draft, struct error *err)
{
    return rename(draft->temporary, draft->file) == 0 || error_errno(err, "write %s", draft->file);
}

void cache_draft_free(struct cache_draft *draft)
{
    if (!draft->temporary)
        return;
    unlink(draft->temporary);
    fd_close(&draft->fd);
    free(draft->temporary);
    free(draft->file);
    *draft = (struct cache_draft){0};
}

static void evict(const char *file)
{
    auto_free char *dir = path_parent(file);
    struct error ignored; /* the next trim tries again */
    dir_remove(AT_FDCWD, file, &ignored);
    rmdir(dir); /* fails while the key has other entries */
}

void cache_entries_trim(const struct user_dirs *user_dirs, uint64_t most_bytes)
{
    auto_free char *builds = path_join(user_dirs->cache, BUILDS);
    auto_strv struct strv keys = {0};
    AUTO(entry_files_free) struct entry_files entry_files = {0};
    struct error ignored; /* the next trim tries again */
    dir_list(AT_FDCWD, builds, &keys, &ignored);
    strv_foreach (key, &keys) {
        auto_free char *dir = path_join(builds, key);
        const size_t first = entry_files.count;
        list_key(dir, &entry_files);
        if (entry_files.count == first)
            rmdir(dir);
        while (entry_files.count > first + CACHE_MOST_PER_KEY) {
            auto_free char *file = entry_files.all[--entry_files.count].file;
            evict(file);
        }
    }
    if (entry_files.count)
        qsort(entry_files.all, entry_files.count, sizeof *entry_files.all, by_last_use);
    uint64_t bytes = 0;
    for (size_t i = 0; i < entry_files.count; i++) {
        bytes += (uint64_t)entry_files.all[i].status.st_size;
        if (bytes > most_bytes || i >= CACHE_MOST_ENTRIES)
            evict(entry_files.all[i].file);
    }
}
