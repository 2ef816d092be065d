#include "corpus/queue/coverage.h"

#include "measure/record.h"

struct counts {
    json_int_t rows[ROW_STATUS_COUNT];
    json_t *verdicts;
};

struct tally {
    struct counts systems[GRANT_OS_COUNT];
    json_t *claims;
};

static void add(json_t **numbers, const char *key, json_int_t more)
{
    *numbers = *numbers ?: json_object();
    json_t *number = json_object_get(*numbers, key);
    if (number)
        json_integer_set(number, json_integer_value(number) + more);
    else
        json_object_set_new(*numbers, key, json_integer(more));
}

static void count_row(void *context, const char *key, json_t *row)
{
    (void)key;
    struct tally *tally = context;
    struct counts *counts = &tally->systems[row_os(row)];
    const enum row_status status = row_status(row);
    counts->rows[status]++;
    if (status == ROW_DONE)
        add(&counts->verdicts, json_text(row, "verdict") ?: "(no verdict)", 1);
    if (status == ROW_REFUSED)
        add(&counts->verdicts, verdict_name(VERDICT_REFUSED_MALICIOUS), 1);
    if (status == ROW_CLAIMED)
        add(&tally->claims, json_text(row, "run") ?: "(no run)", 1);
}

static json_t *sum(const struct counts *systems, size_t count)
{
    json_t *total = NULL, *verdicts = json_object(), *number;
    for (const struct counts *counts = systems; counts < systems + count; counts++) {
        for (enum row_status status = 0; status < ROW_STATUS_COUNT; status++) {
            add(&total, "rows", counts->rows[status]);
            add(&total, row_status_name(status), counts->rows[status]);
        }
        const char *verdict;
        json_object_foreach (counts->verdicts, verdict, number)
            add(&verdicts, verdict, json_integer_value(number));
    }
    json_object_set_new(total, "verdicts", verdicts);
    return total;
}

static void tally_free(struct tally *tally)
{
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++)
        json_decref(tally->systems[os].verdicts);
    json_decref(tally->claims);
}

static json_t *tally_to_json(const struct tally *tally)
{
    json_t *systems = json_object();
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++)
        json_object_set_new(systems, grant_os_name(os), sum(&tally->systems[os], 1));
    return json_pack("{so so so}", "total", sum(tally->systems, GRANT_OS_COUNT), "os", systems, "claims",
                     json_incref(tally->claims) ?: json_object());
}

json_t *coverage_of(const struct queue *queue)
{
    AUTO(tally_free) struct tally tally = {0};
    queue_foreach (row, queue)
        count_row(&tally, NULL, row);
    return tally_to_json(&tally);
}

json_t *coverage_read(const char *dir, struct error *err)
{
    AUTO(tally_free) struct tally tally = {0};
    return queue_scan(dir, &(struct queue_visitor){count_row, &tally}, err) ? tally_to_json(&tally) : NULL;
}
