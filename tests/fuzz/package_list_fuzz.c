/* Whatever a list gives makes a queue that can be read back. */
#include "fuzz/fuzz.h"

#include "corpus/queue/package_list.h"
#include "corpus/queue/queue.h"
#include "tree/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_buffer struct buffer bytes = {0}, printed = {0};
    auto_strv struct strv specs = {0};
    auto_queue struct queue queue = {0}, again = {0};
    buffer_add(&bytes, data, size);
    package_list_parse(&specs, "list", &bytes, &err);
    strv_foreach (spec, &specs) {
        const char *version;
        auto_free char *name = spec_split(spec, &version);
        queue_add(&queue, GRANT_LINUX, name, version);
        FUZZ_REQUIRE(queue_find(&queue, GRANT_LINUX, name, version));
    }
    queue_print(&queue, LAYOUT_FIRST, &printed);
    FUZZ_REQUIRE(queue_parse("queue", &printed, &again, &err));
    return 0;
}
