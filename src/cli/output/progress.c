#include "cli/output/progress.h"

#include "cli/output/say.h"

#include <stdio.h>
#include <sys/ioctl.h>

#define ERASE_LINE "\r\033[K"

enum {
    USUAL_COLUMNS = 80
};

void progress_show(struct progress *progress, const char *text)
{
    if (!say_is_live())
        return;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const size_t columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
    /* ASCII alone, so that a byte is a column and the line never wraps. */
    auto_buffer struct buffer line = {0};
    for (; *text && line.length + 1 < columns; text++)
        buffer_add(&line, *text >= ' ' && *text <= '~' ? text : "?", 1);
    fprintf(stderr, ERASE_LINE "%s", buffer_text(&line));
    progress->shown = true;
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
    progress->shown = false;
}
