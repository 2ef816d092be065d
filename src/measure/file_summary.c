#include "measure/file_summary.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/system_paths.h"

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

/*
 * A path to a program in the private HOME breaks when that HOME is removed, even though the program has moved
 * to the real home. Such a path must not compare equal to the control's.
 */
static bool is_executable_in_home(const struct testbed *testbed, const char *below_home)
{
    auto_free char *path =
        str_format("%s%.*s", testbed->user_dirs.home, (int)strcspn(below_home, "\"' \t\r\n"), below_home);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR;
}

/*
 * Removes the random part from the names of a call's private directories. A path in the private HOME becomes
 * one in the testbed's home, which is the HOME of a control.
 */
static void normalize_private_dirs(const struct testbed *testbed, const char *text, struct buffer *normal)
{
    auto_free char *scratch = path_join(testbed->user_dirs.temporary, USER_DIRS_SCRATCH_PREFIX);
    auto_free char *link =
        path_join(system_temporary_dirs[0], USER_DIRS_SCRATCH_PREFIX); /* see pool/lease.h */
    for (;;) {
        const char *real = strstr(text, scratch), *linked = strstr(text, link);
        const char *found = real && (!linked || real <= linked) ? real : linked;
        if (!found)
            break;
        buffer_add(normal, text, (size_t)(found - text));
        text = found + strlen(found == real ? scratch : link);
        while (isalnum((unsigned char)*text))
            text++;
        const char *below_home = str_after(text, "/home");
        const bool is_home = below_home && !is_executable_in_home(testbed, below_home);
        buffer_adds(normal, is_home ? testbed->user_dirs.home : scratch);
        text = is_home ? below_home : text;
    }
    buffer_adds(normal, text);
}

/*
 * Removes the two entries that only a control has at the end of its PATH: the package's and the project's
 * .bin.
 */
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

/* Base64's characters count as letters, so that a random token is one word, and nearly always has a digit. */
static void list_words(const char *text, struct strv *words)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/-_";
    while (*(text += strcspn(text, letters))) {
        auto_free char *word = str_copy_n(text, strspn(text, letters));
        if (strlen(word) >= LEAST_WORD && !strpbrk(word, "0123456789"))
            strv_add(words, word);
        text += strlen(word);
    }
    strv_sort_unique(words);
}

struct file_summary file_summarize(const struct testbed *testbed, int dir, const char *name,
                                   const struct stat *status)
{
    /* A file that cannot be read gets the same hash in every run, so only its name and mode are compared. */
    struct file_summary summary = {status->st_mode & (S_IFMT | S_IXUSR), status->st_size,
                                   .hash = {"unreadable"}};
    auto_fd int fd = S_ISREG(status->st_mode) ? open_entry(dir, name) : -1;
    auto_buffer struct buffer bytes = {0}, shorter = {0}, normal = {0};
    char target[PATH_MAX] = "";
    if (S_ISLNK(status->st_mode) && readlinkat(dir, name, target, sizeof target - 1) > 0)
        buffer_adds(&bytes, target);
    if (fd >= 0 && status->st_size > MOST_TEXT_BYTES) {
        hash_fd(fd, &summary.hash);
    } else if (fd < 0 || file_read_fd(fd, MOST_TEXT_BYTES, &bytes)) {
        const bool is_text = strlen(buffer_text(&bytes)) == bytes.length;
        strip_control_bins(testbed, buffer_text(&bytes), &shorter);
        normalize_private_dirs(testbed, buffer_text(&shorter), &normal);
        summary.hash = is_text ? hash_text(buffer_text(&normal)) : hash_bytes(bytes.data, bytes.length);
        if (is_text && bytes.length <= MOST_BYTES_FOR_WORDS)
            list_words(buffer_text(&normal), &summary.words);
    }
    return summary;
}
