// Values as Sway writes them, where printf has no format.
#pragma once

#include <glib.h>
#include <stdint.h>

enum { LITERAL_MAX_INTEGER_SIZE = 32 };

// An unsigned big-endian integer of up to LITERAL_MAX_INTEGER_SIZE bytes.
void literal_append_decimal(GString *out, const uint8_t *bytes, size_t size);

// In double quotes, on one line, and safe for a terminal.
void literal_append_string(GString *out, const char *text, size_t size);
