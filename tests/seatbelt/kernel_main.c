/*
 * kernel SWITCHES COMMAND...: runs the command with a simulated kernel (kernel.h) in this network namespace,
 * until the command ends. It takes root. A test makes the kernel misbehave with files in the directory
 * SWITCHES:
 *
 *     no-log             the log cannot be read, as for a user who is no administrator
 *     no-profile         no profile can be applied
 *     any-service        every process is said to be permitted every Mach service
 *     waive-OPERATION    profiles that are applied from then on let that operation through
 */
#include "base/mem.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/process.h"
#include "seatbelt/kernel.h"
#include "seatbelt/protocol.h"
#include "seatbelt/traps.h"

#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/wait.h>

#define TRAP(call, ...) {__VA_ARGS__, .number = SYS_##call},
#define AT(index)                                                                                            \
    {                                                                                                        \
        (index) + 1, (index) + 2                                                                             \
    }
#define PATH(index)                                                                                          \
    {                                                                                                        \
        0, (index) + 1                                                                                       \
    }
#define FD(index)                                                                                            \
    {                                                                                                        \
        (index) + 1, 0                                                                                       \
    }
#define CWD                                                                                                  \
    {                                                                                                        \
        0, 0                                                                                                 \
    }

static const struct trap traps[] = {TRAPS};

/* A sandbox is never freed: a question about it can come at any time. */
struct kernel {
    const char *switches;
    int socket;
    struct kernel_log *log;
    pthread_mutex_t lock;
    struct sandbox **sandboxes;
    size_t count;
};

struct client {
    struct kernel *kernel;
    int fd;
    struct strv switches;
    /* After `enforce`: */
    struct sandbox *sandbox;
    int listener;
};

static void serve_calls(struct sandbox *sandbox, int listener)
{
    notification_wake_on_same_cpu(listener);
    struct pollfd watched = {listener, POLLIN, 0};
    while (TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) > 0 && !(watched.revents & POLLHUP)) {
        struct call call = {.sandbox = sandbox, .trap = traps};
        if (!notification_receive(listener, &call.notification))
            continue;
        while (call.trap->number != call.notification.call)
            call.trap++;
        const int result = call.trap->handler(&call);
        if (result == CALL_ANSWERED)
            continue;
        if (result)
            notification_answer(&call.notification, result == CALL_DONE ? 0 : -result);
        else
            notification_continue(&call.notification);
    }
}

static struct sandbox *find_sandbox(struct kernel *kernel, const char *label)
{
    struct sandbox *found = NULL;
    pthread_mutex_lock(&kernel->lock);
    for (size_t i = 0; i < kernel->count; i++)
        if (kernel->sandboxes[i]->label == strtoull(label, NULL, 10))
            found = kernel->sandboxes[i];
    pthread_mutex_unlock(&kernel->lock);
    return found;
}

static bool load(struct client *client, char *const *words, struct buffer *answer, struct error *failure)
{
    if (strv_has(&client->switches, "no-profile"))
        return error_set(failure, "%s", strerror(EPERM));
    struct seatbelt_profile source = {0};
    buffer_adds(&source.text, words[1]);
    for (words += 2; *words; words++)
        strv_add(&source.parameters, *words);
    struct model *model = model_parse(&source, failure);
    buffer_free(&source.text);
    strv_free(&source.parameters);
    if (!model)
        return false;

    struct kernel *kernel = client->kernel;
    struct sandbox *sandbox = mem_alloc(1, sizeof *sandbox);
    const uint64_t label = 1ULL << 62 | (uint64_t)randombytes_random() << 30 | (uint64_t)gettid();
    *sandbox = (struct sandbox){.label = label, .model = model, .log = kernel->log};
    strv_foreach (name, &client->switches)
        if (str_starts(name, "waive-"))
            strv_add(&sandbox->waived, str_after(name, "waive-"));
    pthread_mutex_lock(&kernel->lock);
    *MEM_APPEND(kernel->sandboxes, kernel->count) = sandbox;
    pthread_mutex_unlock(&kernel->lock);
    buffer_addf(answer, "%" PRIu64, label);
    return true;
}

static bool answer_request(struct client *client, const struct strv *request, struct buffer *answer,
                           struct error *failure)
{
    char *const *words = request->items;
    if (request->count >= 2 && str_equal(words[0], "load"))
        return load(client, words, answer, failure);
    if (request->count != 3)
        return error_set(failure, "a bad request");
    if (str_equal(words[0], "log")) {
        log_show(client->kernel->log, strtol(words[1], NULL, 10), words[2], answer);
        return !strv_has(&client->switches, "no-log") ||
               error_set(failure, "Could not open local log store: %s", strerror(EPERM));
    }
    client->sandbox = find_sandbox(client->kernel, words[1]);
    if (!client->sandbox)
        return error_set(failure, "another kernel's label");
    if (str_equal(words[0], "permits")) {
        const struct model_request lookup = {"mach-lookup", .name = words[2]};
        return model_decide(client->sandbox->model, &lookup).allowed ||
               strv_has(&client->switches, "any-service") ||
               strv_has(&client->sandbox->waived, lookup.operation) || error_set(failure, "denied");
    }
    struct ucred peer = {0};
    getsockopt(client->fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    client->listener = borrow_fd(peer.pid, (int)strtol(words[2], NULL, 10));
    return client->listener >= 0 || error_errno(failure, "take the listener");
}

static void *serve_client(void *argument)
{
    auto_free struct client *client = argument;
    auto_buffer struct buffer bytes = {0}, answer = {0};
    auto_strv struct strv request = {0};
    struct error failure = {0};
    file_read_fd(client->fd, 1 << 30, &bytes);
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
        strv_add(&request, bytes.data + at);
    const bool ok = dir_list(AT_FDCWD, client->kernel->switches, &client->switches, &failure) &&
                    answer_request(client, &request, &answer, &failure);
    auto_free char *reply = str_format("%c%s", ok ? '+' : '-', ok ? buffer_text(&answer) : failure.text);
    file_write_fd(client->fd, reply, strlen(reply));
    close(client->fd);
    strv_free(&client->switches);
    if (client->listener >= 0)
        serve_calls(client->sandbox, client->listener);
    fd_close(&client->listener);
    return NULL;
}

static void detach(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, run, argument)))
        err(1, "start a thread");
    pthread_detach(thread);
}

static void *accept_clients(void *argument)
{
    struct kernel *kernel = argument;
    for (;;) {
        struct client *client = mem_alloc(1, sizeof *client);
        *client = (struct client){.kernel = kernel, .listener = -1};
        client->fd = (int)TEMP_FAILURE_RETRY(accept(kernel->socket, NULL, NULL));
        if (client->fd < 0)
            err(1, "accept");
        detach(serve_client, client);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3 || sodium_init() < 0)
        errx(2, "usage: kernel SWITCHES COMMAND...");
    struct kernel kernel = {argv[1], socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), log_make(),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    if (bind(kernel.socket, (const void *)&protocol_address, sizeof protocol_address) < 0 ||
        listen(kernel.socket, SOMAXCONN) < 0)
        err(1, "listen");
    const pid_t command = fork();
    if (command == 0)
        execvp(argv[2], argv + 2);
    if (command <= 0)
        err(127, "%s", argv[2]);
    signal(SIGPIPE, SIG_IGN);
    detach(accept_clients, &kernel);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(command, &status, 0));
    _exit(process_status(status));
}
