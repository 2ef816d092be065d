/* serve PORT: a forking server on both loopbacks, and a client of each that starts before it listens. */
#include <netdb.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns a socket that is bound or connected there, or -1. */
static int open_at(const char *host, const char *port, typeof(bind) *attach)
{
    const int on = 1;
    struct addrinfo *found;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found))
        return -1;
    int fd = socket(found->ai_family, found->ai_socktype, found->ai_protocol);
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
                    attach(fd, found->ai_addr, found->ai_addrlen) < 0)) {
        close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

/* Tells one client what its address is. */
static int serve_one(const char *host, const char *port)
{
    const int listener = open_at(host, port, bind);
    if (listener < 0 || listen(listener, 1) < 0)
        return 1;
    fd_set ready = {0};
    FD_SET(listener, &ready);
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    char name[NI_MAXHOST];
    const int fd = select(listener + 1, &ready, NULL, NULL, NULL) == 1
                       ? accept(listener, (struct sockaddr *)&peer, &length)
                       : -1;
    return fd < 0 ||
           getnameinfo((struct sockaddr *)&peer, length, name, sizeof name, NULL, 0, NI_NUMERICHOST) ||
           dprintf(fd, "%s", name) < 0;
}

int main(int argc, char **argv)
{
    static const char *const hosts[] = {"127.0.0.1", "::1"};
    for (size_t i = 0; argc == 2 && i < sizeof hosts / sizeof *hosts; i++) {
        if (open_at(hosts[i], argv[1], connect) >= 0)
            return 1;
        const pid_t server = fork();
        if (server == 0)
            _exit(serve_one(hosts[i], argv[1]));
        int fd, status = 1;
        while ((fd = open_at(hosts[i], argv[1], connect)) < 0)
            if (server < 0 || waitpid(server, &status, WNOHANG))
                return 1;
        char answer[NI_MAXHOST] = "";
        if (recv(fd, answer, sizeof answer - 1, MSG_WAITALL) <= 0 || wait(&status) < 0 || status)
            return 1;
        close(fd);
        puts(answer);
    }
    return argc != 2;
}
