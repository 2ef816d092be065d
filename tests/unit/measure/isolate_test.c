#include "support/unit.h"

#include "measure/isolate.h"

#include <sys/resource.h>

UNIT_TEST(nothing_is_measured_if_the_systems_secrets_cannot_be_listed)
{
    auto_testbed struct testbed testbed = {.containment = CONTAINED_BY_JAIL};
    struct script_context context = {.user_dirs = &testbed.user_dirs};
    struct error err;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    const bool isolated = isolate_process(&testbed, &context, &(struct measure_request){0}, &err);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_false(isolated);
    unit_assert_contains(err.text, "look for secrets to hide");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_measured_if_the_systems_secrets_cannot_be_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
