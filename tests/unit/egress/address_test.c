#include "base/auto.h"
#include "egress/address.h"
#include "support/unit.h"

static void assert_all(const char *const *texts, size_t count, bool public)
{
    for (size_t i = 0; i < count; i++) {
        struct address address;
        assert_true(address_parse(texts[i], &address));
        if (address_is_public(&address) != public)
            fail_msg("%s is misjudged", texts[i]);
    }
}

UNIT_TEST(both_ends_of_each_special_range_are_not_public)
{
    static const char *const texts[] = {"0.0.0.0",
                                        "0.255.255.255",
                                        "10.0.0.0",
                                        "10.255.255.255",
                                        "100.64.0.0",
                                        "100.127.255.255",
                                        "127.0.0.1",
                                        "127.255.255.255",
                                        "168.63.129.16",
                                        "169.254.0.0",
                                        "169.254.169.254",
                                        "169.254.255.255",
                                        "172.16.0.0",
                                        "172.31.255.255",
                                        "192.0.0.192",
                                        "192.168.0.0",
                                        "192.168.255.255",
                                        "198.18.0.0",
                                        "198.19.255.255",
                                        "224.0.0.1",
                                        "255.255.255.255",
                                        "::",
                                        "::1",
                                        "fc00::",
                                        "fd00:ec2::254",
                                        "fe80::1",
                                        "fec0::1",
                                        "ff02::1"};
    assert_all(texts, COUNT_OF(texts), false);
}

UNIT_TEST(a_private_address_inside_an_ipv6_one_is_not_public)
{
    static const char *const texts[] = {"::ffff:127.0.0.1",  "::ffff:a9fe:a9fe",  "::10.0.0.1",
                                        "::ffff:0:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1",
                                        "2002:7f00:1::",     "2001:0:a00:1::"};
    assert_all(texts, COUNT_OF(texts), false);
}

UNIT_TEST(the_neighbours_of_those_ranges_are_public)
{
    static const char *const texts[] = {
        "1.0.0.0",         "9.255.255.255",   "11.0.0.0",          "100.63.255.255", "100.128.0.0",
        "126.255.255.255", "128.0.0.0",       "169.253.255.255",   "169.255.0.0",    "172.15.255.255",
        "172.32.0.0",      "192.167.255.255", "192.169.0.0",       "198.17.255.255", "198.20.0.0",
        "223.255.255.255", "::ffff:11.0.0.0", "64:ff9b::11.0.0.0", "2001:200::",     "2600::1"};
    assert_all(texts, COUNT_OF(texts), true);
}

UNIT_TEST(metadata_addresses_are_known_in_each_form_and_their_neighbours_are_not)
{
    static const struct {
        const char *text;
        bool is_metadata;
    } rows[] = {
        {"169.254.0.0", true},
        {"169.254.169.254", true},
        {"169.254.255.255", true},
        {"100.100.100.200", true},
        {"168.63.129.16", true},
        {"192.0.0.192", true},
        {"fe80::", true},
        {"febf:ffff::1", true},
        {"fd00:ec2::254", true},
        {"fd00:ec2::23", true},
        {"fd20:ce::254", true},
        {"fd00:c1::a9fe:a9fe", true},
        {"fd00:a9fe:a9fe::1", true},
        {"fd00:42::42", true},
        {"::ffff:169.254.169.254", true},
        {"::169.254.169.254", true},
        {"64:ff9b::169.254.169.254", true},
        {"64:ff9b:1::100.100.100.200", true},
        {"2002:a9fe:a9fe::1", true},
        {"169.253.255.255", false},
        {"169.255.0.0", false},
        {"100.100.100.100", false},
        {"168.63.129.17", false},
        {"127.0.0.1", false},
        {"10.0.0.1", false},
        {"::1", false},
        {"::", false},
        {"fec0::", false},
        {"fd00:ec3::254", false},
        {"64:ff9b::203.0.113.1", false},
        {"2001:db8::a9fe:a9fe", false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct address address;
        assert_true(address_parse(rows[i].text, &address));
        if (address_is_metadata(&address) != rows[i].is_metadata)
            fail_msg("%s", rows[i].text);
    }
}

UNIT_TEST(a_socket_address_must_be_whole)
{
    struct address address = address_v4(0x01020304), back;
    union socket_address wire;
    uint16_t port;
    const socklen_t length = address_to_socket(&address, 443, AF_INET6, &wire);
    assert_false(address_from_socket(&wire, length - 1, &back, &port));
    assert_true(address_from_socket(&wire, length, &back, &port));
    assert_string_equal(address_format(&back).text, "1.2.3.4");
    assert_int_equal(port, 443);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_ends_of_each_special_range_are_not_public),
        cmocka_unit_test(a_private_address_inside_an_ipv6_one_is_not_public),
        cmocka_unit_test(the_neighbours_of_those_ranges_are_public),
        cmocka_unit_test(metadata_addresses_are_known_in_each_form_and_their_neighbours_are_not),
        cmocka_unit_test(a_socket_address_must_be_whole),
    };
    return cmocka_run_group_tests_name("egress/address", tests, NULL, NULL);
}
