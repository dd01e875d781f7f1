// DAP's base protocol: each message is a header with a Content-Length, a blank line and a body.
#pragma once

#include "common/error.h"

enum { DAP_HEADER_LIMIT = 1024, DAP_MESSAGE_LIMIT = 4 << 20 };

struct dap_frame {
    const char *body; // NULL if the input does not hold all of the message yet
    size_t body_size;
    size_t size; // with the header
};

// Finds the message at the start of the input. After an error the stream cannot be followed.
bool dap_frame_parse(const char *input, size_t size, struct dap_frame *frame_ret, GError **error);

void dap_frame_append(GString *out, const GString *body);
