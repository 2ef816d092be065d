#include "cli/suggest.h"

#include <string.h>
#include <sys/param.h>

enum {
    LONGEST = 64
};

/* Edit distance, where swapping two neighbours is one edit. */
static size_t distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] =
                MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *suggest_nearest(const char *typed, const struct strv *known)
{
    const size_t length = strnlen(typed, LONGEST);
    const char *nearest = NULL;
    size_t least = length > 4 ? 3 : 2;
    strv_foreach (word, known) {
        const size_t edits = distance(typed, length, word, strnlen(word, LONGEST));
        if (edits < least) {
            least = edits;
            nearest = word;
        }
    }
    return nearest;
}
