#include "jail/linux/supervisor/proc_text.h"

#include "base/str.h"
#include "base/strv.h"
#include "os/file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_BYTES = 1 << 20,
    KEEPER = 1,
};

long proc_status_field(const char *status, const char *field, int base)
{
    char label[32];
    /* The kernel escapes a newline in the thread's name, so no name can pass for a field. */
    const int label_length = snprintf(label, sizeof label, "\n%s:", field);
    const char *found = strstr(status, label);
    const char *end = found ? strchr(found + label_length, '\n') : NULL;
    const char *last = end ? memrchr(found, '\t', (size_t)(end - found)) : NULL;
    return last ? (long)strtoul(last, NULL, base) : -1;
}

static bool read_text(int dir, const char *path, struct buffer *text)
{
    auto_fd int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && file_read_fd(fd, MOST_BYTES, text);
}

pid_t proc_inner_id(pid_t id)
{
    auto_free char *path = str_format("/proc/%d/status", id);
    auto_buffer struct buffer status = {0};
    const long inner =
        read_text(AT_FDCWD, path, &status) ? proc_status_field(buffer_text(&status), "NSpid", 10) : 0;
    return inner > 0 ? (pid_t)inner : 0;
}

static pid_t inner_parent(const char *status)
{
    return proc_inner_id((pid_t)proc_status_field(status, "PPid", 10)) ?: KEEPER;
}

/* "ID (NAME) STATE PARENT GROUP SESSION ...", in which the name may hold anything. */
static void renumber_stat(const char *text, const char *status, struct buffer *out)
{
    const char *name = strchr(text, ' '), *state = strrchr(text, ')'), *rest = state;
    for (int spaces = 0; rest && spaces < 5; spaces++)
        rest = strchr(rest + 1, ' ');
    if (name && rest && name < state)
        buffer_addf(out, "%ld%.*s %d %ld %ld%s", proc_status_field(status, "NSpid", 10),
                    (int)(state + 3 - name), name, inner_parent(status),
                    proc_status_field(status, "NSpgid", 10), proc_status_field(status, "NSsid", 10), rest);
}

static void renumber_status(const char *text, const char *status, struct buffer *out)
{
    static const struct {
        const char *label, *source;
    } fields[] = {
        {"Tgid:", "NStgid"}, {"Pid:", "NSpid"},     {"PPid:", NULL},     {"NStgid:", "NStgid"},
        {"NSpid:", "NSpid"}, {"NSpgid:", "NSpgid"}, {"NSsid:", "NSsid"},
    };
    auto_strv struct strv lines = {0};
    strv_split(&lines, text, '\n');
    strv_foreach (line, &lines) {
        size_t i = 0;
        while (i < COUNT_OF(fields) && !str_starts(line, fields[i].label))
            i++;
        if (i == COUNT_OF(fields))
            buffer_addf(out, "%s\n", line);
        else
            buffer_addf(out, "%s\t%ld\n", fields[i].label,
                        fields[i].source ? proc_status_field(status, fields[i].source, 10)
                                         : inner_parent(status));
    }
}

static void renumber_children(const char *text, const char *status, struct buffer *out)
{
    (void)status;
    auto_strv struct strv children = {0};
    strv_split(&children, text, ' ');
    strv_foreach (child, &children) {
        uint64_t id;
        const pid_t inner = str_to_number(child, INT_MAX, &id) ? proc_inner_id((pid_t)id) : 0;
        if (inner)
            buffer_addf(out, "%d ", inner);
    }
}

typedef void renumberer(const char *text, const char *status, struct buffer *out);

static renumberer *renumberer_of(const char *name)
{
    static const struct {
        const char *name;
        renumberer *renumber;
    } files[] = {{"stat", renumber_stat}, {"status", renumber_status}, {"children", renumber_children}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (str_equal(files[i].name, name))
            return files[i].renumber;
    return NULL;
}

bool proc_text_has_ids(const char *name)
{
    return renumberer_of(name) != NULL;
}

bool proc_text_renumber(int dir, const char *name, struct buffer *out)
{
    auto_buffer struct buffer text = {0}, status = {0};
    if (!read_text(dir, name, &text) || !read_text(dir, "status", &status))
        return false;
    renumberer_of(name)(buffer_text(&text), buffer_text(&status), out);
    return true;
}
