#include "managers/formats/json_members.h"

#include "base/str.h"

#include <string.h>

struct cursor {
    const char *at, *end;
    const char *field;
    json_members_visitor *visit;
    void *context;
    bool visit_failed;
};

static void skip_blanks(struct cursor *cursor)
{
    while (cursor->at < cursor->end && *cursor->at && strchr(" \t\r\n", *cursor->at))
        cursor->at++;
}

static bool take_punctuation(struct cursor *cursor, char mark)
{
    skip_blanks(cursor);
    const bool there = cursor->at < cursor->end && *cursor->at == mark;
    cursor->at += there;
    return there;
}

static json_t *take_value(struct cursor *cursor)
{
    json_error_t stop;
    json_t *value = json_loadb(cursor->at, (size_t)(cursor->end - cursor->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &stop);
    if (value)
        cursor->at += stop.position;
    return value;
}

/* Parses the members after a "{": the whole object's into `outer`, or with no `outer` the field's. */
static bool take_members(struct cursor *cursor, json_t *outer, struct error *err)
{
    if (take_punctuation(cursor, '}'))
        return true;
    do {
        auto_json json_t *name = take_value(cursor);
        const char *key = json_string_value(name);
        if (!key || !take_punctuation(cursor, ':'))
            return false;
        const bool large = outer && str_equal(key, cursor->field) && take_punctuation(cursor, '{');
        auto_json json_t *value = large ? json_object() : take_value(cursor);
        if (!value || (large && !take_members(cursor, NULL, err)))
            return false;
        if (outer)
            json_object_set(outer, key, value);
        else if (cursor->visit)
            cursor->visit_failed = !cursor->visit(cursor->context, key, value, err);
    } while (!cursor->visit_failed && take_punctuation(cursor, ','));
    return !cursor->visit_failed && take_punctuation(cursor, '}');
}

json_t *json_members_parse(const char *name, const char *bytes, size_t length, const char *field,
                           json_members_visitor *visit, void *context, struct error *err)
{
    const size_t mark = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    struct cursor cursor = {bytes + mark, bytes + length, field, visit, context, false};
    auto_json json_t *outer = json_object();
    if (take_punctuation(&cursor, '{') && take_members(&cursor, outer, err)) {
        skip_blanks(&cursor);
        if (cursor.at == cursor.end)
            return TAKE(outer);
    }
    if (cursor.visit_failed)
        return NULL;
    /* Parsing the whole text gives the error's line and column. */
    auto_json json_t *whole = json_parse(name, bytes, length, 0, err);
    if (whole)
        error_input(err, "%s:1:1: expected an object", name);
    return NULL;
}
