#include "common/url.h"

#include <string.h>

#define SEPARATORS " \t\r\n\"'`<>"

enum { CONTRACT_ID_DIGITS = 64 }; // `ID:FILE` is no URL, whatever the file is called

// What follows `scheme://`, or NULL.
static const char *after_scheme(const char *word)
{
    const char *mark = strstr(word, "://");
    return mark ? mark + strlen("://") : NULL;
}

// `user:password@host`, `host:4000/KEY/graphql` or `host.example/api?key=KEY`.
static bool is_like_without_scheme(const char *word)
{
    size_t length = strcspn(word, "/?");
    const char *colon = memchr(word, ':', length), *rest = word + length;
    if (!g_ascii_isalnum(*word) || (colon && colon - word >= CONTRACT_ID_DIGITS))
        return false;
    if (colon && strchr(colon, '@'))
        return true;
    const char *query = strchr(rest, '?');
    return (colon || memchr(word, '.', length)) &&
           (g_str_has_suffix(rest, "/graphql") || (query && strchr(query, '=')));
}

bool url_is_like(const char *word)
{
    size_t scheme = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z);
    return (scheme > 0 && g_str_has_prefix(word + scheme, "://")) ||
           (!strpbrk(word, SEPARATORS) && is_like_without_scheme(word));
}

// A password may hold any character, so in doubt the host is left out too.
static void append_origin(GString *out, const char *authority)
{
    const char *end = authority + strcspn(authority, "/?#");
    const char *at = strrchr(authority, '@');
    const char *host = at ? at + 1 : authority;
    if (host > end) {
        g_string_append(out, "...");
        return;
    }
    const char *port = memchr(host, ':', (size_t)(end - host));
    if (port && *host != '[')
        end = port + 1 + strspn(port + 1, G_CSET_DIGITS);
    g_string_append_len(out, host, end - host);
    g_string_append(out, strlen(end) <= 1 ? end : "/...");
}

char *url_hide(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        size_t length = MAX(strcspn(text, SEPARATORS), 1);
        g_autofree char *word = g_strndup(text, length);
        const char *authority = after_scheme(word) ?: is_like_without_scheme(word) ? word : NULL;
        g_string_append_len(out, word, authority ? authority - word : (gssize)length);
        if (authority)
            append_origin(out, authority);
        text += length;
    }
    return g_string_free(out, FALSE);
}
