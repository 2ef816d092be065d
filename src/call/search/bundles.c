#include "call/search/bundles.h"

#include "base/path.h"
#include "base/str.h"
#include "journal/bundle.h"
#include "journal/export.h"
#include "journal/run_files.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <string.h>

#define RUNS "runs"

struct listing {
    struct strv links, files, dirs;
};

static void listing_free(struct listing *listing)
{
    strv_free(&listing->links);
    strv_free(&listing->files);
    strv_free(&listing->dirs);
}

/* The key that the manifest names only chooses among the user's. */
static bool verify(const char *path, const json_t *manifest, const struct search_keys *keys,
                   struct error *err)
{
    for (size_t i = 0; i < keys->count; i++) {
        auto_free char *text = key_public_text(&keys->each[i]);
        if (str_equal(text, json_text(manifest, "key"))) {
            auto_json json_t *report = export_verify(path, &keys->each[i], err);
            return report || error_wrap(err, "it does not verify");
        }
    }
    return error_set(err, "it is not signed with a key that was given");
}

static enum search_trust trust_in(struct run_search *search, const char *path, const json_t *manifest,
                                  const struct search_keys *keys)
{
    struct error err;
    if (!keys->count)
        return SEARCH_UNCHECKED;
    if (manifest && verify(path, manifest, keys, &err))
        return SEARCH_VERIFIED;
    if (manifest)
        run_search_add_problem(search, path, NULL, err.text);
    return SEARCH_INVALID;
}

static void search_run(struct run_search *search, const struct search_place *place, const char *id,
                       const char *head)
{
    auto_free char *journal = export_journal_path(id);
    struct error err;
    auto_fd int fd = run_files_check_id(id, &err) ? bundle_open_file(place->dir, journal, &err) : -1;
    if (fd < 0)
        run_search_add_problem(search, place->bundle, id, err.text);
    else
        run_search_journal(search, place, id, fd, head);
}

/* The runs that the manifest lists, and any others that are there. */
static void search_runs(struct run_search *search, const struct search_place *place, const json_t *manifest)
{
    auto_json json_t *listed = json_object();
    size_t index;
    const json_t *run;
    json_array_foreach (json_object_get(manifest, "runs"), index, run) {
        const char *id = json_text(run, "id") ?: "";
        if (!json_object_get(listed, id))
            search_run(search, place, id, json_text(run, "head") ?: "");
        json_object_set_new(listed, id, json_true());
    }
    auto_strv struct strv ids = {0};
    struct error err;
    auto_fd int runs = dir_open(place->dir, RUNS);
    /* With a manifest, each run that is missing has been told of. */
    if (runs >= 0 && !dir_list(runs, ".", &ids, &err))
        run_search_add_problem(search, place->bundle, NULL, err.text);
    strv_foreach (id, &ids) {
        if (json_object_get(listed, id) || id[0] == '.')
            continue;
        if (manifest)
            run_search_add_problem(search, place->bundle, id, "the manifest does not list it");
        search_run(search, place, id, NULL);
    }
}

static void search_bundle(struct run_search *search, const char *path, const void *context)
{
    const struct search_keys *keys = context;
    auto_fd int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct error err;
    auto_json json_t *manifest = bundle_read_unverified(dir, &err), *answers = json_object();
    if (!manifest)
        run_search_add_problem(search, path, NULL, err.text);
    else if (!json_array_size(json_object_get(manifest, "runs")))
        run_search_add_problem(search, path, NULL, BUNDLE_MANIFEST ": it lists no run");
    const struct search_place place = {dir, path, trust_in(search, path, manifest, keys), answers};
    search->bundles++;
    search->verified_bundles += place.trust == SEARCH_VERIFIED;
    search_runs(search, &place, manifest);
}

/* One that has lost its manifest's signature is still known by a journal. */
static bool is_bundle(const char *path, const struct listing *listing)
{
    if (strv_has_sorted(&listing->files, BUNDLE_SIGNATURE) ||
        strv_has_sorted(&listing->links, BUNDLE_SIGNATURE))
        return true;
    auto_free char *runs = path_join(path, RUNS);
    auto_strv struct strv ids = {0};
    if (strv_has_sorted(&listing->dirs, RUNS))
        dir_list_types(runs, &(struct dir_types){.dirs = &ids});
    strv_foreach (id, &ids) {
        auto_free char *name = export_journal_path(id), *journal = path_join(path, name);
        if (path_exists(journal))
            return true;
    }
    return false;
}

struct bundle_walk {
    struct run_search *search;
    struct strv *bundles; /* that have been found */
    const char *top;      /* with its links resolved */
};

/* What a link leads to below the top is searched where it lies. */
static void note_links(const struct bundle_walk *walk, const char *path, const struct listing *listing)
{
    strv_foreach (name, &listing->links) {
        auto_free char *link = path_join(path, name), *target = realpath(link, NULL);
        if (target && path_is_directory(target) && !path_below(target, walk->top))
            run_search_add_problem(walk->search, link, NULL,
                                   "the link is not followed. To search there, name it with --in");
    }
}

static void search_below(const struct bundle_walk *walk, const char *path, int depth)
{
    struct run_search *search = walk->search;
    AUTO(listing_free) struct listing listing = {0};
    struct error err;
    if (depth > DIR_MOST_DEPTH) {
        run_search_add_problem(search, path, NULL, "it is nested too deeply to search");
        return;
    }
    if (!dir_list_types(path, &(struct dir_types){&listing.links, &listing.files, &listing.dirs})) {
        error_errno(&err, "list it");
        run_search_add_problem(search, path, NULL, err.text);
        return;
    }
    const bool bundle = is_bundle(path, &listing);
    if (bundle)
        strv_add(walk->bundles, path);
    note_links(walk, path, &listing);
    strv_foreach (name, &listing.dirs) {
        auto_free char *child = path_join(path, name);
        if (!bundle || !str_equal(name, RUNS))
            search_below(walk, child, depth + 1);
    }
}

bool run_search_bundles(struct run_search *search, const char *dir, const struct search_keys *keys,
                        struct error *err)
{
    auto_free char *real = realpath(dir, NULL);
    if (!real || !path_is_directory(real))
        return error_input(err, "--in %s: not a directory. Name one that holds unpacked bundles", dir);
    auto_strv struct strv bundles = {0};
    auto_free char *top = str_copy(dir);
    for (size_t length = strlen(top); length > 1 && top[length - 1] == '/';)
        top[--length] = '\0';
    search_below(&(struct bundle_walk){search, &bundles, real}, top, 0);
    run_search_each(search, &bundles, search_bundle, keys);
    if (!bundles.count)
        run_search_add_problem(search, top, NULL,
                               "there is no bundle in it. An archive has to be unpacked first");
    return true;
}
