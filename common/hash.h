// A hash for tables whose keys point to a uint64_t.
#pragma once

#include <glib.h>
#include <stdint.h>

// g_int64_hash ignores or merely folds the upper half, so two numbers packed in a key collide.
static inline guint hash_u64(gconstpointer key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (guint)(*(const uint64_t *)key * golden_ratio >> 32);
}
