#include "stage/built/originals.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/nofollow.h"

#include <stdio.h>
#include <string.h>

#define LIST "changes"
/* In the cache, beside a build's directory: a link to its record. */
#define OWNER ".owner"

enum {
    MOST_LIST_BYTES = 1 << 30,
    /* A package's originals outlast a plain `npm prune`, so no more than this stays in node_modules. */
    INLINE_BYTES = 64 << 10,
    BLOCK_BYTES = 4096,
};

static bool has_content(mode_t mode)
{
    return S_ISREG(mode) || S_ISLNK(mode);
}

/* Sets errno. */
static bool hash_entry(const char *file, mode_t mode, struct hash *hash)
{
    if (S_ISLNK(mode)) {
        auto_free char *target = nofollow_link_target(file);
        *hash = hash_text(target ?: "");
        return target != NULL;
    }
    auto_fd int fd = path_open_nofollow(file, O_RDONLY | O_NONBLOCK, 0);
    return fd >= 0 && hash_fd(fd, hash);
}

static bool find_state(struct entry_state *state, const char *file, struct error *err)
{
    struct stat status;
    if (!nofollow_stat_or_absent(file, &status, err))
        return false;
    *state = (struct entry_state){
        .mode = has_content(status.st_mode) || S_ISDIR(status.st_mode) ? status.st_mode : 0,
        .size = has_content(status.st_mode) ? status.st_size : 0};
    return true;
}

bool originals_add(struct originals *originals, const char *path, const char *before, const char *after,
                   const char *hash, struct error *err)
{
    struct original *entry = MEM_APPEND(originals->items, originals->count);
    struct entry_state *was = &entry->was, *is = &entry->is;
    entry->path = str_copy(path);
    if (!find_state(was, before, err) || !find_state(is, after, err))
        return false;
    /* Only a hash tells two states of one type and size apart. */
    const bool alike =
        has_content(is->mode) && (was->mode & S_IFMT) == (is->mode & S_IFMT) && was->size == is->size;
    snprintf(is->hash.hex, sizeof is->hash.hex, "%s", hash ?: "");
    if (!hash && (alike || S_ISLNK(is->mode)) && !hash_entry(after, is->mode, &is->hash))
        return error_errno(err, "read %s", after);
    return !alike || hash_entry(before, was->mode, &was->hash) || error_errno(err, "read %s", before);
}

static int compare_originals(const void *a, const void *b)
{
    const struct original *left = a, *right = b;
    return strcmp(left->path, right->path);
}

static void write_state(struct buffer *list, const struct entry_state *state)
{
    buffer_addf(list, "%o %jd %s ", state->mode, (intmax_t)state->size, state->hash.hex);
}

bool originals_save(struct originals *originals, struct error *err)
{
    auto_buffer struct buffer list = {0};
    if (originals->count)
        qsort(originals->items, originals->count, sizeof *originals->items, compare_originals);
    for (const struct original *entry = originals->items; entry < originals->items + originals->count;
         entry++) {
        write_state(&list, &entry->was);
        write_state(&list, &entry->is);
        buffer_addf(&list, "%d %s%c", entry->certain, entry->path, '\0');
    }
    auto_free char *file = path_join(originals->dir, LIST);
    const struct timespec times[] = {originals->sealed, originals->sealed};
    return nofollow_make_parents(file, err) &&
           file_replace(file, list.data, list.length, 0666, FILE_UNSYNCED, err) &&
           (!originals->sealed.tv_sec || utimensat(AT_FDCWD, file, times, 0) == 0 ||
            error_errno(err, "write %s", file));
}

static const char *read_state(const char *text, struct entry_state *state)
{
    char *end;
    state->mode = (mode_t)strtoul(text, &end, 8);
    state->size = strtoll(end, &end, 10);
    const size_t digits = *end == ' ' ? strspn(++end, "0123456789abcdef") : 0;
    snprintf(state->hash.hex, sizeof state->hash.hex, "%.*s", (int)digits, end);
    return end + digits + (end[digits] == ' ');
}

bool originals_load(struct originals *originals, struct error *err)
{
    auto_free char *file = path_join(originals->dir, LIST);
    auto_buffer struct buffer list = {0};
    struct stat status;
    if (!file_read(AT_FDCWD, file, MOST_LIST_BYTES, &list, err))
        return false;
    if (stat(file, &status) == 0)
        originals->sealed = status.st_mtim;
    for (size_t at = 0; at < list.length; at += strlen(list.data + at) + 1) {
        struct original *entry = MEM_APPEND(originals->items, originals->count);
        const char *rest = read_state(read_state(list.data + at, &entry->was), &entry->is);
        entry->certain = str_starts(rest, "1 ");
        entry->path = str_copy(str_after(rest, entry->certain ? "1 " : "0 ") ?: "");
        if (!path_stays_inside(entry->path) ||
            (*originals->base && !path_below(entry->path, originals->base)))
            return error_input(err, "%s is damaged", file);
    }
    return true;
}

void originals_free(struct originals *originals)
{
    for (size_t i = 0; i < originals->count; i++)
        free(originals->items[i].path);
    free(originals->items);
    free(originals->dir);
    free(originals->base);
    free(originals->token);
    *originals = (struct originals){0};
}

static int compare_path(const void *path, const void *item)
{
    const struct original *entry = item;
    return strcmp(path, entry->path);
}

const struct original *originals_find(const struct originals *originals, const char *path)
{
    return originals->count
               ? bsearch(path, originals->items, originals->count, sizeof *originals->items, compare_path)
               : NULL;
}

