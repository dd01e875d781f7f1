// The standard library's half of a compiler's conventions: its types, and how it finds slots.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a struct or an enum stands for, where that is more than its parts.
enum library_role {
    ROLE_NONE,
    ROLE_VEC, // address, capacity and length of its elements, as are the next two
    ROLE_BYTES,
    ROLE_STRING,
    ROLE_ID, // Address, ContractId and the like: a name around one b256
    ROLE_B512,
    ROLE_U128, // two words, the upper one first, and so one big-endian number
    ROLE_OPTION,
    ROLE_RESULT,
    ROLE_IDENTITY,
    ROLE_STORAGE_KEY,
    ROLE_STORAGE_MAP,
    ROLE_STORAGE_VEC,
    ROLE_STORAGE_BYTES,
    ROLE_STORAGE_STRING,
};

// Layouts, which are the same from forc 0.61 to 0.72.
enum {
    VEC_SIZE = 24,
    VEC_LENGTH_OFFSET = 16,
    SLICE_LENGTH_OFFSET = 8,
    STORAGE_KEY_WORD_OFFSET = 32, // after the slot: how many words into it the value starts
    STORAGE_KEY_FIELD_ID_OFFSET = 40,
    STORAGE_KEY_SIZE = 72,
};

// What is seen of a struct or an enum. More than the name counts, since a user's type may share it.
struct type_signs {
    const char *name;         // generic arguments after it are ignored
    const char *first_member; // "" if there is none
    uint32_t argument_count;
    uint32_t size;
};

enum library_role library_role_of(const struct type_signs *type);

// How a map's key becomes the bytes that are hashed. Debug objects store these numbers.
enum key_style {
    KEYS_COUNTED,    // a text or a list follows its length, and a variant's tag is one byte
    KEYS_PLAIN,      // the same with no lengths
    KEYS_ENCODED,    // as in the ABI, in a library that has no Hash trait
    KEYS_NOT_STATED, // only while an object of version 1 is being loaded
};

// Switches in Forc.toml change both, so conversion checks the period's against the program.
struct key_hashing {
    uint8_t style;      // enum key_style
    uint8_t no_domains; // whether the first byte below is left out
};

// What is hashed for a slot starts with one of these.
enum { STORAGE_FIELD_DOMAIN = 0, STORAGE_MAP_DOMAIN = 1 };

// A storage field `a::b::c` is written `storage::a::b.c`. The caller frees it.
char *library_field_path(const char *name);

// The id of the field at such a path, or of a part of it: `storage.a.b`. Unless the field is
// declared `in` a slot, this is its first slot too.
void library_field_id(struct key_hashing hashing, const char *path, uint8_t id[32]);

struct model;

// Whether the scope is that of an assertion, which logs its operands before it reverts. It may be
// MODEL_NONE.
bool library_logs_operands(const struct model *model, uint32_t scope);

// The style of the library that the model's functions come from, or the period's if they do not
// tell.
enum key_style library_key_style(const struct model *model);

// Whether the bytecode holds the id of the field at `path`, hashed in that way.
bool library_shows_field(const struct model *model, struct key_hashing hashing, const char *path);
