#include "base/wire.h"
#include "support/unit.h"

static void write_message(struct buffer *out)
{
    auto_strv struct strv list = {0};
    strv_add(&list, "one");
    strv_add(&list, "");
    wire_add_number(out, UINT64_MAX - 1, 8);
    wire_add_text(out, "magic");
    wire_add_string(out, "a\0b", 3);
    wire_add_list(out, &list);
}

UNIT_TEST(numbers_are_big_endian_and_a_string_follows_its_length)
{
    auto_buffer struct buffer out = {0};
    wire_add_number(&out, 0x0102, 3);
    wire_add_text(&out, "hi");
    assert_int_equal(out.length, 9);
    assert_memory_equal(out.data, "\0\1\2\0\0\0\2hi", 9);
}

UNIT_TEST(what_is_written_reads_back)
{
    auto_buffer struct buffer out = {0};
    auto_strv struct strv list = {0};
    write_message(&out);
    struct wire wire = wire_of(&out);
    assert_true(wire_number(&wire, 8) == UINT64_MAX - 1);
    assert_true(wire_expect(&wire, "magic"));
    assert_memory_equal(wire_fixed(&wire, 3), "a\0b", 3);
    wire_list(&wire, &list);
    auto_free char *joined = strv_join(&list, ",");
    assert_string_equal(joined, "one,");
    assert_true(!wire.broken && !wire.left);
}

UNIT_TEST(a_message_cut_at_any_byte_is_broken)
{
    auto_buffer struct buffer out = {0};
    write_message(&out);
    for (size_t length = 0; length < out.length; length++) {
        auto_strv struct strv list = {0};
        struct wire whole = wire_of(&out), wire = wire_take(&whole, length);
        wire_number(&wire, 8);
        wire_expect(&wire, "magic");
        wire_fixed(&wire, 3);
        wire_list(&wire, &list);
        assert_true(wire.broken);
    }
}

UNIT_TEST(a_wrong_text_a_wrong_length_or_a_nul_breaks_the_reader_for_good)
{
    auto_buffer struct buffer out = {0};
    wire_add_string(&out, "a\0b", 3);
    wire_add_number(&out, 7, 1);
    struct wire readers[] = {wire_of(&out), wire_of(&out), wire_of(&out)};
    assert_false(wire_expect(&readers[0], "a.b"));
    assert_null(wire_fixed(&readers[1], 2));
    free(wire_text(&readers[2]));
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        assert_int_equal(wire_number(&readers[i], 1), 0);
        assert_true(readers[i].broken);
    }
}

UNIT_TEST(a_huge_count_or_length_stops_at_the_end_of_the_bytes)
{
    auto_buffer struct buffer out = {0};
    auto_strv struct strv list = {0};
    wire_add_number(&out, UINT64_MAX, 8);
    struct wire as_list = wire_of(&out), as_vector = wire_of(&out);
    wire_list(&as_list, &list);
    assert_true(as_list.broken && list.count <= 1);
    assert_int_equal(wire_vector(&as_vector, 8).left, 0);
    assert_true(as_vector.broken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_big_endian_and_a_string_follows_its_length),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(a_message_cut_at_any_byte_is_broken),
        cmocka_unit_test(a_wrong_text_a_wrong_length_or_a_nul_breaks_the_reader_for_good),
        cmocka_unit_test(a_huge_count_or_length_stops_at_the_end_of_the_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
