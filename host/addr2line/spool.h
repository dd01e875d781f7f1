// Buffered output, made for many short pieces.
#pragma once

#include <string.h>

#include "fueldbg/lookup.h"

enum { SPOOL_SIZE = 64 << 10, SPOOL_NUMBER_SIZE = 20, SPOOL_PLAIN_SLOTS = 4096 };

struct spool {
    int fd;
    int cause; // the errno of the first write that failed, after which output is dropped
    size_t used;
    // Texts already found to need no escapes, by address.
    const char *plain[SPOOL_PLAIN_SLOTS];
    char buffer[SPOOL_SIZE];
};

void spool_flush(struct spool *out);
void spool_put_long(struct spool *out, const char *data, size_t length);

static inline void spool_put(struct spool *out, const char *data, size_t length)
{
    if (length > SPOOL_SIZE - out->used) {
        spool_put_long(out, data, length);
        return;
    }
    memcpy(out->buffer + out->used, data, length);
    out->used += length;
}

static inline void spool_string(struct spool *out, const char *text)
{
    spool_put(out, text, strlen(text));
}

void spool_repeat(struct spool *out, char character, size_t count);
void spool_decimal(struct spool *out, uint64_t value);
// After 0x, padded with zeros to at least `digits`.
void spool_hex(struct spool *out, uint64_t value, unsigned digits);

enum spool_escapes {
    ESCAPE_VISIBLE, // controls but for tab, direction overrides and bad UTF-8, as \xNN
    ESCAPE_JSON,
};

// Returns whether the text went out as it is.
bool spool_escaped(struct spool *out, struct fueldbg_text text, enum spool_escapes escapes);

// The same for a name or a path in an object, which comes again and again.
static inline void spool_name(struct spool *out, struct fueldbg_text text,
                              enum spool_escapes escapes)
{
    const char **slot = &out->plain[(uintptr_t)(text.data + text.length) % SPOOL_PLAIN_SLOTS];
    if (*slot == text.data)
        spool_put(out, text.data, text.length);
    else if (spool_escaped(out, text, escapes))
        *slot = text.data;
}

// How many columns the text takes with ESCAPE_VISIBLE, if each character takes one.
size_t spool_width(struct fueldbg_text text);
