#include "call/search/run_search.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "journal/bundle.h"
#include "journal/export.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"
#include "os/system.h"
#include "os/threads.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_THREADS = 8,
    ITEMS_A_THREAD = 8,
};

void run_search_add_problem(struct run_search *search, const char *bundle, const char *run, const char *text)
{
    *MEM_APPEND(search->problems, search->problem_count) =
        (struct search_problem){str_copy(run), str_copy(bundle), str_copy(text)};
}

struct lookup {
    const struct search_place *place;
    const char *name;
};

static json_t *look_up(void *context, const struct inventory_ref *ref, struct error *err)
{
    const struct lookup *lookup = context;
    const struct search_place *place = lookup->place;
    auto_free char *key = str_format("%s %s %" PRIu64 " %" PRIu64, ref->whole.hex, ref->index.hex, ref->bytes,
                                     ref->index_bytes);
    json_t *answer = json_object_get(place->answers, key);
    if (answer)
        return json_incref(answer);
    auto_free char *path =
        place->bundle ? export_inventory_path(ref->whole.hex) : path_join(INVENTORY_STORE, ref->whole.hex);
    auto_fd int fd = place->bundle ? bundle_open_file(place->dir, path, err)
                                   : openat(place->dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && !place->bundle)
        error_errno(err, "%s", path);
    if (fd < 0)
        return NULL;
    if ((answer = inventory_find(fd, ref, lookup->name, err)))
        json_object_set(place->answers, key, answer);
    else
        error_prefix(err, "%s", path);
    return answer;
}

void run_search_journal(struct run_search *search, const struct search_place *place, const char *id, int fd,
                        const char *head)
{
    struct lookup lookup = {place, search->named->name};
    const struct found_query query = {search->named, look_up, &lookup};
    auto_found_run struct found_run found;
    found_run_read(&found, fd, id, !place->bundle && run_files_is_running(fd), &query);
    struct stat status;
    /* It was pruned meanwhile, and its inventory may have gone with it. */
    if (found.problems.count && !place->bundle && fstat(fd, &status) == 0 && !status.st_nlink)
        return;
    if (head && !found.problems.count && !str_equal(head, found.end.head.hex))
        strv_add(&found.problems, "its journal does not end where the manifest says: it was cut or replaced");
    strv_foreach (problem, &found.problems)
        run_search_add_problem(search, place->bundle, id, problem);
    struct searched_run *run = MEM_APPEND(search->runs, search->run_count);
    *run = (struct searched_run){.found = found, .trust = place->trust, .own = !place->bundle};
    found = (struct found_run){0};
    if (place->bundle)
        strv_add(&run->bundles, place->bundle);
}

struct slice {
    struct run_search search;
    char *const *items;
    size_t count;
    run_search_work *work;
    const void *context;
};

static void search_slice(void *argument)
{
    struct slice *slice = argument;
    for (size_t i = 0; i < slice->count; i++)
        slice->work(&slice->search, slice->items[i], slice->context);
}

static void take_all(struct run_search *search, struct run_search *part)
{
    for (size_t i = 0; i < part->run_count; i++)
        *MEM_APPEND(search->runs, search->run_count) = part->runs[i];
    for (size_t i = 0; i < part->problem_count; i++)
        *MEM_APPEND(search->problems, search->problem_count) = part->problems[i];
    search->bundles += part->bundles;
    search->verified_bundles += part->verified_bundles;
    part->run_count = part->problem_count = 0;
    run_search_free(part);
}

void run_search_each(struct run_search *search, const struct strv *items, run_search_work *work,
                     const void *context)
{
    if (!items->count)
        return;
    struct slice slices[MOST_THREADS];
    size_t count = 1;
    while (count < MOST_THREADS && count < system_processors() && count * ITEMS_A_THREAD < items->count)
        count++;
    struct threads *threads = threads_new();
    for (size_t i = 0; i < count; i++) {
        const size_t first = items->count * i / count, end = items->count * (i + 1) / count;
        slices[i] =
            (struct slice){{.named = search->named}, items->items + first, end - first, work, context};
        struct error ignored; /* this thread does it */
        if (i + 1 == count || !threads_start(threads, search_slice, &slices[i], &ignored))
            search_slice(&slices[i]);
    }
    threads_free(&threads);
    for (size_t i = 0; i < count; i++)
        take_all(search, &slices[i].search);
}

