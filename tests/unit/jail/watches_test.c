#include "jail/linux/supervisor/watches.h"
#include "support/unit.h"

UNIT_TEST(the_most_watches_are_those_of_all_instances)
{
    AUTO(watches_free) struct watches watches = {0};
    auto_fd int one = watches_open(&watches, &(struct rules){0});
    auto_fd int other = watches_open(&watches, &(struct rules){0});
    struct watch_instance *instances[] = {watches_find(&watches, one), watches_find(&watches, other)};
    for (int number = 1; number <= WATCHES_MOST; number++) {
        assert_true(watches_have_room(&watches, "/a"));
        watches_add(instances[number % 2], number, "/a");
    }
    assert_false(watches_have_room(&watches, "/a"));
    watches_remove(instances[1], 1);
    assert_true(watches_have_room(&watches, "/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_most_watches_are_those_of_all_instances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
