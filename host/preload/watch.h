// Follows the GraphQL exchanges on the program's loopback connections. The connections stay the
// program's own: fueldbg gets a copy of such an exchange, and nothing of any other bytes.
#pragma once

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/uio.h>

// After a `connect` that has succeeded or is under way.
void watch_connected(int fd, const struct sockaddr *address, socklen_t size);

// Before a write. If this gives a size, the bytes will be sent later, and the write is done.
size_t watch_sending(int fd, const struct iovec *parts, size_t count);

// Before a read of `size` bytes. Returns how many it may take, or -1 with the errno that it is to
// fail with.
ssize_t watch_receiving(int fd, size_t size, int flags);

// After a write or a read, with its result, which they return.
ssize_t watch_sent(int fd, ssize_t result);
ssize_t watch_received(int fd, ssize_t result);

// Whether reads have to ask watch_receiving.
bool watch_awaits_reply(int fd);

// Before a `shutdown`.
void watch_ending(int fd);
