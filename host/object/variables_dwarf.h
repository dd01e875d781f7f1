// Types and variables in DWARF. docs/values.md describes the entries.
#pragma once

#include "host/model/variables.h"
#include "host/object/dwarf_writer.h"

// What standard DWARF cannot say. Stored objects depend on these numbers, and on those of
// enum type_kind and enum variable_kind, which are the values of SWAY_AT_KIND.
enum {
    SWAY_AT_KIND = 0x3f50,
    SWAY_AT_COUNT = 0x3f51,
    SWAY_AT_STORAGE_KEY = 0x3f52,
};

struct variable_writer;

// Writes the abbreviations, and the types and the program's own variables as children of the unit.
// `table` may be NULL, and then nothing is ever written.
struct variable_writer *variable_writer_begin(struct dwarf_writer *dwarf,
                                              const struct variable_table *table);

bool variable_writer_has_scope(const struct variable_writer *writer, uint32_t scope);

// Writes the scope's parameters and locals, as children of its entry.
void variable_writer_put_scope(struct variable_writer *writer, uint32_t scope);

// Closes .debug_loclists, and frees the writer.
void variable_writer_end(struct variable_writer *writer);
