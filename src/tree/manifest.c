#include "tree/manifest.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "tree/spec.h"

#include <string.h>

enum {
    MOST_BYTES = 16 << 20
};

/* If a name is in two groups, the earlier group decides its kind. */
static const struct {
    const char *field;
    enum tree_edge_kind kind;
} groups[] = {
    {"optionalDependencies", TREE_EDGE_OPTIONAL},
    {"dependencies", TREE_EDGE_REQUIRED},
    {"devDependencies", TREE_EDGE_DEV},
    {"peerDependencies", TREE_EDGE_PEER},
};

/* Replaces each byte above ASCII, and each escape that may be half of a surrogate pair. */
static void replace_non_ascii(struct buffer *content)
{
    for (char *at = content->data; at < content->data + content->length; at++) {
        if (*at & 0x80)
            *at = ' ';
        else if (strncasecmp(at, "\\ud", 3) == 0)
            at[2] = '0';
        else if (str_starts(at, "\\\\"))
            at++;
    }
}

static json_t *parse_manifest(const char *path, struct buffer *content, bool lenient, struct error *err)
{
    auto_json json_t *manifest = json_parse(path, buffer_text(content), content->length, JSON_ALLOW_NUL, err);
    if (!manifest && lenient && content->length) {
        struct error again; /* the first error has the true position */
        replace_non_ascii(content);
        manifest = json_parse(path, content->data, content->length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL,
                              &again);
    }
    if (manifest && !json_is_object(manifest)) {
        error_input(err, "%s:1:1: expected an object", path);
        return NULL;
    }
    return TAKE(manifest);
}

static json_t *read_manifest(const char *path, bool lenient, struct error *err)
{
    auto_buffer struct buffer content = {0};
    if (file_read(AT_FDCWD, path, MOST_BYTES, &content, err))
        return parse_manifest(path, &content, lenient, err);
    error_as(err, ERROR_INPUT);
    return NULL;
}

json_t *manifest_parse_leniently(const char *name, const char *bytes, size_t length, struct error *err)
{
    auto_buffer struct buffer content = {0};
    buffer_add(&content, bytes, length);
    return parse_manifest(name, &content, true, err);
}

json_t *manifest_read(const char *path, struct error *err)
{
    return read_manifest(path, false, err);
}

json_t *manifest_read_leniently(const char *path, struct error *err)
{
    return read_manifest(path, true, err);
}

static bool check_strings(const char *path, const json_t *manifest, const char *field, struct error *err)
{
    json_t *object = json_object_get(manifest, field), *value;
    if (object && !json_is_null(object) && !json_is_object(object))
        return error_input(err, "%s: \"%s\" must be an object", path, field);
    const char *key;
    json_object_foreach (object, key, value)
        if (!json_is_string(value) && !str_starts(key, "//"))
            return error_input(err, "%s: \"%s\" in \"%s\" must be a string", path, key, field);
    return true;
}

json_t *manifest_read_own(const char *dir, struct error *err)
{
    auto_free char *path = path_join(dir, "package.json");
    auto_json json_t *manifest = manifest_read(path, err);
    for (size_t i = 0; manifest && i < COUNT_OF(groups); i++)
        if (!check_strings(path, manifest, groups[i].field, err))
            return NULL;
    return TAKE(manifest);
}

static bool is_declared_before(const json_t *manifest, size_t group, bool own, const char *name)
{
    for (size_t i = 0; i < group; i++)
        if ((own || groups[i].kind != TREE_EDGE_DEV) &&
            json_text(json_object_get(manifest, groups[i].field), name))
            return true;
    return false;
}

void manifest_check_name(struct tree_package *package, const char *name)
{
    if (!package->bad_name && name[0] && !str_starts(name, "//") && !spec_is_name(name))
        package->bad_name = str_copy(name);
}

