// The .fueldbg.index section as it lies in a debug object, and how to find it. Needs only libc.
// docs/object-format.md says what the fields mean. Changing any of this needs a new version.
#pragma once

#include "fueldbg/lookup.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the index is little-endian, and is used in place"
#endif

#define INDEX_SECTION ".fueldbg.index"
#define INDEX_MAGIC "fueldbg"
#define INDEX_NONE UINT32_MAX

enum { INDEX_VERSION = 2, INDEX_ALIGNMENT = 8, INDEX_INSTRUCTION_SIZE = 4, INDEX_HASH_SIZE = 32 };

// Offsets count from the start of the section. A text at offset 0 is absent; others end in a NUL.
struct index_text {
    uint32_t offset, length;
};

struct index_table {
    uint32_t offset, count;
};

struct index_header {
    char magic[8];
    uint32_t version;
    uint16_t kind, has_frames;
    uint8_t digest[INDEX_HASH_SIZE]; // SHA-256 of the whole file but for these bytes
    uint8_t code_hash[INDEX_HASH_SIZE];
    struct index_text name, abi;
    struct index_table files, functions, scopes, rows, tests;
    // Version 1 has zeros here. The twins' rows lie right after the others.
    struct index_table twins, twin_rows, twin_calls;
};

struct index_position {
    uint32_t file, line, column, start, end;
};

struct index_file {
    struct index_text path, short_path, text;
    uint32_t origin;
};

struct index_function {
    struct index_text name;
    struct index_position declaration;
    uint32_t last_line;
};

struct index_scope {
    uint32_t function, parent;
    struct index_text linkage_name;
    struct index_position call;
    uint32_t discriminator, low, high, range_count;
};

struct index_row {
    uint32_t scope;
    struct index_position position;
    uint32_t statement_scope;
    uint16_t discriminator;
    uint8_t kind, flags;
};

struct index_test {
    struct index_text name;
    uint32_t scope, entry, expectation, unused;
    uint64_t revert_code;
};

struct index_twin {
    uint32_t scope, low, high, first_row;
};

struct index_twin_call {
    uint32_t row, callee;
};

struct index_bytes {
    const uint8_t *data;
    size_t size;
};

// A section whose tables lie inside it. What the tables hold is not yet checked.
struct index_view {
    struct index_bytes section;
    const struct index_header *header;
    const struct index_file *files;
    const struct index_function *functions;
    const struct index_scope *scopes;
    const struct index_row *rows;
    const struct index_test *tests;
    const struct index_twin *twins;
    const struct index_twin_call *twin_calls;
};

// FUELDBG_LOOKUP_NOT_FOUND if the file has no such section. The file is aligned to 8 bytes.
enum fueldbg_lookup_status fueldbg_elf_section(struct index_bytes file, const char *name,
                                               struct index_bytes *ret);

enum fueldbg_lookup_status fueldbg_index_view(struct index_bytes section, struct index_view *ret);

// Both of those.
enum fueldbg_lookup_status fueldbg_index_find(struct index_bytes file, struct index_view *ret);

// False if the text is not in the section. An absent one is empty.
static inline bool index_read_text(const struct index_view *index, struct index_text text,
                                   struct fueldbg_text *ret)
{
    uint64_t end = (uint64_t)text.offset + text.length;
    if (text.offset == 0) {
        *ret = (struct fueldbg_text){"", 0};
        return true;
    }
    *ret = (struct fueldbg_text){(const char *)index->section.data + text.offset, text.length};
    return end < index->section.size && index->section.data[end] == '\0';
}
