#include "policy/expected.h"

#include "base/str.h"
#include "policy/anchor.h"
#include "policy/host.h"
#include "policy/shape.h"

#include <string.h>

const char *expected_kind_name(enum expected_kind kind)
{
    static const char *const names[EXPECTED_KINDS] = {"read", "write", "hosts"};
    return names[kind];
}

static const char *why_no_path(const char *path)
{
    enum anchor anchor;
    if (path[0] != '/' && !anchor_split(path, &anchor) && !str_starts(path, EXPECTED_TMP) &&
        !str_starts(path, EXPECTED_ABOVE))
        return "a path starts with $project/, $git/, $modules/, $dep/NAME/, $home/, " EXPECTED_TMP
               ", " EXPECTED_ABOVE " or /";
    const char *fault = str_equal(strchr(path, '/'), "/.") ? NULL : anchor_why_malformed(path);
    if (fault)
        return fault;
    return strchr(path, '*') ? "there are no wildcards. A final \"/\" covers all in a directory" : NULL;
}

static const char *why_no_host(const char *item)
{
    const char *host = str_after(item, "udp://") ?: str_after(item, "tcp://") ?: item;
    struct error err; /* the clause below names the forms */
    auto_free char *canonical = host_canonical(host, &err);
    return str_equal(canonical, host) || str_equal(item, "udp://*")
               ? NULL
               : "write a host as example.com, example.com:8443 or udp://192.0.2.1:53, in lower case";
}

const char *expected_why_invalid(enum expected_kind kind, const char *item)
{
    if (kind == EXPECTED_HOSTS)
        return why_no_host(item);
    if (str_equal(item, EXPECTED_PACKAGES))
        return kind == EXPECTED_READ ? NULL : "that is only for \"read\"";
    return why_no_path(item);
}

static bool check_list(const json_t *list, enum expected_kind kind, const char *place, struct error *err)
{
    if (json_array_size(list) > EXPECTED_MOST)
        return error_input(err, "%s: has more than %d items", place, EXPECTED_MOST);
    for (size_t i = 0; i < json_array_size(list); i++) {
        auto_free char *inner = str_format("%s[%zu]", place, i);
        if (!shape_is(json_array_get(list, i), JSON_STRING, inner, err))
            return false;
        const char *item = json_string_value(json_array_get(list, i)),
                   *why = expected_why_invalid(kind, item);
        if (why)
            return error_input(err, "%s: cannot ignore \"%.300s\": %s", inner, item, why);
    }
    return true;
}

bool expected_check(const json_t *value, const char *place, struct error *err)
{
    if (!shape_keys(value, "read, write, hosts", place, err))
        return false;
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        const char *key = expected_kind_name(kind);
        auto_free char *inner = shape_place(place, key);
        if (!shape_optional(value, key, JSON_ARRAY, place, err) ||
            !check_list(json_object_get(value, key), kind, inner, err))
            return false;
    }
    return true;
}

void expected_add_json(struct expected *expected, const json_t *value)
{
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        json_to_strv(json_object_get(value, expected_kind_name(kind)), &expected->of[kind]);
        strv_sort_unique(&expected->of[kind]);
    }
}

json_t *expected_to_json(const struct expected *expected)
{
    json_t *value = expected_count(expected) ? json_object() : NULL;
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        auto_strv struct strv items = {0};
        strv_add_all(&items, &expected->of[kind]);
        strv_sort_unique(&items);
        if (items.count)
            json_object_set_new(value, expected_kind_name(kind), json_from_strv(&items));
    }
    return value;
}

size_t expected_count(const struct expected *expected)
{
    size_t count = 0;
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++)
        count += expected->of[kind].count;
    return count;
}

const char *expected_find(const struct expected *expected, enum expected_kind kind, const struct strv *forms)
{
    strv_foreach (item, &expected->of[kind])
        strv_foreach (form, forms)
            if (str_ends(item, "/") ? anchor_covers(item, form) : str_equal(item, form))
                return item;
    return NULL;
}

bool expected_includes(const struct expected *expected, const struct expected *part)
{
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++)
        strv_foreach (item, &part->of[kind])
            if (!strv_has(&expected->of[kind], item))
                return false;
    return true;
}

void expected_free(struct expected *expected)
{
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++)
        strv_free(&expected->of[kind]);
}
