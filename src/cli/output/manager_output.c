#include "cli/output/manager_output.h"

#include "base/str.h"
#include "os/file.h"

#include <sys/ioctl.h>

static void show(void *context, const char *bytes, size_t length)
{
    struct sanitizer *sanitizer = context;
    struct winsize size = {0};
    if (sanitizer->terminal && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        sanitizer->columns = size.ws_col;
    auto_buffer struct buffer safe = {0};
    sanitizer_feed(sanitizer, bytes, length, &safe);
    file_write_fd(STDERR_FILENO, safe.data, safe.length);
}

void manager_output_begin(struct manager_output *output)
{
    const bool terminal = isatty(STDERR_FILENO);
    const char *forced = getenv("FORCE_COLOR");
    *output = (struct manager_output){
        .relay = {.take = show, .context = &output->sanitizer, .terminal = terminal},
        .sanitizer = {.colour = terminal || (forced && !str_equal(forced, "0")), .terminal = terminal},
    };
}

void manager_output_end(struct manager_output *output)
{
    auto_buffer struct buffer safe = {0};
    const bool open_line = output->sanitizer.marks || output->sanitizer.held.length;
    sanitizer_finish(&output->sanitizer, &safe);
    /* Its last words must not become the start of ours. */
    if (open_line)
        buffer_adds(&safe, "\n");
    file_write_fd(STDERR_FILENO, safe.data, safe.length);
}
