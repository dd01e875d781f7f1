// As much TOML as Forc.toml needs, flattened into a list of values under dotted keys.
#pragma once

#include <glib.h>
#include <stddef.h>

enum { TOML_MAX_SIZE = 1 << 20, TOML_MAX_DEPTH = 16, TOML_MAX_KEY_LENGTH = 1024 };

// A table has an entry with no value, and an array has one for each element.
struct toml_entry {
    char *key;   // `contract-dependencies.vault.salt`
    char *value; // a string's content, or any other scalar as it is written
};

// Returns an array of struct toml_entry, in the order of the file. The error starts with the line.
GArray *toml_parse(const char *text, size_t size, GError **error);

// The value of the first entry under `key`, or NULL.
const char *toml_get(const GArray *entries, const char *key);
