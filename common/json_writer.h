// Writing JSON, with yajl. Each call takes the member's key, or NULL outside an object.
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "common/json.h"

struct json_writer;

// Appends compact JSON to `out` as it goes.
struct json_writer *json_writer_create(GString *out);
void json_writer_destroy(struct json_writer *writer);
AUTOPTR(json_writer, json_writer_destroy)

void json_begin_object(struct json_writer *writer, const char *key);
void json_end_object(struct json_writer *writer);
void json_begin_array(struct json_writer *writer, const char *key);
void json_end_array(struct json_writer *writer);

void json_put_null(struct json_writer *writer, const char *key);
void json_put_bool(struct json_writer *writer, const char *key, bool value);
void json_put_u64(struct json_writer *writer, const char *key, uint64_t value);
void json_put_i64(struct json_writer *writer, const char *key, int64_t value);
void json_put_double(struct json_writer *writer, const char *key, double value);

// Invalid UTF-8 becomes U+FFFD, and NULL becomes null.
void json_put_string(struct json_writer *writer, const char *key, const char *text);
void json_put_text(struct json_writer *writer, const char *key, const char *text, size_t length);
void json_put_printf(struct json_writer *writer, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// Bare hex, in a string.
void json_put_hex(struct json_writer *writer, const char *key, const void *bytes, size_t size);

// Text that another writer has made.
void json_put_json(struct json_writer *writer, const char *key, const char *json);

// A parsed value, written again.
void json_put_value(struct json_writer *writer, const char *key, const struct json *value);
