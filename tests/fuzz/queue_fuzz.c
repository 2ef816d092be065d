/* A queue that parses loses no row when it is written and read again. */
#include "fuzz/fuzz.h"

#include "corpus/queue/coverage.h"
#include "corpus/queue/queue.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_buffer struct buffer bytes = {0}, printed = {0};
    auto_queue struct queue queue = {0}, again = {0};
    buffer_add(&bytes, data, size);
    if (!queue_parse("queue", &bytes, &queue, &err))
        return 0;
    queue_foreach (row, &queue)
        if (row_is_stale(row, 1800000000, 60))
            row_release(row);
    queue_print(&queue, LAYOUT_FIRST, &printed);
    FUZZ_REQUIRE(queue_parse("queue", &printed, &again, &err) && json_equal(queue.rows, again.rows));
    auto_json json_t *coverage = coverage_of(&queue);
    FUZZ_REQUIRE(json_integer_value(json_object_get(json_object_get(coverage, "total"), "rows")) ==
                 (json_int_t)json_object_size(queue.rows));
    return 0;
}
