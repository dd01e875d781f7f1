// Reading JSON, with yajl. The tree is ours because yajl's has no limit on nesting, cuts strings at
// a NUL and takes several times the memory.
#pragma once

#include <stdint.h>
#include <yajl/yajl_parse.h>

#include "common/arena.h"
#include "common/error.h"

enum { JSON_SIZE_LIMIT = 256 << 20, JSON_DEPTH_LIMIT = 100, JSON_VALUE_LIMIT = 16 << 20 };

enum json_type { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json {
    enum json_type type;
    uint32_t length; // of `text` in bytes, or of `items`
    const char *key; // in an object, else NULL
    union {
        bool boolean;
        const char *text; // a string, or a number as written; a NUL follows
        const struct json *items;
    };
};

// Runs yajl's callbacks over a whole document, for input too large for a tree. A BOM is skipped,
// and a syntax error names its line and column. A callback that cancels should set `*error`.
bool json_stream(const char *text, size_t size, const yajl_callbacks *callbacks, void *context,
                 GError **error);

// The tree lives in the arena. Errors of json_read_file name the file.
const struct json *json_parse(struct arena *arena, const char *text, size_t size, GError **error);
const struct json *json_read_file(struct arena *arena, const char *path, GError **error);

// All of these accept NULL and values of the wrong type, so lookups chain.
const struct json *json_get(const struct json *object, const char *key);
const struct json *json_at(const struct json *container, size_t index);
size_t json_count(const struct json *container);
const char *json_string(const struct json *value); // NULL unless a string
bool json_is_true(const struct json *value);
bool json_is_absent(const struct json *value); // missing or null
bool json_u64(const struct json *value, uint64_t *value_ret);
bool json_i64(const struct json *value, int64_t *value_ret);

#define JSON_FOR_EACH(item, container)                                                             \
    for (const struct json *item##_of = (container), *(item) = json_at(item##_of, 0); item;        \
         (item) = json_at(item##_of, (size_t)((item)-item##_of->items) + 1))

// Members that must be there. The error names the key.
const struct json *json_need(const struct json *object, const char *key, enum json_type type,
                             GError **error);
const char *json_need_string(const struct json *object, const char *key, GError **error);
bool json_need_u64(const struct json *object, const char *key, uint64_t *value_ret, GError **error);
