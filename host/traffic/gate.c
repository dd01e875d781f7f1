#include "host/traffic/gate.h"

#include "common/address.h"

static char *host_of(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    return g_strdup(uri && g_uri_get_host(uri) ? g_uri_get_host(uri) : "");
}

// A web page can have its own name resolve to loopback, and then counts as of the same origin.
static bool is_addressed_to_us(const struct message *request)
{
    g_autofree char *url =
        g_strconcat("http://", message_header(request, "host") ?: "localhost", NULL);
    g_autofree char *host = host_of(url);
    return address_host_is_loopback(host) || g_hostname_is_ip_address(host);
}

static bool is_from_foreign_page(const struct message *request)
{
    const char *origin = message_header(request, "origin");
    g_autofree char *host = origin ? host_of(origin) : NULL;
    return host ? !address_host_is_loopback(host)
                : g_strcmp0(message_header(request, "sec-fetch-site"), "cross-site") == 0;
}

static struct gate_verdict refuse(enum http_status status, const char *why)
{
    return (struct gate_verdict){.status = status, .refusal = why};
}

struct gate_verdict gate_judge(const struct endpoint *node, bool is_private,
                               const struct message *request)
{
    bool has_secrets = node->secrets->len > 0;
    if (is_private && !is_addressed_to_us(request))
        return refuse(HTTP_STATUS_FORBIDDEN,
                      "the proxy answers only to localhost and to its address");
    if (has_secrets && is_from_foreign_page(request))
        return refuse(HTTP_STATUS_FORBIDDEN,
                      "the node's URL holds credentials, which only pages on localhost may use");

    const char *target = request->target->str;
    const char *query = target + strcspn(target, "?");
    g_autofree char *path = g_strndup(target, (size_t)(query - target));
    bool is_subscription = g_str_equal(path, ENDPOINT_USUAL_PATH "-sub");
    if (is_subscription || g_str_equal(path, ENDPOINT_USUAL_PATH)) {
        const char *url = is_subscription ? node->subscriptions : node->queries;
        return (struct gate_verdict){
            .status = HTTP_STATUS_OK,
            .url = g_strconcat(url, strchr(url, '?') ? "" : query, NULL),
            .is_graphql = request->parser.method == HTTP_POST,
            .is_subscription = is_subscription,
        };
    }
    if (has_secrets || !g_regex_match_simple("^/v1/[a-z]+$", path, G_REGEX_RAW, 0))
        return refuse(HTTP_STATUS_NOT_FOUND, "the node is at " ENDPOINT_USUAL_PATH);
    return (struct gate_verdict){HTTP_STATUS_OK, .url = g_strconcat(node->origin, target, NULL)};
}

char **gate_headers(const struct message *request)
{
    // With no Accept-Encoding, the reply is not compressed.
    static const char *const own[] = {
        "accept-encoding",
        "connection",
        "content-length",
        "expect",
        "host",
        "keep-alive",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
        NULL,
    };
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    GString **headers = (GString **)request->headers->pdata;
    for (guint i = 0; i + 1 < request->headers->len; i += 2) {
        g_autofree char *name = g_ascii_strdown(headers[i]->str, -1);
        g_autofree char *line = g_strconcat(headers[i]->str, ": ", headers[i + 1]->str, NULL);
        if (!g_strv_contains(own, name))
            g_strv_builder_add(kept, line);
    }
    return g_strv_builder_end(kept);
}
