/* The sockets that a jail's processes have open, by their inodes. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

typedef void open_sockets_visitor(void *context, ino_t inode, pid_t process, int fd);

/* 0 if that descriptor is no socket. */
ino_t open_sockets_at(pid_t process, int fd);
/* It misses a socket that is on its way between processes, and may miss a process that forks and exits. */
void open_sockets_each(uint64_t tag, open_sockets_visitor *visit, void *context);
