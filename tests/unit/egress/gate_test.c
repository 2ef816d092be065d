#include "base/str.h"
#include "egress/gate.h"
#include "egress/limits.h"
#include "support/unit.h"

#include <string.h>

static enum gate_reach reach(const struct gate *gate, const char *text)
{
    struct endpoint endpoint;
    assert_true(endpoint_parse(text, strlen(text), &endpoint));
    return gate_reach(gate, &endpoint);
}

UNIT_TEST(a_host_has_one_spelling)
{
    static const char *const rows[][2] = {
        {"CDN.Example.test.", "cdn.example.test"},
        {"a_b.test:08443", "a_b.test:8443"},
        {"[0:0::1]:80", "[::1]:80"},
        {"::1", "[::1]"},
        {"[::ffff:1.2.3.4]", "1.2.3.4"},
        {"", NULL},
        {".", NULL},
        {"a..test", NULL},
        {"a.test..", NULL},
        {"a.test:", NULL},
        {"a.test:0", NULL},
        {"a.test:65536", NULL},
        {"a.test\r\nX: y", NULL},
        {"u@a.test", NULL},
        {"*.test", NULL},
        {"[a.test]", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct endpoint endpoint;
        assert_int_equal(endpoint_parse(rows[i][0], strlen(rows[i][0]), &endpoint), rows[i][1] != NULL);
        if (rows[i][1])
            assert_string_equal(endpoint_format(&endpoint).text, rows[i][1]);
    }
}

UNIT_TEST(a_host_matches_whole_and_on_its_ports)
{
    auto_strv struct strv public = {0};
    auto_strv struct strv user = {0};
    strv_split(&public, "a.test b.test:8443 10.0.0.1", ' ');
    strv_split(&user, "a.test:80 10.0.0.2", ' ');
    const struct gate gate = {.public_hosts = &public, .user_hosts = &user};
    assert_int_equal(reach(&gate, "a.test:443"), GATE_PUBLIC);
    assert_int_equal(reach(&gate, "a.test:80"), GATE_ANYWHERE);
    assert_int_equal(reach(&gate, "b.test:8443"), GATE_PUBLIC);
    assert_int_equal(reach(&gate, "b.test"), GATE_PUBLIC);
    assert_int_equal(reach(&gate, "10.0.0.2:443"), GATE_ANYWHERE);
    static const char *const closed[] = {"a.test:8443", "b.test:443", "x.a.test",    "xa.test",
                                         "a.test.x",    "test",       "10.0.0.1:443"};
    for (size_t i = 0; i < COUNT_OF(closed); i++)
        assert_int_equal(reach(&gate, closed[i]), GATE_CLOSED);
}

UNIT_TEST(each_name_keeps_its_stand_in_up_to_the_limit)
{
    const struct strv none = {0};
    struct gate gate = {.public_hosts = &none, .user_hosts = &none, .any_public_host = true};
    struct address address;
    for (int i = 0; i < EGRESS_MOST_NAMES; i++) {
        auto_free char *name = str_format("host%d.test", i);
        assert_true(gate_resolve(&gate, name, &address));
        assert_string_equal(gate_identify(&gate, &address, 443).host, name);
    }
    address = address_v4(address_low_bits(&address) + 1);
    const struct endpoint never_given = gate_identify(&gate, &address, 443);
    assert_int_equal(gate_reach(&gate, &never_given), GATE_CLOSED);
    assert_false(gate_resolve(&gate, "one-more.test", &address));
    assert_true(gate_resolve(&gate, "host7.test", &address));
    assert_string_equal(gate_identify(&gate, &address, 443).host, "host7.test");
    gate_free(&gate);
}

UNIT_TEST(a_shared_network_withholds_metadata_and_docker_unless_the_user_names_them)
{
    static const struct {
        const char *target;
        bool by_default, once_named;
    } rows[] = {
        {"169.254.169.254:80", true, false}, {"169.254.169.254:8080", true, true},
        {"169.254.170.2:80", true, true},    {"169.254.169.253:53", false, false},
        {"[fd00:ec2::254]:80", true, true},  {"127.0.0.1:2375", true, false},
        {"[::1]:2375", true, false},         {"127.0.0.1:2376", true, true},
        {"0.0.0.0:2376", true, true},        {"127.0.0.1:2377", false, false},
        {"203.0.113.1:2375", false, false},
    };
    auto_strv struct strv none = {0}, named = {0};
    strv_add(&named, "169.254.169.254");
    strv_add(&named, "localhost:2375");
    const struct gate plain = {.public_hosts = &named, .user_hosts = &none, .any_public_host = true},
                      widened = {.public_hosts = &none, .user_hosts = &named};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct endpoint target;
        struct address address;
        assert_true(endpoint_parse(rows[i].target, strlen(rows[i].target), &target));
        assert_true(address_parse(target.host, &address));
        if (gate_withholds(&plain, &address, target.port) != rows[i].by_default ||
            gate_withholds(&widened, &address, target.port) != rows[i].once_named)
            fail_msg("%s", rows[i].target);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_has_one_spelling),
        cmocka_unit_test(a_host_matches_whole_and_on_its_ports),
        cmocka_unit_test(a_shared_network_withholds_metadata_and_docker_unless_the_user_names_them),
        cmocka_unit_test(each_name_keeps_its_stand_in_up_to_the_limit),
    };
    return cmocka_run_group_tests_name("egress/gate", tests, NULL, NULL);
}
