#include "managers/yarn/pnp_map.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

#define VIRTUAL "/__virtual__/"

enum {
    MOST_PREAMBLE_BYTES = 4096,
    MOST_VIRTUAL_STEPS = 256,
};

/* Where the text of the string that holds the map starts, or NULL. Yarn 4 names the string, and 3 does not.
 */
static const char *find_literal(const struct buffer *text)
{
    auto_free char *preamble = str_format("%.*s", MOST_PREAMBLE_BYTES, buffer_text(text));
    const char *quote = strstr(preamble, "'{\\");
    return quote ? text->data + (quote - preamble) + 1 : NULL;
}

/* Returns where the literal ends. Yarn escapes only backslashes, quotes and line ends. */
static const char *unquote(const char *at, struct buffer *json)
{
    for (;;) {
        const size_t plain = strcspn(at, "\\'");
        buffer_add(json, at, plain);
        at += plain;
        if (*at != '\\' || !at[1])
            return at;
        buffer_add(json, at + 1, 1);
        at += 2;
    }
}

static const char *text_at(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

static char *locator_of(const char *name, const char *reference)
{
    return name && reference ? str_format("%s@%s", name, reference) : NULL;
}

static void index_packages(struct pnp_map *map)
{
    size_t i, j;
    const json_t *group, *member;
    map->packages = json_object();
    json_array_foreach (json_object_get(map->state, "packageRegistryData"), i, group) {
        json_array_foreach (json_array_get(group, 1), j, member) {
            auto_free char *locator = locator_of(text_at(group, 0), text_at(member, 0));
            if (locator && json_text(json_array_get(member, 1), "packageLocation"))
                json_object_set(map->packages, locator, json_array_get(member, 1));
        }
    }
}

bool pnp_map_parse(struct pnp_map *map, struct error *err)
{
    const char *literal = str_equal(map->file, PNP_RUNTIME) ? find_literal(&map->text) : NULL;
    auto_buffer struct buffer unquoted = {0};
    map->start = literal ? (size_t)(literal - map->text.data) : 0;
    map->end = literal ? (size_t)(unquote(literal, &unquoted) - map->text.data) : map->text.length;
    const struct buffer *json = literal ? &unquoted : &map->text;
    if (!(map->state = json_parse(map->file, buffer_text(json), json->length, 0, err)))
        return false;
    index_packages(map);
    return json_object_size(map->packages) || error_input(err, "%s: it lists no packages", map->file);
}

static bool load(struct pnp_map *map, const char *root, const char *file, struct error *err)
{
    auto_free char *path = path_join(root, file);
    map->file = file;
    buffer_free(&map->text);
    return file_read(AT_FDCWD, path, JSON_MOST_BYTES, &map->text, err) || error_as(err, ERROR_INPUT);
}

bool pnp_map_read(struct pnp_map *map, const char *root, struct error *err)
{
    if (!load(map, root, PNP_RUNTIME, err))
        return false;
    if ((find_literal(&map->text) || load(map, root, PNP_DATA, err)) && pnp_map_parse(map, err))
        return true;
    const struct error cause = *err;
    return error_input(err,
                       "%s/" PNP_RUNTIME
                       " has no map of packages as Yarn 3.8 and 4 write it (%s). With one of "
                       "those, run: stockade install",
                       root, cause.text);
}

void pnp_map_free(struct pnp_map *map)
{
    buffer_free(&map->text);
    json_decref(map->state);
    json_decref(map->packages);
    *map = (struct pnp_map){0};
}

/* It is [NAME, REFERENCE], or for an alias [ALIAS, [NAME, REFERENCE]]. */
char *pnp_map_target(const json_t *dependency)
{
    const json_t *aliased = json_array_get(dependency, 1),
                 *pair = json_is_array(aliased) ? aliased : dependency;
    return locator_of(text_at(pair, 0), text_at(pair, 1));
}

char *pnp_map_locked_locator(const char *locator)
{
    const char *rest;
    auto_free char *name = spec_split(locator, &rest);
    const char *mark = str_starts(rest, "virtual:") ? strchr(rest, '#') : NULL;
    return str_format("%s@%s", name, mark ? mark + 1 : rest);
}

static char *clean_location(const char *path)
{
    char *location = str_format("./%s", path);
    path_clean(location);
    if (str_equal(location, "."))
        location[0] = '\0';
    return location;
}

char *pnp_map_location(const json_t *package)
{
    return clean_location(json_text(package, "packageLocation") ?: "");
}

/* "DIR/__virtual__/NAME/N/REST" stands for REST, from N directories above DIR. */
char *pnp_map_real_location(const char *location)
{
    auto_free char *path = str_format("./%s/", location);
    const char *mark = strstr(path, VIRTUAL), *count = mark ? strchr(mark + strlen(VIRTUAL), '/') : NULL;
    char *rest = NULL;
    const unsigned long steps = count ? strtoul(count + 1, &rest, 10) : 0;
    if (!rest || *rest != '/' || steps > MOST_VIRTUAL_STEPS)
        return clean_location(location);
    auto_buffer struct buffer real = {0};
    buffer_add(&real, path, (size_t)(mark - path));
    for (unsigned long i = 0; i < steps; i++)
        buffer_adds(&real, "/..");
    buffer_adds(&real, rest);
    return clean_location(real.data);
}

static bool is_kept(const struct pnp_map *map, const char *locator, const struct strset *locations)
{
    const json_t *package = locator ? json_object_get(map->packages, locator) : NULL;
    auto_free char *location = package ? pnp_map_location(package) : NULL;
    return location && strset_has(locations, location);
}

/* A peer that nothing provides has no target, and stays. */
static void narrow_dependencies(const struct pnp_map *map, json_t *list, const struct strset *locations)
{
    for (size_t i = json_array_size(list); i--;) {
        auto_free char *target = pnp_map_target(json_array_get(list, i));
        if (target && !is_kept(map, target, locations))
            json_array_remove(list, i);
    }
}

/* A group is [NAME, [MEMBER...]], and a member is a reference or [REFERENCE, PACKAGE]. The root has no name.
 */
static void narrow_groups(const struct pnp_map *map, json_t *groups, const struct strset *locations)
{
    for (size_t i = json_array_size(groups); i--;) {
        const char *name = text_at(json_array_get(groups, i), 0);
        json_t *members = json_array_get(json_array_get(groups, i), 1);
        for (size_t j = json_array_size(members); j--;) {
            const json_t *member = json_array_get(members, j);
            auto_free char *locator = locator_of(name, json_string_value(member) ?: text_at(member, 0));
            narrow_dependencies(map, json_object_get(json_array_get(member, 1), "packageDependencies"),
                                locations);
            if (name && !is_kept(map, locator, locations))
                json_array_remove(members, j);
        }
        if (!json_array_size(members))
            json_array_remove(groups, i);
    }
}

char *pnp_map_narrow(struct pnp_map *map, const struct strset *locations)
{
    json_t *roots = json_object_get(map->state, "dependencyTreeRoots");
    for (size_t i = json_array_size(roots); i--;) {
        const json_t *root = json_array_get(roots, i);
        auto_free char *locator = locator_of(json_text(root, "name"), json_text(root, "reference"));
        if (!is_kept(map, locator, locations))
            json_array_remove(roots, i);
    }
    narrow_groups(map, json_object_get(map->state, "packageRegistryData"), locations);
    narrow_groups(map, json_object_get(map->state, "fallbackExclusionList"), locations);
    narrow_dependencies(map, json_object_get(map->state, "fallbackPool"), locations);

    auto_free char *json = mem_check(json_dumps(map->state, JSON_INDENT(1) | JSON_ENSURE_ASCII));
    struct buffer text = {0};
    buffer_add(&text, map->text.data, map->start);
    for (const char *at = json; *at; at++) {
        if (map->start && strchr("\\'\n", *at))
            buffer_adds(&text, "\\");
        buffer_add(&text, at, 1);
    }
    buffer_adds(&text, map->text.data + map->end);
    return buffer_take(&text);
}
