// Names, integers and strings as Sway writes them.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { LITERAL_MAX_INTEGER_SIZE = 32 };

// Whether the byte can be part of a name or a number.
static inline bool literal_is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

// A copy of a name or a path in which raw identifiers lack their `r#`, as they do in debug objects.
char *literal_bare_names(const char *path);

// Reads an integer in any base, with any `_`, into `size` big-endian bytes. Returns what follows
// its digits, which is where a suffix starts; or `text` if it has none; or NULL if it does not fit.
const char *literal_read_integer(const char *text, uint8_t *bytes_ret, size_t size);

// Reads from after a string's opening quote to after its closing one, and appends the bytes meant.
// On failure `*at` is left on the mistake.
bool literal_read_string(const char **at, GString *bytes, GError **error);

// An unsigned big-endian integer of up to LITERAL_MAX_INTEGER_SIZE bytes.
void literal_append_decimal(GString *out, const uint8_t *bytes, size_t size);

// In double quotes, on one line, and safe for a terminal.
void literal_append_string(GString *out, const char *text, size_t size);
