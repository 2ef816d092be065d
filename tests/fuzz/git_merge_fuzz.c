/* The input is a script's copy of a git config, and then also the real file, which that script empties. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "scripts/credentials/git_config.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/git_merge.h"

#include <string.h>

static const char real_text[] = "[core]\n\tbare = false # https://a:canary0@h.test\n"
                                "[remote \"o\"] url = https://a:canary1@h.test/r\n\tfetch = x\n"
                                "[http \"https://h.test/\"]\n\textraheader = A: \\\ncanary2\n"
                                "[url \"https://a:canary3@h.test/\"]\n\tinsteadOf = h:\n"
                                "[tool]\n\ta = 1\n\ttoken = canary4";

/* Each entry that has a credential, in its name or its value. */
static void list_secret_entries(const struct buffer *text, struct strv *entries)
{
    auto_git_config struct git_config config = {0};
    struct error err;
    FUZZ_REQUIRE(git_config_parse("", buffer_text(text), text->length, &config, &err));
    for (size_t i = 0; i < config.count; i++) {
        auto_free char *name = config.items[i].key ? git_config_name(&config, &config.items[i]) : NULL;
        auto_free char *entry = str_format("%s=%s", name ?: "", config.items[i].value ?: "");
        if (strstr(entry, "canary"))
            strv_add(entries, entry);
    }
}

static void check_hostile_copy(const struct buffer *edited)
{
    auto_buffer struct buffer real = {0}, merged = {0};
    auto_filtered struct filtered shown = {0}, later = {0};
    struct error err;
    buffer_adds(&real, real_text);
    git_filter(real_text, &shown);
    if (!git_merge_text("", &real, buffer_text(&shown.text), edited, &merged, &err)) {
        FUZZ_REQUIRE(!strstr(err.text, "canary") && !strstr(err.text, "read differently"));
        return;
    }
    git_filter(buffer_text(&merged), &later);
    FUZZ_REQUIRE(later.withholds && !strstr(buffer_text(&later.text), "canary"));
    for (int i = 0; i <= 4; i++) {
        auto_free char *canary = str_format("canary%d", i);
        FUZZ_REQUIRE(strstr(buffer_text(&merged), canary));
    }
    auto_strv struct strv before = {0}, after = {0};
    list_secret_entries(&real, &before);
    list_secret_entries(&merged, &after);
    FUZZ_REQUIRE(after.count <= before.count);
    strv_foreach (entry, &after)
        FUZZ_REQUIRE(strv_has(&before, entry));
}

static void check_any_file(const struct buffer *real)
{
    const struct buffer empty = {0};
    auto_filtered struct filtered shown = {0};
    auto_buffer struct buffer same = {0}, emptied = {0};
    struct error err;
    git_filter(buffer_text(real), &shown);
    if (git_merge_text("", real, buffer_text(&shown.text), &shown.text, &same, &err))
        FUZZ_REQUIRE(str_equal(buffer_text(&same), buffer_text(real)));
    if (!git_merge_text("", real, buffer_text(&shown.text), &empty, &emptied, &err))
        return;
    auto_filtered struct filtered later = {0};
    git_filter(buffer_text(&emptied), &later);
    FUZZ_REQUIRE(!strstr(buffer_text(&later.text), "\n\t"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_buffer struct buffer input = {0};
    buffer_add(&input, data, size);
    if (!strstr(buffer_text(&input), "canary"))
        check_hostile_copy(&input);
    check_any_file(&input);
    return 0;
}
