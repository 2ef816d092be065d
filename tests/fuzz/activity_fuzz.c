/* Any JSON lines as a journal's records. Whatever they hold, a call takes a bounded number of lines. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "cli/output/activity_text.h"

enum {
    MOST_LINES = 12
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *input = str_copy_n((const char *)data, size);
    auto_strv struct strv lines = {0};
    auto_activity struct activity activity = {0};
    strv_split(&lines, input, '\n');
    strv_foreach (line, &lines) {
        auto_json json_t *record = json_loads(line, 0, NULL);
        activity_add(&activity, record);
    }
    auto_json json_t *whole = activity_to_json(&activity);
    FUZZ_REQUIRE(json_array_size(json_object_get(whole, "calls")) == activity.count);
    activity_foreach (call, &activity) {
        auto_buffer struct buffer text = {0};
        activity_text_add(&text, call, 0);
        size_t count = 0;
        for (size_t i = 0; i < text.length; i++) {
            count += text.data[i] == '\n';
            FUZZ_REQUIRE(text.data[i] == '\n' || (unsigned char)text.data[i] >= ' ');
        }
        FUZZ_REQUIRE(count <= MOST_LINES);
    }
    return 0;
}