bool originals_has_way_to(const struct originals *originals, const struct original *entry,
                          const char *project)
{
    auto_free char *above = str_copy(entry->path);
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        auto_free char *path = path_join(project, above);
        struct stat status;
        if (nofollow_stat(path, &status))
            return S_ISDIR(status.st_mode) || originals_find(originals, above);
    }
    return true;
}

bool originals_match(const struct entry_state *state, const char *file, bool exact)
{
    struct entry_state now;
    struct error unknown; /* an entry that cannot be looked at matches nothing */
    if (!find_state(&now, file, &unknown) || (now.mode & S_IFMT) != (state->mode & S_IFMT) ||
        now.size != state->size)
        return false;
    return !exact || !has_content(now.mode) ||
           (hash_entry(file, now.mode, &now.hash) && str_equal(now.hash.hex, state->hash.hex));
}

char *originals_path(const struct originals *originals, const char *path)
{
    auto_free char *tree = path_join(originals->dir, "tree");
    return path_join(tree, *originals->base ? path_below(path, originals->base) : path);
}

static char *cache_dir_of(const struct originals *originals, const struct user_dirs *user_dirs)
{
    return str_format("%s/" METADATA_ORIGINALS "/%.32s", user_dirs->cache, hash_text(originals->token).hex);
}

char *originals_locate(const struct originals *originals, const struct original *entry,
                       const struct user_dirs *user_dirs)
{
    auto_free char *near = originals_path(originals, entry->path);
    if (originals_match(&entry->was, near, false))
        return TAKE(near);
    auto_free char *dir = cache_dir_of(originals, user_dirs), *cached = path_join(dir, entry->path);
    return originals_match(&entry->was, cached, false) ? TAKE(cached) : NULL;
}

static void remove_empty_parents(const char *path, const char *top)
{
    auto_free char *parent = path_parent(path);
    auto_nofollow_parent struct nofollow_parent above = nofollow_parent_enter(parent);
    if (!str_equal(parent, top) && unlinkat(above.fd, path_name(parent), AT_REMOVEDIR) == 0)
        remove_empty_parents(parent, top);
}

/* The owner comes first, so that no sweep finds the directory without one. */
static bool move_file_out(const char *file, const char *dir, const char *path, const char *record)
{
    struct error ignored; /* the file stays where it is */
    auto_free char *owner = str_format("%s" OWNER, dir), *parent = path_parent(dir),
                   *to = path_join(dir, path);
    const struct replace_options replace = {.temp_name = ".stockade-moving", .link = true};
    return dir_make_all(parent, 0700, &ignored) && (symlink(record, owner) == 0 || errno == EEXIST) &&
           nofollow_make_parents(to, &ignored) && dir_copy_over(file, to, &replace, &ignored) &&
           nofollow_remove(file, &ignored);
}

void originals_move_out(const struct originals *originals, const char *record,
                        const struct user_dirs *user_dirs)
{
    off_t room = INLINE_BYTES;
    for (const struct original *entry = originals->items; entry < originals->items + originals->count;
         entry++) {
        const char *name = path_name(entry->path);
        const off_t blocks = (entry->was.size / BLOCK_BYTES + 1) * BLOCK_BYTES;
        if (!has_content(entry->was.mode) || str_equal(name, "package.json") ||
            str_equal(name, "binding.gyp"))
            continue;
        if (blocks <= room) {
            room -= blocks;
            continue;
        }
        auto_free char *file = originals_path(originals, entry->path),
                       *dir = cache_dir_of(originals, user_dirs);
        if (path_exists(file) && move_file_out(file, dir, entry->path, record))
            remove_empty_parents(file, originals->dir);
    }
}

/* A record is PROJECT/node_modules/.stockade/built/KEY. */
static bool is_needed(const char *record_file, const char *name)
{
    struct error cause;
    auto_json json_t *record = metadata_read(record_file, &cause);
    if (!record)
        return cause.code && !nofollow_missing(cause.code);
    auto_free char *package =
        str_format("%s/../../../../%s", record_file, json_text(record, "package") ?: "");
    path_clean(package);
    return path_exists(package) && str_starts(hash_text(json_text(record, "token") ?: "").hex, name);
}

void originals_claim(const struct originals *originals, const char *record, const struct user_dirs *user_dirs)
{
    auto_free char *dir = cache_dir_of(originals, user_dirs), *owner = str_format("%s" OWNER, dir);
    auto_free char *claimed = nofollow_read_link(AT_FDCWD, owner), *next = str_format("%s.next" OWNER, dir);
    /* If this fails, the originals go, and the package starts from its tarball when it is next built. */
    if (claimed && !str_equal(claimed, record) && !is_needed(claimed, path_name(dir)) &&
        symlink(record, next) == 0)
        rename(next, owner);
}

void originals_sweep_cache(const struct user_dirs *user_dirs)
{
    auto_free char *top = path_join(user_dirs->cache, METADATA_ORIGINALS);
    auto_strv struct strv names = {0};
    struct error ignored; /* the next sweep tries again */
    dir_list(AT_FDCWD, top, &names, &ignored);
    strv_foreach (name, &names) {
        if (str_ends(name, OWNER)) {
            auto_free char *key = str_copy_n(name, strlen(name) - strlen(OWNER));
            auto_free char *owner = path_join(top, name), *dir = path_join(top, key);
            auto_free char *record = nofollow_read_link(AT_FDCWD, owner);
            if (*key && record && !is_needed(record, key) && nofollow_remove(dir, &ignored))
                unlink(owner);
        }
    }
}
