#include "common/address.h"

#include <netinet/in.h>

#include "common/os/descriptor.h"

struct addrinfo *address_resolve(const char *address, GError **error)
{
    const char *colon = strrchr(address, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL)) {
        error_set(error, ERROR_USAGE, "'%s' is not an address such as 127.0.0.1:4000", address);
        return NULL;
    }
    size_t length = (size_t)(colon - address);
    size_t bracket = length > 2 && address[0] == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(address + bracket, length - 2 * bracket);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *list;
    int status = getaddrinfo(*host ? host : "127.0.0.1", colon + 1, &hints, &list);
    if (status != 0)
        return error_null(error, "cannot find the host '%s': %s", host, gai_strerror(status));
    return list;
}

static void format_host(const struct sockaddr_storage *address, char host[NI_MAXHOST])
{
    if (getnameinfo((const struct sockaddr *)address, sizeof(*address), host, NI_MAXHOST, NULL, 0,
                    NI_NUMERICHOST) != 0)
        g_strlcpy(host, "?", NI_MAXHOST);
}

char *address_format(const struct sockaddr_storage *address)
{
    char host[NI_MAXHOST];
    format_host(address, host);
    return g_strdup_printf(address->ss_family == AF_INET6 ? "[%s]:%u" : "%s:%u", host,
                           address_port(address));
}

unsigned address_port(const struct sockaddr_storage *address)
{
    return ntohs(address->ss_family == AF_INET6 ? ((const struct sockaddr_in6 *)address)->sin6_port
                                                : ((const struct sockaddr_in *)address)->sin_port);
}

bool address_host_is_loopback(const char *host)
{
    return g_ascii_strcasecmp(host, "localhost") == 0 || g_str_has_suffix(host, ".localhost") ||
           g_str_equal(host, "::1") ||
           (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
}

bool address_peer_is_local(int socket)
{
    struct sockaddr_storage ours, theirs;
    if (getsockname(socket, (struct sockaddr *)&ours, &(socklen_t){sizeof ours}) != 0 ||
        getpeername(socket, (struct sockaddr *)&theirs, &(socklen_t){sizeof theirs}) != 0)
        return false;
    char our_host[NI_MAXHOST], their_host[NI_MAXHOST];
    format_host(&ours, our_host);
    format_host(&theirs, their_host);
    return g_str_equal(our_host, their_host) || g_str_has_prefix(their_host, "127.");
}

void address_tune_socket(int socket)
{
    static const struct {
        int level, name, value;
    } options[] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},      {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, OS_TCP_KEEPIDLE, 15}, {IPPROTO_TCP, TCP_KEEPINTVL, 5},
        {IPPROTO_TCP, TCP_KEEPCNT, 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        setsockopt(socket, options[i].level, options[i].name, &options[i].value, sizeof(int));
}
