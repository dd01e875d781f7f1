// Bytes and numbers to text and back, and text made safe for a terminal.
#pragma once

#include <stdint.h>

#include "common/error.h"

// Lower case, with no 0x.
void text_append_hex(GString *out, const void *bytes, size_t size);
char *text_hex(const void *bytes, size_t size);

enum { TEXT_DIGITS_SIZE = 21 };

// A number in base 10 or 16, with zeros up to `least` digits, for output that printf would slow
// down. Returns where it starts in `room`; its NUL is the last byte there.
static inline char *text_digits(char room[TEXT_DIGITS_SIZE], uint64_t value, unsigned base,
                                unsigned least)
{
    char *end = &room[TEXT_DIGITS_SIZE - 1], *start = end;
    *end = '\0';
    do {
        *--start = "0123456789abcdef"[value % base];
        value /= base;
    } while (value || (start > room && end - start < least));
    return start;
}

// Hex digits with an optional 0x. NULL or false if the text is anything else.
GByteArray *text_parse_hex(const char *text, size_t length);
bool text_parse_hex_exact(const char *text, void *bytes_ret, size_t size);

// 16, 8 or 2 for a number that starts with 0x, 0o or 0b; otherwise 10.
int text_number_base(const char *number);

// Decimal, or 0x, 0b or 0o, with `_` allowed between digits.
bool text_parse_u64(const char *text, uint64_t *value_ret);

// The size of the UTF-8 byte order mark that the text starts with, or 0.
size_t text_byte_order_mark(const char *text, size_t size);

// By its byte order mark.
bool text_is_utf16(const char *text, size_t size);

// Whether a terminal acts on the character. Tabs and line feeds do not count.
bool text_is_obeyed(gunichar character);

// Appends text with its control characters, direction overrides and invalid UTF-8 spelled as
// escapes, so that a terminal shows them and does not obey them. Tabs and line feeds stay.
// A negative length means up to the NUL.
void text_append_visible(GString *out, const char *text, gssize length);

// The same, with line feeds spelled too: for names, which must not pass for a line of our own.
void text_append_one_line(GString *out, const char *text, gssize length);
char *text_one_line(const char *text);

// Orders the elements of an array of strings, for qsort and g_ptr_array_sort.
int text_compare_elements(const void *left, const void *right);

// Keeps in `*nearest` the candidate closest to a mistyped word, if any is close enough to suggest.
// Start with `*nearest` NULL and call it with each candidate.
void text_keep_nearest(const char *word, const char *candidate, const char **nearest);
