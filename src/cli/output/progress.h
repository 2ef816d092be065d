/* One line at the foot of a terminal that says what is going on. Anywhere else, nothing is shown. */
#pragma once

#include <stdbool.h>

/* {0} shows nothing yet. */
struct progress {
    bool shown;
};

/* Replaces the line. The text is escaped, and cut to the terminal's width. */
void progress_show(struct progress *progress, const char *text);
/* Call it before saying anything else. */
void progress_clear(struct progress *progress);
