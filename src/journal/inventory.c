#include "journal/inventory.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

#define HEADING "stockade inventory 1\n"
#define HEX_DIGITS "0123456789abcdef"

enum {
    BLOCK_BYTES = 4096, /* a block ends with the first name that takes it past this */
    MOST_FIELD_BYTES = 1024,
    MOST_FOUND = 1024,
    MOST_READ_BYTES = 16 << 20, /* of the index, and of a block */
};

enum field {
    FIELD_NAME,
    FIELD_VERSION,
    FIELD_ALIAS,
    FIELD_ORIGIN,
    FIELD_CHECKSUM,
    FIELD_SCRIPTS,
    FIELDS,
    FIELD_CLAIMED_NAME = FIELDS,
    FIELD_CLAIMED_VERSION,
    FIELDS_WITH_CLAIM,
};

enum index_field {
    INDEX_FIRST_NAME,
    INDEX_BYTES,
    INDEX_HASH,
    INDEX_FIELDS,
};

static void add_field(struct buffer *line, const char *text, const char *after)
{
    const size_t length = text ? strnlen(text, MOST_FIELD_BYTES) : 0;
    size_t plain = 0;
    while (plain < length && text[plain] >= ' ' && text[plain] <= '~')
        plain++;
    buffer_add(line, text, plain);
    if (plain < length) {
        auto_free char *escaped = text_escape(text + plain, length - plain, TEXT_LINE);
        buffer_adds(line, escaped);
    }
    buffer_adds(line, after);
}

static void add_line(struct inventory *inventory, const char *alias, const struct inventory_package *package)
{
    auto_buffer struct buffer line = {0};
    if (alias)
        add_field(&line, alias, "\t");
    const char *const fields[] = {package->name, package->version, package->alias, package->origin,
                                  package->checksum};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_field(&line, fields[i], "\t");
    add_field(&line, package->has_scripts ? "scripts" : "-", package->claimed_name ? "\t" : "\n");
    if (package->claimed_name) {
        add_field(&line, package->claimed_name, "\t");
        add_field(&line, package->claimed_version, "\n");
    }
    strv_add(&inventory->lines, buffer_text(&line));
}

void inventory_add_alias(struct inventory *inventory, const char *alias,
                         const struct inventory_package *package)
{
    if (alias && !str_equal(alias, package->name))
        add_line(inventory, alias, package);
}

void inventory_add(struct inventory *inventory, const struct inventory_package *package)
{
    add_line(inventory, NULL, package);
    inventory_add_alias(inventory, package->alias, package);
    inventory_add_alias(inventory, package->claimed_name, package);
}

char *inventory_label(const char *name, const char *version)
{
    struct buffer label = {0};
    add_field(&label, name, "@");
    add_field(&label, version, "");
    return buffer_take(&label);
}

static bool have_same_name(const char *line, const char *other)
{
    return strncmp(line, other, strcspn(line, "\t") + 1) == 0;
}

/* No field has a character below the tab's, so lines sort as their first fields do. */
void inventory_finish(struct inventory *inventory)
{
    struct strv *lines = &inventory->lines;
    struct buffer *text = &inventory->text;
    auto_buffer struct buffer body = {0};
    strv_sort_unique(lines);
    buffer_adds(text, HEADING);
    for (size_t i = 0, start = 0; i < lines->count; i++) {
        buffer_adds(&body, lines->items[i]);
        const size_t length = body.length - start;
        if (i + 1 < lines->count &&
            (length < BLOCK_BYTES || have_same_name(lines->items[i], lines->items[i + 1])))
            continue;
        const char *block = body.data + start;
        buffer_addf(text, "%.*s\t%zu\t%s\n", (int)strcspn(block, "\t"), block, length,
                    hash_bytes(block, length).hex);
        start = body.length;
    }
    buffer_adds(text, "\n");
    inventory->ref.index = hash_bytes(text->data, text->length);
    inventory->ref.index_bytes = text->length;
    buffer_add(text, body.data, body.length);
    inventory->ref.whole = hash_bytes(text->data, text->length);
    inventory->ref.bytes = text->length;
    strv_free(lines);
}

void inventory_free(struct inventory *inventory)
{
    strv_free(&inventory->lines);
    buffer_free(&inventory->text);
    *inventory = (struct inventory){0};
}

json_t *inventory_ref_to_json(const struct inventory_ref *ref)
{
    return json_pack("{ss sI ss sI}", "sha256", ref->whole.hex, "bytes", (json_int_t)ref->bytes, "index",
                     ref->index.hex, "indexBytes", (json_int_t)ref->index_bytes);
}

static bool read_hash(const char *text, struct hash *hash)
{
    const size_t digits = sizeof hash->hex - 1;
    if (!text || strspn(text, HEX_DIGITS) != digits || text[digits])
        return false;
    memcpy(hash->hex, text, sizeof hash->hex);
    return true;
}

bool inventory_ref_from_json(const json_t *value, struct inventory_ref *ref, struct error *err)
{
    const json_int_t bytes = json_integer_value(json_object_get(value, "bytes")),
                     index_bytes = json_integer_value(json_object_get(value, "indexBytes"));
    *ref = (struct inventory_ref){.bytes = (uint64_t)bytes, .index_bytes = (uint64_t)index_bytes};
    return (read_hash(json_text(value, "sha256"), &ref->whole) &&
            read_hash(json_text(value, "index"), &ref->index) && index_bytes > 0 && index_bytes <= bytes) ||
           error_set(err, "the record does not name an inventory");
}

