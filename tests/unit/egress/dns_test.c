#include "egress/dns.h"
#include "support/unit.h"

#include <string.h>

#define HEADER "\x12\x34\1\0\0\1\0\0\0\0\0\0"
#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

UNIT_TEST(a_reply_repeats_the_question_as_it_was_spelled)
{
    static const uint8_t message[] = HEADER "\1X\4tEst\0\0\1\0\1 and an option";
    static const char expected[] = "\x12\x34\x85\x80\0\1\0\1\0\0\0\0\1X\4tEst\0\0\1\0\1"
                                   "\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4\1\2\3\4";
    const struct address address = address_v4(0x01020304);
    struct dns_query query;
    auto_buffer struct buffer reply = {0};
    assert_true(dns_parse_query(message, sizeof message, &query));
    assert_string_equal(query.name, "x.test");
    dns_reply(message, &query, &address, &reply);
    assert_int_equal(reply.length, sizeof expected - 1);
    assert_memory_equal(reply.data, expected, reply.length);
}

UNIT_TEST(other_types_get_no_record_and_other_names_do_not_exist)
{
    static const uint8_t message[] = HEADER "\1x\0\0\x1c\0\1";
    const struct address address = address_v4(1);
    struct dns_query query;
    auto_buffer struct buffer empty = {0};
    auto_buffer struct buffer missing = {0};
    assert_true(dns_parse_query(message, sizeof message - 1, &query));
    dns_reply(message, &query, &address, &empty);
    dns_reply(message, &query, NULL, &missing);
    assert_memory_equal(empty.data + 2, "\x85\x80\0\1\0\0", 6);
    assert_memory_equal(missing.data + 2, "\x85\x83\0\1\0\0", 6);
}

UNIT_TEST(a_dot_or_a_control_in_a_label_cannot_pass_for_another_name)
{
    struct dns_query query;
    assert_true(dns_parse_query(BYTES(HEADER "\5x.y\0\33\0\0\1\0\1"), &query));
    assert_string_equal(query.name, "x\\046y\\000\\027");
}

UNIT_TEST(what_is_not_one_whole_question_is_refused)
{
    struct dns_query query;
    assert_false(dns_parse_query(BYTES(HEADER "\1x\0\0\1\0"), &query));
    assert_false(dns_parse_query(BYTES(HEADER "\xc0\x0c\0\1\0\1"), &query));
    assert_false(dns_parse_query(BYTES("\0\0\x81\0\0\1\0\0\0\0\0\0\1x\0\0\1\0\1"), &query));
    assert_false(dns_parse_query(BYTES("\0\0\1\0\0\2\0\0\0\0\0\0\1x\0\0\1\0\1"), &query));
    uint8_t too_long[DNS_MOST_MESSAGE] = HEADER;
    memset(too_long + 12, 1, DNS_MOST_NAME + 1);
    assert_false(dns_parse_query(too_long, sizeof too_long, &query));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_repeats_the_question_as_it_was_spelled),
        cmocka_unit_test(other_types_get_no_record_and_other_names_do_not_exist),
        cmocka_unit_test(a_dot_or_a_control_in_a_label_cannot_pass_for_another_name),
        cmocka_unit_test(what_is_not_one_whole_question_is_refused),
    };
    return cmocka_run_group_tests_name("egress/dns", tests, NULL, NULL);
}
