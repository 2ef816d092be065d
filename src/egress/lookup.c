#include "egress/lookup.h"

#include "base/auto.h"
#include "base/wire.h"
#include "egress/limits.h"
#include "os/channel.h"

#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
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

/* In the spawned process. */
static int serve(char *const *argv)
{
    signal(SIGALRM, SIG_DFL);
    alarm(EGRESS_CONNECT_SECONDS);
    const struct lookup_answer answer = resolve(argv[1] ?: "");
    auto_buffer struct buffer bytes = {0};
    wire_add_number(&bytes, (uint32_t)answer.failure, 4);
    buffer_add(&bytes, answer.addresses, answer.count * sizeof *answer.addresses);
    _exit(!channel_send(SPAWN_CHANNEL, &bytes, NULL, 0, CHANNEL_WAIT));
}

const struct spawn_role lookup_role = {"stockade-lookup", serve};

void lookup_start(struct lookup *lookup)
{
    if (!lookup_is_done(lookup) || lookup->answer.count)
        return;
    auto_strv struct strv argv = {0};
    strv_add(&argv, lookup_role.name);
    strv_add(&argv, lookup->host);
    lookup->answer.failure = EAI_SYSTEM;
    lookup->child = spawn_self(&argv, &lookup->pending);
}

bool lookup_is_done(struct lookup *lookup)
{
    if (lookup->pending < 0)
        return true;
    auto_message struct message message = {0};
    if (channel_receive(lookup->pending, &message, CHANNEL_NO_WAIT) == CHANNEL_EMPTY)
        return false;
    struct wire wire = wire_of(&message.bytes);
    struct lookup_answer *answer = &lookup->answer;
    answer->failure = (int)wire_number(&wire, 4);
    for (; wire.left >= sizeof(struct address) && answer->count < LOOKUP_MOST_ADDRESSES; answer->count++)
        memcpy(&answer->addresses[answer->count], wire_take(&wire, sizeof(struct address)).at,
               sizeof(struct address));
    if (wire.broken)
        answer->failure = EAI_AGAIN;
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
