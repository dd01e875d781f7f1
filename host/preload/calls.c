// The functions of libc that the library stands in for. Each does what the original does.
#undef _FORTIFY_SOURCE // which would define some of them inline
#include "common/os/interpose.h"

#include <errno.h>
#include <unistd.h>

#include "host/preload/watch.h"

enum { MOST_PARTS = 16 }; // of a read; it is always allowed to be short

#define ONE_PART(data, size) &(struct iovec){(void *)(data), size}, 1
#define PARTS(parts, count) parts, (count) > 0 ? (size_t)(count) : 0
#define PARTS_OF(message)                                                                          \
    (message) ? (message)->msg_iov : NULL, (message) ? (message)->msg_iovlen : 0

#define SENDING(call, ...) ((ssize_t)watch_sending(fd, __VA_ARGS__) ?: watch_sent(fd, call))

static int OS_REPLACEMENT(connect)(int fd, const struct sockaddr *address, socklen_t size)
{
    int result = OS_ORIGINAL(connect)(fd, address, size);
    if (result == 0 || errno == EINPROGRESS || errno == EINTR)
        watch_connected(fd, address, size);
    return result;
}
OS_INTERPOSE(connect)

static int OS_REPLACEMENT(shutdown)(int fd, int how)
{
    watch_ending(fd);
    return OS_ORIGINAL(shutdown)(fd, how);
}
OS_INTERPOSE(shutdown)

static ssize_t OS_REPLACEMENT(write)(int fd, const void *data, size_t size)
{
    return SENDING(OS_ORIGINAL(write)(fd, data, size), ONE_PART(data, size));
}
OS_INTERPOSE(write)

static ssize_t OS_REPLACEMENT(writev)(int fd, const struct iovec *parts, int count)
{
    return SENDING(OS_ORIGINAL(writev)(fd, parts, count), PARTS(parts, count));
}
OS_INTERPOSE(writev)

static ssize_t OS_REPLACEMENT(send)(int fd, const void *data, size_t size, int flags)
{
    return SENDING(OS_ORIGINAL(send)(fd, data, size, flags), ONE_PART(data, size));
}
OS_INTERPOSE(send)

static ssize_t OS_REPLACEMENT(sendto)(int fd, const void *data, size_t size, int flags,
                                      const struct sockaddr *address, socklen_t address_size)
{
    return SENDING(OS_ORIGINAL(sendto)(fd, data, size, flags, address, address_size),
                   ONE_PART(data, size));
}
OS_INTERPOSE(sendto)

static ssize_t OS_REPLACEMENT(sendmsg)(int fd, const struct msghdr *message, int flags)
{
    return SENDING(OS_ORIGINAL(sendmsg)(fd, message, flags), PARTS_OF(message));
}
OS_INTERPOSE(sendmsg)

#define RECEIVING(call, flags) ((flags)&MSG_PEEK ? (call) : watch_received(fd, call))

// Each read takes no more than fueldbg has seen. False if it is to fail.
static bool limit(int fd, size_t *size, int flags)
{
    ssize_t allowed = watch_awaits_reply(fd) ? watch_receiving(fd, *size, flags) : 0;
    if (allowed > 0)
        *size = (size_t)allowed;
    return allowed >= 0;
}

// The same for a list of buffers, which it copies to `fewer`. Returns their number, or -1.
static int limit_parts(int fd, const struct iovec *parts, size_t count, int flags,
                       struct iovec fewer[MOST_PARTS])
{
    size_t size = 0;
    count = count < MOST_PARTS ? count : MOST_PARTS;
    for (size_t i = 0; i < count; i++)
        size += parts[i].iov_len;
    if (!limit(fd, &size, flags))
        return -1;
    for (size_t i = 0; i < count; size -= fewer[i++].iov_len)
        fewer[i] =
            (struct iovec){parts[i].iov_base, parts[i].iov_len < size ? parts[i].iov_len : size};
    return (int)count;
}

static ssize_t OS_REPLACEMENT(read)(int fd, void *data, size_t size)
{
    return limit(fd, &size, 0) ? RECEIVING(OS_ORIGINAL(read)(fd, data, size), 0) : -1;
}
OS_INTERPOSE(read)

static ssize_t OS_REPLACEMENT(recv)(int fd, void *data, size_t size, int flags)
{
    return limit(fd, &size, flags) ? RECEIVING(OS_ORIGINAL(recv)(fd, data, size, flags), flags)
                                   : -1;
}
OS_INTERPOSE(recv)

static ssize_t OS_REPLACEMENT(recvfrom)(int fd, void *data, size_t size, int flags,
                                        struct sockaddr *address, socklen_t *address_size)
{
    if (!limit(fd, &size, flags))
        return -1;
    return RECEIVING(OS_ORIGINAL(recvfrom)(fd, data, size, flags, address, address_size), flags);
}
OS_INTERPOSE(recvfrom)

static ssize_t OS_REPLACEMENT(readv)(int fd, const struct iovec *parts, int count)
{
    struct iovec fewer[MOST_PARTS];
    if (watch_awaits_reply(fd) && count > 0) {
        if ((count = limit_parts(fd, parts, (size_t)count, 0, fewer)) < 0)
            return -1;
        parts = fewer;
    }
    return RECEIVING(OS_ORIGINAL(readv)(fd, parts, count), 0);
}
OS_INTERPOSE(readv)

static ssize_t OS_REPLACEMENT(recvmsg)(int fd, struct msghdr *message, int flags)
{
    if (!watch_awaits_reply(fd) || !message)
        return OS_ORIGINAL(recvmsg)(fd, message, flags);
    struct iovec fewer[MOST_PARTS];
    struct msghdr asked = *message;
    int count = limit_parts(fd, asked.msg_iov, asked.msg_iovlen, flags, fewer);
    if (count < 0)
        return -1;
    message->msg_iov = fewer;
    message->msg_iovlen = (unsigned)count;
    ssize_t result = RECEIVING(OS_ORIGINAL(recvmsg)(fd, message, flags), flags);
    message->msg_iov = asked.msg_iov;
    message->msg_iovlen = asked.msg_iovlen;
    return result;
}
OS_INTERPOSE(recvmsg)

// Signal handlers call `write`, and must not be the first to look for the original.
__attribute__((constructor)) static void find_write(void)
{
    int before = errno;
    OS_REPLACEMENT(write)(-1, "", 0);
    errno = before;
}
