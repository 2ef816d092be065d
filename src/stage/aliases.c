#include "stage/aliases.h"

#include "base/path.h"
#include "os/nofollow.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_TEXT_BYTES = 4 << 20
};

/* Returns whether the text had the path, as a whole or with more components after it. */
static bool replace_path(struct buffer *text, const char *from, const char *to)
{
    struct buffer replaced = {0};
    const char *rest = buffer_text(text);
    for (const char *at = rest; (at = strstr(at, from));) {
        at += strlen(from);
        if (isalnum((unsigned char)*at) || *at == '-' || *at == '_')
            continue;
        buffer_add(&replaced, rest, (size_t)(at - rest) - strlen(from));
        buffer_adds(&replaced, to);
        rest = at;
    }
    if (!replaced.length)
        return false;
    buffer_adds(&replaced, rest);
    buffer_free(text);
    *text = replaced;
    return true;
}

/* In a binary format, a string's length may be stored beside it. */
static bool is_text(const struct buffer *bytes)
{
    for (size_t i = 0; i < bytes->length; i++)
        if (iscntrl((unsigned char)bytes->data[i]) && !isspace((unsigned char)bytes->data[i]))
            return false;
    return true;
}

bool aliases_resolve_in(const struct stage_aliases *aliases, const char *file, const struct stat *status,
                        struct error *err)
{
    if (!aliases->from.count || status->st_size > MOST_TEXT_BYTES)
        return true;
    auto_buffer struct buffer text = {0};
    auto_fd int fd = path_open_nofollow(file, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0 || !file_read_fd(fd, MOST_TEXT_BYTES, &text))
        return error_errno(err, "read it");
    if (!is_text(&text))
        return true;
    bool changed = false;
    for (size_t i = 0; i < aliases->from.count; i++)
        changed |= replace_path(&text, aliases->from.items[i], aliases->to.items[i]);
    if (!changed)
        return true;
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(file);
    auto_fd int new = unlinkat(parent.fd, path_name(file), 0) < 0
                          ? -1
                          : openat(parent.fd, path_name(file), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return (new >= 0 && file_write_fd(new, text.data, text.length) &&
            fchmod(new, status->st_mode & ACCESSPERMS) == 0) ||
           error_errno(err, "write it");
}
