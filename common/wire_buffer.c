#include "common/wire_buffer.h"

#include <pb_encode.h>

static bool append(pb_ostream_t *stream, const uint8_t *data, size_t size)
{
    g_byte_array_append(stream->state, data, (guint)size);
    return true;
}

size_t wire_buffer_append(GByteArray *out, const pb_msgdesc_t *fields, const void *message)
{
    pb_ostream_t stream = {.callback = append, .state = out, .max_size = SIZE_MAX};
    size_t size = 0;
    // Only the stream could fail, and this one cannot.
    if (!pb_get_encoded_size(&size, fields, message) || !pb_encode_varint(&stream, size) ||
        !pb_encode(&stream, fields, message))
        g_assert_not_reached();
    return size;
}
