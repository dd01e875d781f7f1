// Sockets and unnamed files. Each new descriptor closes on exec. A failure gives -1 and sets errno.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <sys/socket.h>

// The option for how long a connection is silent before it is probed.
#ifdef __APPLE__
#define OS_TCP_KEEPIDLE TCP_KEEPALIVE
#else
#define OS_TCP_KEEPIDLE TCP_KEEPIDLE
#endif

// A stream socket.
int os_socket(int family, bool is_nonblocking);

// The new socket blocks, whether or not the listener does.
int os_accept(int listener);

// recvmsg, for a message that brings descriptors. It does not wait.
ssize_t os_receive_descriptors(int socket, struct msghdr *message);

// Whether the other end of a Unix socket belongs to the user that we run as.
bool os_peer_is_own_user(int socket);

// Tells again those who wait on a TCP socket that it has bytes to read, as if they had just come.
// A program that was refused them and waits only for changes needs that.
bool os_can_renew_readiness(void);
void os_renew_readiness(int socket);

// Lets the writer get further ahead of the reader, where the system allows that.
void os_widen_pipe(int pipe);

// An empty file with no name.
int os_file_in_memory(void);
