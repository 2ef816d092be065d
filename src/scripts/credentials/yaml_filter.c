#include "scripts/credentials/yaml_filter.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "scripts/credentials/credential_table.h"

#include <string.h>
#include <yaml.h>

/* Loading takes time by the square of the anchors, and dumping can recurse through each. */
enum {
    MOST_ANCHORS = 1000,
    MOST_VALUE_BYTES = 2 << 20,
};

struct pruning {
    yaml_document_t document;
    bool *dropped; /* by a node's id */
    size_t bytes;  /* of the values that have been judged */
    struct filtered *filtered;
};

static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static void judge(struct pruning *pruning, const char *key, int id, bool top_level)
{
    yaml_node_t *node = yaml_document_get_node(&pruning->document, id);
    const char *value = text_of(node);
    /* An alias lets a small file use one long value many times. */
    pruning->bytes += value ? node->data.scalar.length : 0;
    if (pruning->dropped[id] || pruning->bytes > MOST_VALUE_BYTES) {
        pruning->dropped[id] = pruning->filtered->withholds = true;
        return;
    }
    auto_free char *shown = filtered_value(pruning->filtered, key, value ?: "", top_level);
    pruning->dropped[id] = !shown || (!value && credential_table_lists(CREDENTIAL_LOGIN, key));
    pruning->filtered->withholds |= pruning->dropped[id];
    if (shown && value && !str_equal(shown, value)) {
        free(node->data.scalar.value);
        node->data.scalar.length = strlen(shown);
        node->data.scalar.value = (yaml_char_t *)TAKE(shown);
    }
}

static void judge_members(struct pruning *pruning, const yaml_node_t *node, bool top_level)
{
    if (node->type == YAML_SEQUENCE_NODE)
        for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top; item++)
            judge(pruning, "", *item, false);
    if (node->type != YAML_MAPPING_NODE)
        return;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++)
        judge(pruning, text_of(yaml_document_get_node(&pruning->document, pair->key)) ?: "", pair->value,
              top_level);
}

static void remove_members(const struct pruning *pruning, yaml_node_t *node)
{
    if (node->type == YAML_SEQUENCE_NODE) {
        int *kept = node->data.sequence.items.start;
        for (const int *item = kept; item < node->data.sequence.items.top; item++)
            if (!pruning->dropped[*item])
                *kept++ = *item;
        node->data.sequence.items.top = kept;
    } else if (node->type == YAML_MAPPING_NODE) {
        yaml_node_pair_t *kept = node->data.mapping.pairs.start;
        for (const yaml_node_pair_t *pair = kept; pair < node->data.mapping.pairs.top; pair++)
            if (!pruning->dropped[pair->key] && !pruning->dropped[pair->value])
                *kept++ = *pair;
        node->data.mapping.pairs.top = kept;
    }
}

static int add_output(void *text, unsigned char *bytes, size_t length)
{
    buffer_add(text, bytes, length);
    return 1;
}

/* Dumping frees the document. */
static void prune_and_dump(struct pruning *pruning)
{
    yaml_node_t *first = pruning->document.nodes.start, *end = pruning->document.nodes.top;
    auto_free bool *dropped = pruning->dropped = mem_alloc((size_t)(end - first) + 1, sizeof *dropped);
    for (const yaml_node_t *node = first; node < end; node++)
        judge_members(pruning, node, node == first);
    for (yaml_node_t *node = first; node < end; node++)
        remove_members(pruning, node);
    AUTO(yaml_emitter_delete) yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        abort();
    yaml_emitter_set_output(&emitter, add_output, &pruning->filtered->text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    if (!yaml_emitter_dump(&emitter, &pruning->document) || !yaml_emitter_flush(&emitter)) {
        buffer_free(&pruning->filtered->text);
        pruning->filtered->withholds = true;
    }
}

/* yaml_parse bounds the depth, which libyaml's loader does not. */
static bool is_safe_to_load(const char *text)
{
    size_t marks = 0;
    for (const char *at = text; (at = strpbrk(at, "&*")); at++)
        marks += (at == text || !strchr("\"'/*", at[-1])) && !strchr(" \t\r\n\"'/*", at[1]);
    struct error unread;
    auto_json json_t *parsed = marks <= MOST_ANCHORS ? yaml_parse("", text, strlen(text), &unread) : NULL;
    return parsed;
}

void yaml_filter(const char *text, struct filtered *filtered)
{
    AUTO(yaml_parser_delete) yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        abort();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    struct pruning pruning = {.filtered = filtered};
    if (!is_safe_to_load(text) || !yaml_parser_load(&parser, &pruning.document)) {
        filtered->withholds = true;
        return;
    }
    if (yaml_document_get_root_node(&pruning.document))
        prune_and_dump(&pruning);
    else
        yaml_document_delete(&pruning.document);
    /* Only the first document is shown. */
    AUTO(yaml_document_delete) yaml_document_t next = {0};
    filtered->withholds |= !yaml_parser_load(&parser, &next) || yaml_document_get_root_node(&next);
    for (const char *at = text; (at = strchr(at, '#')); at += strcspn(at, "\r\n"))
        filtered_drop_comment(filtered, at, strcspn(at, "\r\n"));
}
