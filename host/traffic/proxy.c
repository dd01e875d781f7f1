#include "host/traffic/proxy.h"

#include <errno.h>

#include "common/address.h"
#include "common/file.h"
#include "common/json_writer.h"
#include "common/os/descriptor.h"
#include "common/retry.h"
#include "host/node/http.h"
#include "host/node/node.h"
#include "host/traffic/gate.h"
#include "host/traffic/server.h"

enum { READ_SIZE = 1 << 16 };

struct proxy {
    struct arena *arena;
    struct endpoint node;
    struct sockaddr_storage node_address; // if it is on loopback
    int listener;                         // -1 once the server has it
    struct sockaddr_storage address;
    bool is_private;
    struct server *server;
    struct traffic *traffic;
    const struct launch_context *context;
};

// One connection of a program.
struct proxy_client {
    struct proxy *proxy;
    int socket;
    struct launch_context context;
    struct http *upstream;
    GByteArray *unparsed;

    struct message *reply; // only its head is read
    struct exchange *exchange;
    bool has_reply_begun;
};

static bool is_loopback(const struct sockaddr_storage *address)
{
    g_autofree char *text = address_format(address);
    return g_str_has_prefix(text, "127.") || g_str_has_prefix(text, "[::1]");
}

static bool open_listener(struct proxy *proxy, const char *address, GError **error)
{
    g_autofree char *whole =
        g_strconcat(strspn(address, "0123456789") == strlen(address) ? ":" : "", address, NULL);
    g_autoptr(addrinfo) place = address_resolve(whole, error);
    if (!place)
        return false;
    int listener = proxy->listener = os_socket(place->ai_family, true);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&proxy->address,
                    &(socklen_t){sizeof proxy->address}) != 0)
        return error_fail(error, "cannot listen at %s: %s", address, g_strerror(errno));
    proxy->is_private = is_loopback(&proxy->address);
    return true;
}

static void find_local_node(struct proxy *proxy)
{
    g_autoptr(GUri) uri = g_uri_parse(proxy->node.origin, G_URI_FLAGS_ENCODED, NULL);
    const char *host = g_uri_get_host(uri);
    bool is_name = !g_hostname_is_ip_address(host);
    if (!g_str_equal(g_uri_get_scheme(uri), "http") ||
        (!address_host_is_loopback(host) && !g_str_equal(host, "0.0.0.0")))
        return;
    g_autofree char *address =
        g_strdup_printf("[%s]:%d", is_name ? "127.0.0.1" : host, g_uri_get_port(uri));
    g_autoptr(addrinfo) place = address_resolve(address, NULL);
    if (place)
        memcpy(&proxy->node_address, place->ai_addr, place->ai_addrlen);
}

struct proxy *proxy_create(const char *address, const char *node_url, GError **error)
{
    g_autoptr(proxy) proxy = g_new0(struct proxy, 1);
    proxy->arena = arena_create();
    proxy->listener = -1;
    if (!endpoint_init(&proxy->node, node_url, proxy->arena, error) ||
        !open_listener(proxy, address, error))
        return NULL;
    find_local_node(proxy);
    if (proxy->node_address.ss_family == proxy->address.ss_family &&
        address_port(&proxy->node_address) == address_port(&proxy->address))
        return error_null(error, "the proxy needs another port than the node's");
    if (!proxy->is_private && proxy->node.secrets->len > 0)
        return error_null(error,
                          "the node's URL may hold credentials, which a proxy at %s would lend to "
                          "other machines; listen on loopback",
                          address);
    return g_steal_pointer(&proxy);
}

void proxy_destroy(struct proxy *proxy)
{
    if (!proxy)
        return;
    server_stop(proxy->server);
    file_close(&proxy->listener);
    arena_destroy(proxy->arena);
    g_free(proxy);
}

// In the form of a node's own errors, which the SDKs show. The connection ends with it.
static bool refuse(const struct proxy_client *client, enum http_status status, const char *why)
{
    g_autofree char *message = g_strconcat("fueldbg: ", why, NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(body);
    json_begin_object(writer, NULL);
    json_begin_array(writer, "errors");
    json_begin_object(writer, NULL);
    json_put_string(writer, "message", message);
    json_end_object(writer);
    json_end_array(writer);
    json_end_object(writer);
    g_autofree char *reply = g_strdup_printf("HTTP/1.1 %u %s\r\nContent-Type: application/json\r\n"
                                             "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
                                             status, http_status_str(status), body->len, body->str);
    server_send(client->socket, reply, strlen(reply));
    return false;
}

static bool receive_more(struct proxy_client *client)
{
    g_byte_array_set_size(client->unparsed, READ_SIZE);
    ssize_t count =
        RETRY_IF_INTERRUPTED(recv(client->socket, client->unparsed->data, READ_SIZE, 0));
    g_byte_array_set_size(client->unparsed, (guint)MAX(count, 0));
    return count > 0;
}

static bool read_request(struct proxy_client *client, struct message *request)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    while (!request->is_complete) {
        if (client->unparsed->len == 0 && !receive_more(client))
            return false;
        bool had_head = request->has_head;
        gssize used = message_feed(request, client->unparsed->data, client->unparsed->len);
        if (used < 0)
            return refuse(client, HTTP_STATUS_BAD_REQUEST, "the request is malformed or too large");
        g_byte_array_remove_range(client->unparsed, 0, (guint)used);
        if (!had_head && request->has_head && message_header(request, "expect"))
            server_send(client->socket, go_on, strlen(go_on));
    }
    return true;
}

