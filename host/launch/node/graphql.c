#include "host/launch/node/graphql.h"

#include "common/json_writer.h"
#include "common/text.h"
#include "common/tx/record.h"
#include "host/launch/node/http.h"

#define API_PATH "/v1/graphql"

enum { DEFAULT_TIMEOUT_SECONDS = 30, MAX_QUOTED_LENGTH = 400, SHORTEST_KEY_IN_PATH = 8 };

struct node {
    struct arena *arena;
    struct http *http;
    const char *name;
    const char *refusal;
    GPtrArray *secrets; // the parts of the URL that may be credentials, which a server may echo
};

static void add_secret(struct node *node, const char *secret)
{
    if (!secret || !*secret)
        return;
    g_ptr_array_add(node->secrets, g_strdup(secret));
    char *decoded = g_uri_unescape_string(secret, NULL);
    if (decoded)
        g_ptr_array_add(node->secrets, decoded);
}

static void add_secret_parts(struct node *node, const char *text, const char *separators,
                             size_t shortest)
{
    g_auto(GStrv) parts = g_strsplit_set(text ? text : "", separators, -1);
    for (char **part = parts; *part; part++)
        if (strlen(*part) >= shortest)
            add_secret(node, *part);
}

static int longest_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

static void collect_secrets(struct node *node, GUri *uri)
{
    const char *user = g_uri_get_userinfo(uri);
    g_autofree char *login = user ? g_uri_unescape_string(user, NULL) : NULL;
    if (login) {
        g_autofree char *header = g_base64_encode((const guchar *)login, strlen(login));
        add_secret(node, header);
    }
    add_secret_parts(node, user, ":", 1);
    add_secret_parts(node, g_uri_get_query(uri), "&=", 3);
    add_secret_parts(node, g_uri_get_path(uri), "/", SHORTEST_KEY_IN_PATH);
    g_ptr_array_sort(node->secrets, longest_first);
}

static GUri *parse_url(const char *url, GError **error)
{
    g_autofree char *whole = strstr(url, "://") ? g_strdup(url) : g_strconcat("http://", url, NULL);
    g_autoptr(GUri) uri = g_uri_parse(whole, G_URI_FLAGS_ENCODED, NULL);
    // An `@` after the host means that a password holds a `/`, `?` or `#`, and passed for the host.
    const char *authority = strstr(whole, "://") + strlen("://");
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || strchr(g_uri_get_host(uri), '@') ||
        strchr(authority + strcspn(authority, "/?#"), '@'))
        return error_null(
            error,
            "the node's URL is malformed (special characters in a password need %%-escapes)");
    if (!g_str_equal(g_uri_get_scheme(uri), "http") && !g_str_equal(g_uri_get_scheme(uri), "https"))
        return error_null(error, "the node's URL must start with http:// or https://");
    return g_steal_pointer(&uri);
}

struct node *node_create(const char *url, unsigned timeout_seconds,
                         const struct launch_context *context, GError **error)
{
    g_autoptr(GUri) uri = parse_url(url, error);
    if (!uri)
        return NULL;
    struct arena *arena = arena_create();
    g_autoptr(node) created = ARENA_NEW(arena, struct node, 1);
    created->arena = arena;
    created->refusal = "";
    created->secrets = g_ptr_array_new_with_free_func(g_free);
    collect_secrets(created, uri);

    const char *scheme = g_uri_get_scheme(uri);
    const char *host = g_uri_get_host(uri);
    const char *path = g_uri_get_path(uri);
    int port = g_uri_get_port(uri);
    g_autofree char *origin =
        g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, port, "", NULL, NULL);
    created->name = arena_printf(arena, "the node at %s", origin);
    char *endpoint = g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(uri), host, port,
                                strlen(path) > 1 ? path : API_PATH, g_uri_get_query(uri), NULL);
    created->http =
        http_create(arena_adopt(arena, endpoint, g_free),
                    timeout_seconds ? timeout_seconds : DEFAULT_TIMEOUT_SECONDS, context, error);
    return created->http ? g_steal_pointer(&created) : NULL;
}

