// The one tree of values: variables, storage, the results of expressions, and what the ABI encodes.
//
// A `value_context` owns every value and string that the calls here return. Most stand for one
// frame at one stop, and are destroyed when the program moves. Their values are lazy: they read the
// target when asked, and so show what was assigned since. To keep one, copy it to an empty context.
// A value that cannot be known is no error: it prints as `<optimized out>` or the like.
#pragma once

#include "common/opcode.h"
#include "host/model/shape.h"

struct id_names;
struct json_writer;
struct value_frame;
struct named_id;

enum { VALUE_ID_SIZE = WIDE_SIZE };

// A contract's storage, with the object of the code that declares its fields.
struct storage_home {
    uint8_t contract[VALUE_ID_SIZE];
    const struct variable_table *table;
    struct key_hashing hashing;
};

enum sender_kind { SENDER_ADDRESS, SENDER_CONTRACT, SENDER_AMBIGUOUS };

// How expressions reach the block, the sender, other contracts and the keys of a map.
struct value_surroundings {
    bool (*read_block)(void *data, uint64_t *height, uint64_t *time, GError **error);
    bool (*read_sender)(void *data, enum sender_kind *kind, uint8_t *id, GError **error);
    // Adds a struct storage_home for each piece of code that is known to use that contract's
    // storage.
    void (*find_homes)(void *data, const struct named_id *contract, GArray *homes);
    // Adds, as GBytes, what the contract has hashed so far in front of a map's id: the keys of the
    // entries that it has touched. False if some may be missing.
    bool (*list_hashed)(void *data, const uint8_t *contract, const uint8_t *map_id,
                        GPtrArray *keys);
};

// What values need of the running program. Ids and keys are VALUE_ID_SIZE bytes.
struct value_target {
    void *data;
    bool (*read_memory)(void *data, uint64_t address, size_t size, uint8_t *bytes, GError **error);
    bool (*write_memory)(void *data, uint64_t address, size_t size, const uint8_t *bytes,
                         GError **error);
    // Writes the register as this frame sees it, which for a caller may be a saved copy.
    bool (*write_register)(void *data, unsigned number, uint64_t value, GError **error);
    // Sets `*content` to NULL for a slot that is not set.
    bool (*read_slot)(void *data, const uint8_t *contract, const uint8_t *key, GBytes **content,
                      GError **error);
    bool (*write_slot)(void *data, const uint8_t *contract, const uint8_t *key, GBytes *content,
                       GError **error);
    bool (*read_balance)(void *data, const uint8_t *contract, const uint8_t *asset,
                         uint64_t *amount, GError **error);
    // For a variable in pieces, fills in the bytes of all but the named ones. For one whose
    // location has a register that the frame lacks, gives that register's word. False if it is not
    // to be had. May be NULL.
    bool (*recall)(void *data, const struct value_frame *frame, const struct variable *variable,
                   uint8_t *bytes);
    const struct value_surroundings *surroundings; // called with `data` too; may be NULL
};

// An instruction of a program. It decides which variables and constants an expression can name.
struct value_site {
    const struct variable_table *table; // NULL for code without an object
    uint32_t address; // offset of the next instruction; in a caller, of its call instruction
    uint32_t scope;   // the model's scope of the frame, or MODEL_NONE
    uint32_t file;    // the frame's source file, whose constants come first, or MODEL_NONE
    uint32_t line;    // in that file, or 0
    struct key_hashing hashing;
    // For expression_compile: the contract whose storage this code uses, if that is known.
    const uint8_t *storage_contract;
    const struct id_names *names; // which expressions may use; may be NULL
};

struct value_frame {
    struct value_site site;
    uint64_t registers[REG_COUNT];
    uint64_t known_registers;                 // bit N: registers[N] is what this frame would see
    uint64_t passed[REG_COUNT], known_passed; // the same for what its function was called with
    bool in_contract;
    uint8_t contract[VALUE_ID_SIZE];
    struct value_target target;
};

static inline bool value_frame_lacks_base(const struct value_frame *frame,
                                          const struct location *location)
{
    uint64_t known = location_is_passed(location) ? frame->known_passed : frame->known_registers;
    return location_has_base(location) && !(known >> location->base_register & 1);
}

struct value;
struct value_context;

// Copies `frame`. The table and the target's data must outlive the context.
struct value_context *value_context_create(const struct value_frame *frame);
// One with no program, which only owns values: decoded ones, and copies.
struct value_context *value_context_create_empty(void);
void value_context_destroy(struct value_context *context);
AUTOPTR(value_context, value_context_destroy)

