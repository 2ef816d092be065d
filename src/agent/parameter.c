#include "agent/parameter.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "policy/host.h"
#include "policy/shape.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

static bool fits_pattern(const json_t *parameter, const char *text, struct error *err)
{
    const char *pattern = json_text(parameter, "pattern");
    return !pattern || fnmatch(pattern, text, 0) == 0 || error_input(err, "it must match %s", pattern);
}

static bool is_listed(const json_t *parameter, const char *text, struct error *err)
{
    auto_strv struct strv values = {0};
    json_to_strv(json_object_get(parameter, "values"), &values);
    auto_free char *all = strv_join(&values, ", ");
    return !values.count || strv_has(&values, text) || error_input(err, "it must be one of: %s", all);
}

static char *read_string(const json_t *parameter, const json_t *value, struct error *err)
{
    const char *text = json_string_value(value);
    return fits_pattern(parameter, text, err) && is_listed(parameter, text, err) ? str_copy(text) : NULL;
}

static char *read_integer(const json_t *parameter, const json_t *value, struct error *err)
{
    const json_t *least = json_object_get(parameter, "minimum"),
                 *most = json_object_get(parameter, "maximum");
    const json_int_t number = json_integer_value(value);
    if (least && number < json_integer_value(least))
        error_input(err, "it must be at least %lld", json_integer_value(least));
    else if (most && number > json_integer_value(most))
        error_input(err, "it must be at most %lld", json_integer_value(most));
    else
        return str_format("%lld", number);
    return NULL;
}

static char *read_path(const json_t *parameter, const json_t *value, struct error *err)
{
    const char *typed = json_string_value(value);
    auto_free char *path = str_copy(typed), *plain = text_escape(typed, strlen(typed), TEXT_LINE);
    if (!path_stays_inside(typed) || strlen(typed) >= PATH_MAX) {
        error_input(err, "it must be a relative path below the current directory, with no \"..\"");
        return NULL;
    }
    path_clean(path);
    if (!str_equal(plain, typed))
        error_input(err, "a path may hold no control or hidden character");
    else if (path[0] == '-')
        error_input(err, "a path may not start with \"-\", since it would pass for an option");
    else if (fits_pattern(parameter, path, err))
        return TAKE(path);
    return NULL;
}

static char *read_host(const json_t *parameter, const json_t *value, struct error *err)
{
    auto_free char *host = host_canonical(json_string_value(value), err);
    return host && is_listed(parameter, host, err) ? TAKE(host) : NULL;
}

static const struct type {
    const char *name, *keys, *hint;
    json_type json;
    char *(*read)(const json_t *parameter, const json_t *value, struct error *err);
} types[] = {
    {"string", "type, description, pattern", NULL, JSON_STRING, read_string},
    {"integer", "type, description, minimum, maximum", NULL, JSON_INTEGER, read_integer},
    {"enum", "type, description, values", NULL, JSON_STRING, read_string},
    {"path", "type, description, pattern", "A relative path", JSON_STRING, read_path},
    {"host", "type, description, values", "HOST or HOST:PORT", JSON_STRING, read_host},
};

bool parameter_is(const json_t *parameter, const char *type)
{
    return str_equal(json_text(parameter, "type"), type);
}

static const struct type *type_of(const json_t *parameter)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (parameter_is(parameter, types[i].name))
            return &types[i];
    return NULL;
}

static bool check_values(json_t *parameter, const char *place, struct error *err)
{
    json_t *values = json_object_get(parameter, "values"), *value;
    if ((values || parameter_is(parameter, "enum")) && !json_array_size(values))
        return error_input(err, "%s.values: must be an array of one string or more", place);
    size_t index;
    json_array_foreach (values, index, value) {
        auto_free char *inner = str_format("%s.values[%zu]", place, index);
        if (!shape_is(value, JSON_STRING, inner, err))
            return false;
        if (!parameter_is(parameter, "host"))
            continue;
        auto_free char *host = host_canonical(json_string_value(value), err);
        if (!host)
            return error_wrap(err, "%s", inner);
        json_string_set(value, host);
    }
    return true;
}

bool parameter_check(json_t *parameter, const char *place, struct error *err)
{
    if (!shape_is(parameter, JSON_OBJECT, place, err))
        return false;
    const struct type *type = type_of(parameter);
    if (!type)
        return error_input(err, "%s.type: must be string, integer, enum, path or host", place);
    if (!shape_keys(parameter, type->keys, place, err) ||
        !shape_optional(parameter, "description", JSON_STRING, place, err) ||
        !shape_optional(parameter, "pattern", JSON_STRING, place, err) ||
        !shape_optional(parameter, "minimum", JSON_INTEGER, place, err) ||
        !shape_optional(parameter, "maximum", JSON_INTEGER, place, err))
        return false;
    const json_t *least = json_object_get(parameter, "minimum"),
                 *most = json_object_get(parameter, "maximum");
    if (least && most && json_integer_value(least) > json_integer_value(most))
        return error_input(err, "%s: the minimum is above the maximum", place);
    return check_values(parameter, place, err);
}

json_t *parameter_schema(const json_t *parameter)
{
    const struct type *type = type_of(parameter);
    const char *said = json_text(parameter, "description") ? json_text(parameter, "description") : type->hint;
    const char *pattern = json_text(parameter, "pattern");
    auto_free char *description =
        pattern ? str_format("%s (matching the glob %s)", said ? said : "Text", pattern) : str_copy(said);
    return json_pack("{ss ss* sO* sO* sO*}", "type", type->json == JSON_INTEGER ? "integer" : "string",
                     "description", description, "enum", json_object_get(parameter, "values"), "minimum",
                     json_object_get(parameter, "minimum"), "maximum", json_object_get(parameter, "maximum"));
}

char *parameter_read(const json_t *parameter, const json_t *value, struct error *err)
{
    const struct type *type = type_of(parameter);
    if (!shape_is(value, type->json, "the value", err))
        return NULL;
    if (json_string_length(value) <= PARAMETER_MOST_BYTES)
        return type->read(parameter, value, err);
    error_input(err, "it is longer than the limit of %d bytes", PARAMETER_MOST_BYTES);
    return NULL;
}
