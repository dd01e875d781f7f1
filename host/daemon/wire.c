#include "host/daemon/wire.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/os/descriptor.h"

char *daemon_path(const char *suffix)
{
    return g_strconcat(g_get_user_runtime_dir(), "/fueldbg/daemon.", suffix, NULL);
}

int daemon_socket_create(struct sockaddr_un *address_ret, GError **error)
{
    g_autofree char *path = daemon_path("socket");
    *address_ret = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (g_strlcpy(address_ret->sun_path, path, sizeof address_ret->sun_path) >=
        sizeof address_ret->sun_path) {
        error_set(error, ERROR_FAILED,
                  "%s is too long for the name of a socket: set XDG_RUNTIME_DIR to a shorter path",
                  path);
        return -1;
    }
    int descriptor = os_socket(AF_UNIX, true);
    if (descriptor < 0)
        error_set(error, ERROR_FAILED, "cannot make a socket: %s", g_strerror(errno));
    return descriptor;
}

struct daemon_message *daemon_message_create(void)
{
    struct daemon_message *message = g_new(struct daemon_message, 1);
    message->text = g_string_new(NULL);
    message->json = json_writer_create(message->text);
    json_begin_object(message->json, NULL);
    return message;
}

void daemon_message_destroy(struct daemon_message *message)
{
    if (!message)
        return;
    json_writer_destroy(message->json);
    g_string_free(message->text, true);
    g_free(message);
}

static gint64 deadline_in(int timeout_ms)
{
    return timeout_ms < 0 ? G_MAXINT64
                          : g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
}

static bool wait_until_ready(int socket, short events, gint64 deadline, GError **error)
{
    for (gint64 left; (left = deadline - g_get_monotonic_time()) > 0;) {
        struct pollfd watched = {.fd = socket, .events = events};
        if (poll(&watched, 1, (int)MIN(left / G_TIME_SPAN_MILLISECOND + 1, G_MAXINT)) > 0)
            return true;
    }
    return error_fail(error, "the other side did not answer in time");
}

static bool is_transient(ssize_t count)
{
    return count < 0 && (errno == EAGAIN || errno == EINTR);
}

static bool fail_as_closed(GError **error)
{
    return error_fail(error, "the connection was closed");
}

bool daemon_send(int socket, struct daemon_message *message, GError **error)
{
    json_end_object(message->json);
    const GString *text = g_string_append_c(message->text, '\n');
    gint64 deadline = deadline_in(DAEMON_PATIENCE_MS);
    for (size_t sent = 0; sent < text->len;) {
        ssize_t count =
            send(socket, text->str + sent, text->len - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0)
            sent += (size_t)count;
        else if (!is_transient(count))
            return fail_as_closed(error);
        else if (!wait_until_ready(socket, POLLOUT, deadline, error))
            return false;
    }
    return true;
}

const struct json *daemon_receive(int socket, int timeout_ms, struct arena *arena, GError **error)
{
    gint64 deadline = deadline_in(timeout_ms);
    g_autoptr(GString) line = g_string_new(NULL);
    for (bool is_whole = false; !is_whole;) {
        if (!wait_until_ready(socket, POLLIN, deadline, error))
            return NULL;
        char chunk[8192];
        ssize_t count = recv(socket, chunk, sizeof chunk, MSG_DONTWAIT);
        if (is_transient(count))
            continue;
        if (count <= 0) {
            fail_as_closed(error);
            return NULL;
        }
        g_string_append_len(line, chunk, count);
        if (line->len > DAEMON_MESSAGE_LIMIT)
            return error_null(error, "the message is over the limit of %d bytes",
                              DAEMON_MESSAGE_LIMIT);
        is_whole = memchr(chunk, '\n', (size_t)count) != NULL;
    }
    return json_parse(arena, line->str, line->len, error);
}

// Descriptors travel beside one byte of data.
struct envelope {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(DAEMON_STREAM_COUNT * sizeof(int))];
    struct msghdr header;
};

static void envelope_init(struct envelope *envelope)
{
    *envelope = (struct envelope){
        .data = {&envelope->byte, 1},
        .header = {.msg_iov = &envelope->data,
                   .msg_iovlen = 1,
                   .msg_control = envelope->control,
                   .msg_controllen = sizeof envelope->control},
    };
}

bool daemon_send_streams(int socket, const int streams[DAEMON_STREAM_COUNT], GError **error)
{
    struct envelope envelope;
    envelope_init(&envelope);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope.header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(DAEMON_STREAM_COUNT * sizeof(int));
    memcpy(CMSG_DATA(rights), streams, DAEMON_STREAM_COUNT * sizeof(int));
    return sendmsg(socket, &envelope.header, MSG_NOSIGNAL) == 1 ||
           error_fail(error, "cannot hand over the standard streams: %s", g_strerror(errno));
}

bool daemon_receive_streams(int socket, int streams_ret[DAEMON_STREAM_COUNT], GError **error)
{
    if (!wait_until_ready(socket, POLLIN, deadline_in(DAEMON_PATIENCE_MS), error))
        return false;
    struct envelope envelope;
    envelope_init(&envelope);
    if (os_receive_descriptors(socket, &envelope.header) != 1)
        return fail_as_closed(error);

    const struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope.header);
    size_t count = 0;
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
        count = MIN((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int), DAEMON_STREAM_COUNT);
        memcpy(streams_ret, CMSG_DATA(rights), count * sizeof(int));
    }
    if (count == DAEMON_STREAM_COUNT)
        return true;
    while (count > 0)
        close(streams_ret[--count]);
    return error_fail(error, "the standard streams did not arrive");
}
