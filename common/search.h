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
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2, key;
        memcpy(&key, (const char *)array + middle * stride + key_offset, sizeof key);
        if (key > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
