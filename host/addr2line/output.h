// Buffered output, made for many short pieces.
#pragma once

#include <string.h>

#include "fueldbg/lookup.h"

enum { OUTPUT_SIZE = 64 << 10, OUTPUT_NUMBER_SIZE = 20, OUTPUT_PLAIN_SLOTS = 4096 };

struct output {
    int fd;
    int cause; // the errno of the first write that failed, after which output is dropped
    size_t used;
    // Texts already found to need no escapes, by address. Clear it when their memory goes.
    const char *plain[OUTPUT_PLAIN_SLOTS];
    char buffer[OUTPUT_SIZE];
};

void output_flush(struct output *out);
void output_put_long(struct output *out, const char *data, size_t length);

static inline void output_put(struct output *out, const char *data, size_t length)
{
    if (length > OUTPUT_SIZE - out->used) {
        output_put_long(out, data, length);
        return;
    }
    memcpy(out->buffer + out->used, data, length);
    out->used += length;
}

static inline void output_string(struct output *out, const char *text)
{
    output_put(out, text, strlen(text));
}

void output_repeat(struct output *out, char character, size_t count);
void output_decimal(struct output *out, uint64_t value);
// After 0x, padded with zeros to at least `digits`.
void output_hex(struct output *out, uint64_t value, unsigned digits);

enum output_escapes {
    ESCAPE_VISIBLE, // controls but for tab, direction overrides and bad UTF-8, as \xNN
    ESCAPE_JSON,
};

// Returns whether the text went out as it is.
bool output_escaped(struct output *out, struct fueldbg_text text, enum output_escapes escapes);

// The same for a name or a path, which comes again and again, always with the same escapes.
static inline void output_name(struct output *out, struct fueldbg_text text,
                               enum output_escapes escapes)
{
    const char **slot = &out->plain[(uintptr_t)(text.data + text.length) % OUTPUT_PLAIN_SLOTS];
    if (*slot == text.data)
        output_put(out, text.data, text.length);
    else if (output_escaped(out, text, escapes))
        *slot = text.data;
}

// How many columns the text takes with ESCAPE_VISIBLE, if each character takes one.
size_t output_width(struct fueldbg_text text);
