#include "call/last_run.h"

#include "base/str.h"
#include "journal/reader.h"
#include "journal/run_files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

void last_run_free(struct last_run *run)
{
    free(run->id);
    activity_free(&run->activity);
    *run = (struct last_run){0};
}

/* Adds "TIME ID" for each journal, oldest first. TIME sorts after the time of each record in it. */
static void list_by_last_write(const struct user_dirs *user_dirs, const struct strv *ids, struct strv *dated)
{
    strv_foreach (id, ids) {
        auto_free char *path = run_files_path(user_dirs, id, RUN_FILE_JOURNAL);
        struct stat status;
        struct tm parts;
        char time[sizeof "YYYY-MM-DDTHH:MM:SS"];
        /* A file's clock may lag the records' by a tick. */
        if (stat(path, &status) == 0 && gmtime_r(&(time_t){status.st_mtime + 1}, &parts) &&
            strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", &parts))
            strv_addf(dated, "%s~ %s", time, id);
    }
    strv_sort_unique(dated);
}

/* False unless the run has a call that is asked for. */
static bool read_run(const struct user_dirs *user_dirs, const struct last_run_query *query,
                     struct last_run *run)
{
    struct error unreadable; /* it was pruned meanwhile, or ends here */
    auto_fd int fd = run_files_open(user_dirs, run->id, O_RDONLY, &unreadable);
    auto_reader struct reader reader = {.fd = fd, .run = run->id};
    for (json_t *next; fd >= 0 && reader_next(&reader, &next, &unreadable) && next;) {
        auto_json json_t *record = next;
        activity_add(&run->activity, record);
        if (reader.position.records == 1 && !(run->activity.started && run->activity.project &&
                                              query->is_place(query->context, run->activity.project)))
            return false;
    }
    activity_foreach (call, &run->activity)
        if (query->is_call(query->context, &run->activity, call))
            return true;
    return false;
}

bool last_run_find(const struct user_dirs *user_dirs, const struct last_run_query *query,
                   struct last_run *found, struct error *err)
{
    auto_strv struct strv ids = {0}, dated = {0};
    if (!run_files_list(user_dirs, &ids, err))
        return false;
    list_by_last_write(user_dirs, &ids, &dated);
    for (size_t i = dated.count;
         i-- && (!found->id || strcmp(dated.items[i], found->activity.started) > 0);) {
        auto_last_run struct last_run run = {.id =
                                                 str_copy(dated.items[i] + strcspn(dated.items[i], " ") + 1)};
        if (!read_run(user_dirs, query, &run) ||
            (found->id && strcmp(run.activity.started, found->activity.started) <= 0))
            continue;
        last_run_free(found);
        *found = run;
        run = (struct last_run){0};
    }
    return true;
}
