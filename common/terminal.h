// Writing for a person at a terminal.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "common/error.h"

// Whether standard output is a terminal that shows colour, and NO_COLOR does not refuse it.
bool terminal_takes_colour(void);

enum colour { COLOUR_PLAIN, COLOUR_FUNCTION, COLOUR_FILE, COLOUR_FAINT, COLOUR_FAILURE };

// Appends text from outside as text_append_one_line does, in colour if that is wanted.
void terminal_paint(GString *out, bool is_wanted, enum colour colour, const char *text);

// These format as printf does, and then spell out control characters as text_append_visible does.
char *terminal_vformat(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
void terminal_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);
