/* Reading an object a member at a time agrees with reading it whole. */
#include "fuzz/fuzz.h"

#include "managers/formats/json_members.h"

#include <string.h>

static bool collect(void *context, const char *key, json_t *value, struct error *err)
{
    (void)err;
    return json_object_set(context, key, value) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *members = json_object();
    auto_json json_t *outer =
        json_members_parse("f", (const char *)data, size, "packages", collect, members, &err);
    auto_json json_t *whole = json_parse("f", (const char *)data, size, JSON_REJECT_DUPLICATES, &err);
    /* jansson passes over a NUL byte that follows a word or a number. */
    if (!json_is_object(whole) || memchr(data, 0, size))
        return 0;
    FUZZ_REQUIRE(outer);
    json_object_update(json_object_get(outer, "packages"), members);
    FUZZ_REQUIRE(json_equal(outer, whole));
    return 0;
}