static void tell(struct proxy_client *client, const char *data, size_t size)
{
    if (client->exchange && exchange_take(client->exchange, data, size) == EXCHANGE_NEEDS_HOLD)
        exchange_hold(client->exchange, NULL);
}

static bool pass_back(void *user, const char *data, size_t size)
{
    struct proxy_client *client = user;
    if (size == 0)
        return true;
    if (!client->reply->has_head)
        message_feed(client->reply, data, size);
    tell(client, data, size);
    client->has_reply_begun = true;
    return server_send(client->socket, data, size);
}

static bool has_hung_up(void *user)
{
    char byte;
    ssize_t count = recv(((struct proxy_client *)user)->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
}

// Returns whether the connection can take another request.
static bool forward(struct proxy_client *client, struct message *request,
                    const struct gate_verdict *way)
{
    struct proxy *proxy = client->proxy;
    g_autoptr(GBytes) body = message_take_body(request);
    g_auto(GStrv) headers = gate_headers(request);
    g_autoptr(message) reply = client->reply = message_create(HTTP_RESPONSE);
    client->has_reply_begun = false;
    if (way->is_graphql)
        client->exchange =
            exchange_begin(proxy->traffic, proxy->node.queries,
                           proxy->node_address.ss_family ? &proxy->node_address : NULL,
                           &(struct traffic_request){body, way->is_subscription});
    if (client->exchange)
        exchange_hold(client->exchange, NULL);

    struct http_forwarded forwarded = {http_method_str(request->parser.method), way->url,
                                       (const char *const *)headers, body,
                                       .is_old = request->parser.http_minor == 0};
    g_autoptr(GError) error = NULL;
    if (!client->upstream)
        client->upstream = http_create(NODE_DEFAULT_TIMEOUT_SECONDS, &client->context, &error);
    bool is_whole =
        client->upstream &&
        http_forward(client->upstream, &forwarded,
                     &(struct http_receiver){pass_back, client, .limit = UINT64_MAX}, &error);
    if (is_whole)
        tell(client, NULL, 0);
    if (client->exchange)
        exchange_release(g_steal_pointer(&client->exchange));
    if (!is_whole && !client->has_reply_begun) {
        g_autofree char *why =
            g_strdup_printf("the node at %s %s", proxy->node.origin, error->message);
        return refuse(client, HTTP_STATUS_BAD_GATEWAY, why);
    }
    return is_whole && http_should_keep_alive(&request->parser) &&
           http_should_keep_alive(&reply->parser);
}

static bool serve_request(struct proxy_client *client)
{
    g_autoptr(message) request = message_create(HTTP_REQUEST);
    if (!read_request(client, request))
        return false;
    struct gate_verdict way = gate_judge(&client->proxy->node, client->proxy->is_private, request);
    bool goes_on =
        way.url ? forward(client, request, &way) : refuse(client, way.status, way.refusal);
    g_free(way.url);
    return goes_on;
}

static void serve_client(void *user, int socket)
{
    struct proxy *proxy = user;
    struct proxy_client client = {.proxy = proxy, .socket = socket, .unparsed = g_byte_array_new()};
    client.context = (struct launch_context){.directory = proxy->context->directory,
                                             .environment = proxy->context->environment,
                                             .cancelled = has_hung_up,
                                             .user = &client};
    address_tune_socket(socket);
    while (serve_request(&client))
        continue;
    http_destroy(client.upstream);
    g_byte_array_unref(client.unparsed);
}

bool proxy_start(struct proxy *proxy, struct traffic *traffic, const struct launch_context *context,
                 GError **error)
{
    proxy->traffic = traffic;
    proxy->context = context;
    proxy->server = server_start(proxy->listener, serve_client, proxy, error);
    proxy->listener = -1;
    if (!proxy->server)
        return false;
    g_autofree char *address = address_format(&proxy->address);
    launch_report(context, LAUNCH_PROGRESS,
                  "Listening at http://%s" ENDPOINT_USUAL_PATH " for the node at %s", address,
                  proxy->node.origin);
    if (!proxy->is_private)
        launch_report(context, LAUNCH_NOTE,
                      "other machines can reach the node through this address");
    return true;
}
