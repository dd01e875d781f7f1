// Hashes for tables whose keys point to a uint64_t or a GString.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

// g_int64_hash ignores or merely folds the upper half, so two numbers packed in a key collide.
static inline guint hash_u64(gconstpointer key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (guint)(*(const uint64_t *)key * golden_ratio >> 32);
}

// g_string_hash takes a byte at a time, which long keys feel.
static inline guint hash_string(gconstpointer key)
{
    const GString *string = key;
    uint64_t hash = string->len, word;
    size_t at = 0;
    for (; at + sizeof word <= string->len; at += sizeof word) {
        memcpy(&word, string->str + at, sizeof word);
        hash = hash_u64(&(uint64_t){hash ^ word});
    }
    for (word = 0; at < string->len; at++)
        word = word << 8 | (uint8_t)string->str[at];
    return hash_u64(&(uint64_t){hash ^ word});
}
