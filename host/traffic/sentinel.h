// An idle connection to a node on this machine, which ends when the node does. Test nodes take each
// other's ports and begin with the same blocks, so nothing else tells them apart.
#pragma once

#include <sys/socket.h>

#include "common/error.h"

struct sentinel;

// Neither call waits for the node, whose thread may be waiting for us.
struct sentinel *sentinel_create(const struct sockaddr_storage *address);
// False also if it cannot tell, as when the server keeps no connection open.
bool sentinel_saw_end(struct sentinel *sentinel);

void sentinel_destroy(struct sentinel *sentinel);
