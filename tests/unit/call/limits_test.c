#include "support/unit.h"

#include "call/settings.h"
#include "os/cgroup.h"

#include <string.h>

static bool parse(const char *text, struct settings *settings, struct error *err)
{
    auto_json json_t *json = json_parse("settings.json", text, strlen(text), 0, err);
    return json && settings_from_json("settings.json", json, settings, err);
}

UNIT_TEST(a_pool_is_shared_out_among_its_workers)
{
    static const struct {
        const char *text;
        uint64_t workers, mebibytes, cpus;
    } cases[] = {
        {"{\"pool\": {\"workers\": 2, \"memory\": \"1 GiB\", \"cpus\": 2}}", 2, 512, 1},
        {"\xef\xbb\xbf{\"version\": 1,\r\n\"pool\": {\"workers\": 3}}", 3, 0, 0},
        {"{\"pool\": {\"memory\": \"4g\"}}", 4, 1024, 0},
        {"{\"pool\": {\"cpus\": 8}, \"call\": {\"cpus\": 2, \"memory\": 2097152}}", 4, 2, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_settings struct settings settings = {0};
        struct error err;
        assert_true(parse(cases[i].text, &settings, &err));
        assert_int_equal(settings.workers, cases[i].workers);
        assert_int_equal(settings.call.memory_bytes, cases[i].mebibytes << 20);
        assert_int_equal(settings.call.cpus, cases[i].cpus);
    }
}

UNIT_TEST(a_bad_setting_is_named)
{
    static const char *const cases[][2] = {
        {"[]", "must be a JSON object"},
        {"{\"version\": 2}", "version 2 is newer"},
        {"{\"version\": \"1\"}", "version must be 1"},
        {"{\"workers\": 2}", "is not a section"},
        {"{\"pool\": {\"worker\": 2}}", "unknown setting pool.worker"},
        {"{\"pool\": {\"workers\": 0}}", "pool.workers must be"},
        {"{\"pool\": {\"cpus\": 1.5}}", "pool.cpus must be"},
        {"{\"pool\": {\"memory\": 512}}", "pool.memory must be"},
        {"{\"pool\": {\"memory\": \"99999999999T\"}}", "pool.memory must be"},
        {"{\"pool\": {\"cgroup\": \"here\"}}", "absolute path"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_settings struct settings settings = {0};
        struct error err;
        assert_false(parse(cases[i][0], &settings, &err));
        unit_assert_contains(err.text, cases[i][1]);
    }
}

/* Plain files stand in for the kernel's. */
UNIT_TEST(a_cgroup_is_used_only_if_it_hands_down_what_is_limited)
{
    const struct share both = {64 << 20, 2};
    unit_write("top/cgroup.procs", "");
    unit_write("top/cgroup.subtree_control", "cpuset memory\n");
    auto_free char *found = cgroup_find("top", &(struct share){.memory_bytes = both.memory_bytes});
    assert_string_equal(found, "top");
    assert_null(cgroup_find("top", &both));
    assert_null(cgroup_find("top", &(struct share){0}));

    struct error err;
    assert_false(cgroup_make("top/call", &both, &err));
    unit_write("top/call/memory.max", "");
    unit_write("top/call/memory.oom.group", "");
    unit_write("top/call/cpu.max", "");
    assert_true(cgroup_make("top/call", &both, &err));
    unit_assert_file("top/call/memory.max", "67108864");
    unit_assert_file("top/call/cpu.max", "200000 100000");

    assert_false(cgroup_ran_out("top/call"));
    unit_write("top/call/memory.events", "max 3\noom 1\noom_kill 0\noom_group_kill 0\n");
    assert_false(cgroup_ran_out("top/call"));
    unit_write("top/call/memory.events", "max 3\noom 1\noom_kill 2\noom_group_kill 1\n");
    assert_true(cgroup_ran_out("top/call"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_is_shared_out_among_its_workers),
        cmocka_unit_test(a_bad_setting_is_named),
        unit_in_directory(a_cgroup_is_used_only_if_it_hands_down_what_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
