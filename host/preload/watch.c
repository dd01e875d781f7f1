#include "host/preload/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/os/descriptor.h"
#include "host/preload/caller.h"
#include "host/preload/channel.h"
#include "host/preload/hold.h"

enum { DESCRIPTOR_LIMIT = 1 << 16, LONGEST_REQUEST_LINE = 256 };

// Closing is not seen, since some programs make that system call themselves. So a descriptor here
// may have become something else, which its port shows.
static struct watched_connection {
    in_port_t own_port; // 0 unless it was connected to loopback
    bool is_following;
    pid_t process; // that began the exchange
    uint64_t exchange;
    size_t unsent, unread; // bytes that fueldbg has been told of
    struct hold *request_hold, *reply_hold;
    struct note_thread *connector; // or NULL
} watches[DESCRIPTOR_LIMIT];

static void restore_errno(const int *saved)
{
    errno = *saved;
}

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static struct watched_connection *find(int fd)
{
    return fd >= 0 && fd < DESCRIPTOR_LIMIT && watches[fd].own_port ? &watches[fd] : NULL;
}

// To connect to the address of all zeros is to connect to loopback.
static bool is_loopback(const union note_address *address)
{
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(v6) || IN6_IS_ADDR_UNSPECIFIED(v6) ||
               (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
    uint32_t v4 = ntohl(address->v4.sin_addr.s_addr);
    return address->any.sa_family == AF_INET && (v4 == INADDR_ANY || v4 >> 24 == IN_LOOPBACKNET);
}

static in_port_t own_port(int fd)
{
    union note_address own = {0};
    if (getsockname(fd, &own.any, &(socklen_t){sizeof own}) != 0 || !is_loopback(&own))
        return 0;
    return own.any.sa_family == AF_INET ? own.v4.sin_port : own.v6.sin6_port;
}

static void reset(struct watched_connection *watch, in_port_t port)
{
    hold_forget(watch->request_hold);
    hold_forget(watch->reply_hold);
    free(watch->connector);
    *watch = (struct watched_connection){
        .own_port = port, .process = watch->process, .exchange = watch->exchange};
}

// It frees nothing: what the descriptor has become may be used by many threads, or signal handlers.
static bool is_still_there(struct watched_connection *watch, int fd)
{
    if (own_port(fd) != watch->own_port)
        watch->own_port = 0;
    return watch->own_port != 0;
}

void watch_connected(int fd, const struct sockaddr *address, socklen_t size)
{
    KEEP_ERRNO;
    union note_address peer = {0};
    if (!channel_folder() || fd < 0 || fd >= DESCRIPTOR_LIMIT || !address)
        return;
    memcpy(&peer, address, size < sizeof peer ? size : sizeof peer);
    int type = 0;
    bool is_watched = is_loopback(&peer) &&
                      getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 &&
                      type == SOCK_STREAM;
    if (is_watched || watches[fd].own_port)
        reset(&watches[fd], is_watched ? own_port(fd) : 0);
    if (is_watched)
        watches[fd].connector = caller_describe_thread();
}

// Copies up to `limit` bytes, or with no `out` only counts them.
static size_t gather(const struct iovec *parts, size_t count, char *out, size_t limit)
{
    size_t size = 0;
    for (size_t i = 0; i < count && size < limit; i++) {
        size_t step = parts[i].iov_len < limit - size ? parts[i].iov_len : limit - size;
        if (out && step > 0)
            memcpy(out + size, parts[i].iov_base, step);
        size += step;
    }
    return size;
}

static bool begins_graphql_request(const struct iovec *parts, size_t count)
{
    static const char start[] = "POST /";
    char line[LONGEST_REQUEST_LINE + 1] = "";
    gather(parts, count, line, LONGEST_REQUEST_LINE);
    line[strcspn(line, "\r\n")] = '\0';
    return strncmp(line, start, strlen(start)) == 0 && strstr(line, "/v1/graphql");
}

static void take_answer(struct watched_connection *watch, const struct note_answer *answer)
{
    watch->is_following = answer->verdict != NOTE_ENOUGH;
    watch->exchange = watch->is_following ? answer->exchange : 0;
}

static int tell_beginning(struct watched_connection *watch, int fd, const char *data, size_t size,
                          struct note_answer *answer_ret)
{
    struct note note = {.kind = NOTE_BEGINNING, .size = size};
    if (watch->process == getpid())
        note.exchange = watch->exchange;
    watch->process = getpid();
    watch->unread = 0;
    struct note_caller *caller = calloc(1, sizeof *caller);
    int channel = -1;
    if (caller && getpeername(fd, &note.peer.any, &(socklen_t){sizeof note.peer}) == 0 &&
        is_loopback(&note.peer)) {
        caller_describe(caller, watch->connector);
        channel = channel_tell(&note, caller, data, answer_ret);
    }
    free(caller);
    return channel;
}

// Returns whether the bytes are held.
static bool tell_sending(struct watched_connection *watch, int fd, const char *data, size_t size,
                         bool begins)
{
    struct note_answer answer = {.verdict = NOTE_ENOUGH};
    struct note more = {NOTE_SENDING, watch->exchange, .size = size - watch->unsent};
    int channel = begins ? tell_beginning(watch, fd, data, size, &answer)
                         : channel_tell(&more, NULL, data + watch->unsent, &answer);
    take_answer(watch, &answer);
    if (channel >= 0)
        watch->request_hold = hold_start(fd, data, size, channel, answer.verdict == NOTE_HOLD_LONG);
    watch->unsent = watch->request_hold || !watch->is_following ? 0 : size;
    return watch->request_hold != NULL;
}

static void finish_hold(struct watched_connection *watch)
{
    hold_hurry(watch->request_hold);
    hold_forget(watch->request_hold);
    watch->request_hold = NULL;
}

size_t watch_sending(int fd, const struct iovec *parts, size_t count)
{
    struct watched_connection *watch = find(fd);
    if (!watch)
        return 0;
    KEEP_ERRNO;
    if (!is_still_there(watch, fd))
        return 0;
    finish_hold(watch);
    size_t size = gather(parts, count, NULL, SSIZE_MAX);
    bool begins = watch->unsent == 0 && begins_graphql_request(parts, count);
    if ((!begins && !watch->is_following) || size <= watch->unsent)
        return 0;
    char *data = malloc(size);
    if (!data) {
        watch->is_following = false;
        return 0;
    }
    gather(parts, count, data, size);
    bool is_held = tell_sending(watch, fd, data, size, begins);
    free(data);
    return is_held ? size : 0;
}

static void count_off(size_t *left, ssize_t done)
{
    if (done > 0)
        *left -= (size_t)done < *left ? (size_t)done : *left;
}

ssize_t watch_sent(int fd, ssize_t result)
{
    if (find(fd))
        count_off(&watches[fd].unsent, result);
    return result;
}

bool watch_awaits_reply(int fd)
{
    return find(fd) && watches[fd].is_following;
}

// Returns whether the read must fail for now.
static bool tell_receiving(struct watched_connection *watch, int fd, const char *data, size_t size,
                           int flags)
{
    struct note_answer answer;
    struct note note = {NOTE_RECEIVING, watch->exchange, .size = size - watch->unread};
    int channel = channel_tell(&note, NULL, data + watch->unread, &answer);
    take_answer(watch, &answer);
    watch->unread = size;
    if (channel < 0)
        return false;
    bool is_long = answer.verdict == NOTE_HOLD_LONG;
    if (size == 0 || (!(flags & MSG_DONTWAIT) && !(fcntl(fd, F_GETFL) & O_NONBLOCK)))
        channel_wait(channel, is_long, NULL);
    else if (os_can_renew_readiness())
        watch->reply_hold = hold_start(fd, "", 0, channel, is_long);
    else
        close(channel);
    return watch->reply_hold != NULL;
}

// The bytes are only peeked at. So those that are held stay in the socket, which stays ready.
ssize_t watch_receiving(int fd, size_t size, int flags)
{
    struct watched_connection *watch = find(fd);
    int before = errno;
    bool is_ours = watch_awaits_reply(fd) && size > 0 && !(flags & (MSG_PEEK | MSG_OOB)) &&
                   is_still_there(watch, fd);
    if (is_ours && !hold_is_over(watch->reply_hold))
        return errno = EAGAIN, -1;
    char *data = is_ours ? malloc(size) : NULL;
    if (!data)
        return errno = before, (ssize_t)size;
    hold_forget(watch->reply_hold);
    watch->reply_hold = NULL;
    ssize_t count = recv(fd, data, size, flags | MSG_PEEK);
    int cause = count < 0 ? errno : 0;
    bool is_news = count > (ssize_t)watch->unread || (count == 0 && watch->unread == 0);
    if (is_news && tell_receiving(watch, fd, data, (size_t)count, flags))
        cause = EAGAIN;
    free(data);
    errno = cause ?: before;
    return cause ? -1 : count ?: (ssize_t)size;
}

ssize_t watch_received(int fd, ssize_t result)
{
    if (find(fd))
        count_off(&watches[fd].unread, result);
    return result;
}

void watch_ending(int fd)
{
    KEEP_ERRNO;
    struct watched_connection *watch = find(fd);
    if (watch && is_still_there(watch, fd))
        finish_hold(watch);
}
