// A TCP connection to an agent on a libuv loop, which gives up when an answer is overdue.
#pragma once

#include "host/link/inbox.h"

enum { LINK_PATIENCE_SECONDS = 10 };

struct channel {
    struct inbox inbox;
    size_t awaited; // replies asked for and not yet removed from the inbox
    GError *lost;   // once set, nothing more is sent or received

    uv_loop_t *loop;
    uv_tcp_t socket;
    uv_timer_t timer;
    bool has_socket;
    int closing;
    int connect_status;
    int silent_seconds;
    char buffer[32 << 10];
};

void channel_init(struct channel *channel, uv_loop_t *loop);
void channel_deinit(struct channel *channel);

// Connects and waits for the greeting.
bool channel_open(struct channel *channel, const char *address, GError **error);

// The agent's port if it is on this machine, and otherwise 0.
unsigned channel_local_port(const struct channel *channel);

// Starts to send `requests`, which holds `count` of them, and empties it.
void channel_send(struct channel *channel, GByteArray *requests, size_t count);

// Runs the loop until all the awaited replies are in the inbox.
bool channel_wait(struct channel *channel, GError **error);