enum value_group {
    VALUE_PARAMETERS,
    VALUE_LOCALS, // those in scope, in order of declaration, without shadowed ones
    VALUE_STORAGE,
    VALUE_CONFIGURABLES,
    VALUE_CONSTANTS,
    VALUE_FILE_CONSTANTS, // those that the frame's file declares
};

struct value *const *value_list(struct value_context *context, enum value_group group,
                                size_t *count);

// What the call at that position in the frame has returned. variable_table_result must know the
// call.
struct value *value_returned(struct value_context *context, struct model_position call);

// A stand-in with that type and no content, for `ptype NAME`. NULL unless just one type has the
// name.
struct value *value_of_type(struct value_context *context, const char *name);

enum { VALUE_COPY_MAX_PARTS = 1024, VALUE_COPY_MAX_BYTES = 1 << 16 };

// The value as it is now, with all that it points at. The copy belongs to `keeper` and depends on
// nothing else. Past the limits above, a list or a text keeps its length and loses its end.
struct value *value_copy(struct value_context *keeper, struct value *value);

// The variable's or field's name, `[3]` for an element, the text of an expression.
const char *value_name(const struct value *value);
// An expression that evaluates to this value in its frame.
const char *value_path(const struct value *value);
const char *value_type_name(const struct value *value);
// Appends the type as Sway would declare it, on one line.
void value_append_declaration(const struct value *value, GString *out);
bool value_is_known(const struct value *value);
bool value_is_assignable(const struct value *value);
// False for a value that is not in memory.
bool value_address(const struct value *value, uint64_t *address);

enum value_radix {
    VALUE_DECIMAL,
    VALUE_HEXADECIMAL,
    VALUE_BINARY,
};

struct value_style {
    enum value_radix radix;
    size_t max_length; // about this many bytes, then `...`; 0 gives the default, for `print`
    bool raw;          // Vec, String and the like as the structs that they are
    // A b256 as `0x1111…1111` or by its name, and an Identity without its variant.
    bool short_ids;
    const struct id_names *names; // NULL for those of the value's own context
};

// Appends the value as one line of Sway, with control characters escaped. A part that cannot be
// read appears as `<...>` with the reason. `style` may be NULL. False if it was cut short.
bool value_format(struct value *value, const struct value_style *style, GString *out);

// The same as a string that the caller frees.
char *value_text(struct value *value, const struct value_style *style);

// Writes the value as JSON, in the form that docs/values.md gives. NULL gives null.
void value_put_json(struct json_writer *writer, const char *key, struct value *value);

// The #[error(m = "...")] of the variant that a decoded enum holds, or NULL.
const char *value_error_message(struct value *value);

// Fields, elements, a variant's payload, or what a reference points at.
struct value_children {
    uint64_t count;
    bool indexed; // elements, which may be many: fetch them in pages
};

struct value_children value_children(struct value *value);
// NULL if `index` is not below the count.
struct value *value_child(struct value *value, uint64_t index);

// An integer that fits a word, a bool, a pointer, or the address in a reference.
bool value_to_word(struct value *value, uint64_t *word, GError **error);
// A bool, or an integer, which is true unless it is 0.
bool value_to_bool(struct value *value, bool *truth, GError **error);

// Where a value is kept, for a watchpoint: a range of memory, or consecutive storage slots.
struct value_extent {
    bool in_storage;
    uint64_t address;
    uint64_t size;
    uint8_t contract[VALUE_ID_SIZE];
    uint8_t first_slot[VALUE_ID_SIZE];
    uint32_t slot_count;
    bool in_frame; // it belongs to a variable of the frame, and means nothing once that returns
};

// The key of the slot that lies `index` slots after `first`.
void storage_slot_after(const uint8_t *first, uint64_t index, uint8_t *key);

// Fails, with the reason, for a value in a register, a constant or a computed one.
bool value_extent(struct value *value, struct value_extent *extent, GError **error);

// A value's type and extent apart from any frame, to show a watched value at later stops. The
// table must outlive it.
struct value_anchor;

// Fails like value_extent.
struct value_anchor *value_anchor_create(struct value *value, GError **error);
void value_anchor_destroy(struct value_anchor *anchor);
AUTOPTR(value_anchor, value_anchor_destroy)
// Appends what is there now.
void value_anchor_format(const struct value_anchor *anchor, const struct value_target *target,
                         const struct value_style *style, GString *out);
