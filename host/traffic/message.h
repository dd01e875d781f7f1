// One HTTP request or reply, parsed as its bytes come.
#pragma once

#include <http_parser.h>

#include "common/error.h"

enum { MESSAGE_BODY_LIMIT = 128 << 20 };

struct message {
    http_parser parser; // has the method, status and version
    GString *target;
    GPtrArray *headers; // GString: a name, its value, the next name
    GByteArray *body;   // the caller may take bytes out
    bool has_head;
    bool is_complete;
};

struct message *message_create(enum http_parser_type type);
void message_destroy(struct message *message);
AUTOPTR(message, message_destroy)

// Returns how many bytes belong to this message, or -1 if it is malformed or too large. No bytes
// stand for the end of the connection.
gssize message_feed(struct message *message, const void *data, size_t size);

// The first value, or NULL.
const char *message_header(const struct message *message, const char *name);

// Leaves the message with an empty one.
GBytes *message_take_body(struct message *message);
