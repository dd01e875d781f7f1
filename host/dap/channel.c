#include "host/dap/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "host/dap/framing.h"

enum { READ_SIZE = 16384, REQUEST_OVERHEAD = 8192 };

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct stream {
    int descriptor;
    int flags; // as they were before libuv made it non-blocking
    uv_poll_t poll;
    bool is_pollable; // a regular file is not, and is always ready
};

struct dap_channel {
    uv_loop_t *loop;
    struct stream input, output, hangup;
    uv_idle_t file_reader;
    uv_signal_t signals[G_N_ELEMENTS(ending_signals)];
    size_t open_handles;

    GString *received; // the start of a message
    GQueue requests;
    size_t queued_weight;
    GString *unsent;

    bool input_ended;
    bool abandoned; // what is still queued will get no answer
    GError *fault;
};

static const char *find_fault(const struct json *message, const GError *syntax_error)
{
    if (!message)
        return syntax_error->message;
    if (g_strcmp0(json_string(json_get(message, "type")), "request") != 0)
        return "its `type` is not \"request\"";
    if (!json_string(json_get(message, "command")))
        return "it has no `command`";
    const struct json *arguments = json_get(message, "arguments");
    // Lua cannot tell an empty object from an empty array, so Neovim may send either.
    if (!json_is_absent(arguments) && arguments->type != JSON_OBJECT &&
        !(arguments->type == JSON_ARRAY && json_count(arguments) == 0))
        return "its `arguments` are not an object";
    return NULL;
}

static struct dap_request *request_create(const struct dap_frame *frame)
{
    struct arena *arena = arena_create();
    g_autoptr(GError) error = NULL;
    const struct json *message = json_parse(arena, frame->body, frame->body_size, &error);
    const char *command = json_string(json_get(message, "command"));
    const char *fault = find_fault(message, error);

    struct dap_request *request = ARENA_NEW(arena, struct dap_request, 1);
    *request = (struct dap_request){
        .arena = arena,
        .command = command ? command : "",
        .arguments = json_get(message, "arguments"),
        .fault = fault ? arena_strdup(arena, fault) : NULL,
        .weight = frame->size + REQUEST_OVERHEAD,
    };
    json_i64(json_get(message, "seq"), &request->seq);
    return request;
}

void dap_request_destroy(struct dap_request *request)
{
    if (request)
        arena_destroy(request->arena);
}

static void on_readable(uv_poll_t *poll, int status, int events);
static void on_idle(uv_idle_t *idle);

static void update_reading(struct dap_channel *channel)
{
    bool wanted = !channel->input_ended && channel->queued_weight < DAP_QUEUE_LIMIT;
    uv_poll_t *poll = &channel->input.poll;
    if (!channel->input.is_pollable && wanted)
        uv_idle_start(&channel->file_reader, on_idle);
    else if (!channel->input.is_pollable)
        uv_idle_stop(&channel->file_reader);
    else if (!wanted)
        uv_poll_stop(poll);
    else if (!uv_is_active((uv_handle_t *)poll))
        uv_poll_start(poll, UV_READABLE, on_readable);
}

static void queue_requests(struct dap_channel *channel)
{
    GString *received = channel->received;
    size_t used = 0;
    struct dap_frame frame;
    while (dap_frame_parse(received->str + used, received->len - used, &frame, &channel->fault) &&
           frame.body) {
        struct dap_request *request = request_create(&frame);
        g_queue_push_tail(&channel->requests, request);
        channel->queued_weight += request->weight;
        used += frame.size;
    }
    g_string_erase(received, 0, (gssize)used);
}

static void read_input(struct dap_channel *channel)
{
    char chunk[READ_SIZE];
    ssize_t count = read(channel->input.descriptor, chunk, sizeof chunk);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (count > 0) {
        g_string_append_len(channel->received, chunk, count);
        queue_requests(channel);
    } else if (strspn(channel->received->str, "\r\n") < channel->received->len) {
        error_set(&channel->fault, ERROR_FAILED, "the input ends in the middle of a message");
    }
    channel->input_ended = count <= 0 || channel->fault;
    update_reading(channel);
}

static void on_readable(uv_poll_t *poll, G_GNUC_UNUSED int status, G_GNUC_UNUSED int events)
{
    read_input(poll->data);
}

static void on_idle(uv_idle_t *idle)
{
    read_input(idle->data);
}

static void abandon(struct dap_channel *channel)
{
    channel->abandoned = channel->input_ended = true;
    update_reading(channel);
}

static void on_hangup(uv_poll_t *poll, G_GNUC_UNUSED int status, G_GNUC_UNUSED int events)
{
    uv_poll_stop(poll);
    abandon(poll->data);
}

