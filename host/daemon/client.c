#include "host/daemon/client.h"

#include <errno.h>
#include <sys/socket.h>

#include "common/file.h"
#include "common/os/descriptor.h"
#include "common/token.h"
#include "common/version.h"
#include "host/daemon/builds.h"
#include "host/forc/files/manifest.h"

enum {
    // A daemon that takes longer to say yes is stuck, and the work is done without it.
    WELCOME_TIMEOUT_MS = 2000,
    STOP_TIMEOUT_MS = 20000,
};

struct daemon_client {
    int socket;
    struct arena *arena;
    struct daemon_message *request;
};

static bool connect_to_daemon(struct daemon_client *client, GError **error)
{
    struct sockaddr_un address;
    client->socket = daemon_socket_create(&address, error);
    if (client->socket < 0)
        return false;
    if (connect(client->socket, (struct sockaddr *)&address, sizeof address) == 0)
        return os_peer_is_own_user(client->socket) ||
               error_fail(error, "%s belongs to another user", address.sun_path);
    if (errno == ENOENT || errno == ECONNREFUSED)
        return error_fail(error, "no daemon is running");
    return error_fail(error, "cannot connect to %s: %s", address.sun_path, g_strerror(errno));
}

static void put_surroundings(struct json_writer *json)
{
    g_autofree char *directory = g_get_current_dir();
    g_auto(GStrv) environment = g_get_environ();
    json_put_string(json, "directory", directory);
    json_begin_array(json, "environment");
    for (char **variable = environment; *variable; variable++)
        json_put_string(json, NULL, *variable);
    json_end_array(json);
}

struct daemon_client *daemon_client_open(const char *request, GError **error)
{
    g_autoptr(daemon_client) client = g_new(struct daemon_client, 1);
    *client = (struct daemon_client){-1, arena_create(), daemon_message_create()};
    if (!connect_to_daemon(client, error))
        return NULL;
    g_autofree char *token_file = daemon_path("token");
    g_autofree char *token = token_read(token_file, error);
    if (!token)
        return NULL;
    struct json_writer *json = client->request->json;
    json_put_string(json, "request", request);
    json_put_string(json, "version", FUELDBG_VERSION);
    json_put_string(json, "token", token);
    put_surroundings(json);
    return g_steal_pointer(&client);
}

void daemon_client_close(struct daemon_client *client)
{
    if (!client)
        return;
    file_close(&client->socket);
    daemon_message_destroy(client->request);
    arena_destroy(client->arena);
    g_free(client);
}

struct json_writer *daemon_client_members(struct daemon_client *client)
{
    return client->request->json;
}

static const struct json *receive_reply(struct daemon_client *client, int timeout_ms,
                                        GError **error)
{
    const struct json *reply = daemon_receive(client->socket, timeout_ms, client->arena, error);
    const char *refusal = json_string(json_get(reply, "error"));
    if (!reply)
        g_prefix_error(error, "lost the daemon: ");
    return refusal ? error_null(error, "%s", refusal) : reply;
}

const struct json *daemon_client_ask(struct daemon_client *client, int timeout_ms, GError **error)
{
    // A daemon that hangs up before the end of the request has said why.
    daemon_send(client->socket, client->request, NULL);
    return receive_reply(client, timeout_ms, error);
}

bool daemon_stop(GError **error)
{
    g_autoptr(daemon_client) client = daemon_client_open("stop", error);
    return client && daemon_client_ask(client, STOP_TIMEOUT_MS, error);
}

bool daemon_serve_editor(int input, int output, GError **error)
{
    g_autoptr(daemon_client) client = daemon_client_open("dap", NULL);
    // The streams follow the daemon's yes, so one that wakes up late cannot take them as well.
    if (!client || !daemon_client_ask(client, WELCOME_TIMEOUT_MS, NULL) ||
        !daemon_send_streams(client->socket, (int[]){input, output}, NULL))
        return false;
    receive_reply(client, DAEMON_NO_DEADLINE, error);
    return true;
}

static bool catch_up_in_daemon(const char *project, const struct launch_context *context)
{
    g_autoptr(daemon_client) client = daemon_client_open("settle", NULL);
    if (client && project)
        json_put_string(daemon_client_members(client), "path", project);
    const struct json *reply = client ? daemon_client_ask(client, WELCOME_TIMEOUT_MS, NULL) : NULL;
    if (json_is_true(json_get(reply, "converting"))) {
        launch_report(context, LAUNCH_PROGRESS, "Waiting for the daemon to convert a new build");
        g_clear_pointer(&client, daemon_client_close);
        client = daemon_client_open("settle", NULL);
        if (client)
            json_put_bool(daemon_client_members(client), "wait", true);
        reply = client ? daemon_client_ask(client, DAEMON_NO_DEADLINE, NULL) : NULL;
    }
    return reply != NULL;
}

void daemon_catch_up(const struct launch_context *context)
{
    g_autofree char *directory = launch_absolute_path(context, ".");
    g_autofree char *project = manifest_find(directory);
    if (catch_up_in_daemon(project, context) || !project)
        return;
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    builds_add_packages(packages, project, NULL);
    for (guint i = 0; i < packages->len; i++) {
        g_autoptr(GError) error = NULL;
        struct builds_seen seen = {0};
        if (!builds_convert_new(packages->pdata[i], &seen, context, &error))
            launch_report(context, LAUNCH_NOTE, "%s", error->message);
    }
}
