// Reading DWARF with libdwarf, in a process of its own: libdwarf crashes on some damaged objects.
#pragma once

#include <dwarf.h>
#include <libdwarf.h>
#include <stdint.h>

#include "common/error.h"

enum { DWARF_SECONDS_LIMIT = 60, DWARF_MEMORY_LIMIT_MB = 4096, DWARF_DEPTH_LIMIT = 1100 };

// Runs in the child, and returns what the parent is to get. What it leaves allocated dies with the
// child, so it need free only enough to keep its memory small. A libdwarf call that is given NULL
// for its error ends the job, with libdwarf's message, when it fails: such a call returns
// DW_DLV_OK or DW_DLV_NO_ENTRY, and nothing else.
typedef GBytes *dwarf_job(Dwarf_Debug debug, const void *context, GError **error);

// The result comes from untrusted data, so check it as you would the object.
GBytes *dwarf_run_isolated(GBytes *object, dwarf_job *job, const void *context, GError **error);

// The entry of the next unit, or NULL after the last.
Dwarf_Die die_next_unit(Dwarf_Debug debug);

// NULL if there is none. die_next_sibling frees the entry that it is given.
Dwarf_Die die_first_child(Dwarf_Die die);
Dwarf_Die die_next_sibling(Dwarf_Debug debug, Dwarf_Die die);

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
