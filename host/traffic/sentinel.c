#include "host/traffic/sentinel.h"

#include <errno.h>
#include <poll.h>

#include "common/address.h"
#include "common/file.h"
#include "common/os/descriptor.h"
#include "host/traffic/message.h"

// The kernel completes a connection on loopback by itself, at once.
enum { CONNECT_PATIENCE_MS = 200 };

struct sentinel {
    int socket; // -1 once it has no more to tell
    struct message *reply;
    bool saw_end;
};

// A server that shuts down closes its idle connections, but waits for one that is yet to ask.
static bool greet(int socket, const struct sockaddr_storage *address)
{
    g_autofree char *host = address_format(address);
    g_autofree char *request = g_strdup_printf("GET /v1/health HTTP/1.1\r\nHost: %s\r\n\r\n", host);
    socklen_t size =
        address->ss_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    return (connect(socket, (const struct sockaddr *)address, size) == 0 || errno == EINPROGRESS) &&
           poll(&(struct pollfd){socket, POLLOUT, 0}, 1, CONNECT_PATIENCE_MS) > 0 &&
           send(socket, request, strlen(request), MSG_NOSIGNAL) > 0;
}

struct sentinel *sentinel_create(const struct sockaddr_storage *address)
{
    struct sentinel *sentinel = g_new0(struct sentinel, 1);
    sentinel->socket = os_socket(address->ss_family, true);
    sentinel->reply = message_create(HTTP_RESPONSE);
    if (sentinel->socket >= 0 && !greet(sentinel->socket, address)) {
        sentinel->saw_end = errno == ECONNREFUSED;
        file_close(&sentinel->socket);
    }
    return sentinel;
}

void sentinel_destroy(struct sentinel *sentinel)
{
    if (!sentinel)
        return;
    file_close(&sentinel->socket);
    message_destroy(sentinel->reply);
    g_free(sentinel);
}

bool sentinel_saw_end(struct sentinel *sentinel)
{
    struct message *reply = sentinel->reply;
    while (sentinel->socket >= 0) {
        char data[1024];
        ssize_t count = recv(sentinel->socket, data, sizeof data, 0);
        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        sentinel->saw_end = count <= 0;
        if (count <= 0 || message_feed(reply, data, (size_t)count) != count ||
            (reply->has_head && !http_should_keep_alive(&reply->parser)))
            file_close(&sentinel->socket);
    }
    return sentinel->saw_end;
}
