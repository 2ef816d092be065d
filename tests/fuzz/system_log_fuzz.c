/* macOS's log: each denial has a target of the right form, and how the bytes are divided changes nothing. */
#include "base/str.h"
#include "egress/endpoint.h"
#include "fuzz/fuzz.h"
#include "jail/macos/profile.h"
#include "jail/macos/system_log.h"

#include <string.h>

enum {
    ID = 42
};

const char seatbelt_log_program[] = "/usr/bin/log";

static void take(void *seen, enum jail_action action, const char *target)
{
    struct endpoint endpoint;
    if (action == JAIL_ACTION_CONNECT)
        FUZZ_REQUIRE(str_starts(target, "unix:///") || str_starts(target, "tcp://*:") ||
                     endpoint_parse(target, strlen(target), &endpoint));
    else
        FUZZ_REQUIRE(action != JAIL_ACTION_RESOLVE && target[0] == '/');
    buffer_addf(seen, "%d%s%c", action, target, 0);
}

static void read_in_steps(const char *bytes, size_t size, size_t step, struct buffer *seen)
{
    struct system_log_reader reader = {.id = ID, .handle = take, .context = seen};
    for (size_t at = 0; at < size; at += step)
        system_log_read(&reader, bytes + at, step < size - at ? step : size - at);
    FUZZ_REQUIRE(reader.line.length <= SYSTEM_LOG_MOST_LINE);
    buffer_free(&reader.line);
}

/* Whatever a script calls itself and its file, that file's denial is the one reported. */
static void require_path_is_kept(const char *text)
{
    auto_free char *message = str_format("Sandbox: %.*s(9) deny(1) file-write-create /private/%s\n%s",
                                         (int)(strlen(text) % 33), text, text, profile_tag(ID).text);
    auto_json json_t *record = json_pack("{si ss}", "processID", 0, "eventMessage", message);
    auto_free char *line = record ? json_dumps(record, 0) : NULL;
    if (!line || strlen(line) > SYSTEM_LOG_MOST_LINE)
        return;
    auto_free char *log = str_format("%s\n", line);
    auto_free char *expected = str_format("%d/private/%s", JAIL_ACTION_WRITE, text);
    auto_buffer struct buffer seen = {0};
    read_in_steps(log, strlen(log), strlen(log), &seen);
    FUZZ_REQUIRE(seen.length == strlen(expected) + 1 && str_equal(seen.data, expected));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_buffer struct buffer bytes = {0}, whole = {0}, divided = {0};
    buffer_add(&bytes, data, size);
    read_in_steps(buffer_text(&bytes), size, size, &whole);
    read_in_steps(buffer_text(&bytes), size, 1 + size % 13, &divided);
    FUZZ_REQUIRE(whole.length == divided.length &&
                 memcmp(buffer_text(&whole), buffer_text(&divided), whole.length) == 0);
    require_path_is_kept(buffer_text(&bytes));
    return 0;
}
