// Entries of .debug_info and their attributes, over libdwarf.
#pragma once

#include <dwarf.h>
#include <libdwarf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct dwarf {
    Dwarf_Debug debug;
    struct subtrees *subtrees;
};

// The entry of the next unit, or NULL after the last.
Dwarf_Die die_next_unit(Dwarf_Debug debug);

// NULL if there is none. die_next_sibling frees the entry that it is given.
Dwarf_Die die_first_child(Dwarf_Die die);
Dwarf_Die die_next_sibling(struct dwarf dwarf, Dwarf_Die die);

Dwarf_Half die_tag(Dwarf_Die die);
Dwarf_Off die_offset(Dwarf_Die die);
bool die_has(Dwarf_Die die, Dwarf_Half attribute);

// An attribute's value, or `absent`, 0 and NULL if the entry does not have it.
uint64_t die_number(Dwarf_Die die, Dwarf_Half attribute, uint64_t absent);
Dwarf_Off die_reference(Dwarf_Die die, Dwarf_Half attribute); // a section offset
const char *die_string(Dwarf_Die die, Dwarf_Half attribute);

// Whether the entry is a compiled or inlined copy of a function. The Nth of these in the section is
// the scope model_tree(model)->order[N].
bool die_is_scope(Dwarf_Die die);
