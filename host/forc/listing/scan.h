// Steps through a line of the listing that ends in a NUL. Each function moves `*at` only when it
// succeeds.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool scan_literal(const char **at, const char *literal)
{
    // Most tries fail at the first byte, which a call of strncmp would not repay.
    const char *text = *at;
    for (; *literal; literal++, text++)
        if (*text != *literal)
            return false;
    *at = text;
    return true;
}

static inline bool scan_number(const char **at, uint64_t *value_ret)
{
    const char *digit = *at;
    uint64_t value = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (uint64_t)(*digit - '0'), &value))
            return false;
    if (digit == *at)
        return false;
    *at = digit;
    *value_ret = value;
    return true;
}

// The length of the name that starts at `text`; 0 if none does.
static inline size_t scan_name_length(const char *text)
{
    static const bool is_in_name[256] = {
        ['#'] = true, ['0' ... '9'] = true, ['A' ... 'Z'] = true,
        ['_'] = true, ['a' ... 'z'] = true, [0x80 ... 0xff] = true,
    };
    size_t length = 0;
    while (is_in_name[(unsigned char)text[length]])
        length++;
    return length;
}

// Returns where the name starts, or NULL.
static inline const char *scan_name(const char **at)
{
    const char *name = *at;
    *at += scan_name_length(name);
    return *at == name ? NULL : name;
}

// FNV-1a, for a name that no NUL follows.
static inline uint32_t scan_hash(const char *name, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;
    return hash;
}
