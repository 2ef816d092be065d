/*
 * The input's lines are a release's name, version, checksum, source and key, and all of it is a manager's
 * output. No release adds a second entry to a scratch lockfile, and no answer comes from nothing.
 */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "managers/peek/entries.h"
#include "managers/peek/failure.h"
#include "managers/yarn/yarn.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    buffer_add(&text, data, size);
    strv_split(&lines, buffer_text(&text), '\n');
    if (lines.count < 5)
        return 0;
    char root[] = "/nonexistent";
    struct tree_package package = {.role = TREE_INSTALLED,
                                   .identity = {.name = lines.items[0],
                                                .version = lines.items[1],
                                                .checksum = lines.items[2],
                                                .source = lines.items[3],
                                                .kind = size % 2 ? SOURCE_REGISTRY : SOURCE_TARBALL},
                                   .lock_key = lines.items[4]};
    const struct project project = {.root = root, .manager = &yarn1_manager};
    const struct tree tree = {.packages = &package, .count = 1};
    const struct peek_request request = {.work = {&project, &tree}, .offline = true};
    AUTO(peek_free) struct peek offline = {.package = &package}, fetched = offline;
    struct error err;
    FUZZ_REQUIRE(peek_scripts(&request, &offline, 1, &err) && offline.why);

    AUTO(peek_entry_free) struct peek_entry entry = {0};
    if (!peek_entry_make(&request, &(struct peek_trust){0}, &fetched, 0, &entry))
        return 0;
    const struct peek_batch batch = {(struct peek_entry *[]){&entry}, 1, false};
    auto_free char *written = peek_way_of(&yarn1_manager)->write_lockfile(&batch);
    auto_json json_t *lock = yarn1_parse_lockfile("", written, strlen(written), &err);
    FUZZ_REQUIRE(json_object_size(lock) == 1);
    FUZZ_REQUIRE(
        str_equal(json_text(json_object_iter_value(json_object_iter(lock)), "resolved"), entry.address));
    peek_failure_cause(peek_failure_find(buffer_text(&text), &entry) ?: "");
    return 0;
}
