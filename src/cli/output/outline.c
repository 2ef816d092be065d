#include "cli/output/outline.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"

#include <string.h>

static void add_escaped(struct buffer *text, const char *raw)
{
    auto_free char *escaped = text_escape(raw, strlen(raw), TEXT_LINE);
    buffer_adds(text, escaped);
}

static void add_command(struct buffer *text, const json_t *argv)
{
    auto_strv struct strv words = {0};
    json_to_strv(argv, &words);
    strv_foreach (word, &words) {
        auto_free char *quoted = text_shell_word(word);
        buffer_addf(text, " %s", quoted);
    }
    buffer_adds(text, "\n");
}

/* Goes on from the end of "key:" or "-". */
static void add_value(struct buffer *text, json_t *value, int indent)
{
    if (json_object_size(value)) {
        buffer_adds(text, "\n");
        outline_add(text, value, indent);
    } else if (json_array_size(value)) {
        buffer_adds(text, "\n");
        size_t index;
        json_t *item;
        json_array_foreach (value, index, item) {
            const size_t start = text->length;
            if (json_object_size(item)) {
                outline_add(text, item, indent + 2);
                text->data[start + (size_t)indent] = '-';
            } else {
                buffer_addf(text, "%*s-", indent, "");
                add_value(text, item, indent + 2);
            }
        }
    } else {
        auto_free char *dumped = json_is_string(value) ? NULL : mem_check(json_dumps(value, JSON_ENCODE_ANY));
        buffer_adds(text, " ");
        add_escaped(text, dumped ? dumped : json_string_value(value));
        buffer_adds(text, "\n");
    }
}

void outline_add(struct buffer *text, json_t *object, int indent)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        buffer_addf(text, "%*s", indent, "");
        add_escaped(text, key);
        buffer_adds(text, ":");
        if (str_equal(key, "argv") && json_is_array(value))
            add_command(text, value);
        else
            add_value(text, value, indent + 2);
    }
}
