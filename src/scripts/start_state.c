#include "scripts/start_state.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"

#include <string.h>

/*
 * Both times count: an overlay gives a directory a new birth time at its first change, and a file that is
 * linked from a store keeps its old one.
 */
bool start_state_is_fresh(const struct tree *tree, const struct tree_package *package,
                          const struct fetch_facts *fetch)
{
    auto_free char *dir = tree_path(tree, package), *manifest = path_join(dir, "package.json");
    struct stat status;
    struct timespec born;
    return fetch->began.tv_sec && lstat(manifest, &status) == 0 &&
           file_time_is_before(fetch->began, status.st_ctim) &&
           (!file_birth_time(AT_FDCWD, dir, &born) || file_time_is_before(fetch->began, born));
}

/* Checksums of two kinds, such as SHA-1 and SHA-512, cannot be compared; nor can a list of them. */
void start_state_check_tarball(const struct tree_package *package, struct built_marker *marker)
{
    const char *built = marker->checksum, *locked = package->identity.checksum;
    if (built && locked && !strchr(built, ' ') && strncmp(built, locked, strcspn(built, "-/") + 1) == 0 &&
        !strstr(locked, built)) {
        built_marker_free(marker);
        *marker = (struct built_marker){0};
    }
}

enum start_state start_state_find(const struct tree *tree, const struct tree_package *package,
                                  const struct built_marker *marker, const struct fetch_facts *fetch,
                                  const struct built_attempt *next)
{
    if (package->role != TREE_INSTALLED || package->archive)
        return START_BUILT;
    if (marker->state == MARKER_BUILT)
        return marker->note.adopted ? START_UNKNOWN : START_BUILT;
    /* Some managers unpack a package again into the directory that it has. Plug'n'Play never does. */
    if (marker->state == MARKER_UNPACKED ||
        (!tree->mapped && strv_has(&fetch->built_before, package->location)) ||
        start_state_is_fresh(tree, package, fetch))
        return START_UNPACKED;
    if (marker->state != MARKER_EDITED || !str_equal(marker->failed.grant.hex, next->grant.hex))
        return START_UNKNOWN;
    return str_equal(marker->failed.fingerprint.hex, next->fingerprint.hex) ? START_EDITED : START_MENDED;
}
