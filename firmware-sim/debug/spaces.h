// The VM's state, in the terms of the protocol.
#pragma once

#include "firmware-sim/vm/vm_debug.h"
#include "fueldbg/agent.h"

struct spaces {
    struct vm *vm;
    GArray *code_ids; // struct b256, by the code's number
    GByteArray *scratch;
    uint8_t words[8 * REG_COUNT];
    struct fueldbg_mapping mapping;
};

void spaces_init(struct spaces *spaces, struct vm *vm);
void spaces_deinit(struct spaces *spaces);

// The id by which hosts know this code. Valid until the VM has more code.
const uint8_t *spaces_code_id(struct spaces *spaces, const struct vm_code *code);
enum fueldbg_code_kind spaces_code_kind(const struct vm_code *code);

// Looks for code that has not run yet too, which the VM then counts among its own. Several pieces
// can share an id, as when two coins have one predicate; this is the first.
struct vm_code *spaces_find_code(struct spaces *spaces, const uint8_t *id);

// These two are valid until they are next called.
const struct fueldbg_mapping *spaces_mapping(struct spaces *spaces, size_t index);
enum fueldbg_status spaces_read(struct spaces *spaces, const struct fueldbg_access *access,
                                struct fueldbg_bytes *data_ret);

void spaces_describe_moment(struct spaces *spaces, struct fueldbg_moment *ret);
