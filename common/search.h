// Binary search among structs that are ordered by a byte offset.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The index of the first of `count` structs whose uint32_t `member` is above `value`, or `count`.
#define FIRST_ABOVE(array, count, member, value)                                                   \
    first_above(array, count, sizeof *(array), offsetof(__typeof__(*(array)), member), value)

static inline uint32_t first_above(const void *array, uint32_t count, size_t stride,
                                   size_t key_offset, uint32_t value)
{
    if (count == 0)
        return 0;
    // No branch depends on a key, as the processor could not predict it.
    const char *keys = (const char *)array + key_offset;
    uint32_t low = 0, key;
    for (; count > 1; count -= count / 2) {
        memcpy(&key, keys + (low + count / 2) * stride, sizeof key);
        low += key <= value ? count / 2 : 0;
    }
    memcpy(&key, keys + low * stride, sizeof key);
    return low + (key <= value);
}
