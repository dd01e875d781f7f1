#include "firmware-sim/debug/serve.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/address.h"
#include "common/file.h"
#include "common/os/descriptor.h"
#include "common/token.h"
#include "firmware-sim/debug/target.h"
#include "firmware-sim/debug/token_file.h"
#include "firmware-sim/vm/vm_debug.h"

enum {
    // A newcomer pushes out the oldest stranger, so strangers cannot keep the host out.
    CONNECTION_LIMIT = 64,
    OUTPUT_BUFFER_SIZE = 64 << 10,
    INPUT_BUFFER_SIZE = 64 << 10,
};

struct connection {
    int socket;
    bool is_broken;
    GByteArray *output;
    const struct vm *vm;
    uint64_t questions; // vm_questions() when something was last sent
    struct fueldbg_peer peer;
};

struct agent_server {
    int listener;
    const struct vm *vm;
    struct target *target;
    struct connection *connections[CONNECTION_LIMIT]; // oldest first
    size_t count;
};

// Blocks while the other end does not read. Only the host is ever sent enough for that, and the
// program should wait for it.
static void transmit(struct connection *connection, const uint8_t *data, size_t size)
{
    while (size > 0 && !connection->is_broken) {
        ssize_t sent = send(connection->socket, data, size, MSG_NOSIGNAL);
        connection->is_broken = sent < 0 && errno != EINTR;
        data += MAX(sent, 0);
        size -= (size_t)MAX(sent, 0);
    }
}

static void flush(struct connection *connection)
{
    transmit(connection, connection->output->data, connection->output->len);
    g_byte_array_set_size(connection->output, 0);
}

static void on_send(void *context, const uint8_t *data, size_t size)
{
    struct connection *connection = context;
    if (connection->output->len + size > OUTPUT_BUFFER_SIZE)
        flush(connection);
    if (size > OUTPUT_BUFFER_SIZE)
        transmit(connection, data, size);
    else
        g_byte_array_append(connection->output, data, (guint)size);
    // Many reads that each wait for a node would look like an agent that has died.
    if (connection->questions != vm_questions(connection->vm))
        flush(connection);
    connection->questions = vm_questions(connection->vm);
}

static void hang_up(struct agent_server *server, size_t index)
{
    struct connection *connection = server->connections[index];
    flush(connection);
    close(connection->socket);
    fueldbg_agent_disconnect(target_agent(server->target), &connection->peer);
    g_byte_array_unref(connection->output);
    g_free(connection);
    server->count--;
    memmove(&server->connections[index], &server->connections[index + 1],
            (server->count - index) * sizeof(server->connections[0]));
}

static void welcome(struct agent_server *server)
{
    int socket = os_accept(server->listener);
    if (socket < 0)
        return;
    struct fueldbg_agent *agent = target_agent(server->target);
    if (server->count == CONNECTION_LIMIT)
        hang_up(server, &server->connections[0]->peer == fueldbg_agent_host(agent) ? 1 : 0);
    address_tune_socket(socket);
    struct connection *connection = g_new(struct connection, 1);
    *connection =
        (struct connection){.socket = socket, .output = g_byte_array_new(), .vm = server->vm};
    server->connections[server->count++] = connection;
    fueldbg_agent_connect(agent, &connection->peer, connection);
}

// Says whether the connection lives on.
static bool receive(struct agent_server *server, struct connection *connection)
{
    uint8_t input[INPUT_BUFFER_SIZE];
    ssize_t size = recv(connection->socket, input, sizeof input, MSG_DONTWAIT);
    if (size <= 0)
        return size < 0 && (errno == EINTR || errno == EAGAIN);
    return fueldbg_agent_receive(target_agent(server->target), &connection->peer, input,
                                 (size_t)size);
}

static void exchange(struct agent_server *server, bool wait)
{
    struct pollfd polled[CONNECTION_LIMIT + 1];
    size_t count = server->count;
    for (size_t i = 0; i < count; i++) {
        flush(server->connections[i]);
        polled[i] = (struct pollfd){.fd = server->connections[i]->socket, .events = POLLIN};
    }
    polled[count] = (struct pollfd){.fd = server->listener, .events = POLLIN};
    if (poll(polled, count + 1, wait ? -1 : 0) <= 0)
        return;
    for (size_t i = count; i-- > 0;) {
        if (polled[i].revents && !receive(server, server->connections[i]))
            hang_up(server, i);
    }
    if (polled[count].revents)
        welcome(server);
}

// Returns the socket, or -1.
static int listen_on(const char *address, struct sockaddr_storage *bound_ret, GError **error)
{
    g_autoptr(addrinfo) where = address_resolve(address, error);
    if (!where)
        return -1;
    int listener = os_socket(where->ai_family, true);
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, where->ai_addr, where->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)bound_ret, &(socklen_t){sizeof(*bound_ret)}) == 0)
        return listener;
    error_set(error, ERROR_FAILED, "cannot listen on %s: %s", address, g_strerror(errno));
    file_close(&listener);
    return -1;
}

static bool announce_and_run(struct agent_server *server, const struct sockaddr_storage *bound,
                             const char *token, GError **error)
{
    bool uses_file = !token_from_environment();
    if (uses_file && !token_file_publish(address_port(bound), token, error))
        return false;
    g_autofree char *text = address_format(bound);
    fprintf(stderr, "listening on %s\n", text);

    for (enum target_state state; (state = target_advance(server->target)) != TARGET_DONE;)
        exchange(server, state == TARGET_WAITING);
    while (server->count > 0)
        hang_up(server, server->count - 1);
    if (uses_file)
        token_remove(address_port(bound));
    return true;
}

bool debug_serve(struct vm *vm, const char *address, bool wait_for_host, GError **error)
{
    const char *given = token_from_environment();
    g_autofree char *token = given ? g_strdup(given) : token_generate(error);
    struct target_options options = {token, on_send, TARGET_REQUEST_LIMIT, wait_for_host};
    g_autoptr(target) target = token ? target_create(vm, &options, error) : NULL;
    if (!target)
        return false;
    struct sockaddr_storage bound = {0};
    AUTO_CLOSE int listener = listen_on(address, &bound, error);
    struct agent_server server = {.vm = vm, .listener = listener, .target = target};
    return listener >= 0 && announce_and_run(&server, &bound, token, error);
}
