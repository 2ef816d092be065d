#include "jail/control.h"
#include "jail/linux/filter.h"
#include "jail/linux/supervisor/seccomp_notify.h"
#include "support/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static const char name[] = "/a name";

/* The child makes a trapped call again each time that it is answered. */
static pid_t start_child(int *listener)
{
    int ends[2];
    assert_true(channel_open(ends));
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_NAME, "child");
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        control_send(ends[1], CONTROL_READY, 0, filter_install(0));
        for (;;)
            syscall(SYS_openat, AT_FDCWD, name, O_RDONLY);
    }
    unsigned value;
    struct error err;
    assert_true(control_await(ends[0], &value, listener, &err));
    close(ends[0]);
    close(ends[1]);
    return child;
}

static void assert_all_readable(const struct notification *notification, bool expected)
{
    char text[sizeof name];
    auto_fd int pinned = notification_pin(notification, AT_FDCWD);
    assert_int_equal(pinned >= 0, expected);
    assert_int_equal(notification_read(notification, notification->args[1], text, sizeof text), expected);
    assert_int_equal(notification_read_string(notification, notification->args[1], text, sizeof text),
                     expected);
    assert_int_equal(notification_status(notification, "Tgid", 10), expected ? notification->thread : -1);
    assert_int_equal(notification_is_from(notification, "child"), expected);
}

/* The process that has the id is alive and readable throughout, as one that took the id over would be. */
UNIT_TEST(nothing_is_read_of_a_thread_that_no_longer_waits_for_that_call)
{
    auto_fd int listener = -1;
    const pid_t child = start_child(&listener);
    struct notification first, second;
    assert_true(notification_receive(listener, &first));
    assert_all_readable(&first, true);
    notification_answer(&first, -ENOENT);
    assert_true(notification_receive(listener, &second));
    assert_all_readable(&first, false);
    assert_all_readable(&second, true);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_read_of_a_thread_that_no_longer_waits_for_that_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
