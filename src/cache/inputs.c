#include "cache/inputs.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "base/wire.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/nofollow.h"
#include "os/system.h"
#include "os/walk.h"

#include <dirent.h>
#include <string.h>

enum {
    /* A staged file above this size counts by its size alone, unless the run opened or changed it. */
    LARGE_BYTES = 256 << 10,
    /* What the work costs, so that it can be declined before it is done. */
    MICROSECONDS_PER_LOOK = 3,
    MICROSECONDS_PER_FILE = 10,
    BYTES_PER_MICROSECOND = 300,
};

/* The first character of a path's state says how it was used. */
#define OPENED '+'
#define NAMED '-'

static bool spend(struct cache_context *context, int64_t microseconds, struct error *err)
{
    context->effort -= microseconds;
    return context->effort >= 0 || error_set(err, "it is too quick for the files that it needs or makes");
}

bool cache_spend_on_file(struct cache_context *context, uint64_t bytes, struct error *err)
{
    return spend(context, MICROSECONDS_PER_FILE + (int64_t)(bytes / BYTES_PER_MICROSECOND), err);
}

static bool add_content(struct cache_context *context, const char *file, const struct stat *status,
                        struct buffer *state, struct error *err)
{
    if (!cache_spend_on_file(context, (uint64_t)status->st_size, err))
        return false;
    struct hash hash;
    auto_fd int fd = path_open_nofollow(file, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0 || !hash_fd(fd, &hash))
        return error_errno(err, "read %s", file);
    buffer_addf(state, " %s", hash.hex);
    return true;
}

/* A listing tells each name's type too, with no further call. */
static bool add_listing(const char *dir, struct buffer *state, struct error *err)
{
    auto_strv struct strv names = {0};
    auto_free struct dirent **entries = NULL;
    const int count = scandir(dir, &entries, NULL, NULL);
    if (count < 0)
        return error_errno(err, "list %s", dir);
    for (int i = 0; i < count; i++) {
        strv_addf(&names, "%s/%d", entries[i]->d_name, entries[i]->d_type);
        free(entries[i]);
    }
    strv_sort_unique(&names);
    auto_free char *listing = strv_join(&names, "/");
    buffer_addf(state, " %s", hash_text(listing).hex);
    return true;
}

/*
 * Files outside the project, the system's and the toolchain's, are too large to read, so their times are
 * used. `file` is where the entry for `path` is kept.
 */
