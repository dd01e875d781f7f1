#include "host/link/channel.h"

#include "common/address.h"

enum { CONNECTING = 1 };

struct write {
    uv_write_t request;
    char bytes[];
};

void channel_init(struct channel *channel, uv_loop_t *loop)
{
    memset(channel, 0, offsetof(struct channel, buffer));
    channel->loop = loop;
    inbox_init(&channel->inbox);
    uv_timer_init(loop, &channel->timer);
    channel->timer.data = channel;
}

static void on_closed(uv_handle_t *handle)
{
    struct channel *channel = handle->data;
    channel->closing--;
}

static void close_handle(struct channel *channel, void *handle)
{
    channel->closing++;
    uv_close(handle, on_closed);
}

static void close_socket(struct channel *channel)
{
    if (channel->has_socket)
        close_handle(channel, &channel->socket);
    channel->has_socket = false;
}

static void finish_closing(struct channel *channel)
{
    while (channel->closing > 0)
        uv_run(channel->loop, UV_RUN_NOWAIT);
}

void channel_deinit(struct channel *channel)
{
    close_socket(channel);
    close_handle(channel, &channel->timer);
    finish_closing(channel);
    inbox_deinit(&channel->inbox);
    g_clear_error(&channel->lost);
}

// Closing also keeps the loop from blocking, so whoever waits gets to see the loss.
static void lose(struct channel *channel, const char *what, const char *why)
{
    if (!channel->lost)
        error_set(&channel->lost, ERROR_FAILED, "%s: %s", what, why);
    uv_timer_stop(&channel->timer);
    close_socket(channel);
}

static void lose_connection(struct channel *channel, int status)
{
    lose(channel, "the connection to the agent is lost",
         status == UV_EOF ? "it was closed" : uv_strerror(status));
}

static bool is_owed_an_answer(const struct channel *channel)
{
    return !channel->inbox.greeted || channel->inbox.replies->len < channel->awaited;
}

// Counts ticks and not time, so that a host which was suspended or busy does not blame the agent.
static void on_second(uv_timer_t *timer)
{
    struct channel *channel = timer->data;
    if (++channel->silent_seconds >= LINK_PATIENCE_SECONDS)
        lose(channel, "the agent does not answer", "timed out");
}

static void expect_answer(struct channel *channel)
{
    if (uv_is_active((uv_handle_t *)&channel->timer))
        return;
    channel->silent_seconds = 0;
    uv_update_time(channel->loop);
    uv_timer_start(&channel->timer, on_second, 1000, 1000);
}

static void on_allocate(uv_handle_t *handle, size_t wanted G_GNUC_UNUSED, uv_buf_t *buffer)
{
    struct channel *channel = handle->data;
    *buffer = uv_buf_init(channel->buffer, sizeof(channel->buffer));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    struct channel *channel = stream->data;
    g_autoptr(GError) error = NULL;
    if (size < 0)
        lose_connection(channel, (int)size);
    else if (!inbox_feed(&channel->inbox, (const uint8_t *)buffer->base, (size_t)size, &error))
        lose(channel, "protocol error", error->message);
    else if (channel->inbox.replies->len > channel->awaited)
        lose(channel, "protocol error", "the agent answered a request that was not made");
    else if (!is_owed_an_answer(channel))
        uv_timer_stop(&channel->timer);
    if (channel->inbox.greeted)
        channel->silent_seconds = 0;
}

static void on_connect(uv_connect_t *request, int status)
{
    struct channel *channel = request->handle->data;
    channel->connect_status = status;
}

static int connect_to(struct channel *channel, const struct sockaddr *address)
{
    uv_tcp_init(channel->loop, &channel->socket);
    channel->socket.data = channel;
    channel->has_socket = true;
    uv_connect_t request;
    int status = uv_tcp_connect(&request, &channel->socket, address, on_connect);
    channel->connect_status = status < 0 ? status : CONNECTING;
    expect_answer(channel);
    while (channel->connect_status == CONNECTING)
        uv_run(channel->loop, UV_RUN_ONCE);
    if (channel->connect_status < 0) {
        close_socket(channel);
        finish_closing(channel);
    }
    return channel->lost ? UV_ETIMEDOUT : channel->connect_status;
}

static int descriptor(const struct channel *channel)
{
    uv_os_fd_t socket = -1;
    uv_fileno((const uv_handle_t *)&channel->socket, &socket);
    return socket;
}

bool channel_open(struct channel *channel, const char *address, GError **error)
{
    g_autoptr(addrinfo) candidates = address_resolve(address, error);
    if (!candidates)
        return false;
    int status = UV_EINVAL;
    for (struct addrinfo *at = candidates; at && status < 0 && !channel->lost; at = at->ai_next)
        status = connect_to(channel, at->ai_addr);
    if (status < 0)
        return error_fail(error, "%s", uv_strerror(status));
    address_tune_socket(descriptor(channel));
    uv_read_start((uv_stream_t *)&channel->socket, on_allocate, on_read);
    return channel_wait(channel, error);
}

unsigned channel_local_port(const struct channel *channel)
{
    struct sockaddr_storage agent;
    int size = sizeof agent;
    bool is_local = uv_tcp_getpeername(&channel->socket, (struct sockaddr *)&agent, &size) == 0 &&
                    address_peer_is_local(descriptor(channel));
    return is_local ? address_port(&agent) : 0;
}

static void on_written(uv_write_t *request, int status)
{
    if (status < 0 && status != UV_ECANCELED)
        lose_connection(request->handle->data, status);
    g_free(request); // is the start of its struct write
}

static void send_later(struct channel *channel, const uint8_t *bytes, guint size)
{
    struct write *write = g_malloc(sizeof(*write) + size);
    memcpy(write->bytes, bytes, size);
    uv_buf_t buffer = uv_buf_init(write->bytes, size);
    int status = uv_write(&write->request, (uv_stream_t *)&channel->socket, &buffer, 1, on_written);
    if (status < 0) {
        lose_connection(channel, status);
        g_free(write);
    }
}

void channel_send(struct channel *channel, GByteArray *requests, size_t count)
{
    channel->awaited += count;
    if (channel->lost || count == 0) {
        g_byte_array_set_size(requests, 0);
        return;
    }
    expect_answer(channel);
    // Nearly always all goes at once, which spares a turn of the loop.
    uv_buf_t whole = uv_buf_init((char *)requests->data, requests->len);
    int sent = uv_try_write((uv_stream_t *)&channel->socket, &whole, 1);
    guint done = (guint)MAX(sent, 0);
    if (done < requests->len)
        send_later(channel, requests->data + done, requests->len - done);
    g_byte_array_set_size(requests, 0);
}

bool channel_wait(struct channel *channel, GError **error)
{
    while (!channel->lost && is_owed_an_answer(channel))
        uv_run(channel->loop, UV_RUN_ONCE);
    // The agent may hang up right after its answer, which still counts.
    bool is_answered = channel->inbox.greeted && channel->inbox.replies->len == channel->awaited;
    return !channel->lost || is_answered || error_fail(error, "%s", channel->lost->message);
}
