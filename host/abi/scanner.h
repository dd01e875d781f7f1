// The tokens of a value written in Sway. Private to host/abi.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each function skips blanks first. One that fails leaves `at` on the mistake.
struct abi_scanner {
    const char *at;
    GError **error;
};

char abi_scan_peek(struct abi_scanner *scanner);
bool abi_scan_accept(struct abi_scanner *scanner, const char *punctuation);
bool abi_scan_expect(struct abi_scanner *scanner, const char *punctuation);

// Letters, digits and underscores. Empty if there are none.
char *abi_scan_word(struct abi_scanner *scanner);

// In any base, with an optional suffix. Writes `size` big-endian bytes, at most 32.
bool abi_scan_integer(struct abi_scanner *scanner, const char *type_name, uint8_t *bytes,
                      size_t size);

// `0x` and whole bytes.
bool abi_scan_hex(struct abi_scanner *scanner, GString *bytes);

// In double quotes, with Sway's escapes.
bool abi_scan_string(struct abi_scanner *scanner, GString *bytes);
