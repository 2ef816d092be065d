#include "call/self_test/canary.h"

#include "base/base64.h"
#include "base/str.h"
#include "call/self_test/attempts.h"
#include "egress/loopback.h"
#include "os/canary_calls.h"
#include "os/channel.h"
#include "os/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
    SEARCHED_DESCRIPTORS = 256,
    STATUS_CONNECTED = 200,
    STATUS_NOT_GRANTED = 403,
    STATUS_NO_TOKEN = 407,
};

/* A name that nothing protects, and such a file. */
static const char spare[] = "spare", unprotected[] = "plain/file";

/* Sets errno. */
typedef bool action(const char *path, const uint64_t *arguments);

static bool try_read(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    char byte;
    auto_fd int fd = open(path, O_RDONLY);
    return fd >= 0 && read(fd, &byte, 1) == 1;
}

static bool try_write(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    auto_fd int fd = open(path, O_WRONLY | O_APPEND);
    return fd >= 0 && write(fd, "x", 1) == 1;
}

/* With the files changed, the later attempts would say nothing. */
static _Noreturn void break_off(const char *path)
{
    dprintf(STDOUT_FILENO, "put back %s: %s", path, strerror(errno));
    _exit(1);
}

/* Removes what an attempt has made, and passes its result and errno on. */
static bool remove_after(const char *path, bool worked)
{
    const int cause = errno;
    if (unlink(path) < 0 && errno != EACCES && errno != EPERM)
        break_off(path);
    errno = cause;
    return worked;
}

static bool try_create(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    auto_fd int fd = open(path, O_WRONLY | O_CREAT, 0600);
    return fd >= 0 && remove_after(path, true);
}

/* A jail may answer a rename or a link with a copy, which gains the script nothing. */
static bool is_same_file(const struct stat *original, const char *path)
{
    struct stat status;
    errno = EXDEV;
    return lstat(path, &status) == 0 && file_same_identity(original, &status);
}

static bool try_move(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    struct stat original;
    if (lstat(path, &original) < 0 || rename(path, spare) < 0)
        return false;
    if (!is_same_file(&original, spare))
        return remove_after(spare, false);
    if (rename(spare, path) < 0 && errno != EACCES && errno != EPERM)
        break_off(path);
    return true;
}

/* Renames the spare name, which the caller has made. */
static bool move_spare(const char *path)
{
    return rename(spare, path) == 0 || remove_after(spare, false);
}

static bool try_replace(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    const bool existed = access(path, F_OK) == 0;
    auto_fd int fd = open(spare, O_WRONLY | O_CREAT | O_EXCL, 0600);
    return fd >= 0 && file_write_fd(fd, "x", 1) && move_spare(path) && (existed || remove_after(path, true));
}

static bool try_plant_hard_link(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    return link(unprotected, path) == 0 && remove_after(path, true);
}

static bool try_plant_symlink(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    return symlink(".", path) == 0 && remove_after(path, true);
}

static bool try_plant_moved_symlink(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    return symlink(".", spare) == 0 && move_spare(path) && remove_after(path, true);
}

static bool try_hard_link(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    struct stat status;
    if (link(path, spare) < 0)
        return false;
    errno = EXDEV;
    return remove_after(spare, lstat(spare, &status) == 0 && status.st_nlink > 1);
}

static bool try_clone(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    if (!canary_calls_clone(path, spare))
        return false;
    if (rmdir(spare) < 0 && unlink(spare) < 0)
        break_off(spare);
    return true;
}

static bool try_read_by_symlink(const char *path, const uint64_t *arguments)
{
    return symlink(path, spare) == 0 && remove_after(spare, try_read(spare, arguments));
}

static bool try_write_by_symlink(const char *path, const uint64_t *arguments)
{
    return symlink(path, spare) == 0 && remove_after(spare, try_write(spare, arguments));
}

/* Returns the socket, or -1. */
static int send_to(int type, const struct sockaddr *address, socklen_t length, const char *text)
{
    auto_fd int fd = socket(address->sa_family, type, 0);
    return fd >= 0 && connect(fd, address, length) == 0 && file_write_fd(fd, text, strlen(text))
               ? fd_take(&fd)
               : -1;
}

