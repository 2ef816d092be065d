#include "cli/frame.h"

#include "base/str.h"
#include "call/self_test/canary.h"
#include "call/watchdog.h"
#include "cli/help.h"
#include "cli/output/say.h"
#include "egress/lookup.h"
#include "jail/jail.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/jailed.h"
#include "os/program.h"

#include <signal.h>

/* If a standard descriptor were closed, the next file opened would take its place, and be printed into. */
static bool fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            return false;
    return true;
}

void frame_take_role(char *const *argv)
{
    static const struct spawn_role *const roles[] = {&jail_supervisor_role, &lookup_role, &watchdog_role,
                                                     &canary_role, &canary_bystander_role};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (str_equal(argv[0], roles[i]->name))
            exit(spawn_take_role(roles[i], argv));
}

bool frame_begin(void)
{
    /* A closed pipe or a full file is an error to unwind from, not a death in the middle of a stage. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return fill_standard_descriptors();
}

void frame_release_signals(void)
{
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    interrupt_deliver();
}

/* Returns only if it fails. */
static int become_helper(const struct command *command, char *const *argv, struct error *err)
{
    auto_free char *helper = program_helper(command->name, err);
    if (!helper)
        return -1;
    auto_strv struct strv words = {0};
    strv_add(&words, helper);
    for (; *argv; argv++)
        strv_add(&words, *argv);
    execv(helper, words.items);
    error_errno(err, "run %s", helper);
    return -1;
}

static bool check_place(const struct command *command, struct error *err)
{
    return command->works_in_jail || !jailed_here() ||
           error_refuse(
               err,
               "`stockade %s` does not work inside one of Stockade's jails, which can hold no other and "
               "has no access to Stockade's key, records and settings. Run it outside",
               command->name);
}

int frame_run(const struct command *command, char *const *argv, bool help)
{
    struct error err = {0};
    AUTO(arguments_free) struct arguments args = {0};
    if (arguments_parse(command, argv, &args, &err)) {
        if (help || arguments_has(&args, "help")) {
            help_command(stdout, command);
            return 0;
        }
        const int status = !check_place(command, &err) ? -1
                           : command->run              ? command->run(&args, &err)
                                                       : become_helper(command, argv, &err);
        if (status >= 0)
            return status;
    }
    say_error(&err);
    if (command->own_failure)
        return command->own_failure;
    return err.kind ? (int)err.kind : ERROR_FAILED;
}

int frame_end(int status)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0) {
        say(SAY_BAD, "stockade: cannot write to standard output");
        status = ERROR_FAILED;
    }
    interrupt_deliver();
    return status;
}

int frame_helper(const struct command *command, int (*run)(const struct arguments *args, struct error *err),
                 char *const *argv)
{
    frame_take_role(argv);
    struct command whole = *command;
    whole.run = run;
    return argv[0] && frame_begin() ? frame_end(frame_run(&whole, argv + 1, false)) : ERROR_FAILED;
}
