// What the files of host/value share: where a value is, and how to reach its parts.
#pragma once

#include "host/value/shape.h"
#include "host/value/value.h"

// Put before a name, it means the parameter, even where a local has taken that name.
#define PARAMETER_PREFIX "args::"

enum place_kind {
    PLACE_UNKNOWN,
    PLACE_MEMORY,
    PLACE_REGISTER,
    PLACE_HOST, // a constant or a computed value, in our own memory
    PLACE_STORAGE,
};

// As the standard library's StorageKey: bytes from the start of a slot, on through those after it.
struct storage_place {
    uint8_t contract[VALUE_ID_SIZE];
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
    bool in_frame;
};

struct value {
    struct value_context *context;
    const struct shape *shape;
    struct place place;
    const char *name;
    const char *path;    // "" where none is needed, and its parts then get none
    struct value *found; // in the Option that a lookup gives, the element
};

struct value_context {
    struct arena *arena;
    struct value_frame frame;
    struct shape_cache shapes;
    bool has_target;                  // false while an expression is checked or compiled
    struct expression_inputs *inputs; // takes note of what is read, or is NULL
};

// Errors that say why a value is not known. Their messages are fit to stand between < and >.
GQuark value_unknown_domain(void);
enum { VALUE_UNAVAILABLE, VALUE_UNSET };

// context.c

// forc declares it in each contract's package. Alone, it means the frame's own contract.
#define CONTRACT_ID_NAME "CONTRACT_ID"

// A context in which only constants have values.
struct value_context *value_context_for_site(const struct value_site *site);
// The variable that `name` means here. `*location` is NULL if it is declared but not in scope.
const struct variable *context_find(const struct value_context *context, const char *name,
                                    const struct location **location);
struct value *context_value_of(struct value_context *context, const struct variable *variable,
                               const struct location *location);
const struct variable *context_find_storage(const struct value_context *context, const char *name);
// The one struct or enum of that name, or a type that every program has. Otherwise NULL.
const struct shape *context_find_type(struct value_context *context, const char *name);
// Adds the names of the variables that are in scope.
void context_collect_names(struct value_context *context, GPtrArray *names);

// inputs.c

void context_note_memory(struct value_context *context, uint64_t address, uint64_t size);
void context_note_slot(struct value_context *context, const uint8_t *key);

// place.c

struct value *value_create(struct value_context *context, const struct shape *shape,
                           struct place place);
struct value *value_unknown(struct value_context *context, const struct shape *shape,
                            const char *reason);
// All zeros, in our own memory, for the caller to fill in.
struct value *value_blank(struct value_context *context, const struct shape *shape);
// Copies shape->size bytes.
struct value *value_from_bytes(struct value_context *context, const struct shape *shape,
                               const void *bytes);
struct value *value_from_word(struct value_context *context, const struct shape *shape,
                              uint64_t word);
// The part of `whole` that lies at `offset`.
struct value *value_part(struct value *whole, const struct shape *shape, uint64_t offset);

// Every failure to read is in value_unknown_domain().
bool value_read(struct value *value, uint64_t offset, size_t size, uint8_t *bytes, GError **error);
bool value_read_word(struct value *value, uint64_t offset, uint64_t *word, GError **error);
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
    struct value *first;
    uint64_t count;
    uint64_t stride;
};

bool value_elements(struct value *value, struct elements *elements, GError **error);
struct value *value_element(struct value *value, const struct elements *elements, uint64_t index);
