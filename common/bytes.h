// Big-endian integers in memory, and a bounds-checked cursor. Needs only libc.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the machine must be little-endian");

static inline uint32_t load_be32(const void *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return __builtin_bswap32(value);
}

static inline uint64_t load_be64(const void *from)
{
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return __builtin_bswap64(value);
}

static inline void store_be32(void *to, uint32_t value)
{
    value = __builtin_bswap32(value);
    memcpy(to, &value, sizeof value);
}

static inline void store_be64(void *to, uint64_t value)
{
    value = __builtin_bswap64(value);
    memcpy(to, &value, sizeof value);
}

// A read past the end sets `overrun` and yields NULL or 0, as do all later reads, so a parser
// checks once. `offset` then stays where the failing read began.
struct cursor {
    const uint8_t *data;
    size_t size;
    size_t offset;
    bool overrun;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->size - cursor->offset;
}

static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
    cursor->overrun = cursor->overrun || size > cursor_left(cursor);
    if (cursor->overrun)
        return NULL;
    cursor->offset += size;
    return cursor->data + cursor->offset - size;
}

// A big-endian integer of up to 8 bytes.
static inline uint64_t cursor_be(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}
