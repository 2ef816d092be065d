/* What each system's folder must do alike, where the kernels differ. */
#include "base/str.h"
#include "os/descriptors.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/interrupt.h"
#include "os/nofollow.h"
#include "os/process.h"
#include "os/signal_queue.h"
#include "os/terminal.h"
#include "os/threads.h"
#include "support/unit.h"

#include <poll.h>

static bool polls_readable(int fd, int milliseconds)
{
    struct pollfd watched = {fd, POLLIN, 0};
    return poll(&watched, 1, milliseconds) == 1 && (watched.revents & POLLIN);
}

static void see_interrupt(void *seen)
{
    auto_fd int watch = interrupt_open();
    *(int *)seen = polls_readable(watch, 0) ? interrupt_pending() : 0;
}

static int seen_in_thread(void)
{
    int seen = -1;
    struct error err;
    struct threads *threads = threads_new();
    assert_true(threads_start(threads, see_interrupt, &seen, &err));
    threads_free(&threads);
    return seen;
}

UNIT_TEST(an_interrupt_is_seen_by_a_later_thread_until_it_is_forgotten)
{
    interrupt_defer();
    assert_int_equal(seen_in_thread(), 0);
    kill(getpid(), SIGTERM);
    assert_int_equal(seen_in_thread(), SIGTERM);
    assert_int_equal(seen_in_thread(), SIGTERM);
    interrupt_forget(SIGTERM);
    assert_int_equal(seen_in_thread(), 0);
    interrupt_deliver();
}

UNIT_TEST(a_signal_queue_takes_an_earlier_interrupt_and_drops_what_it_alone_blocked)
{
    struct signal_queue queue = {.fd = -1};
    struct queued_signal next;
    interrupt_defer();
    kill(getpid(), SIGTERM);
    assert_true(signal_queue_open(&queue, (int[]){SIGTERM, SIGUSR1}, 2) && polls_readable(queue.fd, 0));
    assert_true(signal_queue_next(&queue, &next) && next.number == SIGTERM && !next.from_terminal);
    assert_false(signal_queue_next(&queue, &next) || interrupt_pending());
    kill(getpid(), SIGUSR1);
    kill(getpid(), SIGTERM);
    signal_queue_close(&queue);
    assert_int_equal(interrupt_pending(), SIGTERM);
    interrupt_forget(SIGTERM);
    interrupt_deliver();
}

/* What it printed, then its errors. The caller frees. */
static char *shell(const char *command, const char *input)
{
    auto_strv struct strv argv = {0};
    auto_buffer struct buffer given = {0}, output = {0}, errors = {0};
    strv_split(&argv, "/bin/sh -c", ' ');
    strv_add(&argv, command);
    buffer_adds(&given, input);
    const struct process process = {.argv = &argv, .input = &given, .output = &output, .errors = &errors};
    int status;
    struct error err;
    assert_true(process_run(&process, &status, &err));
    return str_format("%s|%s", buffer_text(&output), buffer_text(&errors));
}

UNIT_TEST(a_program_gets_its_input_and_none_of_our_descriptors)
{
    int ends[2];
    assert_true(descriptors_open_pipe(ends));
    auto_fd int reader = ends[0], writer = ends[1];
    auto_free char *command =
        str_format("cat; for n in 0 %d; do [ ! -e /dev/fd/$n ] || echo $n >&2; done", writer);
    auto_free char *printed = shell(command, "in");
    assert_string_equal(printed, "in|0\n");
}

UNIT_TEST(any_entry_can_be_looked_at_and_none_behind_a_link)
{
    struct stat status;
    unit_write("dir/closed", "");
    assert_true(chmod("dir/closed", 0) == 0 && mkfifo("pipe", 0600) == 0 && symlink("dir", "link") == 0);
    assert_true(nofollow_stat("pipe", &status) && S_ISFIFO(status.st_mode));
    assert_true(nofollow_stat("link", &status) && S_ISLNK(status.st_mode));
    assert_true(nofollow_reaches("dir/closed") && *nofollow_identify_file("dir/closed").text);
    assert_true(!nofollow_stat("link/closed", &status) && errno == ELOOP);
    assert_true(!nofollow_reaches("link") && errno == ELOOP);
    assert_true(!*nofollow_identify("link").text && errno == ELOOP);
    assert_true(!*nofollow_identify("dir/closed").text && errno == ENOTDIR);
    assert_false(path_is_resolved("link/closed"));
}

UNIT_TEST(a_rename_can_swap_and_can_refuse_to_replace)
{
    unit_write("one/file", "1");
    unit_write("two", "2");
    assert_true(!file_rename(AT_FDCWD, "two", AT_FDCWD, "one/file", FILE_NO_REPLACE) && errno == EEXIST);
    assert_true(file_rename(AT_FDCWD, "one", AT_FDCWD, "two", FILE_EXCHANGE));
    unit_assert_file("one", "2");
    unit_assert_file("two/file", "1");
}

UNIT_TEST(a_terminal_that_is_opened_again_is_the_same_and_does_not_block)
{
    int ends[2];
    assert_true(terminal_open_pair(ends));
    auto_fd int master = ends[0], slave = ends[1], again = terminal_reopen(slave);
    assert_true((fcntl(again, F_GETFL) & O_NONBLOCK) && !(fcntl(slave, F_GETFL) & O_NONBLOCK));
    assert_true(!polls_readable(again, 0) && write(master, "\n", 1) == 1 && polls_readable(again, -1));
}

static void skip_unless_macos(void)
{
#ifndef __APPLE__
    skip();
#endif
}

UNIT_TEST(on_macos_a_locked_tree_is_copied_without_its_locks_and_removed)
{
    skip_unless_macos();
    unit_write("tree/dir/file", "text");
    auto_free char *printed = shell("chmod +a 'everyone deny delete,delete_child' tree/dir tree && "
                                    "chflags uchg tree/dir/file tree/dir && chflags uappnd tree",
                                    "");
    assert_string_equal(printed, "|");
    assert_int_equal(unlink("tree/dir/file"), -1);
    struct error err;
    assert_true(dir_copy(AT_FDCWD, "tree", AT_FDCWD, "copy", &err));
    unit_assert_file("copy/dir/file", "text");
    assert_int_equal(unlink("copy/dir/file"), 0);
    assert_true(dir_remove(AT_FDCWD, "tree", &err));
    assert_false(path_exists("tree"));
}

UNIT_TEST(on_macos_a_path_resolves_to_the_kernels_spelling)
{
    skip_unless_macos();
    static const char *const cases[][2] = {{"/TMP/Absent", "/private/tmp/Absent"},
                                           {"/System/Volumes/Data/users/shared", "/Users/Shared"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        auto_free char *real = path_resolve(cases[i][0], &err);
        assert_string_equal(real, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(an_interrupt_is_seen_by_a_later_thread_until_it_is_forgotten),
        unit_in_directory(a_signal_queue_takes_an_earlier_interrupt_and_drops_what_it_alone_blocked),
        unit_in_directory(a_program_gets_its_input_and_none_of_our_descriptors),
        unit_in_directory(any_entry_can_be_looked_at_and_none_behind_a_link),
        unit_in_directory(a_rename_can_swap_and_can_refuse_to_replace),
        unit_in_directory(a_terminal_that_is_opened_again_is_the_same_and_does_not_block),
        unit_in_directory(on_macos_a_locked_tree_is_copied_without_its_locks_and_removed),
        unit_in_directory(on_macos_a_path_resolves_to_the_kernels_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
