// Where the daemon listens, and how messages cross its socket: one JSON object a line.
// docs/daemon.md lists the requests.
#pragma once

#include <sys/un.h>

#include "common/json_writer.h"

enum {
    DAEMON_MESSAGE_LIMIT = 4 << 20,
    DAEMON_PATIENCE_MS = 5000, // for the other side to send, or to take, what it owes
    DAEMON_NO_DEADLINE = -1,
    DAEMON_STREAM_COUNT = 2, // an editor's input and output
};

// The daemon's files in the user's runtime folder. `suffix` is "socket", "token" or "lock".
char *daemon_path(const char *suffix);

// A Unix socket, and the daemon's address for it. -1 on failure.
int daemon_socket_create(struct sockaddr_un *address_ret, GError **error);

// A message being written: the members go to `json`.
struct daemon_message {
    GString *text;
    struct json_writer *json;
};

struct daemon_message *daemon_message_create(void);
void daemon_message_destroy(struct daemon_message *message);
AUTOPTR(daemon_message, daemon_message_destroy)

bool daemon_send(int socket, struct daemon_message *message, GError **error);

// Each side waits for its turn, so nothing follows a message before that is answered.
const struct json *daemon_receive(int socket, int timeout_ms, struct arena *arena, GError **error);

bool daemon_send_streams(int socket, const int streams[DAEMON_STREAM_COUNT], GError **error);
bool daemon_receive_streams(int socket, int streams_ret[DAEMON_STREAM_COUNT], GError **error);
