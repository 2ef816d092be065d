#include "tree/bin_links.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

void bin_links_places(const struct tree_package *package, struct strv *places)
{
    if (package->role == TREE_INSTALLED)
        strv_add(places, package->location);
    strv_add_all(places, &package->links);
}

char *bin_links_dir(const char *place)
{
    return str_format("%.*s.bin", (int)(tree_location_alias(place) - place), place);
}

const struct tree_package *bin_links_owner(const struct tree *tree, int dir, const char *bin_dir,
                                           const char *name)
{
    char target[PATH_MAX] = {0};
    if (readlinkat(dir, name, target, sizeof target - 1) < 0)
        return NULL;
    auto_free char *from = path_join(tree->root, bin_dir);
    auto_free char *path = path_join(from, target);
    path_clean(path);
    auto_free char *location = path_relative(tree->root, path);
    for (char *slash; (slash = strrchr(location, '/'));) {
        *slash = '\0';
        const struct tree_package *package = tree_find(tree, location);
        if (package)
            return package;
        struct stat status;
        auto_free char *whole = path_join(tree->root, location);
        if (lstat(whole, &status) == 0 && S_ISLNK(status.st_mode))
            tree_foreach (linked, tree)
                if (strv_has(&linked->links, location))
                    return linked;
    }
    return NULL;
}

bool bin_links_remove(const struct tree *tree, const struct tree_package *package, struct error *err)
{
    auto_fd int root = open(tree->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return error_errno(err, "%s", tree->root);
    auto_strv struct strv places = {0};
    bin_links_places(package, &places);
    strv_foreach (place, &places) {
        auto_free char *bin_dir = bin_links_dir(place);
        auto_fd int dir = path_open_beneath(root, bin_dir, OPEN_HANDLE | O_DIRECTORY, 0);
        for (size_t i = 0; dir >= 0 && i < package->bin_count; i++) {
            const char *name = package->bins[i].name;
            if (bin_links_owner(tree, dir, bin_dir, name) == package && unlinkat(dir, name, 0) < 0)
                return error_errno(err, "unlink %s/%s/%s", tree->root, bin_dir, name);
        }
    }
    return true;
}