struct own_runs {
    const struct user_dirs *user_dirs;
    int state;
};

static void search_own_run(struct run_search *search, const char *id, const void *context)
{
    const struct own_runs *own = context;
    search->own_answers = search->own_answers ?: json_object();
    const struct search_place place = {
        .dir = own->state, .trust = SEARCH_OWN, .answers = search->own_answers};
    auto_free char *path = run_files_path(own->user_dirs, id, RUN_FILE_JOURNAL);
    auto_fd int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct error err;
    if (fd >= 0) {
        run_search_journal(search, &place, id, fd, NULL);
    } else if (errno != ENOENT) {
        error_errno(&err, "%s", path);
        run_search_add_problem(search, NULL, id, err.text);
    }
}

void run_search_own_runs(struct run_search *search, const struct user_dirs *user_dirs)
{
    auto_strv struct strv ids = {0};
    struct error err;
    if (!run_files_list(user_dirs, &ids, &err))
        run_search_add_problem(search, NULL, NULL, err.text);
    auto_fd int state = open(user_dirs->state, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    run_search_each(search, &ids, search_own_run, &(struct own_runs){user_dirs, state});
}

/* 0 for two copies of one run. */
static int compare_runs(const struct found_run *one, const struct found_run *other)
{
    return strcmp(one->activity.started ?: "", other->activity.started ?: "")
               ?: strcmp(one->id, other->id) ?: strcmp(one->start.hex, other->start.hex);
}

/* Of a run's copies, the one to believe comes first. None can hide what another has found. */
static int by_start_and_merit(const void *a, const void *b)
{
    const struct searched_run *one = a, *other = b;
    const uint64_t merits[][2] = {
        {one->found.package_count > 0, other->found.package_count > 0},
        {!one->found.problems.count, !other->found.problems.count},
        {one->trust >= SEARCH_OWN, other->trust >= SEARCH_OWN},
        {one->found.end.records, other->found.end.records},
        {one->trust, other->trust},
    };
    int order = compare_runs(&one->found, &other->found);
    for (size_t i = 0; !order && i < COUNT_OF(merits); i++)
        order = (merits[i][0] < merits[i][1]) - (merits[i][0] > merits[i][1]);
    return order ?: strcmp(one->own ? "" : one->bundles.items[0], other->own ? "" : other->bundles.items[0]);
}

static void free_run(struct searched_run *run)
{
    found_run_free(&run->found);
    strv_free(&run->bundles);
}

void run_search_finish(struct run_search *search)
{
    if (!search->run_count)
        return;
    qsort(search->runs, search->run_count, sizeof *search->runs, by_start_and_merit);
    struct searched_run *kept = search->runs;
    for (struct searched_run *run = kept + 1; run < search->runs + search->run_count; run++) {
        if (compare_runs(&kept->found, &run->found) != 0) {
            *++kept = *run;
            continue;
        }
        kept->own |= run->own;
        strv_add_all(&kept->bundles, &run->bundles);
        free_run(run);
    }
    search->run_count = (size_t)(kept - search->runs) + 1;
}

struct run_search_totals run_search_totals(const struct run_search *search)
{
    struct run_search_totals totals = {0};
    for (size_t i = 0; i < search->run_count; i++) {
        const struct found_run *run = &search->runs[i].found;
        if (run->coverage == FOUND_NO_TREE && !run->package_count)
            continue;
        totals.installs++;
        totals.held += run->package_count > 0;
        totals.only_scripts += run->coverage == FOUND_ONLY_SCRIPTS;
        totals.unknown += run->coverage == FOUND_UNKNOWN_TREE;
        totals.since = totals.since ?: run->activity.started;
    }
    return totals;
}

void run_search_free(struct run_search *search)
{
    for (size_t i = 0; i < search->run_count; i++)
        free_run(&search->runs[i]);
    for (size_t i = 0; i < search->problem_count; i++) {
        free(search->problems[i].run);
        free(search->problems[i].bundle);
        free(search->problems[i].text);
    }
    free(search->runs);
    free(search->problems);
    json_decref(search->own_answers);
    *search = (struct run_search){0};
}
