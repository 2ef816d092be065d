#include "base/json.h"

#include "base/str.h"
#include "base/text.h"

#include <string.h>

json_t *json_parse(const char *name, const char *bytes, size_t length, size_t flags, struct error *err)
{
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        error_input(err, "%s:1:1: the file is UTF-16. Save it as UTF-8", name);
        return NULL;
    }
    const size_t mark = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *value = json_loadb(bytes + mark, length - mark, flags, &cause);
    if (!value && json_error_code(&cause) == json_error_invalid_utf8)
        error_input(err, "%s:%d:%d: %s. Save the file as UTF-8", name, cause.line, cause.column, cause.text);
    else if (!value && str_equal(cause.text, "'[' or '{' expected near end of file"))
        error_input(err, "%s:1:1: the file is empty", name);
    else if (!value && str_ends(cause.text, "near '/'"))
        error_input(err, "%s:%d:%d: JSON has no comments", name, cause.line, cause.column);
    else if (!value)
        error_input(err, "%s:%d:%d: %s", name, cause.line, cause.column, cause.text);
    return value;
}

const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *json_from_bytes(const char *bytes)
{
    if (!bytes)
        return json_null();
    auto_free char *text = text_escape(bytes, strlen(bytes), TEXT_UTF8);
    return json_string(text);
}

json_t *json_from_strv(const struct strv *list)
{
    json_t *array = json_array();
    strv_foreach (text, list)
        json_array_append_new(array, json_from_bytes(text));
    return array;
}

void json_to_strv(const json_t *array, struct strv *list)
{
    size_t index;
    const json_t *value;
    json_array_foreach (array, index, value)
        if (json_is_string(value))
            strv_add(list, json_string_value(value));
}
