#include "corpus/screen/osv.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "policy/semver.h"

#define MALICIOUS "MAL-"

json_t *osv_query(const char *name, const char *version)
{
    return json_pack("{s{ss ss} ss*}", "package", "name", name, "ecosystem", "npm", "version", version);
}

static void add_found(json_t *found, const char *name, const char *version, const char *id)
{
    auto_free char *spec = str_format("%s@%s", name, version ?: "*");
    if (!json_object_get(found, spec))
        json_object_set_new(found, spec, json_array());
    json_array_append_new(json_object_get(found, spec), json_string(id));
}

static bool take_result(const json_t *query, const json_t *result, json_t *found, struct error *err)
{
    const json_t *vulns = json_object_get(result, "vulns"), *vuln;
    const size_t known = json_is_array(vulns) + (json_text(result, "next_page_token") != NULL);
    if (!json_is_object(result) || json_object_size(result) != known)
        return error_set(err, "a result has something other than \"vulns\" and \"next_page_token\"");
    size_t index;
    json_array_foreach (vulns, index, vuln) {
        if (!json_text(vuln, "id"))
            return error_set(err, "an advisory has no \"id\"");
        if (str_starts(json_text(vuln, "id"), MALICIOUS))
            add_found(found, json_text(json_object_get(query, "package"), "name"),
                      json_text(query, "version"), json_text(vuln, "id"));
    }
    return true;
}

json_t *osv_take_answer(const json_t *queries, const json_t *answer, json_t *found, struct error *err)
{
    const json_t *results = json_object_get(answer, "results"), *result;
    if (json_array_size(results) != json_array_size(queries)) {
        error_set(err, "it gave %zu results for %zu queries", json_array_size(results),
                  json_array_size(queries));
        return NULL;
    }
    auto_json json_t *further = json_array();
    size_t index;
    json_array_foreach (results, index, result) {
        const char *token = json_text(result, "next_page_token");
        if (!take_result(json_array_get(queries, index), result, found, err))
            return NULL;
        if (token && *token) {
            json_t *query = json_deep_copy(json_array_get(queries, index));
            json_object_set_new(query, "page_token", json_string(token));
            json_array_append_new(further, query);
        }
    }
    return TAKE(further);
}

bool osv_dump_add(json_t *dump, json_t *advisory, struct error *err)
{
    size_t index;
    json_t *item;
    if (json_is_array(advisory)) {
        json_array_foreach (advisory, index, item)
            if (json_is_array(item) ? !error_input(err, "an array in an array")
                                    : !osv_dump_add(dump, item, err))
                return false;
        return true;
    }
    const char *id = json_text(advisory, "id");
    if (!id)
        return error_input(err, "this is not an OSV advisory: it has no \"id\"");
    if (!str_starts(id, MALICIOUS) || json_text(advisory, "withdrawn"))
        return true;
    if (!json_is_array(json_object_get(advisory, "affected")))
        return error_input(err, "%s has no \"affected\"", id);
    json_array_foreach (json_object_get(advisory, "affected"), index, item) {
        const json_t *package = json_object_get(item, "package");
        const char *name = json_text(package, "name");
        if (!name || !str_equal(json_text(package, "ecosystem"), "npm"))
            continue;
        if (!json_object_get(dump, name))
            json_object_set_new(dump, name, json_array());
        json_array_append_new(json_object_get(dump, name),
                              json_pack("{ss sO* sO*}", "id", id, "versions",
                                        json_object_get(item, "versions"), "ranges",
                                        json_object_get(item, "ranges")));
    }
    return true;
}

static bool add_path(json_t *dump, const char *path, int depth, struct error *err)
{
    if (!path_is_directory(path)) {
        auto_json json_t *content = json_read(path, 0, err);
        return content && (osv_dump_add(dump, content, err) || error_wrap(err, "%s", path));
    }
    auto_strv struct strv names = {0};
    if (depth == DIR_MOST_DEPTH)
        return error_input(err, "%s: more than %d directories deep", path, DIR_MOST_DEPTH);
    if (!dir_list(AT_FDCWD, path, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(path, name);
        const bool wanted = name[0] != '.' && (str_ends(name, ".json") || path_is_directory(inner));
        if (wanted && !add_path(dump, inner, depth + 1, err))
            return false;
    }
    return true;
}

json_t *osv_dump_read(const char *path, struct error *err)
{
    auto_json json_t *dump = json_object();
    if (str_ends(path, ".zip"))
        error_input(err, "%s is an archive. Unpack it, and give the directory", path);
    else if (!add_path(dump, path, 0, err))
        error_as(err, ERROR_INPUT);
    else if (!json_object_size(dump))
        error_input(err, "%s has no " MALICIOUS " advisory for npm, so it would pass everything", path);
    else
        return TAKE(dump);
    return NULL;
}

/* Events may come in any order: the highest one that the version has reached decides. */
static bool is_in_range(const json_t *range, const struct semver *version)
{
    static const struct {
        const char *key;
        bool opens, inclusive;
    } kinds[] = {{"introduced", true, true}, {"fixed", false, true}, {"last_affected", false, false}};
    struct semver highest = {.prerelease = "0"};
    bool inside = false, closed_past_highest = false;
    size_t index;
    const json_t *event;
    json_array_foreach (json_object_get(range, "events"), index, event) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            const char *text = json_text(event, kinds[i].key);
            struct semver bound;
            if (!text)
                continue;
            if (!semver_parse(str_equal(text, "0") ? "0.0.0-0" : text, &bound))
                return true; /* a range that cannot be read counts as affecting the package */
            const int reach = semver_compare(version, &bound), rank = semver_compare(&bound, &highest);
            if (reach < 0 || (reach == 0 && !kinds[i].inclusive) || rank < 0)
                continue;
            /* At one version, "last_affected" outlasts "introduced", which outlasts "fixed". */
            if (rank > 0 || !kinds[i].inclusive || (kinds[i].opens && !closed_past_highest))
                inside = kinds[i].opens;
            closed_past_highest = !kinds[i].inclusive || (rank == 0 && closed_past_highest);
            highest = bound;
        }
    }
    return inside;
}

static bool is_affected(const json_t *entry, const char *text)
{
    const json_t *versions = json_object_get(entry, "versions"), *ranges = json_object_get(entry, "ranges"),
                 *item;
    struct semver version;
    if (!semver_parse(text, &version) || (!json_array_size(versions) && !json_array_size(ranges)))
        return true;
    size_t index;
    json_array_foreach (versions, index, item)
        if (str_equal(json_string_value(item), text))
            return true;
    json_array_foreach (ranges, index, item)
        if (!str_equal(json_text(item, "type"), "GIT") && is_in_range(item, &version))
            return true;
    return false;
}

void osv_dump_find(const json_t *dump, const char *name, const char *version, json_t *found)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(dump, name), index, entry)
        if (is_affected(entry, version))
            add_found(found, name, version, json_text(entry, "id"));
}