static void on_signal(uv_signal_t *signal, G_GNUC_UNUSED int number)
{
    abandon(signal->data);
}

static void on_writable(uv_poll_t *poll, G_GNUC_UNUSED int status, G_GNUC_UNUSED int events)
{
    uv_poll_stop(poll);
}

static void stream_open(struct dap_channel *channel, struct stream *stream)
{
    stream->poll.data = channel;
    stream->is_pollable = uv_poll_init(channel->loop, &stream->poll, stream->descriptor) == 0;
}

static void watch_for_hangup(struct dap_channel *channel)
{
    if (channel->hangup.descriptor >= 0) {
        stream_open(channel, &channel->hangup);
        if (channel->hangup.is_pollable)
            uv_poll_start(&channel->hangup.poll, UV_READABLE, on_hangup);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++) {
        channel->signals[i].data = channel;
        uv_signal_init(channel->loop, &channel->signals[i]);
        uv_signal_start(&channel->signals[i], on_signal, ending_signals[i]);
    }
}

static struct stream stream_of(int descriptor)
{
    return (struct stream){.descriptor = descriptor, .flags = fcntl(descriptor, F_GETFL)};
}

struct dap_channel *dap_channel_open(uv_loop_t *loop, const struct dap_options *options)
{
    struct dap_channel *channel = g_new(struct dap_channel, 1);
    *channel = (struct dap_channel){
        .loop = loop,
        .input = stream_of(options->input),
        .output = stream_of(options->output),
        .hangup = stream_of(options->hangup),
        .file_reader.data = channel,
        .received = g_string_new(NULL),
        .unsent = g_string_new(NULL),
    };
    stream_open(channel, &channel->input);
    stream_open(channel, &channel->output);
    uv_idle_init(loop, &channel->file_reader);
    watch_for_hangup(channel);
    update_reading(channel);
    return channel;
}

static void on_closed(uv_handle_t *handle)
{
    ((struct dap_channel *)handle->data)->open_handles--;
}

static void close_handle(struct dap_channel *channel, void *handle)
{
    channel->open_handles++;
    uv_close(handle, on_closed);
}

static void stream_close(struct dap_channel *channel, struct stream *stream)
{
    if (stream->is_pollable) {
        close_handle(channel, &stream->poll);
        fcntl(stream->descriptor, F_SETFL, stream->flags);
    }
}

void dap_channel_close(struct dap_channel *channel)
{
    stream_close(channel, &channel->input);
    stream_close(channel, &channel->output);
    stream_close(channel, &channel->hangup);
    close_handle(channel, &channel->file_reader);
    for (size_t i = 0; channel->hangup.descriptor < 0 && i < G_N_ELEMENTS(ending_signals); i++)
        close_handle(channel, &channel->signals[i]);
    while (channel->open_handles > 0)
        uv_run(channel->loop, UV_RUN_NOWAIT);

    g_queue_clear_full(&channel->requests, (GDestroyNotify)dap_request_destroy);
    g_string_free(channel->received, true);
    g_string_free(channel->unsent, true);
    g_clear_error(&channel->fault);
    g_free(channel);
}

struct dap_request *dap_channel_take(struct dap_channel *channel)
{
    struct dap_request *request = channel->abandoned ? NULL : g_queue_pop_head(&channel->requests);
    if (request) {
        channel->queued_weight -= request->weight;
        update_reading(channel);
    }
    return request;
}

const GList *dap_channel_waiting(const struct dap_channel *channel)
{
    return channel->requests.head;
}

bool dap_channel_is_over(const struct dap_channel *channel)
{
    return channel->abandoned || (channel->input_ended && !channel->requests.head);
}

const GError *dap_channel_fault(const struct dap_channel *channel)
{
    return channel->fault;
}

void dap_channel_send(struct dap_channel *channel, const GString *body)
{
    dap_frame_append(channel->unsent, body);
}

bool dap_channel_flush(struct dap_channel *channel)
{
    bool has_waited = false;
    GString *unsent = channel->unsent;
    for (size_t sent = 0; sent < unsent->len;) {
        ssize_t count = write(channel->output.descriptor, unsent->str + sent, unsent->len - sent);
        if (count >= 0) {
            sent += (size_t)count;
        } else if (errno == EAGAIN && channel->output.is_pollable && !channel->abandoned) {
            uv_poll_start(&channel->output.poll, UV_WRITABLE, on_writable);
            uv_run(channel->loop, UV_RUN_ONCE);
            has_waited = true;
        } else if (errno != EINTR) {
            abandon(channel);
            break;
        }
    }
    g_string_truncate(unsent, 0);
    return has_waited;
}
