#include "os/dir.h"
#include "os/disk_path.h"
#include "pool/lease.h"
#include "support/unit.h"

#include <sys/file.h>

/* These run in the test's directory, which is the state directory too. */
static bool reap_and_try_the_pool(uint64_t id, struct error *err)
{
    (void)id, (void)err;
    auto_fd int pool = dir_open(AT_FDCWD, "pool");
    unit_write("reaped", flock(pool, LOCK_EX | LOCK_NB) == 0 ? "with the pool free" : "under the lock");
    return true;
}

static bool fail_to_reap(uint64_t id, struct error *err)
{
    (void)id;
    return error_set(err, "it will not die");
}

static bool admit(const struct user_dirs *dirs, uint64_t id, lease_reaper *reap, bool abandoned)
{
    struct error err;
    auto_lease struct lease *lease = lease_open(dirs, id, &err);
    assert_non_null(lease);
    const bool admitted = lease_admit(lease, &(struct pool){.workers = 1, .reap = reap},
                                      &(struct lease_request){.no_wait = true}, &err);
    if (abandoned)
        lease_abandon(lease);
    return admitted;
}

UNIT_TEST(what_a_dead_call_left_is_ended_without_the_pool_s_lock)
{
    auto_free char *here = getcwd(NULL, 0);
    const struct user_dirs dirs = {.state = here, .temporary = here};
    struct error err;
    assert_true(admit(&dirs, 1, fail_to_reap, true));
    assert_true(admit(&dirs, 2, reap_and_try_the_pool, true));
    unit_assert_file("reaped", "with the pool free");
    unit_write("reaped", "");
    assert_true(lease_sweep(&dirs, reap_and_try_the_pool, &err));
    unit_assert_file("reaped", "with the pool free");
    assert_false(path_exists("pool/0000000000000002"));
}

UNIT_TEST(a_call_whose_process_will_not_die_keeps_its_place)
{
    auto_free char *here = getcwd(NULL, 0);
    const struct user_dirs dirs = {.state = here, .temporary = here};
    assert_true(admit(&dirs, 1, fail_to_reap, true));
    assert_false(admit(&dirs, 2, fail_to_reap, false));
    assert_true(admit(&dirs, 3, reap_and_try_the_pool, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(what_a_dead_call_left_is_ended_without_the_pool_s_lock),
        unit_in_directory(a_call_whose_process_will_not_die_keeps_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
