/* Versions and ranges, as npm's `semver` package reads them in its strict mode. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SEMVER_MOST_LENGTH = 256
};

struct semver {
    uint64_t major, minor, patch;
    char prerelease[SEMVER_MOST_LENGTH]; /* without its "-"; "" for a release. Build metadata is dropped. */
};

/* Takes blanks around it, and a leading "v". */
bool semver_parse(const char *text, struct semver *version);
/* Negative, zero or positive. */
int semver_compare(const struct semver *a, const struct semver *b);
/* Whether the version is in the range "<BOUND": a prerelease is, only under a prerelease of its own X.Y.Z. */
bool semver_below(const struct semver *version, const struct semver *bound);

/* "^1.2", "1.x || >=3", "1 - 2", "*" and "" are ranges. A tag, a URL or a path is not. */
bool semver_is_range(const char *range);
/* False if either is not valid. */
bool semver_satisfies(const char *version, const char *range);
/* The same for a prerelease too, by its order: 1.2.3-rc.1 lies in "<1.2.3", "1.2" and "*". */
bool semver_lies_in(const struct semver *version, const char *range);