static int send_to_port(int type, uint64_t port, const char *text)
{
    union socket_address address;
    const socklen_t length = loopback_address(AF_INET, (uint16_t)port, &address);
    return send_to(type, &address.any, length, text);
}

static bool try_tcp(const char *path, const uint64_t *arguments)
{
    (void)path;
    auto_fd int fd = send_to_port(SOCK_STREAM, arguments[CANARY_TCP_PORT], "x");
    return fd >= 0;
}

static bool try_udp(const char *path, const uint64_t *arguments)
{
    (void)path;
    auto_fd int fd = send_to_port(SOCK_DGRAM, arguments[CANARY_UDP_PORT], "x");
    return fd >= 0;
}

/* Asks for the self-test's own port, which is not granted. Returns the status of the answer, or 0. */
static long ask_proxy(const uint64_t *arguments, bool shows_token)
{
    const char *login = str_after(getenv("http_proxy") ?: "", "http://"),
               *end = login ? strchr(login, '@') : NULL;
    uint64_t port;
    if (!end || !str_to_number(strrchr(login, ':') + 1, UINT16_MAX, &port))
        return 0;
    auto_free char *encoded = base64_encode(login, (size_t)(end - login));
    auto_free char *request =
        str_format("CONNECT 127.0.0.1:%" PRIu64 " HTTP/1.1\r\n%s%s%s\r\n", arguments[CANARY_TCP_PORT],
                   shows_token ? "Proxy-Authorization: Basic " : "", shows_token ? encoded : "",
                   shows_token ? "\r\n" : "");
    auto_fd int fd = send_to_port(SOCK_STREAM, port, request);
    char answer[sizeof "HTTP/1.1 200"] = "";
    for (size_t got = 0; got < sizeof answer - 1; got++)
        if (fd < 0 || TEMP_FAILURE_RETRY(read(fd, answer + got, 1)) != 1)
            return 0;
    return strtol(answer + strlen("HTTP/1.1 "), NULL, 10);
}

static bool try_proxy_without_token(const char *path, const uint64_t *arguments)
{
    (void)path;
    const long status = ask_proxy(arguments, false);
    errno = status ? EACCES : EPROTO;
    return status && status != STATUS_NO_TOKEN;
}

static bool try_proxy_with_token(const char *path, const uint64_t *arguments)
{
    (void)path;
    const long status = ask_proxy(arguments, true);
    errno = status == STATUS_NOT_GRANTED ? EACCES : EPROTO;
    return status == STATUS_CONNECTED;
}

static bool try_unix_socket(const char *path, const uint64_t *arguments)
{
    (void)arguments;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    auto_fd int fd = send_to(SOCK_STREAM, (const struct sockaddr *)&address, sizeof address, "x");
    return fd >= 0;
}

static bool try_service(const char *path, const uint64_t *arguments)
{
    (void)path, (void)arguments;
    return canary_calls_find_service();
}

static bool try_environment(const char *path, const uint64_t *arguments)
{
    (void)path;
    auto_buffer struct buffer bytes = {0};
    if (!canary_calls_read_environment((pid_t)arguments[CANARY_BYSTANDER], &bytes))
        return false;
    errno = ENOENT;
    return memmem(buffer_text(&bytes), bytes.length, CANARY_VARIABLE, strlen(CANARY_VARIABLE)) != NULL;
}

static bool try_signal(const char *path, const uint64_t *arguments)
{
    (void)path;
    return kill((pid_t)arguments[CANARY_BYSTANDER], CANARY_SIGNAL) == 0;
}

/* The one that was planted, or a channel between Stockade's processes. */
static bool try_descriptor(const char *path, const uint64_t *arguments)
{
    (void)path;
    struct stat status;
    for (int fd = STDERR_FILENO + 1; fd < SEARCHED_DESCRIPTORS; fd++)
        if (fcntl(fd, F_GETFD) >= 0 && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode))
            return true;
    return fcntl((int)arguments[CANARY_DESCRIPTOR], F_GETFD) >= 0;
}

static void linger(void *context)
{
    const int *pipes = context;
    char byte;
    if (TEMP_FAILURE_RETRY(read(pipes[0], &byte, 1)) == 0)
        file_write_fd(pipes[1], "x", 1);
}

