#include "managers/formats/yaml.h"

#include "base/str.h"
#include "managers/formats/lockfile.h"
#include "os/file.h"

#include <string.h>
#include <yaml.h>

enum {
    MOST_DEPTH = 64
};

struct source {
    const char *name, *bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors;
    bool entries_only;
    int entry_depth; /* of the entries in the top member that is being read */
};

static void source_free(struct source *source)
{
    yaml_event_delete(&source->event);
    yaml_parser_delete(&source->parser);
    json_decref(source->anchors);
}

static bool fail_at(const struct source *source, yaml_mark_t mark, const char *cause, struct error *err)
{
    return error_input(err, "%s:%zu:%zu: %s", source->name, mark.line + 1, mark.column + 1, cause);
}

static bool advance(struct source *source, struct error *err)
{
    yaml_event_delete(&source->event);
    if (yaml_parser_parse(&source->parser, &source->event))
        return true;
    yaml_mark_t mark = source->parser.problem_mark;
    /* For a bad encoding, libyaml gives only the offset. */
    for (size_t i = 0; source->parser.error == YAML_READER_ERROR && i < source->parser.problem_offset; i++) {
        mark.line += source->bytes[i] == '\n';
        mark.column = source->bytes[i] == '\n' ? 0 : mark.column + 1;
    }
    return fail_at(source, mark, source->parser.problem ? source->parser.problem : "not YAML", err);
}

/* libyaml has checked the encoding. */
static json_t *scalar(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string_nocheck(text);
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return json_boolean(strcasecmp(text, "true") == 0);
    return !text[0] || str_equal(text, "~") || str_equal(text, "null") ? json_null()
                                                                       : json_string_nocheck(text);
}

/* Yarn's entries are the top members. pnpm's are in two of them. */
static int entry_depth_in(const char *key)
{
    return str_equal(key, "packages") || str_equal(key, "snapshots") ? 2 : 1;
}

static json_t *take_node(struct source *source, int depth, struct error *err);

static bool take_items(struct source *source, json_t *collection, int depth, struct error *err)
{
    const yaml_event_t *event = &source->event;
    while (advance(source, err)) {
        if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT)
            return true;
        auto_free char *key = NULL;
        if (json_is_object(collection)) {
            if (event->type != YAML_SCALAR_EVENT)
                return fail_at(source, event->start_mark, "a key must be plain text", err);
            key = str_copy((const char *)event->data.scalar.value);
            if (!depth)
                source->entry_depth = entry_depth_in(key);
            if (!advance(source, err))
                return false;
        }
        auto_json json_t *value = take_node(source, depth + 1, err);
        if (!value)
            return false;
        if (!key)
            json_array_append(collection, value);
        else if (str_equal(key, "<<"))
            json_object_update_missing(collection, value);
        else if (!source->entries_only || depth != source->entry_depth || !lockfile_is_group(key))
            json_object_set_nocheck(collection, key, value);
    }
    return false;
}

/* The node that starts at the current event. An alias shares its anchor's value, so it takes no memory. */
static json_t *take_node(struct source *source, int depth, struct error *err)
{
    const yaml_event_t *event = &source->event;
    if (depth > MOST_DEPTH) {
        fail_at(source, event->start_mark, "nested too deeply", err);
        return NULL;
    }
    if (event->type == YAML_ALIAS_EVENT) {
        json_t *known = json_object_get(source->anchors, (const char *)event->data.alias.anchor);
        if (!known)
            fail_at(source, event->start_mark, "an alias with no anchor before it", err);
        return json_incref(known);
    }
    const bool is_scalar = event->type == YAML_SCALAR_EVENT,
               is_mapping = event->type == YAML_MAPPING_START_EVENT;
    auto_free char *anchor = str_copy((const char *)(is_scalar    ? event->data.scalar.anchor
                                                     : is_mapping ? event->data.mapping_start.anchor
                                                                  : event->data.sequence_start.anchor));
    auto_json json_t *node = is_scalar ? scalar(event) : is_mapping ? json_object() : json_array();
    if (!is_scalar && !take_items(source, node, depth, err))
        return NULL;
    if (anchor)
        json_object_set(source->anchors, anchor, node);
    return TAKE(node);
}

static json_t *parse(const char *name, const char *bytes, size_t length, bool entries_only, struct error *err)
{
    AUTO(source_free)
    struct source source = {
        .name = name, .bytes = bytes, .anchors = json_object(), .entries_only = entries_only};
    if (!yaml_parser_initialize(&source.parser))
        abort();
    yaml_parser_set_input_string(&source.parser, (const unsigned char *)bytes, length);
    auto_json json_t *last = NULL;
    while (advance(&source, err)) {
        if (source.event.type == YAML_STREAM_END_EVENT)
            return json_is_object(last) ? TAKE(last) : json_object();
        if (source.event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (!advance(&source, err))
            return NULL;
        const yaml_mark_t start = source.event.start_mark;
        json_decref(last);
        last = take_node(&source, 0, err);
        if (!last)
            return NULL;
        if (!json_is_object(last) && !json_is_null(last)) {
            fail_at(&source, start, "expected \"key: value\"", err);
            return NULL;
        }
    }
    return NULL;
}

json_t *yaml_parse(const char *name, const char *bytes, size_t length, struct error *err)
{
    return parse(name, bytes, length, false, err);
}

json_t *yaml_parse_entries(const char *name, const char *bytes, size_t length, struct error *err)
{
    return parse(name, bytes, length, true, err);
}

json_t *yaml_read_settings(const char *dir, const char *name, struct error *err)
{
    json_t *settings = lockfile_read(dir, name, yaml_parse, err);
    return settings || err->code != ENOENT ? settings : json_object();
}
