#include "proto/wire.h"

#include <pb_common.h>
#include <pb_decode.h>
#include <pb_encode.h>

// nanopb calls this for every bytes field (fueldbg.options).
bool fueldbg_wire_bytes(pb_istream_t *istream, pb_ostream_t *ostream, const pb_field_t *field)
{
    struct fueldbg_bytes *bytes = field->pData;
    if (istream) {
        // The state of a stream over a buffer is its position.
        bytes->size = istream->bytes_left;
        bytes->data = bytes->size ? istream->state : NULL;
        return pb_read(istream, NULL, bytes->size);
    }
    return bytes->size == 0 || (pb_encode_tag_for_field(ostream, field) &&
                                pb_encode_string(ostream, bytes->data, bytes->size));
}

// nanopb does not check the wire type of a field with a callback: given a number in place of bytes,
// it shows the callback a copy on its own stack. Such a view is one that lies outside the message.
static bool views_are_inside(const uint8_t *data, size_t size, const pb_msgdesc_t *fields,
                             void *message)
{
    pb_field_iter_t field;
    for (bool more = pb_field_iter_begin(&field, fields, message); more;
         more = pb_field_iter_next(&field)) {
        const struct fueldbg_bytes *view = field.pData;
        if (PB_ATYPE(field.type) == PB_ATYPE_CALLBACK && view->size != 0 &&
            (uintptr_t)view->data - (uintptr_t)data >= size)
            return false;
        // Messages nest only as members of a oneof, and only one level deep.
        if (field.submsg_desc && *(const pb_size_t *)field.pSize == field.tag)
            return views_are_inside(data, size, field.submsg_desc, field.pData);
    }
    return true;
}

bool fueldbg_wire_decode(const uint8_t *data, size_t size, const pb_msgdesc_t *fields,
                         void *message)
{
    pb_istream_t stream = pb_istream_from_buffer(data, size);
    return pb_decode(&stream, fields, message) && views_are_inside(data, size, fields, message);
}
