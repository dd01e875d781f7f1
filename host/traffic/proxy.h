// Stands in front of one node, for programs that cannot be preloaded or whose node is remote.
#pragma once

#include "host/system/context.h"
#include "host/traffic/traffic.h"

struct proxy;

// Listens at `HOST:PORT`, or at a port of loopback. It starts no thread yet.
struct proxy *proxy_create(const char *address, const char *node_url, GError **error);
void proxy_destroy(struct proxy *proxy);
AUTOPTR(proxy, proxy_destroy)

// `traffic` and the context must outlive the proxy. It reports where it listens.
bool proxy_start(struct proxy *proxy, struct traffic *traffic, const struct launch_context *context,
                 GError **error);
