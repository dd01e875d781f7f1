#include "common/recording/frame.h"

#include "common/tx/fields.h"
#include "common/tx/receipt_bytes.h"

enum { NUMBER_SIZE = sizeof(uint32_t), HEAD_SIZE = 2 * NUMBER_SIZE }; // the kind and the size

size_t frame_begin(GByteArray *out, enum frame_kind kind)
{
    size_t start = out->len;
    g_byte_array_set_size(out, out->len + HEAD_SIZE);
    store_be32(out->data + start, kind);
    return start;
}

void frame_end(GByteArray *out, size_t start)
{
    store_be32(out->data + start + NUMBER_SIZE, (uint32_t)(out->len - start - HEAD_SIZE));
}

bool frame_take(struct cursor *stream, struct recording_frame *ret)
{
    uint32_t kind = (uint32_t)cursor_be(stream, NUMBER_SIZE);
    size_t size = cursor_be(stream, NUMBER_SIZE);
    const uint8_t *body = size <= FRAME_MAX_SIZE ? cursor_take(stream, size) : NULL;
    *ret = (struct recording_frame){kind, {.data = body, .size = size}};
    return body != NULL;
}

bool frame_read(FILE *stream, GByteArray *buffer, struct recording_frame *ret)
{
    uint8_t head[HEAD_SIZE];
    if (fread(head, sizeof head, 1, stream) != 1)
        return false;
    uint32_t size = load_be32(head + NUMBER_SIZE);
    if (size > FRAME_MAX_SIZE)
        return false;
    g_byte_array_set_size(buffer, size + 1); // so that it has data
    *ret = (struct recording_frame){load_be32(head), {.data = buffer->data, .size = size}};
    return fread(buffer->data, 1, size, stream) == size;
}

void frame_put_bytes(GByteArray *out, const void *bytes, size_t size)
{
    encode_word(out, size);
    g_byte_array_append(out, bytes, (guint)size);
}

void frame_put_text(GByteArray *out, const char *text)
{
    frame_put_bytes(out, text ?: "", text ? strlen(text) + 1 : 0);
}

struct cursor frame_bytes(struct cursor *body)
{
    uint64_t size = frame_word(body);
    const uint8_t *bytes = cursor_take(body, size);
    return (struct cursor){.data = bytes ?: (const uint8_t *)"", .size = bytes ? size : 0};
}

const char *frame_text(struct cursor *body)
{
    struct cursor text = frame_bytes(body);
    body->overrun |= text.size > 0 && text.data[text.size - 1] != '\0';
    return text.size > 0 && !body->overrun ? (const char *)text.data : NULL;
}

void frame_put_receipts(GByteArray *out, const GArray *receipts)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    encode_word(out, receipts ? receipts->len : 0);
    for (guint i = 0; receipts && i < receipts->len; i++) {
        struct receipt receipt = g_array_index(receipts, struct receipt, i);
        receipt.data = NULL;
        receipt_encode(&receipt, g_byte_array_set_size(bytes, 0));
        frame_put_bytes(out, bytes->data, bytes->len);
    }
}

GArray *frame_receipts(struct cursor *body)
{
    GArray *receipts = receipt_array_create();
    for (uint64_t left = frame_word(body); left > 0 && !body->overrun; left--) {
        struct cursor bytes = frame_bytes(body);
        struct receipt receipt;
        if (receipt_decode(bytes.data, bytes.size, &receipt, NULL))
            g_array_append_val(receipts, receipt);
        else
            body->overrun = true;
    }
    return receipts;
}
