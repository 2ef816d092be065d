#include "policy/shape.h"

#include "base/str.h"

#include <string.h>

char *shape_place(const char *place, const char *key)
{
    const size_t letters = strspn(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (letters && !key[letters])
        return str_format("%s.%.220s", place, key);
    return str_format("%s[\"%.220s\"]", *place ? place : ".", key);
}

bool shape_is(const json_t *value, json_type type, const char *place, struct error *err)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array",
        [JSON_STRING] = "a string",  [JSON_INTEGER] = "a whole number",
        [JSON_REAL] = "a fraction",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    if (!value)
        return error_input(err, "%s: is missing, and must be %s", place, names[type]);
    return json_typeof(value) == type ||
           error_input(err, "%s: must be %s, not %s", *place ? place : "the top level", names[type],
                       names[json_typeof(value)]);
}

bool shape_required(const json_t *object, const char *key, json_type type, const char *place,
                    struct error *err)
{
    auto_free char *inner = shape_place(place, key);
    return shape_is(json_object_get(object, key), type, inner, err);
}

bool shape_optional(const json_t *object, const char *key, json_type type, const char *place,
                    struct error *err)
{
    return !json_object_get(object, key) || shape_required(object, key, type, place, err);
}

void shape_list_keys(const json_t *object, struct strv *keys)
{
    json_t *readable = (json_t *)object; /* jansson's iterators change nothing, but take no const */
    for (void *at = json_object_iter(readable); at; at = json_object_iter_next(readable, at))
        strv_add(keys, json_object_iter_key(at));
}

static bool is_listed(const char *key, const char *keys)
{
    for (size_t length; *keys; keys += length + strspn(keys + length, ", ")) {
        length = strcspn(keys, ",");
        if (strlen(key) == length && strncmp(key, keys, length) == 0)
            return true;
    }
    return false;
}

bool shape_keys(const json_t *value, const char *keys, const char *place, struct error *err)
{
    if (!shape_is(value, JSON_OBJECT, place, err))
        return false;
    auto_strv struct strv found = {0};
    shape_list_keys(value, &found);
    strv_foreach (key, &found) {
        if (!is_listed(key, keys)) {
            auto_free char *inner = shape_place(place, key);
            return error_input(err, "%s: unknown key. The keys here are: %s", inner, keys);
        }
    }
    return true;
}
