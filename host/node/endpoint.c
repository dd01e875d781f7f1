#include "host/node/endpoint.h"

#include "common/text.h"
#include "common/url.h"

enum { MAX_QUOTED_LENGTH = 400, SHORTEST_KEY = 3 };

static void add_secret(GPtrArray *secrets, const char *secret)
{
    if (g_strv_contains((const char *[]){"", "v1", "graphql", NULL}, secret))
        return;
    g_ptr_array_add(secrets, g_strdup(secret));
    g_ptr_array_add(secrets, g_uri_escape_string(secret, NULL, false));
    char *decoded = g_uri_unescape_string(secret, NULL);
    if (decoded)
        g_ptr_array_add(secrets, decoded);
}

static void add_secret_parts(GPtrArray *secrets, const char *text, const char *separators,
                             size_t shortest)
{
    g_auto(GStrv) parts = g_strsplit_set(text ? text : "", separators, -1);
    for (char **part = parts; *part; part++)
        if (strlen(*part) >= shortest)
            add_secret(secrets, *part);
}

static int longest_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

static void collect_secrets(GPtrArray *secrets, GUri *uri)
{
    const char *user = g_uri_get_userinfo(uri);
    g_autofree char *login = user ? g_uri_unescape_string(user, NULL) : NULL;
    if (login) {
        g_autofree char *header = g_base64_encode((const guchar *)login, strlen(login));
        add_secret(secrets, header);
    }
    add_secret_parts(secrets, user, ":", 1);
    add_secret_parts(secrets, g_uri_get_query(uri), "&=", SHORTEST_KEY);
    add_secret_parts(secrets, g_uri_get_path(uri), "/", SHORTEST_KEY);
    g_ptr_array_sort(secrets, longest_first);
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

bool endpoint_init(struct endpoint *endpoint, const char *url, struct arena *arena, GError **error)
{
    g_autoptr(GUri) uri = parse_url(url, error);
    if (!uri)
        return false;
    const char *scheme = g_uri_get_scheme(uri), *user = g_uri_get_userinfo(uri);
    const char *host = g_uri_get_host(uri), *query = g_uri_get_query(uri);
    const char *path = strlen(g_uri_get_path(uri)) > 1 ? g_uri_get_path(uri) : ENDPOINT_USUAL_PATH;
    int port = g_uri_get_port(uri);
    g_autofree char *other_path = g_strconcat(path, "-sub", NULL);
    const GUriFlags flags = G_URI_FLAGS_ENCODED;
    *endpoint = (struct endpoint){
        .origin =
            arena_adopt(arena, g_uri_join(flags, scheme, NULL, host, port, "", NULL, NULL), g_free),
        .queries = arena_adopt(
            arena, g_uri_join(flags, scheme, user, host, port, path, query, NULL), g_free),
        .subscriptions = arena_adopt(
            arena, g_uri_join(flags, scheme, user, host, port, other_path, query, NULL), g_free),
        .secrets = arena_pointer_array(arena),
    };
    g_ptr_array_set_free_func(endpoint->secrets, g_free);
    collect_secrets(endpoint->secrets, uri);
    return true;
}

char *endpoint_quote(const struct endpoint *endpoint, const char *original)
{
    // Other URLs are hidden too: a node's error may name its own provider, with the key to that.
    g_autofree char *without_urls = url_hide(original);
    const char *text = without_urls;
    g_autoptr(GString) quoted = g_string_new(NULL);
    while (*text && quoted->len < MAX_QUOTED_LENGTH) {
        size_t secret = 0;
        for (guint i = 0; !secret && i < endpoint->secrets->len; i++) {
            size_t length = strlen(endpoint->secrets->pdata[i]);
            secret = strncmp(text, endpoint->secrets->pdata[i], length) == 0 ? length : 0;
        }
        if (secret)
            g_string_append(quoted, "***");
        else
            g_string_append_c(quoted, *text == '\n' ? ' ' : *text);
        text += MAX(secret, 1);
    }
    GString *visible = g_string_new(NULL);
    text_append_visible(visible, quoted->str, -1);
    return g_string_free(g_string_append(visible, *text ? "..." : ""), FALSE);
}
