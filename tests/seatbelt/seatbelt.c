/* os/macos/seatbelt.h, over the simulated kernel; and a stand-in for the program that prints the log. */
#include "os/macos/seatbelt.h"

#include "base/str.h"
#include "os/file.h"
#include "seatbelt/protocol.h"
#include "seatbelt/traps.h"

#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

/* This same program: see __wrap_main. */
const char seatbelt_log_program[] = "/proc/self/exe";

static int connect_to_kernel(void)
{
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return TEMP_FAILURE_RETRY(connect(fd, (const void *)&protocol_address, sizeof protocol_address)) == 0
               ? fd_take(&fd)
               : -1;
}

/* Makes no trapped call. Returns the answer, which the caller frees, or NULL. */
static char *ask_on(int kernel, const struct strv *words, struct error *err)
{
    bool ok = kernel >= 0;
    strv_foreach (word, words)
        ok = ok && file_write_fd(kernel, word, strlen(word) + 1);
    auto_buffer struct buffer reply = {0};
    if (!ok || shutdown(kernel, SHUT_WR) < 0 || !file_read_fd(kernel, 1 << 30, &reply) || !reply.length)
        error_set(err, "no simulated kernel answers: use tests/run.sh --tier seatbelt");
    else if (reply.data[0] != '+')
        error_set(err, "%s", reply.data + 1);
    else
        return str_copy(reply.data + 1);
    return NULL;
}

static char *ask(const struct strv *words, struct error *err)
{
    auto_fd int kernel = connect_to_kernel();
    return ask_on(kernel, words, err);
}

/* Returns the listener. */
static int install_filter(void)
{
#define TRAP(call, ...) SYS_##call,
    static const unsigned trapped[] = {TRAPS}, absent[] = {ABSENT_CALLS};
    struct sock_filter code[2 * (COUNT_OF(trapped) + COUNT_OF(absent)) + 4], *next = code;
    *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < COUNT_OF(trapped) + COUNT_OF(absent); i++) {
        const bool is_trapped = i < COUNT_OF(trapped);
        const unsigned call = is_trapped ? trapped[i] : absent[i - COUNT_OF(trapped)];
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1);
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET, is_trapped ? SECCOMP_RET_USER_NOTIF
                                                                   : SECCOMP_RET_ERRNO | ENOSYS);
    }
    *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JGT, NEWEST_CALL, 0, 1);
    *next++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS);
    *next = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    const struct sock_fprog program = {COUNT_OF(code), code};
    const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0
               ? -1
               : (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

bool seatbelt_enter(const struct seatbelt_profile *profile, struct error *err)
{
    if (seatbelt_confines(getpid()))
        return error_of(err, ERROR_FAILED, EPERM, "apply a Seatbelt profile");
    auto_strv struct strv load = {0}, enforce = {0};
    strv_add(&load, "load");
    strv_add(&load, buffer_text(&profile->text));
    strv_add_all(&load, &profile->parameters);
    auto_free char *label = ask(&load, err);
    if (!label)
        return error_wrap(err, "apply a Seatbelt profile");

    auto_fd int kernel = connect_to_kernel();
    const rlim_t limit = strtoull(label, NULL, 10);
    auto_fd int listener =
        setrlimit(LABEL_RESOURCE, &(struct rlimit){limit, limit}) < 0 ? -1 : install_filter();
    if (listener < 0)
        return error_errno(err, "simulate a Seatbelt profile");
    strv_add(&enforce, "enforce");
    strv_add(&enforce, label);
    strv_addf(&enforce, "%d", listener);
    auto_free char *answer = ask_on(kernel, &enforce, err);
    return answer != NULL;
}

bool seatbelt_confines(pid_t pid)
{
    return protocol_read_label(pid) != 0;
}

bool seatbelt_permits_service(pid_t pid, const char *name)
{
    const uint64_t label = protocol_read_label(pid);
    auto_strv struct strv words = {0};
    strv_add(&words, "permits");
    strv_addf(&words, "%" PRIu64, label);
    strv_add(&words, name);
    struct error err;
    auto_free char *answer = label ? ask(&words, &err) : NULL;
    return !label || answer;
}

static const char *find_option(char *const *argv, const char *name)
{
    for (; *argv; argv++)
        if (str_equal(*argv, name))
            return argv[1] ?: "";
    return "";
}

/* log show --style ndjson --last Ns --predicate '... eventMessage CONTAINS "TEXT" ...' */
static bool show_log(char *const *argv, struct error *err)
{
    static const char contains[] = "eventMessage CONTAINS \"";
    const char *last = find_option(argv, "--last"),
               *text = strstr(find_option(argv, "--predicate"), contains);
    if (!str_equal(argv[1], "show") || !str_equal(find_option(argv, "--style"), "ndjson") ||
        !str_ends(last, "s") || !text)
        return error_set(err, "the stand-in does not know these arguments");
    if (seatbelt_confines(getpid()))
        return error_set(err, "Cannot run while sandboxed");
    text += strlen(contains);
    auto_strv struct strv words = {0};
    strv_add(&words, "log");
    strv_add(&words, last);
    strv_take(&words, str_copy_n(text, strcspn(text, "\"")));
    auto_free char *records = ask(&words, err);
    return records && fputs(records, stdout) >= 0;
}

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv)
{
    if (!str_equal(argv[0], seatbelt_log_program))
        return __real_main(argc, argv);
    struct error err = {0};
    if (show_log(argv, &err))
        return 0;
    fprintf(stderr, "log: %s\n", err.text);
    return 64;
}
