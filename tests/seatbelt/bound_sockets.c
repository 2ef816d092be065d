/* os/macos/bound_sockets.h, from Linux's /proc. */
#include "os/macos/bound_sockets.h"

#include <stdio.h>
#include <string.h>

void bound_sockets_list(struct strv *paths)
{
    FILE *table = fopen("/proc/net/unix", "re");
    for (char line[512]; table && fgets(line, sizeof line, table);) {
        line[strcspn(line, "\n")] = '\0';
        const char *before = strstr(line, " /");
        if (before)
            strv_add_once(paths, before + 1);
    }
    if (table)
        fclose(table);
}
