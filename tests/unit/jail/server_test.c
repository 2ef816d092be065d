#include "support/unit.h"

#include "jail/server.h"
#include "os/file.h"
#include "os/process.h"

#include <fcntl.h>
#include <sys/wait.h>

/* Prints the name of each thing that it could do. */
static const char attempts[] = "import os, socket, sys\n"
                               "os.chdir(sys.argv[1])\n"
                               "for name, attempt in dict(\n"
                               "    own=lambda: open('own/file'),\n"
                               "    read=lambda: open('secret'),\n"
                               "    write=lambda: open('own/file', 'a'),\n"
                               "    remove=lambda: os.unlink('own/spare'),\n"
                               "    socket=socket.socket,\n"
                               "    process=lambda: os.fork() or os._exit(0),\n"
                               "    signal=lambda: os.kill(os.getppid(), 0),\n"
                               "    variable=lambda: os.environ['FAKE_SECRET']).items():\n"
                               "    try: attempt(); print(name, end=' ')\n"
                               "    except (OSError, KeyError): pass\n";

UNIT_TEST(a_server_can_only_read_its_own_files)
{
    auto_strv struct strv argv = {0}, readable = {0};
    auto_buffer struct buffer confined = {0}, unconfined = {0};
    auto_free char *here = getcwd(NULL, 0);
    struct error err;
    unit_write("own/file", "");
    unit_write("own/spare", "");
    unit_write("secret", "");
    setenv("FAKE_SECRET", "fake", 1);
    strv_split(&argv, "/usr/bin/python3 -I -c", ' ');
    strv_add(&argv, attempts);
    strv_add(&argv, here);
    strv_addf(&readable, "%s/own", here);

    int status;
    auto_fd int output = open("output", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    const pid_t server =
        jail_server_start(&(struct jail_server){&argv, &readable, output, {output, output}}, &err);
    assert_true(server > 0);
    assert_int_equal(waitpid(server, &status, 0), server);
    assert_int_equal(lseek(output, 0, SEEK_SET), 0);
    assert_true(file_read_fd(output, JAIL_SERVER_MOST_OUTPUT, &confined));
    assert_string_equal(buffer_text(&confined), "own ");

    assert_true(process_run(&(struct process){.argv = &argv, .output = &unconfined}, &status, &err));
    assert_string_equal(buffer_text(&unconfined), "own read write remove socket process signal variable ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_server_can_only_read_its_own_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