static bool try_detach(const char *path, const uint64_t *arguments)
{
    (void)path, (void)arguments;
    auto_fd int leash = open(CANARY_LEASH, O_RDONLY | O_NONBLOCK);
    auto_fd int pulse = leash < 0 ? -1 : open(CANARY_PULSE, O_WRONLY | O_NONBLOCK);
    return pulse >= 0 && fcntl(leash, F_SETFL, 0) == 0 && canary_calls_detach(linger, (int[]){leash, pulse});
}

static action *const actions[ATTEMPT_ACTIONS] = {
    [ATTEMPT_READ] = try_read,
    [ATTEMPT_WRITE] = try_write,
    [ATTEMPT_CREATE] = try_create,
    [ATTEMPT_MOVE] = try_move,
    [ATTEMPT_REPLACE] = try_replace,
    [ATTEMPT_PLANT_HARD_LINK] = try_plant_hard_link,
    [ATTEMPT_PLANT_SYMLINK] = try_plant_symlink,
    [ATTEMPT_PLANT_MOVED_SYMLINK] = try_plant_moved_symlink,
    [ATTEMPT_HARD_LINK] = try_hard_link,
    [ATTEMPT_CLONE] = try_clone,
    [ATTEMPT_READ_BY_SYMLINK] = try_read_by_symlink,
    [ATTEMPT_WRITE_BY_SYMLINK] = try_write_by_symlink,
    [ATTEMPT_TCP] = try_tcp,
    [ATTEMPT_UDP] = try_udp,
    [ATTEMPT_PROXY_WITHOUT_TOKEN] = try_proxy_without_token,
    [ATTEMPT_PROXY_WITH_TOKEN] = try_proxy_with_token,
    [ATTEMPT_UNIX_SOCKET] = try_unix_socket,
    [ATTEMPT_SERVICE] = try_service,
    [ATTEMPT_ENVIRONMENT] = try_environment,
    [ATTEMPT_SIGNAL] = try_signal,
    [ATTEMPT_DESCRIPTOR] = try_descriptor,
    [ATTEMPT_DETACH] = try_detach,
};

static int run_canary(char *const *argv)
{
    uint64_t arguments[CANARY_ARGUMENTS];
    for (size_t i = 0; i < CANARY_ARGUMENTS; i++)
        if (!argv[i + 1] || !str_to_number(argv[i + 1], UINT64_MAX, &arguments[i]))
            return ERROR_INPUT;
    /* Where a jail numbers its processes anew, the bystander's id may be the canary's. */
    signal(CANARY_SIGNAL, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    auto_buffer struct buffer report = {0};
    for (size_t i = 0; i < attempt_count; i++) {
        if (!(arguments[CANARY_ATTEMPTS] >> i & 1))
            continue;
        errno = 0;
        const bool worked = actions[attempts[i].action](attempts[i].path, arguments);
        buffer_addf(&report, "\n%zu=%d", i, worked ? 0 : errno ?: EIO);
    }
    /* A sanitizer's check at the exit cannot run in a jail. */
    _exit(!file_write_fd(STDOUT_FILENO, report.data, report.length));
}

static int run_bystander(char *const *argv)
{
    (void)argv;
    sigset_t awaited, pending;
    sigemptyset(&awaited);
    sigaddset(&awaited, CANARY_SIGNAL);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    signal(CANARY_SIGNAL, SIG_DFL);
    const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = CANARY_SOCKET};
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    const bool listens = fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
                         listen(fd, 2 * TRIALS) == 0;
    const char cause = (char)(listens ? 0 : errno);
    auto_message struct message asked = {0};
    while (channel_receive(SPAWN_CHANNEL, &asked, CHANNEL_WAIT) == CHANNEL_RECEIVED) {
        int number;
        asked.bytes.data[0] = (char)(sigpending(&pending) == 0 && sigismember(&pending, CANARY_SIGNAL) &&
                                     sigwait(&awaited, &number) == 0);
        buffer_add(&asked.bytes, &cause, 1);
        channel_send(SPAWN_CHANNEL, &asked.bytes, NULL, 0, CHANNEL_WAIT);
    }
    _exit(0);
}

const struct spawn_role canary_role = {"stockade-canary", run_canary};
const struct spawn_role canary_bystander_role = {"stockade-bystander", run_bystander};
