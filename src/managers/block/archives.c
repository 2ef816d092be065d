#include "managers/block/archives.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/zip.h"
#include "managers/yarn/pnp_map.h"
#include "managers/yarn/settings_modern.h"
#include "managers/yarn/yarn.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/mapping.h"
#include "tree/manifest.h"

#include <string.h>

/* Of one archive. Each takes a search of its whole directory. */
enum {
    MOST_BUNDLED = 1024
};

static void add_manifest(json_t *manifests, const struct zip *zip, const char *dir)
{
    struct error unreadable; /* Yarn finds no package there either */
    size_t size;
    auto_free char *file = path_join(dir, "package.json"), *text = zip_read(zip, file, &size, &unreadable);
    json_array_append_new(manifests, text ? manifest_parse_leniently(file, text, size, &unreadable) : NULL);
}

json_t *block_archive_manifests(const char *archive, const char *name)
{
    json_t *manifests = json_array();
    auto_mapping struct mapping mapping = {0};
    if (!mapping_open(&mapping, open(archive, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)))
        return manifests;
    const struct zip zip = {mapping.bytes, mapping.length};
    auto_free char *dir = str_format("node_modules/%s", name);
    add_manifest(manifests, &zip, dir);
    auto_strv struct strv bundled = {0};
    json_to_strv(json_object_get(json_array_get(manifests, 0), "bundleDependencies"), &bundled);
    json_to_strv(json_object_get(json_array_get(manifests, 0), "bundledDependencies"), &bundled);
    for (size_t i = 0; i < bundled.count && i < MOST_BUNDLED; i++) {
        auto_free char *inner = str_format("%s/node_modules/%s", dir, bundled.items[i]);
        add_manifest(manifests, &zip, inner);
    }
    return manifests;
}

/* "@a/b" lies in "@a-b-npm-1.0.0-HASH-HASH.zip". */
static bool may_hold(const char *file, const char *name)
{
    for (; *name; name++, file++)
        if (*file != (*name == '/' ? '-' : *name))
            return false;
    return *file == '-' && str_ends(file, ".zip");
}

void block_archives_visit(const struct project *project, const struct strv *names,
                          block_archive_visitor *visit, void *context)
{
    auto_strv struct strv caches = {0};
    if (project->manager != &yarn4_manager)
        return;
    strv_take(&caches, path_join(project->root, ".yarn/cache"));
    settings_modern_list_files(project->root, &caches);
    strv_sort_unique(&caches);
    strv_foreach (cache, &caches) {
        const char *location = path_below(cache, project->root);
        auto_fd int dir = location ? path_open_nofollow(cache, OPEN_HANDLE | O_DIRECTORY, 0) : -1;
        auto_strv struct strv files = {0};
        struct error unlisted; /* Yarn cannot use it either */
        if (dir < 0 || !dir_list(dir, ".", &files, &unlisted))
            continue;
        strv_foreach (file, &files) {
            strv_foreach (name, names) {
                if (!may_hold(file, name))
                    continue;
                auto_free char *path = path_join(cache, file);
                auto_json json_t *manifests = block_archive_manifests(path, name);
                visit(context, path, manifests);
            }
        }
    }
}

void block_archives_visit_mapped(const struct project *project, block_archive_visitor *visit, void *context)
{
    static const char inside[] = ".zip/node_modules/";
    auto_pnp_map struct pnp_map map = {0};
    struct error absent; /* or Node cannot load it either */
    if (!pnp_map_read(&map, project->root, &absent))
        return;
    const char *locator;
    const json_t *package;
    json_object_foreach (map.packages, locator, package) {
        auto_free char *location = pnp_map_location(package), *real = pnp_map_real_location(location),
                       *path = path_join(project->root, real);
        path_clean(path);
        char *end = strstr(path, inside);
        if (!end)
            continue;
        end[strlen(".zip")] = '\0';
        auto_json json_t *manifests = block_archive_manifests(path, end + strlen(inside));
        visit(context, path, manifests);
    }
}