void manifest_add_edges(struct tree_package *package, const json_t *manifest)
{
    const bool own = !tree_is_dependency(package);
    json_t *peers = json_object_get(manifest, "peerDependenciesMeta"), *meta;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        json_t *group = json_object_get(manifest, groups[i].field), *spec;
        const char *name;
        json_object_foreach (own || groups[i].kind != TREE_EDGE_DEV ? group : NULL, name, spec) {
            if (json_is_string(spec) && groups[i].kind != TREE_EDGE_PEER)
                manifest_check_name(package, name);
            if (!json_is_string(spec) || !spec_is_name(name) || is_declared_before(manifest, i, own, name))
                continue;
            struct tree_edge *edge = MEM_APPEND(package->edges, package->edge_count);
            edge->name = str_copy(name);
            edge->spec = str_copy(json_string_value(spec));
            edge->kind = groups[i].kind;
            if (edge->kind == TREE_EDGE_PEER &&
                json_is_true(json_object_get(json_object_get(peers, name), "optional")))
                edge->kind = TREE_EDGE_PEER_OPTIONAL;
        }
    }
    /* An optional peer is often named only in peerDependenciesMeta. */
    const char *name;
    json_object_foreach (own ? NULL : peers, name, meta)
        if (json_is_true(json_object_get(meta, "optional")) && spec_is_name(name) &&
            !is_declared_before(manifest, COUNT_OF(groups), own, name))
            *MEM_APPEND(package->edges, package->edge_count) = (struct tree_edge){
                .name = str_copy(name), .spec = str_copy("*"), .kind = TREE_EDGE_PEER_OPTIONAL};
}

/* As npm does, this keeps the last component of the name, and roots the target in the package. */
static void add_bin(struct tree_package *package, const char *name, const char *target)
{
    if (!name || !target)
        return;
    for (const char *separator; (separator = strpbrk(name, "/\\:"));)
        name = separator + 1;
    auto_free char *rooted = str_format("/%s", target);
    path_clean(rooted);
    if (!name[0] || str_equal(name, ".") || str_equal(name, "..") || !rooted[1])
        return;
    struct tree_bin *bin = MEM_APPEND(package->bins, package->bin_count);
    bin->name = str_copy(name);
    bin->target = str_copy(rooted + 1);
}

void manifest_add_bins(struct tree_package *package, const json_t *manifest)
{
    json_t *bins = json_object_get(manifest, "bin"), *target;
    add_bin(package, json_text(manifest, "name"), json_string_value(bins));
    const char *name;
    json_object_foreach (bins, name, target)
        add_bin(package, name, json_string_value(target));
    size_t index;
    json_array_foreach (bins, index, target)
        add_bin(package, json_string_value(target), json_string_value(target));
}

void manifest_take_claim(struct tree_package *package, const json_t *manifest)
{
    free(package->claimed_name);
    free(package->claimed_version);
    package->claimed_name = str_copy(json_text(manifest, "name"));
    package->claimed_version = str_copy(json_text(manifest, "version"));
}

const char *manifest_script(const json_t *manifest, const char *event)
{
    const char *command = json_text(json_object_get(manifest, "scripts"), event);
    return command && command[0] ? command : NULL;
}

void manifest_add_scripts(struct tree_package *package, const json_t *manifest, bool gyp)
{
    char **scripts = package->scripts;
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (event != TREE_PREPARE || package->role != TREE_INSTALLED)
            scripts[event] = str_copy(manifest_script(manifest, tree_event_name(event)));
    if (gyp && !scripts[TREE_PREINSTALL] && !scripts[TREE_INSTALL] &&
        !json_is_false(json_object_get(manifest, "gypfile")))
        scripts[TREE_INSTALL] = str_copy("node-gyp rebuild");
    package->has_scripts = scripts[TREE_PREINSTALL] || scripts[TREE_PREPARE] || scripts[TREE_INSTALL] ||
                           scripts[TREE_POSTINSTALL];
}

json_t *manifest_scripts_to_json(const struct tree_package *package)
{
    json_t *scripts = json_object();
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (package->scripts[event])
            json_object_set_new(scripts, tree_event_name(event), json_from_bytes(package->scripts[event]));
    return scripts;
}
