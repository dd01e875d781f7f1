// As much TOML as Forc.toml needs, flattened into a list of values under dotted keys.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

enum { TOML_MAX_SIZE = 1 << 20, TOML_MAX_DEPTH = 16, TOML_MAX_KEY_LENGTH = 1024 };

// A table has an entry with no value, and an array has one for each element.
struct toml_entry {
    char *key;   // `contract-dependencies.vault.salt`; a part that needs quotes has them
    char *value; // a string's content, or any other scalar as it is written
    bool is_string;
};

// Returns an array of struct toml_entry, in the order of the file. The error starts with the line.
GArray *toml_parse(const char *text, size_t size, GError **error);

// The value of the first entry under `key`, or NULL.
const char *toml_get(const GArray *entries, const char *key);

// Reads and parses a file. The error names it.
GArray *toml_read(const char *path, GError **error);

// Appends the text in quotes.
void toml_append_string(GString *out, const char *text);

// Appends `key = value` as a line of TOML. The entry must have a value.
void toml_append(GString *out, const struct toml_entry *entry);
