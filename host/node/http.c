#include "host/node/http.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include "common/address.h"
#include "common/os/program.h"
#include "common/version.h"

// OpenSSL's name for a file of trusted certificates. libcurl does not read it by itself.
#define TRUST_VARIABLE "SSL_CERT_FILE"

#define CURL_FUNCTIONS(X)                                                                          \
    X(easy_init)                                                                                   \
    X(easy_cleanup)                                                                                \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_perform)                                                                                \
    X(easy_strerror)                                                                               \
    X(slist_append)                                                                                \
    X(slist_free_all)

enum { CONNECT_TIMEOUT_SECONDS = 10, PROGRESS_STEP = 32 << 20, SLOWEST_BYTES_PER_SECOND = 4096 };

struct http {
#define X(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(X)
#undef X
    CURL *handle;
    struct curl_slist *headers;
    const struct launch_context *context;
    unsigned timeout_seconds;
    const struct http_receiver *receiver;
    uint64_t received;
    char detail[CURL_ERROR_SIZE];
};

// The library stays loaded: its resolver threads may outlive a request.
static bool load_library(struct http *http, GError **error)
{
    void *library = dlopen(OS_LIBCURL, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_fail(error, "reaching a node needs libcurl: %s", dlerror());
#define X(name)                                                                                    \
    http->name = dlsym(library, "curl_" #name);                                                    \
    if (!http->name)                                                                               \
        return error_fail(error, "%s lacks curl_%s", OS_LIBCURL, #name);
    CURL_FUNCTIONS(X)
#undef X
    return true;
}

static size_t receive(char *data, size_t size, size_t count, void *user)
{
    struct http *http = user;
    uint64_t before = http->received;
    http->received += size * count;
    if (http->received > http->receiver->limit ||
        !http->receiver->take(http->receiver->user, data, size * count))
        return 0;
    if (before / PROGRESS_STEP != http->received / PROGRESS_STEP)
        launch_report(http->context, LAUNCH_PROGRESS, "Received %u MiB",
                      (unsigned)(http->received >> 20));
    return size * count;
}

static int check_cancelled(void *user, G_GNUC_UNUSED curl_off_t expected,
                           G_GNUC_UNUSED curl_off_t received, G_GNUC_UNUSED curl_off_t to_send,
                           G_GNUC_UNUSED curl_off_t sent)
{
    return launch_is_cancelled(((struct http *)user)->context);
}

struct http *http_create(unsigned timeout_seconds, const struct launch_context *context,
                         GError **error)
{
    g_autoptr(http) client = g_new0(struct http, 1);
    if (!load_library(client, error))
        return NULL;
    CURL *handle = client->handle = client->easy_init();
    if (!handle)
        return error_null(error, "libcurl could not start");
    client->context = context;
    client->timeout_seconds = timeout_seconds;
    client->headers = client->slist_append(NULL, "Content-Type: application/json");
    client->easy_setopt(handle, CURLOPT_HTTPHEADER, client->headers);
    client->easy_setopt(handle, CURLOPT_USERAGENT, "fueldbg/" FUELDBG_VERSION);
    client->easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    client->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    client->easy_setopt(handle, CURLOPT_CONNECTTIMEOUT,
                        (long)MIN(timeout_seconds, CONNECT_TIMEOUT_SECONDS));
    client->easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, (long)SLOWEST_BYTES_PER_SECOND);
    client->easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    client->easy_setopt(handle, CURLOPT_WRITEDATA, client);
    client->easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, check_cancelled);
    client->easy_setopt(handle, CURLOPT_XFERINFODATA, client);
    client->easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    client->easy_setopt(handle, CURLOPT_ERRORBUFFER, client->detail);
    const char *trusted = launch_getenv(context, TRUST_VARIABLE);
    g_autofree char *trusted_path = trusted ? launch_absolute_path(context, trusted) : NULL;
    if (trusted_path)
        client->easy_setopt(handle, CURLOPT_CAINFO, trusted_path);
    return g_steal_pointer(&client);
}

void http_destroy(struct http *http)
{
    if (http && http->handle) {
        http->easy_cleanup(http->handle);
        http->slist_free_all(http->headers);
    }
    g_free(http);
}

static bool is_cut(CURLcode code)
{
    return code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR ||
           code == CURLE_HTTP2_STREAM;
}

// libcurl's details can quote the URL. Those of TLS name no more than the host, and are used.
static bool explain(const struct http *http, CURLcode code, GError **error)
{
    long reason = 0;
    http->easy_getinfo(http->handle, CURLINFO_OS_ERRNO, &reason);
    if (is_cut(code))
        return error_fail(error, "closed the connection before its reply was complete");
    switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
        return error_fail(error, "had not answered when the wait was cancelled");
    case CURLE_OPERATION_TIMEDOUT:
        return error_fail(error, "did not answer in time (--timeout is %u s)",
                          http->timeout_seconds);
    case CURLE_WRITE_ERROR:
    case CURLE_FILESIZE_EXCEEDED:
        return error_fail(error, "sent a reply larger than the limit of %u MiB",
                          (unsigned)(http->receiver->limit >> 20));
    case CURLE_PEER_FAILED_VERIFICATION:
        return error_fail(error,
                          "has a certificate that is not trusted (%s); " TRUST_VARIABLE
                          " can name a file of trusted ones",
                          http->detail);
    case CURLE_SSL_CACERT_BADFILE:
        return error_fail(error, "cannot be checked, as the trusted certificates do not load (%s)",
                          http->detail);
    case CURLE_SSL_CONNECT_ERROR:
        return error_fail(error, "did not agree on TLS (%s); it may want http://", http->detail);
    default:
        return error_fail(error, "cannot be reached: %s",
                          code == CURLE_COULDNT_CONNECT && reason ? g_strerror((int)reason)
                                                                  : http->easy_strerror(code));
    }
}

