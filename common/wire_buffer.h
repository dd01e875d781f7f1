// Protocol messages into a growing buffer.
#pragma once

#include <glib.h>
#include <pb.h>

// Appends the message with its length in front, and returns its size without that.
size_t wire_buffer_append(GByteArray *out, const pb_msgdesc_t *fields, const void *message);