void node_destroy(struct node *node)
{
    if (!node)
        return;
    http_destroy(node->http);
    g_ptr_array_unref(node->secrets);
    arena_destroy(node->arena);
}

const char *node_name(const struct node *node)
{
    return node->name;
}

const char *node_refusal(const struct node *node)
{
    return node->refusal;
}

const char *node_quote(struct node *node, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    while (*text && quoted->len < MAX_QUOTED_LENGTH) {
        size_t secret = 0;
        for (guint i = 0; !secret && i < node->secrets->len; i++) {
            size_t length = strlen(node->secrets->pdata[i]);
            secret = strncmp(text, node->secrets->pdata[i], length) == 0 ? length : 0;
        }
        if (secret)
            g_string_append(quoted, "***");
        else
            g_string_append_c(quoted, *text == '\n' ? ' ' : *text);
        text += MAX(secret, 1);
    }
    g_autoptr(GString) visible = g_string_new(NULL);
    text_append_visible(visible, quoted->str, -1);
    return arena_printf(node->arena, "%s%s", visible->str, *text ? "..." : "");
}

static const char *advice_for(long status)
{
    if (status == 401 || status == 403)
        return ": it wants other credentials";
    if (status == 404 || status == 405)
        return ": its API is usually at " API_PATH;
    if (status == 429)
        return ": it limits the rate of requests, so try again later";
    return status / 100 == 3 ? ": it redirects, so give the URL that it leads to" : "";
}

static const struct json *read_reply(struct node *node, long status, const GString *body,
                                     GError **error)
{
    const struct json *reply = json_parse(node->arena, body->str, body->len, NULL);
    const struct json *first_error = json_at(json_get(reply, "errors"), 0);
    const char *message = json_string(json_get(first_error, "message"));
    if (first_error)
        node->refusal = node_quote(node, message ? message : "no reason given");
    if (status != 200)
        return error_null(error, "%s answered with HTTP status %ld%s%s%s", node->name, status,
                          advice_for(status), first_error ? ": " : "", node->refusal);
    if (first_error)
        return error_null(error, "%s refused a GraphQL query: %s", node->name, node->refusal);
    const struct json *data = json_get(reply, "data");
    if (!data || data->type != JSON_OBJECT)
        return error_null(error, "%s sent a reply that is not GraphQL's JSON", node->name);
    return data;
}

const struct json *node_query(struct node *node, GError **error, const char *selection, ...)
{
    va_list arguments;
    va_start(arguments, selection);
    g_autofree char *fields = g_strdup_vprintf(selection, arguments);
    va_end(arguments);
    g_autoptr(GString) request = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(request);
    json_begin_object(writer, NULL);
    json_put_printf(writer, "query", "query { %s }", fields);
    json_end_object(writer);

    node->refusal = "";
    g_autoptr(GString) body = g_string_new(NULL);
    long status = http_post(node->http, request->str, body, error);
    if (status == 0) {
        g_prefix_error(error, "%s ", node->name);
        return NULL;
    }
    return read_reply(node, status, body, error);
}

static bool refuse_member(const char *key, const char *expected, GError **error)
{
    return error_fail(error, "in the node's reply, `%s` is missing or is not %s", key, expected);
}

bool graphql_u64(const struct json *object, const char *key, uint64_t *value, GError **error)
{
    const struct json *member = json_get(object, key);
    return (json_string(member) ? text_parse_u64(member->text, value) : json_u64(member, value)) ||
           refuse_member(key, "a number", error);
}

bool graphql_b256(const struct json *object, const char *key, struct b256 *value, GError **error)
{
    return record_read_b256(object, key, value, NULL) ||
           refuse_member(key, "32 bytes in hex", error);
}

GBytes *graphql_bytes(const struct json *object, const char *key, GError **error)
{
    const struct json *member = json_get(object, key);
    GByteArray *bytes = json_string(member) ? text_parse_hex(member->text, member->length) : NULL;
    if (!bytes)
        refuse_member(key, "hex", error);
    return bytes ? g_byte_array_free_to_bytes(bytes) : NULL;
}
