#include "support/unit.h"

#include "os/linux/stepwise_open.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int cause_of(const char *path, int flags, bool beneath)
{
    const int fd = stepwise_open(AT_FDCWD, path, flags, 0600, beneath), cause = errno;
    return fd < 0 ? cause : close(fd);
}

UNIT_TEST(it_opens_plain_paths_and_follows_no_link)
{
    static const struct {
        const char *path;
        int flags, cause;
    } cases[] = {
        {"a/b/file", O_RDONLY, 0},        {"a//./b/", O_PATH, 0},
        {"a/new", O_WRONLY | O_CREAT, 0}, {"a/absent/file", O_RDONLY, ENOENT},
        {"a/b/file/", O_RDONLY, ENOTDIR}, {"link/b/file", O_RDONLY, ELOOP},
        {"link/", O_RDONLY, ELOOP},       {"link", O_RDONLY, ELOOP},
        {"link", O_PATH, ELOOP},          {"link", O_PATH | O_DIRECTORY, ELOOP},
        {"link", O_PATH | O_NOFOLLOW, 0}, {"a/../..", O_PATH, EXDEV},
        {"/dev/null", O_RDONLY, EXDEV},
    };
    unit_write("a/b/file", "");
    assert_int_equal(symlink("a", "link"), 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(cause_of(cases[i].path, cases[i].flags, true), cases[i].cause);
    assert_int_equal(cause_of("/dev/null", O_RDONLY, false), 0);
    assert_int_equal(cause_of("a/../..", O_PATH, false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {unit_in_directory(it_opens_plain_paths_and_follows_no_link)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