// To a proxy that the environment names, loopback would be its own machine.
static void set_url(struct http *http, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    bool is_local = uri && address_host_is_loopback(g_uri_get_host(uri) ?: "");
    http->easy_setopt(http->handle, CURLOPT_PROXY, is_local ? "" : NULL);
    http->easy_setopt(http->handle, CURLOPT_URL, url);
}

struct http_result http_post(struct http *http, const char *url, const char *json,
                             const struct http_receiver *receiver, GError **error)
{
    CURL *handle = http->handle;
    http->receiver = receiver;
    http->received = 0;
    // A reply that is read as it comes may take any time, as long as it keeps coming.
    bool is_stream = receiver->limit > HTTP_MAX_REPLY_SIZE;
    long seconds = receiver->timeout_seconds ?: http->timeout_seconds;
    http->easy_setopt(handle, CURLOPT_TIMEOUT, is_stream ? 0L : seconds);
    http->easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, is_stream ? seconds : 0L);
    http->easy_setopt(handle, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)receiver->limit);
    set_url(http, url);
    http->easy_setopt(handle, CURLOPT_POSTFIELDS, json);
    CURLcode code = http->easy_perform(handle);

    struct http_result result = {.was_cut = is_cut(code)};
    bool has_seen_enough = code == CURLE_WRITE_ERROR && http->received <= receiver->limit;
    if (code != CURLE_OK && !has_seen_enough) {
        explain(http, code, error);
        return result;
    }
    curl_off_t retry_after = 0;
    http->easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
    result.retry_after = (unsigned)CLAMP(retry_after, 0, INT_MAX);
    http->easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &result.status);
    if (!result.status)
        error_set(error, ERROR_FAILED, "sent a reply that is not HTTP");
    return result;
}

bool http_forward(struct http *http, const struct http_forwarded *request,
                  const struct http_receiver *receiver, GError **error)
{
    // A header with no value is one that libcurl must not add.
    static const char *const unasked[] = {"Expect:", "Accept:", "Content-Type:", "User-Agent:"};
    http->slist_free_all(g_steal_pointer(&http->headers));
    for (const char *const *header = request->headers; *header; header++)
        http->headers = http->slist_append(http->headers, *header);
    for (size_t i = 0; i < G_N_ELEMENTS(unasked); i++)
        http->headers = http->slist_append(http->headers, unasked[i]);
    http->receiver = receiver;
    http->received = 0;

    CURL *handle = http->handle;
    size_t size;
    const char *body = g_bytes_get_data(request->body, &size);
    http->easy_setopt(handle, CURLOPT_NOBODY, (long)g_str_equal(request->method, "HEAD"));
    if (size > 0) {
        http->easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
        http->easy_setopt(handle, CURLOPT_POSTFIELDS, body);
    } else if (!g_str_equal(request->method, "HEAD")) {
        http->easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    }
    set_url(http, request->url);
    http->easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    http->easy_setopt(handle, CURLOPT_HTTPHEADER, http->headers);
    http->easy_setopt(handle, CURLOPT_HTTP_VERSION,
                      (long)(request->is_old ? CURL_HTTP_VERSION_1_0 : CURL_HTTP_VERSION_1_1));
    http->easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, NULL);
    http->easy_setopt(handle, CURLOPT_HTTP_TRANSFER_DECODING, 0L);
    http->easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    http->easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive);
    http->easy_setopt(handle, CURLOPT_HEADERDATA, http);
    CURLcode code = http->easy_perform(handle);
    return code == CURLE_OK || explain(http, code, error);
}
