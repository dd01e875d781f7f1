// What the files of host/value share: where a value is, and how to reach its parts.
#pragma once

#include "host/value/value.h"

// Put before a name, it means the parameter, even where a local has taken that name.
#define PARAMETER_PREFIX "args::"

enum place_kind {
    PLACE_UNKNOWN,
    PLACE_MEMORY,
    PLACE_REGISTER,
    PLACE_HOST, // a constant or a computed value, in our own memory
    PLACE_STORAGE,
    PLACE_TREE, // in our own memory too, as a value for each part: a literal, a copy, a decoded one
};

struct value_tree {
    uint64_t count;        // of a list's elements; for an enum, the variant's number
    uint64_t kept;         // how many of those elements are here: a copy may lack the last ones
    struct value **parts;  // fields, elements, or just a variant's payload or a reference's target
    const uint8_t *packed; // in place of `parts`, the bytes of the elements one after another
};

// Where a stored value lies, as in the standard library's StorageKey. A value that is too large for
// its slot goes on in the next ones.
struct storage_place {
    struct storage_home home;
    uint8_t slot[VALUE_ID_SIZE];
    uint8_t field_id[VALUE_ID_SIZE]; // from which collections derive their slots
    const char *field;               // `storage.a.b`, while the value is a declared field
    bool is_guessed; // a map's key was hashed in a way that may not be the program's
};

struct place {
    enum place_kind kind;
    uint64_t address; // in memory, from the slot, or the register's number
    const uint8_t *bytes;
    const char *reason; // why it is unknown
    const struct storage_place *storage;
    struct value_tree *tree;
    bool in_frame;
};

struct value {
    struct value_context *context;
    const struct shape *shape;
    struct place place;
    const char *name;
    const char *path;                      // "" where none is needed, and its parts then get none
    const struct touched_entries *entries; // of a StorageMap, once they have been listed
};

struct value_context {
    struct arena *arena;
    struct value_frame frame;
    struct shape_cache shapes;
    bool has_target;                  // false while an expression is checked or compiled
    struct expression_inputs *inputs; // takes note of what is read, or is NULL
};

// Errors that say why a value is not known. Their messages are printed between < and >.
GQuark value_unknown_domain(void);
enum { VALUE_UNAVAILABLE, VALUE_UNSET };

// context.c

// forc declares this constant in each contract's package. With no package in front of it, it means
// the frame's own contract.
#define CONTRACT_ID_NAME "CONTRACT_ID"

// A context in which only constants have values.
struct value_context *value_context_for_site(const struct value_site *site);
// The variable that `name` means here. `*location` is NULL if it is declared but not in scope.
const struct variable *context_find(const struct value_context *context, const char *name,
                                    const struct location **location);
struct value *context_value_of(struct value_context *context, const struct variable *variable,
                               const struct location *location);
// The storage that the frame's own code uses.
struct storage_home context_storage_home(const struct value_context *context);
// The one struct or enum of that name, or a type that every program has. Otherwise NULL.
const struct shape *context_find_type(struct value_context *context, const char *name);
// Adds the names of the variables that are in scope.
void context_collect_names(struct value_context *context, GPtrArray *names);

// inputs.c

void context_note_memory(struct value_context *context, uint64_t address, uint64_t size);
void context_note_slot(struct value_context *context, const uint8_t *contract, const uint8_t *key);

// place.c

struct value *value_create(struct value_context *context, const struct shape *shape,
                           struct place place);
struct value *value_unknown(struct value_context *context, const struct shape *shape,
                            const char *reason);
struct value *value_of_unknown_type(struct value_context *context, const char *reason);
struct value *value_in_memory(struct value_context *context, const struct shape *shape,
                              uint64_t address);
// All zeros, in our own memory, for the caller to fill in.
struct value *value_blank(struct value_context *context, const struct shape *shape);
// Copies shape->size bytes.
struct value *value_from_bytes(struct value_context *context, const struct shape *shape,
                               const void *bytes);
struct value *value_from_word(struct value_context *context, const struct shape *shape,
                              uint64_t word);
// With room for `count` parts, which the caller fills in.
struct value *value_from_parts(struct value_context *context, const struct shape *shape,
                               uint64_t count);
// A list or a text, with a copy of the bytes of its `count` elements.
struct value *value_from_packed(struct value_context *context, const struct shape *shape,
                                const void *bytes, uint64_t count);
struct value *value_from_variant(const struct shape *shape, const struct shape_member *variant,
                                 struct value *payload);
// The value with its own bytes read into our memory. What it points at stays where it is.
struct value *value_load(struct value *value, GError **error);
// Whether it lies in our memory, and so is no part of the program.
bool value_is_computed(const struct value *value);
// The part of `whole` that lies at `offset`.
struct value *value_part(struct value *whole, const struct shape *shape, uint64_t offset);

// Every failure to read is in value_unknown_domain().
bool value_read(struct value *value, uint64_t offset, size_t size, uint8_t *bytes, GError **error);
bool value_read_word(struct value *value, uint64_t offset, uint64_t *word, GError **error);
// Fails if not even its first byte can be read: one `<unset>` says more than one for each field.
bool value_check_readable(struct value *value, GError **error);
// Writes shape->size bytes.
bool value_write(struct value *value, const uint8_t *bytes, GError **error);

// children.c: a part of an unknown or unreadable value is an unknown value, never NULL.

struct value *value_member(struct value *value, const struct shape_member *member);
struct value *value_referent(struct value *reference);
// Follows any number of references. NULL gives NULL.
struct value *value_past_references(struct value *value);
bool value_variant(struct value *value, const struct shape_member **variant, GError **error);

// The elements of a sequence, or the bytes of a text.
struct elements {
    struct value *first; // NULL if they are the parts of a tree
    uint64_t count;
    uint64_t stride;
    uint64_t kept; // `count`, unless this is a copy that lacks the last ones
};

bool value_elements(struct value *value, struct elements *elements, GError **error);
struct value *value_element(struct value *value, const struct elements *elements, uint64_t index);
// Reads the first `limit` or fewer bytes of a text, of Bytes, or of a value with no parts.
// `*count_ret` gets how many there are in all.
GBytes *value_read_contents(struct value *value, size_t limit, uint64_t *count_ret, GError **error);

// encoding.c

// As value_encode, in the way that the standard library hashes a value. Sets `*is_guessed` if the
// value holds a struct or an enum of the program's own, whose Hash may do something else.
bool value_encode_for_hash(struct value *value, enum key_style style, GByteArray *out,
                           bool *is_guessed, GError **error);
// The reverse. NULL unless the bytes are those of exactly one value of the type.
struct value *value_decode_hashed(struct value_context *context, const struct shape *shape,
                                  enum key_style style, const uint8_t *data, size_t size);

// copy.c

// As value_copy, but each list loses its end after so many elements.
struct value *value_copy_start(struct value_context *keeper, struct value *value,
                               size_t max_elements);
