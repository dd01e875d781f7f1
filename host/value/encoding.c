// The ABI's encoding, and the ones in which the standard library hashes a value. All put the parts
// one after another with no padding. They differ in the size of a tag, and in which lists follow
// their length.
#include "host/value/encoding.h"

#include "common/bytes.h"
#include "host/value/internal.h"

static size_t tag_size(enum key_style style)
{
    return style == KEYS_ENCODED ? WORD_SIZE : 1;
}

static bool follows_length(enum key_style style, const struct shape *list)
{
    return style == KEYS_COUNTED || (style == KEYS_ENCODED && !shape_has_fixed_length(list));
}

// The encoded size of a number, a bool, an id or a B512, or 0 for any other type. In memory a u16
// or a u32 takes a whole word, and these are its last bytes.
static uint32_t scalar_size(const struct shape *shape)
{
    if (shape->kind == TYPE_UNSIGNED)
        return shape->count / 8;
    return shape_is_number(shape) || shape->kind == TYPE_BOOL || shape->role == ROLE_B512
               ? shape->size
               : 0;
}

struct value_decoder {
    struct value_context *context;
    enum key_style style;
    struct cursor bytes;
    size_t parts;
    uint64_t guessed_length; // for a list whose length is given nowhere
    unsigned guesses;
};

static struct value *decode(struct value_decoder *decoder, const struct shape *shape);

static struct value *decode_scalar(struct value_decoder *decoder, const struct shape *shape)
{
    uint32_t size = scalar_size(shape);
    const uint8_t *bytes = cursor_take(&decoder->bytes, size);
    if (!bytes || (shape->kind == TYPE_BOOL && bytes[0] > 1))
        return NULL;
    struct value *value = value_blank(decoder->context, shape);
    memcpy((uint8_t *)value->place.bytes + shape->size - size, bytes, size);
    return value;
}

static struct value *decode_elements(struct value_decoder *decoder, const struct shape *shape)
{
    const struct shape *element = shape_element(shape);
    bool is_fixed = shape_has_fixed_length(shape);
    uint64_t count = is_fixed ? shape->count : decoder->guessed_length;
    if (follows_length(decoder->style, shape))
        count = cursor_be(&decoder->bytes, WORD_SIZE);
    else
        decoder->guesses += !is_fixed;
    if (decoder->bytes.overrun || (is_fixed && count != shape->count) || count > ENCODING_MAX_SIZE)
        return NULL;
    // Such elements lie here as they would in memory, and need no value each.
    if (scalar_size(element) == element->size && element->kind != TYPE_BOOL) {
        const uint8_t *bytes = cursor_take(&decoder->bytes, count * element->size);
        return bytes ? value_from_packed(decoder->context, shape, bytes, count) : NULL;
    }
    if (count > cursor_left(&decoder->bytes))
        return NULL;
    struct value *list = value_from_parts(decoder->context, shape, count);
    for (uint64_t i = 0; i < count; i++) {
        if (!(list->place.tree->parts[i] = decode(decoder, element)))
            return NULL;
    }
    return list;
}

static struct value *decode_variant(struct value_decoder *decoder, const struct shape *shape)
{
    uint64_t tag = cursor_be(&decoder->bytes, tag_size(decoder->style));
    if (decoder->bytes.overrun || tag >= shape->member_count)
        return NULL;
    struct value *payload = decode(decoder, shape->members[tag].shape);
    return payload ? value_from_variant(shape, &shape->members[tag], payload) : NULL;
}

static struct value *decode(struct value_decoder *decoder, const struct shape *shape)
{
    if (++decoder->parts > ENCODING_MAX_PARTS)
        return NULL;
    if (scalar_size(shape) > 0)
        return decode_scalar(decoder, shape);
    if (shape_has_elements(shape))
        return decode_elements(decoder, shape);
    if (shape->kind == TYPE_ENUM)
        return decode_variant(decoder, shape);
    if (shape->kind != TYPE_STRUCT && shape->kind != TYPE_TUPLE)
        return NULL;
    if (shape->size == 0)
        return value_blank(decoder->context, shape);
    struct value *value = value_from_parts(decoder->context, shape, shape->member_count);
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (!(value->place.tree->parts[i] = decode(decoder, shape->members[i].shape)))
            return NULL;
    }
    return value;
}

