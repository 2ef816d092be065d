#include "cache/compiled.h"

#include "base/path.h"
#include "base/str.h"
#include "os/walk.h"

#include <string.h>

/* Patterns for a program's file, which may have a target before its name and a version after it. */
static const char *const compilers[] = {"cc1",    "cc1plus", "lto1", "gcc",     "g++",   "clang",   "clang++",
                                        "ccache", "as",      "ar",   "ranlib",  "ld",    "ld.bfd",  "ld.gold",
                                        "ld.lld", "lld",     "mold", "objcopy", "strip", "collect2"};

static const char *const byproducts[] = {"*/Makefile",  "*.Makefile",      "*.mk",           "*/config.gypi",
                                         "*/.deps/*.d", "*/.deps/*.d.raw", "*/build/*.stamp"};

bool compiled_is_byproduct(const char *path)
{
    return str_matches_any(path, byproducts, COUNT_OF(byproducts));
}

/* A package's own program is none, whatever its name. */
static bool is_compiler(const char *program, const char *root)
{
    if (program[0] != '/' || path_below(program, root))
        return false;
    auto_strv struct strv words = {0};
    strv_split(&words, path_name(program), '-');
    size_t count = words.count;
    while (count && strspn(words.items[count - 1], "0123456789.") == strlen(words.items[count - 1]))
        count--;
    return count && str_among(words.items[count - 1], compilers, COUNT_OF(compilers));
}

static bool gyp_has_run(const struct jail_trace *trace)
{
    for (size_t i = 0; i < trace->paths.list.count; i++)
        if (trace->opened[i] && str_ends(trace->paths.list.items[i], "/gyp/gyp_main.py"))
            return true;
    return false;
}

/* Absolute paths. */
struct writers {
    struct strset compiled; /* a compiler wrote it, or it is a new name for such a file */
    struct strset other;    /* anything else did */
};

static void writers_free(struct writers *writers)
{
    strset_free(&writers->compiled);
    strset_free(&writers->other);
}

static bool is_compiled(const struct writers *writers, const char *path)
{
    return strset_has(&writers->compiled, path) && !strset_has(&writers->other, path);
}

static void find_writers(struct writers *writers, const struct write_log *log, const char *root)
{
    for (const struct write_source *source = log->sources; source < log->sources + log->source_count;
         source++) {
        const bool compiled = source->kind == WRITE_BYTES ? is_compiler(source->detail, root)
                                                          : is_compiled(writers, source->detail);
        strset_add(compiled ? &writers->compiled : &writers->other, source->path);
    }
}

static void add_parents(struct strset *dirs, const char *path)
{
    auto_free char *above = str_copy(path);
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        strset_add(dirs, above);
    }
}

/* What the files show: the directories that hold the toolchain's, and those in which node-gyp builds. */
struct layout {
    struct strset hashes, parents;
    struct strv build_dirs;
};

static void layout_free(struct layout *layout)
{
    strset_free(&layout->hashes);
    strset_free(&layout->parents);
    strv_free(&layout->build_dirs);
}

static void mark_files(struct cache_result *result, const char *root, const struct writers *writers, bool gyp,
                       struct layout *layout)
{
    struct cache_change *end = result->changes + result->count;
    for (struct cache_change *change = result->changes; change < end; change++) {
        auto_free char *path = path_join(root, change->path);
        if (change->type == CACHE_FILE && is_compiled(writers, path))
            strset_add(&layout->hashes, change->hash.hex);
        if (gyp && change->type == CACHE_FILE && str_ends(change->path, "/build/config.gypi"))
            strv_take(&layout->build_dirs, path_parent(change->path));
    }
    /* A copy of a compiled file is as good. */
    for (struct cache_change *change = result->changes; change < end; change++) {
        change->by_toolchain = change->type == CACHE_FILE && (strset_has(&layout->hashes, change->hash.hex) ||
                                                              (gyp && compiled_is_byproduct(change->path)));
        if (change->by_toolchain)
            add_parents(&layout->parents, change->path);
    }
}

bool compiled_mark(struct cache_result *result, const char *root, const struct write_log *log,
                   const struct jail_trace *trace)
{
    AUTO(writers_free) struct writers writers = {0};
    AUTO(layout_free) struct layout layout = {0};
    auto_strset struct strset accepted = {0};
    const bool gyp = gyp_has_run(trace);
    find_writers(&writers, log, root);
    mark_files(result, root, &writers, gyp, &layout);
    bool all = log->complete;
    for (struct cache_change *change = result->changes; change < result->changes + result->count; change++) {
        if (change->type != CACHE_FILE)
            change->by_toolchain =
                walk_is_excluded(&layout.build_dirs, change->path) ||
                (change->type == CACHE_DIRECTORY && strset_has(&layout.parents, change->path));
        all = all && change->by_toolchain;
        strset_add(&accepted, change->path);
    }
    strv_foreach (path, &writers.other.list)
        all = all &&
              (strset_has(&accepted, path_below(path, root) ?: path) || (gyp && compiled_is_byproduct(path)));
    /* make keeps its commands' output there, and gcc's lto-wrapper its lists. */
    strv_foreach (program, &log->scratch_writers.list)
        all = all && (is_compiler(program, root) ||
                      (!path_below(program, root) &&
                       (str_ends(program, "/make") || str_ends(program, "/lto-wrapper"))));
    return all;
}
