#include "base/interrupt.h"
#include "base/str.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/say.h"
#include "cli/suggest.h"
#include "version.h"

#include <signal.h>

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
    NULL,
};

static const struct command *find_command(const char *name, struct error *err)
{
    auto_strv struct strv known = {0};
    for (const struct command *const *command = commands; *command; command++) {
        if (str_equal((*command)->name, name))
            return *command;
        strv_add(&known, (*command)->name);
    }
    const char *near = suggest_nearest(name, &known);
    if (near)
        error_input(err, "unknown command \"%s\". Did you mean: stockade %s", name, near);
    else
        error_input(err, "unknown %s \"%s\". See: stockade --help", name[0] == '-' ? "option" : "command",
                    name);
    return NULL;
}

static int run_command(const char *name, char *const *argv, bool help)
{
    struct error err = {0};
    AUTO(arguments_free) struct arguments args = {0};
    const struct command *command = find_command(name, &err);
    if (command && arguments_parse(command, argv, &args, &err)) {
        if (help || arguments_has(&args, "help")) {
            help_command(stdout, command);
            return 0;
        }
        const int status = command->run(&args, &err);
        if (status >= 0)
            return status;
    }
    say_error(&err);
    if (command && command->own_failure)
        return command->own_failure;
    return err.kind ? (int)err.kind : ERROR_FAILED;
}

static int dispatch(char *const *argv)
{
    if (!argv[0]) {
        help_overview(stderr, commands);
        return ERROR_INPUT;
    }
    if (str_equal(argv[0], "--version")) {
        puts("stockade " STOCKADE_VERSION);
        return 0;
    }
    if (!str_equal(argv[0], "--help") && !str_equal(argv[0], "-h") && !str_equal(argv[0], "help"))
        return run_command(argv[0], argv + 1, false);
    if (argv[1])
        return run_command(argv[1], argv + 2, true);
    help_overview(stdout, commands);
    return 0;
}

/* If a standard descriptor were closed, the next file opened would take its place, and be printed into. */
static bool fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 1 || !fill_standard_descriptors())
        return ERROR_FAILED;
    /* A closed pipe or a full file is an error to unwind from, not a death in the middle of a stage. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    int status = dispatch(argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0) {
        say(SAY_BAD, "stockade: cannot write to standard output");
        status = ERROR_FAILED;
    }
    interrupt_deliver();
    return status;
}