struct value *value_decode(struct value_context *context, const struct shape *shape,
                           const void *data, size_t size, size_t *used_ret)
{
    struct value_decoder decoder = {context, KEYS_ENCODED,
                                    .bytes = {.data = data ?: "", .size = size}};
    struct value *value = shape ? decode(&decoder, shape) : NULL;
    if (value && used_ret)
        *used_ret = decoder.bytes.offset;
    return used_ret || cursor_left(&decoder.bytes) == 0 ? value : NULL;
}

struct value *value_decode_or_bytes(struct value_context *context, const struct shape *shape,
                                    const void *data, size_t size)
{
    struct value *value = value_decode(context, shape, data, size, NULL);
    if (value)
        return value;
    struct shape unknown = {.kind = TYPE_OPAQUE, .name = "bytes", .size = (uint32_t)size};
    return value_from_bytes(context, arena_copy(context->arena, &unknown, sizeof unknown),
                            data ?: "");
}

// Where lists are hashed with no length, one of them takes what the other parts leave over. With
// two, the bytes do not tell where the first ends.
struct value *value_decode_hashed(struct value_context *context, const struct shape *shape,
                                  enum key_style style, const uint8_t *data, size_t size)
{
    for (uint64_t length = 0; length <= size; length++) {
        struct value_decoder decoder = {context, style, .bytes = {.data = data, .size = size},
                                        .guessed_length = length};
        struct value *value = decode(&decoder, shape);
        if (decoder.guesses > 1)
            break;
        if (value && cursor_left(&decoder.bytes) == 0)
            return value;
        if (decoder.guesses == 0)
            break;
    }
    return NULL;
}

struct value_encoder {
    enum key_style style;
    GByteArray *out;
    size_t start, parts;
    bool met_user_type;
};

static void append_number(GByteArray *out, uint64_t number, size_t size)
{
    uint8_t word[WORD_SIZE];
    store_be64(word, number);
    g_byte_array_append(out, word + WORD_SIZE - size, (guint)size);
}

static bool encode(struct value_encoder *encoder, struct value *value, GError **error);

static bool encode_elements(struct value_encoder *encoder, struct value *list, GError **error)
{
    struct elements elements;
    if (!value_elements(list, &elements, error))
        return false;
    if (follows_length(encoder->style, list->shape))
        append_number(encoder->out, elements.count, WORD_SIZE);
    // With no path, the elements get none either.
    list = value_create(list->context, list->shape, list->place);
    for (uint64_t i = 0; i < elements.count; i++) {
        if (!encode(encoder, value_element(list, &elements, i), error))
            return false;
    }
    return true;
}

static bool encode(struct value_encoder *encoder, struct value *value, GError **error)
{
    const struct shape *shape = value->shape;
    uint32_t size = scalar_size(shape);
    if (++encoder->parts > ENCODING_MAX_PARTS ||
        encoder->out->len - encoder->start + size > ENCODING_MAX_SIZE)
        return error_fail(error, "larger than the limit of %d bytes or %d parts", ENCODING_MAX_SIZE,
                          ENCODING_MAX_PARTS);
    if (shape_has_elements(shape))
        return encode_elements(encoder, value, error);
    if (size > 0) {
        uint8_t bytes[2 * WIDE_SIZE];
        if (!value_read(value, shape->size - size, size, bytes, error))
            return false;
        g_byte_array_append(encoder->out, bytes, size);
        return true;
    }
    if (!value_check_readable(value, error))
        return false;
    if (shape->kind == TYPE_OPAQUE || shape->kind == TYPE_REFERENCE)
        return error_fail(error, "a %s, whose encoding is not known", shape->name);
    encoder->met_user_type |= shape->kind != TYPE_TUPLE && shape->role == ROLE_NONE;
    if (shape->kind == TYPE_ENUM) {
        const struct shape_member *variant;
        if (!value_variant(value, &variant, error))
            return false;
        append_number(encoder->out, (uint64_t)(variant - shape->members), tag_size(encoder->style));
        return encode(encoder, value_member(value, variant), error);
    }
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (!encode(encoder, value_member(value, &shape->members[i]), error))
            return false;
    }
    return true;
}

bool value_encode(struct value *value, GByteArray *out, GError **error)
{
    return encode(&(struct value_encoder){KEYS_ENCODED, out, .start = out->len}, value, error);
}

// A user's own Hash can do anything. Nearly all hash the tag and the fields in order.
bool value_encode_for_hash(struct value *value, enum key_style style, GByteArray *out,
                           bool *is_guessed, GError **error)
{
    struct value_encoder encoder = {style, out, .start = out->len};
    bool is_encoded = encode(&encoder, value, error);
    *is_guessed |= encoder.met_user_type;
    return is_encoded;
}
