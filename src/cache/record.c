#include "cache/record.h"

#include "base/mem.h"
#include "base/str.h"

#include <stdio.h>

static const char *const type_names[] = {
    [CACHE_FILE] = "file", [CACHE_DIRECTORY] = "directory", [CACHE_LINK] = "link"};

static const char *const proof_names[PROOF_KINDS] = {[PROOF_ONE_RUN] = "one-run",
                                                     [PROOF_VARIES] = "varies",
                                                     [PROOF_REPEATED] = "repeated",
                                                     [PROOF_COMPILED] = "compiled"};

void cache_map_set(struct cache_map *map, const char *name, const char *value)
{
    if (strset_add(&map->names, name)) {
        strv_add(&map->values, value);
        return;
    }
    char **slot = &map->values.items[strset_find(&map->names, name)];
    free(*slot);
    *slot = str_copy(value);
}

static json_t *map_to_json(const struct cache_map *map)
{
    json_t *object = json_object();
    for (size_t i = 0; i < map->values.count; i++)
        json_object_set_new(object, map->names.list.items[i], json_string(map->values.items[i]));
    return object;
}

static void map_from_json(struct cache_map *map, json_t *object)
{
    const char *name;
    const json_t *value;
    json_object_foreach (object, name, value)
        cache_map_set(map, name, json_string_value(value) ?: "");
}

static void map_free(struct cache_map *map)
{
    strset_free(&map->names);
    strv_free(&map->values);
}

static struct hash hash_member(const json_t *object, const char *key)
{
    struct hash hash;
    snprintf(hash.hex, sizeof hash.hex, "%s", json_text(object, key) ?: "");
    return hash;
}

struct cache_change *cache_result_add(struct cache_result *result, const json_t *change)
{
    struct cache_change *added = MEM_APPEND(result->changes, result->count);
    added->path = str_copy(json_text(change, "path") ?: "");
    const char *what = json_text(change, "change");
    if (str_equal(what, "removed"))
        return added;
    for (enum cache_change_type type = CACHE_FILE; type < COUNT_OF(type_names); type++)
        if (str_equal(json_text(change, "type"), type_names[type]))
            added->type = type;
    added->mode = (mode_t)strtoul(json_text(change, "mode") ?: "", NULL, 8);
    added->target = str_copy(json_text(change, "target"));
    added->hash = hash_member(change, "sha256");
    added->size = (size_t)json_integer_value(json_object_get(change, "size"));
    added->rooted = json_is_true(json_object_get(change, "rooted"));
    return added;
}

static json_t *change_to_json(const struct cache_change *change)
{
    const bool is_file = change->type == CACHE_FILE;
    return json_pack("{ss ss* so* ss* ss* so* so*}", "path", change->path, "type", type_names[change->type],
                     "mode", change->type == CACHE_REMOVED ? NULL : json_sprintf("%04o", change->mode),
                     "target", change->target, "sha256", is_file ? change->hash.hex : NULL, "size",
                     is_file ? json_integer((json_int_t)change->size) : NULL, "rooted",
                     change->rooted ? json_true() : NULL);
}

json_t *cache_record_to_json(const struct cache_record *record, const char *label)
{
    const struct cache_inputs *inputs = &record->inputs;
    const struct cache_proof *proof = &record->proof;
    json_t *result = json_array();
    for (size_t i = 0; i < record->result.count; i++)
        json_array_append_new(result, mem_check(change_to_json(&record->result.changes[i])));
    return json_pack("{so sI s{ss ss so so} so s{ss ss so sb}}", "label", json_from_bytes(label), "effort",
                     (json_int_t)record->effort, "inputs", "around", inputs->around.hex, "staged",
                     inputs->staged.hex, "paths", map_to_json(&inputs->paths), "above",
                     map_to_json(&inputs->above), "result", result, "proof", "kind", proof_names[proof->kind],
                     "digest", proof->digest.hex, "roots", json_from_strv(&proof->roots), "placed",
                     proof->placed);
}

void cache_record_from_json(struct cache_record *record, const json_t *value)
{
    const json_t *inputs = json_object_get(value, "inputs"), *change;
    record->effort = json_integer_value(json_object_get(value, "effort"));
    record->inputs.around = hash_member(inputs, "around");
    record->inputs.staged = hash_member(inputs, "staged");
    map_from_json(&record->inputs.paths, json_object_get(inputs, "paths"));
    map_from_json(&record->inputs.above, json_object_get(inputs, "above"));
    const json_t *proof = json_object_get(value, "proof");
    for (enum proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        if (str_equal(json_text(proof, "kind"), proof_names[kind]))
            record->proof.kind = kind;
    record->proof.digest = hash_member(proof, "digest");
    record->proof.placed = json_is_true(json_object_get(proof, "placed"));
    json_to_strv(json_object_get(proof, "roots"), &record->proof.roots);
    size_t index;
    json_array_foreach (json_object_get(value, "result"), index, change)
        cache_result_add(&record->result, change);
}

void cache_result_free(struct cache_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        free(result->changes[i].path);
        free(result->changes[i].target);
    }
    free(result->changes);
    *result = (struct cache_result){0};
}

void cache_record_free(struct cache_record *record)
{
    map_free(&record->inputs.paths);
    map_free(&record->inputs.above);
    cache_result_free(&record->result);
    strv_free(&record->proof.roots);
    *record = (struct cache_record){0};
}
