#include "measure/file_summary.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "pool/lease.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum {
    MOST_TEXT_BYTES = 1 << 20,
    MOST_BYTES_FOR_WORDS = 64 << 10,
    LEAST_WORD = 3,
    CHUNK = 32 << 10,
};

static int open_entry(int dir, const char *name)
{
    return openat(dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

bool file_same_content(int dir, int other_dir, const char *name)
{
    char ours[CHUNK], theirs[CHUNK];
    auto_fd int fd = open_entry(dir, name);
    auto_fd int other = open_entry(other_dir, name);
    ssize_t length;
    do {
        length = fd < 0 ? readlinkat(dir, name, ours, CHUNK) : read(fd, ours, CHUNK);
        const ssize_t other_length =
            fd < 0 ? readlinkat(other_dir, name, theirs, CHUNK) : read(other, theirs, CHUNK);
        if (length < 0 || length != other_length || memcmp(ours, theirs, (size_t)length) != 0)
            return false;
    } while (fd >= 0 && length > 0);
    return true;
}

/* Such a path is dead once the private HOME has gone, though what it named has moved to the real one. */
static bool is_executable_in_home(const struct testbed *testbed, const char *below_home)
{
    auto_free char *path =
        str_format("%s%.*s", testbed->user_dirs.home, (int)strcspn(below_home, "\"' \t\r\n"), below_home);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR;
}

/* Each call's private directories have a name of their own, and a control has no private HOME. */
static void normalize_private_dirs(const struct testbed *testbed, const char *text, struct buffer *normal)
{
    auto_free char *scratch = path_join(testbed->user_dirs.temporary, LEASE_SCRATCH_PREFIX);
    for (const char *found; (found = strstr(text, scratch));) {
        buffer_add(normal, text, (size_t)(found - text));
        text = found + strlen(scratch);
        while (isalnum((unsigned char)*text))
            text++;
        const char *below_home = str_after(text, "/home");
        const bool is_home = below_home && !is_executable_in_home(testbed, below_home);
        buffer_adds(normal, is_home ? testbed->user_dirs.home : scratch);
        text = is_home ? below_home : text;
    }
    buffer_adds(normal, text);
}

/* A control's PATH goes on, as npm's would, with the bins of its package and then those of the project. */
static void strip_control_bins(const struct testbed *testbed, const char *text, struct buffer *kept)
{
    auto_free char *first = str_format(":%s/node_modules/", testbed->project);
    auto_free char *last = str_format("/node_modules/.bin%s.bin", first);
    for (const char *found; (found = strstr(text, last)); text = found + strlen(last)) {
        const char *start = memrchr(text, ':', (size_t)(found - text));
        buffer_add(kept, text,
                   (size_t)((start && str_starts(start, first) ? start : found + strlen(last)) - text));
    }
    buffer_adds(kept, text);
}

/* The characters of base64 join a word, so that a random token is one word, and nearly always has a digit. */
static json_t *words_of(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/-_";
    json_t *words = json_object();
    while (*(text += strcspn(text, letters))) {
        auto_free char *word = str_copy_n(text, strspn(text, letters));
        if (strlen(word) >= LEAST_WORD && !strpbrk(word, "0123456789"))
            json_object_set_new(words, word, json_true());
        text += strlen(word);
    }
    return words;
}

json_t *file_summarize(const struct testbed *testbed, int dir, const char *name, const struct stat *status)
{
    json_t *facts = json_pack("{si sI}", "mode", (int)(status->st_mode & (S_IFMT | S_IXUSR)), "size",
                              (json_int_t)status->st_size);
    auto_fd int fd = S_ISREG(status->st_mode) ? open_entry(dir, name) : -1;
    auto_buffer struct buffer bytes = {0}, shorter = {0}, normal = {0};
    char target[PATH_MAX] = "";
    struct hash hash = {"unreadable"};
    if (S_ISLNK(status->st_mode) && readlinkat(dir, name, target, sizeof target - 1) > 0)
        buffer_adds(&bytes, target);
    if (fd >= 0 && status->st_size > MOST_TEXT_BYTES) {
        hash_fd(fd, &hash);
    } else if (fd < 0 || file_read_fd(fd, MOST_TEXT_BYTES, &bytes)) {
        const bool is_text = strlen(buffer_text(&bytes)) == bytes.length;
        strip_control_bins(testbed, buffer_text(&bytes), &shorter);
        normalize_private_dirs(testbed, buffer_text(&shorter), &normal);
        hash = is_text ? hash_text(buffer_text(&normal)) : hash_bytes(bytes.data, bytes.length);
        if (is_text && bytes.length <= MOST_BYTES_FOR_WORDS)
            json_object_set_new(facts, "words", words_of(buffer_text(&normal)));
    }
    json_object_set_new(facts, "hash", json_string(hash.hex));
    return facts;
}
