#include "seatbelt/protocol.h"

#include "base/str.h"
#include "os/file.h"

#include <string.h>

/* What follows `start` on its line. */
static char *read_line(pid_t pid, const char *file, const char *start)
{
    auto_free char *path = str_format("/proc/%d/%s", pid, file);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    auto_buffer struct buffer text = {0};
    auto_free char *sought = str_format("\n%s", start);
    buffer_adds(&text, "\n");
    const char *line = fd >= 0 && file_read_fd(fd, 1 << 20, &text) ? strstr(text.data, sought) : NULL;
    if (!line)
        return NULL;
    line += strlen(sought);
    line += strspn(line, " \t");
    return str_copy_n(line, strcspn(line, "\n"));
}

uint64_t protocol_read_label(pid_t pid)
{
    auto_free char *limit = read_line(pid, "limits", "Max realtime timeout");
    const uint64_t label = limit ? strtoull(limit, NULL, 10) : 0;
    return label > UINT32_MAX ? label : 0;
}

char *protocol_read_status(pid_t pid, const char *field)
{
    auto_free char *start = str_format("%s:", field);
    return read_line(pid, "status", start);
}

uint64_t protocol_read_number(pid_t pid, const char *field)
{
    auto_free char *text = protocol_read_status(pid, field);
    return text ? strtoull(text, NULL, 10) : 0;
}
