#include "corpus/storage/layout.h"

#include "base/path.h"
#include "base/str.h"
#include "measure/record.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <fnmatch.h>
#include <string.h>

#define RUNS "runs"

enum {
    RECORD_DEPTH = 3, /* PLATFORM/NAME/VERSION */
    MOST_DEPTH = 6,
};

const struct layout layouts[LAYOUT_TREES] = {{"queue.ndjson", "records"}, {"queue-v2.ndjson", "records-v2"}};

bool layout_is_litter(const char *path)
{
    static const char *const names[] = {".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"};
    const char *name = path_name(path);
    return str_starts(name, "._") || str_among(name, names, COUNT_OF(names));
}

bool layout_has_queue(const char *corpus)
{
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++) {
        auto_free char *path = path_join(corpus, layouts[tree].queue);
        if (path_exists(path))
            return true;
    }
    return false;
}

bool layout_is_at_depth(const char *dir)
{
    int slashes = 0;
    for (const char *at = dir; *at; at++)
        slashes += *at == '/';
    return slashes > RECORD_DEPTH;
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

struct listing {
    int corpus;
    struct strv *dirs, *unread;
};

/* A record's directory is its own, so that `purge` may remove it. What lies below one is not read. */
static void list_below(const struct listing *listing, const char *dir, int depth, bool below_record)
{
    auto_strv struct strv names = {0};
    struct error err;
    if (!dir_list(listing->corpus, dir, &names, &err)) {
        if (err.code != ENOTDIR && (err.code != ENOENT || depth))
            strv_addf(listing->unread, "%s is not read: %s", dir, strerror(err.code));
        return;
    }
    if (depth > MOST_DEPTH) {
        strv_addf(listing->unread, "%s is not read: it lies too deep", dir);
        return;
    }
    const bool has_record = strv_has(&names, RECORD_FILE);
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(dir, name);
        if (str_equal(name, RECORD_FILE) && !below_record)
            strv_add(listing->dirs, dir);
        else if (matches("result*.json*", name) || (depth == 0 && matches("[!.]*.json", name)))
            strv_addf(listing->unread,
                      "%s is not read: a record is " RUNS "/PLATFORM/NAME/VERSION/" RECORD_FILE, inner);
        else if (!layout_is_litter(name))
            list_below(listing, inner, depth + 1, below_record || (has_record && depth >= RECORD_DEPTH));
    }
}

bool layout_list_records(const char *corpus, struct strv *dirs, struct strv *unread, struct error *err)
{
    auto_fd int root = open(corpus, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return error_of(err, ERROR_INPUT, errno, "%s", corpus);
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++) {
        auto_free char *runs = path_join(layouts[tree].records, RUNS);
        list_below(&(struct listing){root, dirs, unread}, runs, 0, false);
    }
    return true;
}

static bool looks_like_results(const char *name)
{
    static const char *const patterns[] = {"queue*json*", "records*",   "result*.json*", RUNS,
                                           "linux-*64",   "darwin-*64", "win32-*64"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (matches(patterns[i], name))
            return true;
    return false;
}

static bool is_part_of_tree(const char *name)
{
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++)
        if (str_equal(name, layouts[tree].queue) || str_equal(name, layouts[tree].records))
            return true;
    return false;
}

/* Looks one level down: into a tree, beside its runs, or into what may be another corpus, copied in whole. */
static void list_strays_in(const char *corpus, const char *dir, struct strv *strays)
{
    auto_free char *path = path_join(corpus, dir);
    auto_strv struct strv names = {0};
    struct error not_a_directory;
    dir_list(AT_FDCWD, path, &names, &not_a_directory);
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(path, name);
        if (is_part_of_tree(dir) ? !str_equal(name, RUNS) && !layout_is_litter(name) &&
                                       (looks_like_results(name) || path_is_directory(inner))
                                 : is_part_of_tree(name))
            strv_take(strays, path_join(dir, name));
    }
}

void layout_list_strays(const char *corpus, struct strv *unread)
{
    auto_strv struct strv names = {0}, strays = {0};
    struct error unlisted; /* reading the queue or the records reports that */
    dir_list(AT_FDCWD, corpus, &names, &unlisted);
    strv_foreach (name, &names) {
        if (looks_like_results(name) && !is_part_of_tree(name))
            strv_add(&strays, name);
        else if (!layout_is_litter(name))
            list_strays_in(corpus, name, &strays);
    }
    strv_foreach (stray, &strays)
        strv_addf(unread, "%s is not read: a corpus is %s, %s/" RUNS ", %s and %s/" RUNS, stray,
                  layouts[LAYOUT_FIRST].queue, layouts[LAYOUT_FIRST].records, layouts[LAYOUT_V2].queue,
                  layouts[LAYOUT_V2].records);
}
