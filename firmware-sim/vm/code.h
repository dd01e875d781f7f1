// Pieces of code, and the form in which the fast path runs them.
#pragma once

#include "firmware-sim/vm/machine.h"

// A trap flag beyond the debugger's eight: the place where a unit test is entered.
enum { TRAP_ENTRY_MARK = 1 << 8 };

struct translated_code {
    struct vm_code public;
    GBytes *source;
    uint32_t profile_number;
    size_t length; // in whole instructions
    // The arrays have `length` elements, and one more that ends the code. Each is made on first
    // use.
    uint16_t *traps;
    struct fast_op *ops;
    uint8_t *kinds; // enum fast_kind
};

static inline struct translated_code *code_of(struct vm_code *public)
{
    return (struct translated_code *)public;
}

void vm_codes_init(struct vm *vm);
void vm_codes_clear(struct vm *vm);

// A contract or a blob of the chain's state, or NULL.
struct translated_code *vm_stored_code(struct vm *vm, enum vm_code_kind kind,
                                       const struct b256 *id);

// Copies are kept as long as the VM, so past a limit this gives NULL. Such code still runs.
enum { COPIED_CODE_LIMIT = 64 << 20, COPIED_CODE_OVERHEAD = 256 };
struct translated_code *vm_copied_code(struct vm *vm, const uint8_t *bytes, size_t size);

void code_change_traps(struct translated_code *code, uint64_t start, uint64_t end, uint16_t add,
                       uint16_t remove);

// Adds a mapping to the running context.
void vm_map(struct vm *vm, struct translated_code *code, uint64_t address, uint64_t offset,
            uint64_t size, bool loaded);

// Drops the mappings of the context that has just returned.
void vm_unmap_returned(struct vm *vm);

// The index in the mapping's code of the instruction at `pc`. False if no whole one starts there.
static inline bool mapping_index(const struct vm_mapping *mapping, uint64_t pc, size_t *ret)
{
    uint64_t offset = pc - mapping->address + mapping->offset;
    *ret = offset / INSTRUCTION_SIZE;
    return offset % INSTRUCTION_SIZE == 0 && *ret < code_of(mapping->code)->length;
}

static inline const struct vm_mapping *vm_find_mapping(const struct vm *vm)
{
    const GArray *mappings = vm->history.mappings;
    for (size_t i = mappings->len; i-- > 0;) {
        const struct vm_mapping *mapping = &g_array_index(mappings, struct vm_mapping, i);
        if (mapping->depth != vm->history.frames->len)
            break;
        if (vm->now.reg[REG_PC] - mapping->address < mapping->size)
            return mapping;
    }
    return NULL;
}
