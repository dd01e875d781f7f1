// Sway types and variables of one program, and where each variable lives at each address.
//
// The table is a few flat arrays that refer to each other by index, with names in one pool, so it
// holds no pointers. Debug objects store its records as they are.
#pragma once

#include "host/model/model.h"

enum {
    // Types nest no deeper than this, counting references, so walks over them may recurse.
    TYPE_MAX_DEPTH = 64,
    // No value is larger than the VM's memory.
    TYPE_MAX_SIZE = 64 << 20,
};

// Debug objects store the numbers of these enums, so add only at the end.
enum type_kind {
    TYPE_BOOL,
    TYPE_UNSIGNED, // u8 to u256; u16 and u32 take a whole word, so see `count`
    TYPE_B256,
    TYPE_RAW_POINTER,
    TYPE_REFERENCE,    // a word that points at an `element`
    TYPE_STRING_ARRAY, // str[count]
    TYPE_STRING,       // str: address and length
    TYPE_SLICE,        // address and number of `element`s; raw_slice counts u8
    TYPE_ARRAY,        // [element; count]
    TYPE_TUPLE,        // also (), and aggregates whose declaration is not known
    TYPE_STRUCT,
    TYPE_ENUM,   // a tag word that indexes the members, which are the variants
    TYPE_OPAQUE, // bytes whose meaning is not known
};

// Refers only to types that come before it in the table.
struct type {
    enum type_kind kind;
    uint32_t name;  // as Sway spells it: `Vec<Line>`
    uint32_t size;  // in bytes, without the padding that follows it in a struct
    uint32_t count; // bits of an integer, elements of an array, bytes of a string array
    uint32_t element;
    // Fields or variants, then the generic arguments, are consecutive in `members`.
    uint32_t first_member;
    uint32_t member_count;
    uint32_t argument_count;
};

struct type_member {
    uint32_t name; // a tuple's are "0", "1", ...
    uint32_t type;
    uint32_t offset; // of the field or the variant's payload, from the start of the value
};

enum location_kind {
    LOCATION_NONE,        // in scope, but optimized out
    LOCATION_MEMORY,      // at register + offset
    LOCATION_INDIRECT,    // at the address that the word at register + offset holds, plus `operand`
    LOCATION_REGISTER,    // the register is the value
    LOCATION_CONSTANT,    // `operand` is the value
    LOCATION_BYTES,       // the value is at `operand` in the pool, and as long as its type
    LOCATION_PASSED,      // at `offset` from the address that the caller passed in the register
    LOCATION_PASSED_WORD, // what the caller passed in the register is the value
    LOCATION_PIECES,      // put together from `offset` of struct piece, at `operand` in the pool
    LOCATION_NAMED, // only of a piece: at `offset` in the global that the text at `operand` names
};

// Where a variable is just before an instruction in [start, end) runs.
struct location {
    uint32_t start;
    uint32_t end;
    enum location_kind kind;
    uint32_t base_register;
    uint64_t offset;
    uint64_t operand;
};

#define PIECE_NOW UINT32_MAX

enum { PIECE_LIMIT = 64 }; // in one value

// Bytes of a value that has no place as a whole. Those that no piece gives are padding.
struct piece {
    // Its `start` and `end` count the value's bytes. It depends on no caller.
    struct location place;
    // The address of an instruction that has always run by now, in this call of the function. The
    // bytes were in that place when it last came next. PIECE_NOW if they still are.
    uint32_t moment;
    uint32_t unused;
};

enum variable_kind {
    VARIABLE_PARAMETER,
    VARIABLE_LOCAL,
    VARIABLE_CONSTANT,
    VARIABLE_CONFIGURABLE,
    VARIABLE_STORAGE, // named `field` or `namespace::field`; has a `key` and no locations
    VARIABLE_RESULT,  // of a call that its scope makes, at the instructions just after that
    VARIABLE_PASSED,  // lies at the address that equals one register, at each call that sets that
};

struct variable {
    enum variable_kind kind;
    uint32_t name;
    uint32_t type;
    uint32_t scope; // the model's scope; MODEL_NONE for all but parameters and locals
    uint32_t file;  // of the declaration, or MODEL_NONE
    uint32_t line;
    uint32_t key; // where the pool holds the 32 bytes of a storage field's first slot
    // Sorted and disjoint. Together they cover the addresses at which the name is in scope.
    uint32_t first_location;
    uint32_t location_count;
};

struct variable_table {
    GArray *types;     // struct type
    GArray *members;   // struct type_member
    GArray *variables; // struct variable, sorted by scope, then in order of declaration
    GArray *locations; // struct location
    GByteArray *pool;  // names, each ended by NUL, and constant bytes; offset 0 is ""
};

struct variable_table *variable_table_create(void);
void variable_table_destroy(struct variable_table *table);
AUTOPTR(variable_table, variable_table_destroy)

// Both return the offset in the pool.
uint32_t variable_table_add_name(struct variable_table *table, const char *name);
uint32_t variable_table_add_bytes(struct variable_table *table, const void *bytes, size_t size);

// Puts the variables in order of scope, once all are added.
void variable_table_sort(struct variable_table *table);

// Checks every index, size and depth, so that the accessors below need not.
bool variable_table_validate(const struct variable_table *table, GError **error);

// The variables of a scope, or with MODEL_NONE the program's own. A NULL table has none.
const struct variable *variable_table_in_scope(const struct variable_table *table, uint32_t scope,
                                               size_t *count);

// A VARIABLE_RESULT has the line of its call, and for a name this format of the column.
#define VARIABLE_RESULT_NAME "<returned at column %u>"

// NULL if the call at that position has no value.
const struct variable *variable_table_result(const struct variable_table *table, uint32_t scope,
                                             struct model_position call);

// A VARIABLE_PASSED belongs to no scope, and has for a name this format of the register's number.
#define VARIABLE_PASSED_NAME "<passed in register %u>"

// The place whose address the call at `address` passes in the register. NULL if it is not known.
const struct location *variable_table_passed(const struct variable_table *table, unsigned number,
                                             uint32_t address);

static inline bool location_is_passed(const struct location *location)
{
    return location->kind == LOCATION_PASSED || location->kind == LOCATION_PASSED_WORD;
}

static inline bool location_is_in_memory(const struct location *location)
{
    return location->kind == LOCATION_MEMORY || location->kind == LOCATION_INDIRECT ||
           location->kind == LOCATION_PASSED;
}

static inline bool location_has_base(const struct location *location)
{
    return location->kind == LOCATION_REGISTER || location_is_passed(location) ||
           location_is_in_memory(location);
}

// One of those of a LOCATION_PIECES.
struct piece location_piece(const struct variable_table *table, const struct location *location,
                            uint64_t index);

// NULL where the variable is not in scope.
const struct location *variable_location_at(const struct variable_table *table,
                                            const struct variable *variable, uint32_t address);

static inline const char *variable_table_name(const struct variable_table *table, uint32_t name)
{
    return (const char *)table->pool->data + name;
}

static inline const struct type *variable_table_type(const struct variable_table *table,
                                                     uint32_t type)
{
    return &g_array_index(table->types, struct type, type);
}

// Generic arguments follow the last member.
static inline const struct type_member *type_member_at(const struct variable_table *table,
                                                       const struct type *type, uint32_t index)
{
    return &g_array_index(table->members, struct type_member, type->first_member + index);
}

static inline const struct location *variable_location(const struct variable_table *table,
                                                       const struct variable *variable,
                                                       uint32_t index)
{
    return &g_array_index(table->locations, struct location, variable->first_location + index);
}
