// DWARF 5 sections as they are being encoded: 32-bit format, little-endian, 8-byte addresses.
#pragma once

#include <dwarf.h>

#include "host/model/model.h"

enum dwarf_section {
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_STR,
    DEBUG_LINE,
    DEBUG_RNGLISTS,
    DEBUG_LOCLISTS,
    DEBUG_ARANGES,
    DEBUG_FRAME,
    DEBUG_SECTION_COUNT,
};

enum {
    DWARF_VERSION = 5,
    DWARF_ADDRESS_SIZE = 8,
    DWARF_FIRST_VARIABLE_ABBREV = 37, // types and variables have the codes from here up
};

// There is one unit, at offset 0 of .debug_info, so that section's length is a DW_FORM_ref4 to the
// next entry. The unit's base address is 0, and a function's frame base is the register for locals.
struct dwarf_writer {
    const struct model *model;
    GString *sections[DEBUG_SECTION_COUNT]; // an empty one is left out of the object
    GHashTable *string_offsets;
};

struct dwarf_writer *dwarf_writer_create(const struct model *model);
void dwarf_writer_destroy(struct dwarf_writer *writer);
AUTOPTR(dwarf_writer, dwarf_writer_destroy)

// The number of a model's file in the line table, for DW_AT_decl_file. MODEL_NONE gives 0.
static inline uint32_t dwarf_file_number(uint32_t file)
{
    return file + 1;
}

// Also the name of file 0, which no position uses.
static inline const char *dwarf_unit_name(const struct model *model)
{
    return model->name && *model->name ? model->name : "program";
}

static inline void put_u8(GString *out, unsigned value)
{
    g_string_append_c(out, (char)value);
}

static inline void put_integer(GString *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        put_u8(out, (value >> 8 * i) & 0xff);
}

static inline void put_uleb(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put_u8(out, (value & 0x7f) | 0x80);
    put_u8(out, (unsigned)value);
}

void put_sleb(GString *out, int64_t value);

// DW_FORM_string.
void put_string(GString *out, const char *text);

// DW_FORM_strp, into .debug_info. Equal strings are stored once.
void put_strp(struct dwarf_writer *writer, const char *text);

// Overwrites four bytes that were put earlier.
void patch_u32(GString *out, size_t at, uint32_t value);

// Leaves room for a 4-byte length, and returns its place. end_length sets it to what follows it.
size_t begin_length(GString *out);
void end_length(GString *out, size_t at);

// The header of .debug_rnglists or .debug_loclists, with no offset table. End it with end_length.
size_t begin_list_table(GString *out);

// `attributes` has pairs of a name and a form, and then a 0.
void put_abbrev(struct dwarf_writer *writer, unsigned code, unsigned tag, bool has_children,
                const uint16_t *attributes);

enum { SOURCE_DIGEST_SIZE = 16 };

// The MD5 that the line table holds for a file.
void dwarf_source_digest(const char *text, size_t size, uint8_t digest_ret[SOURCE_DIGEST_SIZE]);

// Each fills its sections from the model.
void dwarf_write_info(struct dwarf_writer *writer);
void dwarf_write_lines(struct dwarf_writer *writer);
void dwarf_write_frames(struct dwarf_writer *writer);
