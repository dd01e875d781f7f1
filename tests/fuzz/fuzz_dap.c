// Plays an editor: stops the orders example deep in its calls, and then sends each line of the
// input as a message. Every one must get a response. The input also goes through the framing as is.
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/json.h"
#include "common/retry.h"
#include "host/dap/dap.h"
#include "host/dap/framing.h"
#include "host/engine/commands/console.h"
#include "host/forc/convert.h"
#include "host/object/object.h"
#include "tests/fuzz/fuzz.h"

#define RECORDING "examples/recorded/orders/debug/"
#define REQUEST(command, arguments)                                                                \
    "{\"seq\":1,\"type\":\"request\",\"command\":\"" command "\",\"arguments\":{" arguments "}}\n"

static const char OPENING[] =
    REQUEST("initialize", "\"supportsInvalidatedEvent\":true,\"supportsMemoryEvent\":true")
        REQUEST("launch", "\"program\":\"/proc/self/fd/%d\"")
            REQUEST("setFunctionBreakpoints", "\"breakpoints\":[{\"name\":\"scale\"}]")
                REQUEST("configurationDone", "");

static int object_file(void)
{
    static int file = -1;
    if (file >= 0)
        return file;
    signal(SIGPIPE, SIG_IGN);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *prefix_map = g_strconcat("/home/dev/sway=", here, "/examples/sway", NULL);
    struct forc_outputs outputs = {
        .bytecode = RECORDING "program.bin",
        .map = RECORDING "map.json",
        .listing = RECORDING "listing.txt",
        .abi = RECORDING "abi.json",
        .prefix_maps = (const char *[]){prefix_map, NULL},
    };
    g_autoptr(model) model = forc_convert(&outputs, NULL);
    g_autoptr(GBytes) object = object_encode(model, NULL);
    file = memfd_create("orders", MFD_CLOEXEC);
    g_assert(write(file, g_bytes_get_data(object, NULL), g_bytes_get_size(object)) > 0);
    return file;
}

// A new target could name any program or address, and a command of the console any file.
static bool reaches_outside(const GString *body)
{
    g_autoptr(arena) arena = arena_create();
    const struct json *request = json_parse(arena, body->str, body->len, NULL);
    const struct json *arguments = json_get(request, "arguments");
    const char *command = json_string(json_get(request, "command"));
    const char *expression = json_string(json_get(arguments, "expression"));
    return json_get(arguments, "arguments") || (expression && console_is_command(expression)) ||
           (command && g_strv_contains((const char *[]){"launch", "attach", NULL}, command));
}

// Returns how many lines it framed.
static size_t frame_lines(GString *out, const char *text, size_t size, bool is_trusted)
{
    size_t count = 0;
    for (const char *end; (end = memchr(text, '\n', size)); text = end + 1) {
        g_autoptr(GString) body = g_string_new_len(text, end - text);
        size -= body->len + 1;
        if (is_trusted || !reaches_outside(body)) {
            dap_frame_append(out, body);
            count++;
        }
    }
    return count;
}

// Reads up to the end, or to an event of that name. Returns how many responses came.
static size_t read_until(int socket, const char *event)
{
    g_autoptr(GString) received = g_string_new(NULL);
    size_t responses = 0;
    char chunk[4096];
    for (ssize_t count; (count = RETRY_IF_INTERRUPTED(read(socket, chunk, sizeof chunk))) > 0;) {
        g_string_append_len(received, chunk, count);
        struct dap_frame frame;
        while (dap_frame_parse(received->str, received->len, &frame, NULL) && frame.body) {
            g_autoptr(arena) arena = arena_create();
            const struct json *message = json_parse(arena, frame.body, frame.body_size, NULL);
            g_assert(message && g_utf8_validate_len(frame.body, frame.body_size, NULL));
            g_string_erase(received, 0, (gssize)frame.size);
            responses += json_get(message, "request_seq") != NULL;
            g_assert(!event || !json_get(message, "message"));
            if (event && g_strcmp0(json_string(json_get(message, "event")), event) == 0)
                return responses;
            if (g_strcmp0(json_string(json_get(message, "command")), "disconnect") == 0)
                responses = G_MAXSSIZE;
        }
    }
    return responses;
}

static void *serve(void *data)
{
    struct dap_options *options = data;
    g_autoptr(GError) error = NULL;
    g_assert(dap_serve(options, &error));
    shutdown(options->output, SHUT_WR);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dap_frame frame;
    if (dap_frame_parse((const char *)data, size, &frame, NULL) && frame.body)
        g_assert(frame.size <= size && frame.body + frame.body_size == (char *)data + frame.size);

    g_autofree char *opening_text = g_strdup_printf(OPENING, object_file());
    g_autoptr(GString) opening = g_string_new(NULL);
    g_autoptr(GString) requests = g_string_new(NULL);
    frame_lines(opening, opening_text, strlen(opening_text), true);
    size_t count = frame_lines(requests, (const char *)data, MIN(size, 8192), false);
    if (count == 0)
        return 0;

    int ends[2], hangup[2];
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, hangup) == 0);
    struct dap_options options = {.input = ends[1], .output = dup(ends[1]), .hangup = hangup[0]};
    GThread *adapter = g_thread_new("adapter", serve, &options);
    g_assert(write(ends[0], opening->str, opening->len) == (ssize_t)opening->len);
    read_until(ends[0], "stopped");
    g_assert(write(ends[0], requests->str, requests->len) == (ssize_t)requests->len);
    shutdown(ends[0], SHUT_WR);
    g_assert(read_until(ends[0], NULL) >= count);
    g_thread_join(adapter);

    const int descriptors[] = {ends[0], ends[1], options.output, hangup[0], hangup[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        close(descriptors[i]);
    return 0;
}
