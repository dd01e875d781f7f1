// TCP addresses, written HOST:PORT. An IPv6 host goes in brackets, and no host means loopback.
#pragma once

#include <netdb.h>

#include "common/error.h"

AUTOPTR(addrinfo, freeaddrinfo)

// A usage error if the text has another form.
struct addrinfo *address_resolve(const char *address, GError **error);

char *address_format(const struct sockaddr_storage *address);
unsigned address_port(const struct sockaddr_storage *address);

// For a name or a number, with no brackets. It asks no name server.
bool address_host_is_loopback(const char *host);

// Whether both ends of a connected socket are on this machine.
bool address_peer_is_local(int socket);

// Sends small messages at once, and notices within a minute if the other machine vanishes.
void address_tune_socket(int socket);