static bool describe_state(struct cache_context *context, const char *path, const char *file,
                           const struct stat *status, bool opened, struct buffer *state, struct error *err)
{
    buffer_addf(state, "%c%o", opened ? OPENED : NAMED, status->st_mode & S_IFMT);
    const char *inside = path_below(path, context->subject.tree->root);
    if (S_ISDIR(status->st_mode) && inside && *inside)
        buffer_addf(state, " %o", status->st_mode & ACCESSPERMS);
    if (S_ISDIR(status->st_mode))
        return !opened || add_listing(file, state, err);
    if (S_ISLNK(status->st_mode)) {
        auto_free char *target = nofollow_read_link(AT_FDCWD, file);
        buffer_addf(state, " %s", hash_text(target ? target : "").hex);
    }
    if (!S_ISREG(status->st_mode))
        return true;
    buffer_addf(state, " %o %jd", status->st_mode & ACCESSPERMS, (intmax_t)status->st_size);
    if (inside)
        return !opened || add_content(context, file, status, state, err);
    buffer_addf(state, " %jd.%09ld", (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    return true;
}

/* A file that cannot be examined counts as absent, as it does for the script. */
static struct stat status_of(const char *file)
{
    struct stat status;
    return lstat(file, &status) == 0 ? status : (struct stat){0};
}

static bool add_staged_tree(struct cache_context *context, const char *path, struct buffer *sum,
                            struct error *err)
{
    auto_free char *file = stage_locate(context->stage, path, STAGE_BEFORE);
    if (!file)
        return true;
    const struct stat status = status_of(file);
    buffer_adds(sum, path_below(path, context->subject.tree->root));
    buffer_add(sum, "", 1);
    if (!spend(context, MICROSECONDS_PER_LOOK, err) ||
        !describe_state(context, path, file, &status,
                        S_ISREG(status.st_mode) && status.st_size <= LARGE_BYTES, sum, err))
        return false;
    buffer_add(sum, "", 1);
    auto_strv struct strv names = {0};
    if (S_ISDIR(status.st_mode) && !dir_list(AT_FDCWD, file, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(path, name);
        if (!add_staged_tree(context, inner, sum, err))
            return false;
    }
    return true;
}

/* Digests all that the call may write, as it was before the run. */
static bool digest_staged(struct cache_context *context, struct hash *digest, struct error *err)
{
    const struct stage_request *request = &context->call->stage;
    auto_buffer struct buffer sum = {0};
    for (size_t i = 0; i < request->path_count; i++) {
        const char *path = request->paths[i].path;
        auto_free char *file = stage_locate(context->stage, path, STAGE_BEFORE);
        auto_free char *parent = path_parent(path);
        auto_free char *outer = stage_locate(context->stage, parent, STAGE_BEFORE);
        if (request->paths[i].kind == STAGE_UNDO)
            continue;
        if (!file)
            return error_set(err, "it may write %s by way of a link", path);
        if (!outer && !add_staged_tree(context, path, &sum, err))
            return false;
    }
    *digest = hash_bytes(buffer_text(&sum), sum.length);
    return true;
}

/* A compiler can be asked to use all that this processor has. */
static void add_processor(struct buffer *sum)
{
    auto_free char *features = system_processor_features();
    if (features)
        wire_add_text(sum, features);
}

static void add_optional_text(struct buffer *sum, const char *text)
{
    wire_add_text(sum, text ? text : "");
}

/* Node's ABI, the processor, and what each dependency and peer resolves to, at any depth, or that it is
 * absent. */
static bool digest_surroundings(struct cache_context *context, struct hash *digest, struct error *err)
{
    const struct tree *tree = context->subject.tree;
    auto_buffer struct buffer sum = {0};
    auto_free bool *seen = mem_alloc(tree->count, sizeof *seen);
    auto_free size_t *found = NULL;
    size_t count = 0;
    add_optional_text(&sum, context->subject.node_abi);
    add_processor(&sum);
    const struct tree_package *package = context->subject.package;
    for (size_t done = 0; package; package = done < count ? &tree->packages[found[done++]] : NULL) {
        if (!spend(context, MICROSECONDS_PER_LOOK * (int64_t)package->edge_count, err))
            return false;
        wire_add_number(&sum, (uint32_t)package->edge_count, 4);
        for (size_t i = 0; i < package->edge_count; i++) {
            const struct tree_package *to = package->edges[i].to;
            add_optional_text(&sum, package->edges[i].name);
            add_optional_text(&sum, to ? to->location : NULL);
            add_optional_text(&sum, to ? to->identity.version : NULL);
            add_optional_text(&sum, to ? to->identity.checksum : NULL);
            if (to && tree_is_dependency(to) && !seen[to - tree->packages]) {
                seen[to - tree->packages] = true;
                *MEM_APPEND(found, count) = (size_t)(to - tree->packages);
            }
        }
    }
    *digest = hash_bytes(buffer_text(&sum), sum.length);
    return true;
}

struct finding {
    struct cache_context *context;
    struct timespec began;
    struct cache_map *paths;
    struct strset *unchanged; /* the directories that are known not to have changed */
};

static bool has_changed(const struct finding *finding, const struct stat *status)
{
    const struct timespec changed = status->st_ctim, began = finding->began;
    return changed.tv_sec != began.tv_sec ? changed.tv_sec > began.tv_sec : changed.tv_nsec >= began.tv_nsec;
}

/* Directories that change whenever another package is staged. */
static bool holds_packages(const char *dir)
{
    const char *name = path_name(dir);
    return name[0] == '@' || str_equal(name, "node_modules") || str_equal(name, ".pnpm") ||
           str_equal(name, ".bun") || str_equal(name, "unplugged");
}

/* Another package's script may have swapped a directory on the way, or removed a name, since it was used. */
static bool parents_are_unchanged(struct finding *finding, const char *path)
{
    const char *inside = path_below(path, finding->context->subject.tree->root);
    if (!inside || !*inside || strset_has(finding->unchanged, path))
        return true;
    auto_free char *staged = stage_locate(finding->context->stage, path, STAGE_BEFORE);
    if (staged)
        return true;
    const struct stat status = status_of(path);
    auto_free char *parent = path_parent(path);
    if ((!holds_packages(path) && has_changed(finding, &status)) || !parents_are_unchanged(finding, parent))
        return false;
    strset_add(finding->unchanged, path);
    return true;
}

/* The file is described first, so that a change while it is read shows too. */
static bool is_unchanged(struct finding *finding, const char *path, bool opened)
{
    const struct stat status = status_of(path);
    if (opened && !status.st_mode)
        return false;
    return !((opened || !S_ISDIR(status.st_mode)) && has_changed(finding, &status)) &&
           parents_are_unchanged(finding, path);
}

static bool add_path(struct finding *finding, const char *path, bool opened, struct error *err)
{
    struct cache_context *context = finding->context;
    const char *root = context->subject.tree->root, *inside = path_below(path, root);
    auto_free char *staged = stage_locate(context->stage, path, STAGE_BEFORE);
    /* What the run opened in a scratch directory was its own. */
    opened = opened && !walk_is_excluded(&context->call->scratch_dirs, path);
    if (!opened && (staged || path_below(root, path)))
        return true;
    const struct stat status = status_of(staged ? staged : path);
    if (staged && !(S_ISREG(status.st_mode) && status.st_size > LARGE_BYTES))
        return true;
    auto_buffer struct buffer state = {0};
    if (!spend(context, MICROSECONDS_PER_LOOK, err) ||
        !describe_state(context, path, staged ? staged : path, &status, opened, &state, err))
        return false;
    if (!staged && !is_unchanged(finding, path, opened))
        return error_set(err, "%s changed while it ran", path);
    const char *name = inside ?: path;
    auto_free char *escaped = text_escape(name, strlen(name), TEXT_UTF8);
    if (!str_equal(escaped, name))
        return error_set(err, "it asked for %s, a name that is not UTF-8", path);
    cache_map_set(finding->paths, name, state.data);
    return true;
}

/* Digests which directories above the project contain this name. */
static struct hash digest_above(const char *root, const char *name)
{
    auto_buffer struct buffer sum = {0};
    auto_free char *dir = str_copy(root);
    for (char *slash; (slash = strrchr(dir, '/'));) {
        *slash = '\0';
        auto_free char *path = str_format("%s/%s", dir, name);
        if (path_exists(path))
            wire_add_text(&sum, path);
    }
    return hash_bytes(buffer_text(&sum), sum.length);
}

/*
 * A search upward, such as Node's for a module, goes through different directories in another checkout. In
 * the trace it shows as a name beside the project that is absent, or that was also tried in the project.
 */
static void find_above(const char *root, const struct jail_trace *trace, struct cache_map *above)
{
    auto_free char *parent = path_parent(root);
    strv_foreach (path, &trace->paths.list) {
        const char *name = path_below(path, parent);
        if (!name || !*name || strchr(name, '/') || str_equal(path, root))
            continue;
        auto_free char *own = path_join(root, name);
        if (!path_exists(path) || strset_has(&trace->paths, own))
            cache_map_set(above, name, digest_above(root, name).hex);
    }
}

bool cache_inputs_find(struct cache_context *context, const struct jail_trace *trace, const json_t *changes,
                       struct timespec began, struct cache_inputs *inputs, struct error *err)
{
    auto_strset struct strset unchanged = {0};
    struct finding finding = {context, began, &inputs->paths, &unchanged};
    if (!digest_surroundings(context, &inputs->around, err) || !digest_staged(context, &inputs->staged, err))
        return false;
    for (size_t i = 0; i < trace->paths.list.count; i++)
        if (!add_path(&finding, trace->paths.list.items[i], trace->opened[i], err))
            return false;
    /* A file that was moved with its directory was never named. */
    size_t index;
    const json_t *value;
    json_array_foreach (changes, index, value) {
        auto_free char *changed = path_join(context->subject.tree->root, json_text(value, "path"));
        const size_t traced = strset_find(&trace->paths, changed);
        if (!str_equal(json_text(value, "change"), "added") &&
            (traced == STRSET_ABSENT || !trace->opened[traced]) && !add_path(&finding, changed, true, err))
            return false;
    }
    find_above(context->subject.tree->root, trace, &inputs->above);
    return true;
}

static bool path_matches(struct cache_context *context, const char *name, const char *was)
{
    auto_free char *path = path_join(context->subject.tree->root, name);
    auto_free char *staged = stage_locate(context->stage, path, STAGE_BEFORE);
    const struct stat status = status_of(staged ? staged : path);
    auto_buffer struct buffer state = {0};
    struct error mismatch; /* a failure only means that the entry is not replayed */
    return describe_state(context, path, staged ? staged : path, &status, was[0] == OPENED, &state,
                          &mismatch) &&
           str_equal(state.data, was);
}

bool cache_inputs_match(struct cache_context *context, const struct cache_inputs *inputs)
{
    struct hash digest;
    struct error mismatch; /* a failure only means that the entry is not replayed */
    if (!digest_surroundings(context, &digest, &mismatch) || !str_equal(digest.hex, inputs->around.hex))
        return false;
    const struct cache_map *paths = &inputs->paths, *above = &inputs->above;
    for (size_t i = 0; i < paths->values.count; i++)
        if (!path_matches(context, paths->names.list.items[i], paths->values.items[i]))
            return false;
    for (size_t i = 0; i < above->values.count; i++)
        if (!str_equal(digest_above(context->subject.tree->root, above->names.list.items[i]).hex,
                       above->values.items[i]))
            return false;
    return digest_staged(context, &digest, &mismatch) && str_equal(digest.hex, inputs->staged.hex);
}