struct part {
    uint64_t offset, bytes;
    struct hash hash;
};

/* Whole lines, with no NUL among them. The caller frees. */
static char *read_part(int fd, const struct part *part, struct error *err)
{
    if (part->bytes > MOST_READ_BYTES) {
        error_set(err, "a part of it is larger than %d bytes", MOST_READ_BYTES);
        return NULL;
    }
    auto_free char *text = mem_alloc(part->bytes + 1, 1);
    const ssize_t got = TEMP_FAILURE_RETRY(pread(fd, text, part->bytes, (off_t)part->offset));
    if (got < 0)
        error_errno(err, "read");
    else if (!str_equal(hash_bytes(text, (size_t)got).hex, part->hash.hex))
        error_set(err, "its bytes are not those that were signed");
    else if (strlen(text) != part->bytes || !str_ends(text, "\n"))
        error_set(err, "it is not lines of text");
    else
        return TAKE(text);
    return NULL;
}

/* Cuts the line at `*rest` into fields, and moves past it. Gives their count, or 0 if it is over `most`. */
static size_t split_line(char **rest, char **fields, size_t most)
{
    char *line = strsep(rest, "\n");
    size_t count = 0;
    while (line && count < most)
        fields[count++] = strsep(&line, "\t");
    return line ? 0 : count;
}

/* The last block that does not start after the name, or else the first. An empty inventory has none. */
static bool find_block(char *index, const struct inventory_ref *ref, const char *name, struct part *block,
                       struct error *err)
{
    if (!str_starts(index, HEADING))
        return error_set(err, "it is of a format that this Stockade does not read. Upgrade Stockade");
    uint64_t offset = ref->index_bytes, bytes;
    const char *hash = NULL;
    for (char *rest = index + strlen(HEADING), *fields[INDEX_FIELDS]; !str_equal(rest, "\n");
         offset += bytes) {
        if (split_line(&rest, fields, INDEX_FIELDS) != INDEX_FIELDS ||
            !str_to_number(fields[INDEX_BYTES], ref->bytes - offset, &bytes) || !bytes)
            return error_set(err, "its index is malformed");
        if (!hash || strcmp(fields[INDEX_FIRST_NAME], name) <= 0) {
            *block = (struct part){.offset = offset, .bytes = bytes};
            hash = fields[INDEX_HASH];
        }
    }
    return (offset == ref->bytes && (!hash || read_hash(hash, &block->hash))) ||
           error_set(err, "its index is malformed");
}

static json_t *optional(const char *field)
{
    return json_from_bytes(*field ? field : NULL);
}

/* A line that is filed under another name than the package's has that as one more field, in front. */
static json_t *line_to_json(char *const *fields, size_t count)
{
    const bool claims = count >= FIELDS_WITH_CLAIM;
    char *const *field = fields + count - (claims ? FIELDS_WITH_CLAIM : FIELDS);
    const bool by_alias = field != fields && !(claims && str_equal(fields[0], field[FIELD_CLAIMED_NAME]));
    return json_pack("{so so so so so sb so*}", "name", json_from_bytes(field[FIELD_NAME]), "version",
                     optional(field[FIELD_VERSION]), "alias",
                     optional(by_alias ? fields[0] : field[FIELD_ALIAS]), "origin",
                     optional(field[FIELD_ORIGIN]), "checksum", optional(field[FIELD_CHECKSUM]), "hasScripts",
                     !str_equal(field[FIELD_SCRIPTS], "-"), "claims",
                     claims ? json_pack("{so so}", "name", json_from_bytes(field[FIELD_CLAIMED_NAME]),
                                        "version", optional(field[FIELD_CLAIMED_VERSION]))
                            : NULL);
}

static bool search_block(char *block, const char *name, json_t *found, struct error *err)
{
    for (char *rest = block, *fields[FIELDS_WITH_CLAIM + 1]; *rest;) {
        const size_t count = split_line(&rest, fields, COUNT_OF(fields));
        if (count < FIELDS)
            return error_set(err, "a line of it is malformed");
        if (!str_equal(fields[0], name))
            continue;
        if (json_array_size(found) == MOST_FOUND)
            return error_set(err, "it lists the name more than %d times", MOST_FOUND);
        json_array_append_new(found, line_to_json(fields, count));
    }
    return true;
}

json_t *inventory_find(int fd, const struct inventory_ref *ref, const char *name, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || (uint64_t)status.st_size != ref->bytes) {
        error_set(err, "its size is not the one that was signed");
        return NULL;
    }
    auto_buffer struct buffer spelled = {0};
    add_field(&spelled, name, "");
    auto_free char *index = read_part(fd, &(struct part){0, ref->index_bytes, ref->index}, err);
    struct part part = {0};
    if (!index || !find_block(index, ref, buffer_text(&spelled), &part, err))
        return NULL;
    auto_json json_t *found = json_array();
    auto_free char *block = part.bytes ? read_part(fd, &part, err) : str_copy("");
    return block && search_block(block, buffer_text(&spelled), found, err) ? TAKE(found) : NULL;
}
