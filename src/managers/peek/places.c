#include "managers/peek/places.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/formats/json_members.h"
#include "managers/formats/yaml.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/yarn/pnp_map.h"
#include "managers/yarn/yarn.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

static bool read_text(const char *root, const char *name, struct buffer *text)
{
    auto_free char *path = path_join(root, name);
    struct error absent;
    return file_read(AT_FDCWD, path, JSON_MOST_BYTES, text, &absent);
}

static void note_location(struct peek_places *places, const char *key, const char *location)
{
    if (!json_object_get(places->locations, key))
        json_object_set_new_nocheck(places->locations, key, json_array());
    json_array_append_new(json_object_get(places->locations, key), json_string(location));
}

/* pnpm and Bun name an entry NAME@VERSION or NAME@SOURCE, with "+" for what a name cannot have, then its
 * peers. */
static void find_in_store(const struct peek_places *places, const char *locator, const char *name,
                          struct strv *locations)
{
    auto_free char *start = str_copy(locator);
    for (char *at = start; (at = strpbrk(at, "\\/:*?\"<>|#"));)
        *at = '+';
    size_t low = 0;
    for (size_t high = places->store.count; low < high;) {
        const size_t middle = low + ((high - low) / 2);
        if (strcmp(places->store.items[middle], start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (const char *rest; low < places->store.count && (rest = str_after(places->store.items[low], start));
         low++)
        if (strchr("_+", rest[0]) && !strstr(rest, "patch_hash"))
            strv_addf(locations, "node_modules/%s/%s/node_modules/%s", places->manager->traits.store,
                      places->store.items[low], name);
}

static bool note_npm_entry(void *record, const char *location, json_t *entry, struct error *err)
{
    (void)err;
    if (!json_object_get(entry, "patched"))
        json_object_set(record, location,
                        json_object_get(entry, "integrity") ?: json_object_get(entry, "resolved"));
    return true;
}

static void read_npm(const char *root, struct peek_places *places)
{
    auto_buffer struct buffer text = {0};
    struct error broken;
    if (!read_text(root, NPM_INSTALLED_LOCKFILE, &text))
        return;
    places->record = json_object();
    json_decref(json_members_parse("", buffer_text(&text), text.length, "packages", note_npm_entry,
                                   places->record, &broken));
}

static bool find_npm(const struct peek_places *places, const struct tree_package *package,
                     struct strv *locations)
{
    const char *locked = package->identity.checksum ?: package->identity.source;
    const bool noted = locked && str_equal(json_text(places->record, package->location), locked);
    if (noted || !places->record)
        strv_add(locations, package->location);
    return noted;
}

/* In pnpm's copy of the lockfile, a package's key is followed by a line with its resolution. */
static void read_pnpm(const char *root, struct peek_places *places)
{
    static const char mark[] = ":\n    resolution: ";
    auto_buffer struct buffer text = {0};
    struct error broken;
    read_text(root, "node_modules/.pnpm/lock.yaml", &text);
    places->record = json_object();
    const char *const first = buffer_text(&text);
    for (const char *at = first; (at = strstr(at, mark)); at += strlen(mark)) {
        const char *line = memrchr(first, '\n', (size_t)(at - first)) ?: first,
                   *start = line + strspn(line, "\n '");
        auto_free char *key = str_copy_n(start, start < at ? (size_t)(at - start) - (at[-1] == '\'') : 0);
        json_object_set_new_nocheck(places->record, key,
                                    json_stringn(at + strlen(mark), strcspn(at + strlen(mark), "\n")));
    }
    auto_json json_t *modules = yaml_read_settings(root, PNPM_MODULES_FILE, &broken);
    json_object_update(places->locations, json_object_get(modules, "hoistedLocations"));
}

static bool find_pnpm(const struct peek_places *places, const struct tree_package *package,
                      struct strv *locations)
{
    const struct identity *identity = &package->identity;
    auto_free char *locator = str_copy_n(package->lock_key, strcspn(package->lock_key, "("));
    const char *resolution = json_text(places->record, locator);
    if (!resolution || !strstr(resolution, identity->checksum ?: ""))
        return false;
    json_to_strv(json_object_get(places->locations, package->lock_key), locations);
    find_in_store(places, locator, identity->name, locations);
    return identity->checksum || identity->kind == SOURCE_GIT;
}

/* Yarn 1 does not note where it nests a package, so each directory of its name is a candidate. */
static void list_nested(const char *root, const char *location, int depth, struct peek_places *places)
{
    auto_free char *dir = path_join(root, location);
    auto_strv struct strv names = {0};
    if (depth > DIR_MOST_DEPTH || !dir_list_types(dir, &(struct dir_types){.dirs = &names}))
        return;
    strv_foreach (name, &names) {
        auto_free char *child = path_join(location, name), *modules = path_join(child, "node_modules");
        const char *alias = tree_location_alias(child);
        if (alias)
            note_location(places, alias, child);
        if (alias || name[0] == '@')
            list_nested(root, alias ? modules : child, depth + 1, places);
    }
}

static void read_yarn1(const char *root, struct peek_places *places)
{
    auto_free char *path = path_join(root, YARN1_INTEGRITY_FILE);
    struct error absent;
    auto_json json_t *integrity = json_read(path, 0, &absent);
    auto_strv struct strv folders = {0};
    places->record = json_incref(json_object_get(integrity, "lockfileEntries"));
    json_to_strv(json_object_get(integrity, "modulesFolders"), &folders);
    strv_add(&folders, "node_modules");
    strv_sort_unique(&folders);
    strv_foreach (folder, &folders)
        if (path_stays_inside(folder))
            list_nested(root, folder, 0, places);
}

/* The record has each pattern's address, which ends in the commit or the SHA-1. */
static bool find_yarn1(const struct peek_places *places, const struct tree_package *package,
                       struct strv *locations)
{
    const char *source = package->identity.source ?: "", *spec;
    const char *rest = str_after(json_text(places->record, package->lock_key) ?: "\n", source);
    auto_free char *alias = spec_split(package->lock_key, &spec);
    if (rest && strchr("#", rest[0]))
        json_to_strv(json_object_get(places->locations, alias), locations);
    return false;
}

static void read_yarn4(const char *root, struct peek_places *places)
{
    auto_pnp_map struct pnp_map map = {0};
    struct error absent;
    const bool mapped = manager_has_file(root, PNP_RUNTIME) && pnp_map_read(&map, root, &absent);
    auto_json json_t *state =
        mapped ? json_incref(map.packages) : yaml_read_settings(root, YARN4_STATE_FILE, &absent);
    const char *key;
    const json_t *entry;
    json_object_foreach (state, key, entry) {
        auto_free char *locator = pnp_map_locked_locator(key),
                       *virtual = mapped ? pnp_map_location(entry) : NULL;
        auto_strv struct strv locations = {0};
        json_to_strv(json_object_get(entry, "locations"), &locations);
        if (virtual)
            strv_take(&locations, pnp_map_real_location(virtual));
        strv_foreach (location, &locations)
            note_location(places, locator, location);
    }
}

/* A locator has the hash of a local tarball. What is installed of a repository has been packed. */
static bool find_yarn4(const struct peek_places *places, const struct tree_package *package,
                       struct strv *locations)
{
    if (package->identity.kind != SOURCE_GIT)
        json_to_strv(json_object_get(places->locations, package->lock_key), locations);
    return package->identity.kind == SOURCE_FILE;
}

/* Bun keeps no record. A key is the names on the way to a package in a hoisted tree. */
static bool find_bun(const struct peek_places *places, const struct tree_package *package,
                     struct strv *locations)
{
    const struct identity *identity = &package->identity;
    auto_free char *locator = str_format("%s@%s", identity->name, identity->version ?: "");
    auto_strv struct strv names = {0};
    auto_buffer struct buffer location = {0};
    strv_split(&names, package->lock_key, '/');
    for (size_t i = 0; i < names.count; i++)
        buffer_addf(&location, "%s%s%s", i ? "/" : "",
                    i && names.items[i - 1][0] == '@' ? "" : "node_modules/", names.items[i]);
    if (places->store.count)
        find_in_store(places, locator, identity->name, locations);
    else
        strv_add(locations, buffer_text(&location));
    return false;
}

static const struct layout {
    const struct manager *manager;
    void (*read)(const char *root, struct peek_places *places); /* may be NULL */
    bool (*find)(const struct peek_places *places, const struct tree_package *package,
                 struct strv *locations);
} layouts[] = {
    {&npm_manager, read_npm, find_npm},       {&pnpm_manager, read_pnpm, find_pnpm},
    {&yarn1_manager, read_yarn1, find_yarn1}, {&yarn4_manager, read_yarn4, find_yarn4},
    {&bun_manager, NULL, find_bun},
};

void peek_places_read(const struct project *project, struct peek_places *places)
{
    places->manager = project->manager;
    places->locations = json_object();
    const char *store = project->manager->traits.store;
    auto_free char *dir = store ? str_format("%s/node_modules/%s", project->root, store) : NULL;
    if (dir)
        dir_list_types(dir, &(struct dir_types){.dirs = &places->store});
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].manager == project->manager && layouts[i].read)
            layouts[i].read(project->root, places);
}

bool peek_places_find(const struct peek_places *places, const struct tree_package *package,
                      struct strv *locations)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].manager == places->manager)
            return layouts[i].find(places, package, locations);
    return false;
}

void peek_places_free(struct peek_places *places)
{
    json_decref(places->record);
    json_decref(places->locations);
    strv_free(&places->store);
}
