#include "egress/lookup.h"

#include "base/auto.h"
#include "egress/limits.h"

#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

void lookup_init(struct lookup *lookup, const char *host)
{
    *lookup = (struct lookup){.pending = -1};
    snprintf(lookup->host, sizeof lookup->host, "%s", host);
    if (address_parse(host, &lookup->answer.addresses[0]))
        lookup->answer.count = 1;
}

/* The next entry that is, or is not, of a family. */
static const struct addrinfo *next_of(const struct addrinfo *entry, int family, bool same)
{
    while (entry && (entry->ai_family == family) != same)
        entry = entry->ai_next;
    return entry;
}

static struct lookup_answer resolve(const char *host)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *list;
    struct lookup_answer answer = {.failure = getaddrinfo(host, NULL, &hints, &list)};
    if (answer.failure)
        return answer;
    const struct addrinfo *turns[] = {list, next_of(list, list->ai_family, false)};
    for (size_t side = 0; (turns[0] || turns[1]) && answer.count < LOOKUP_MOST_ADDRESSES; side ^= 1) {
        const struct addrinfo *entry = turns[side];
        uint16_t port;
        if (!entry)
            continue;
        if (address_from_socket(entry->ai_addr, entry->ai_addrlen, &answer.addresses[answer.count], &port))
            answer.count++;
        turns[side] = next_of(entry->ai_next, list->ai_family, side == 0);
    }
    freeaddrinfo(list);
    return answer;
}

/* The child keeps no descriptor but its pipe: another could hold a connection open, or a lock. */
static _Noreturn void serve(const char *host, int out)
{
    if (dup2(out, STDIN_FILENO) < 0)
        _exit(1);
    closefrom(STDIN_FILENO + 1);
    signal(SIGALRM, SIG_DFL);
    alarm(EGRESS_CONNECT_SECONDS);
    const struct lookup_answer answer = resolve(host);
    _exit(write(STDIN_FILENO, &answer, sizeof answer) < 0);
}

void lookup_start(struct lookup *lookup)
{
    int ends[2];
    if (!lookup_is_done(lookup) || lookup->answer.count)
        return;
    lookup->answer.failure = EAI_SYSTEM;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return;
    auto_fd int in = ends[0];
    auto_fd int out = ends[1];
    lookup->child = fork();
    if (lookup->child == 0)
        serve(lookup->host, out);
    if (lookup->child > 0)
        lookup->pending = fd_take(&in);
}

bool lookup_is_done(struct lookup *lookup)
{
    if (lookup->pending < 0)
        return true;
    /* An answer is shorter than PIPE_BUF, so it comes whole or not at all. */
    const ssize_t length = read(lookup->pending, &lookup->answer, sizeof lookup->answer);
    if (length < 0 && errno == EAGAIN)
        return false;
    if (length != sizeof lookup->answer)
        lookup->answer = (struct lookup_answer){.failure = EAI_AGAIN};
    lookup_free(lookup);
    return true;
}

void lookup_free(struct lookup *lookup)
{
    if (lookup->pending >= 0 && waitpid(lookup->child, NULL, WNOHANG) == 0) {
        kill(lookup->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(lookup->child, NULL, 0));
    }
    fd_close(&lookup->pending);
}
