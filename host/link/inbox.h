// Turns the bytes that an agent sends into its greeting, replies and events. Does no I/O.
#pragma once

#include "host/link/link.h"
#include "proto/wire.h"

enum {
    LINK_MESSAGE_LIMIT = 256 << 20,
    LINK_GREETING_LIMIT = 1024,
    LINK_STOP_PARTS_LIMIT = 1 << 20, // hits, or mappings, in one stop
};

struct link_reply {
    enum fueldbg_status status;
    GBytes *data;
};

struct inbox {
    GByteArray *partial; // the start of a message
    bool greeted;
    fueldbg_Hello hello;
    GArray *replies;         // struct link_reply, oldest first; owns their data
    GQueue events;           // struct link_event
    GArray *mappings;        // of the last stop, or NULL
    struct link_event *stop; // gathers its hits and mappings
};

void inbox_init(struct inbox *inbox);
void inbox_deinit(struct inbox *inbox);

// After a failure the stream is beyond repair.
bool inbox_feed(struct inbox *inbox, const uint8_t *data, size_t size, GError **error);

// Takes the next whole message off the front of `rest`. If there is only part of one, `rest` stays
// as it is and the body's data is NULL. What is refused does not depend on how much has arrived.
bool inbox_split(struct fueldbg_bytes *rest, size_t limit, struct fueldbg_bytes *body_ret);

bool inbox_read_mapping(const fueldbg_Mapping *message, struct fueldbg_mapping *ret);
