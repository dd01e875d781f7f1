// An explanation in the making, and what all its parts need.
#pragma once

#include <inttypes.h>

#include "host/engine/examine.h"

struct inquiry {
    struct session *session;
    struct arena *arena; // for what is needed only on the way
    // These three stay those of the failure, also on a detour.
    const struct link_stop *stop;
    const struct stack *stack;
    struct instruction instruction; // zero if the word at $pc is none

    // These become the members of a struct failure.
    const char *id;
    const char *place;
    GString *summary;
    GString *detail;
};

// Appends to the summary.
void inquiry_say(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
void inquiry_add_detail(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);

// False unless all of it is there.
bool inquiry_read(const struct inquiry *inquiry, uint64_t address, void *bytes_ret, size_t size);

// An id or a key with its 0x.
const char *inquiry_hex(const struct inquiry *inquiry, const struct b256 *id);

// The big-endian number of that size at the address, in decimal. NULL if no memory is there.
const char *inquiry_wide_number(const struct inquiry *inquiry, uint64_t address, size_t size);

// In the immediate of an instruction on wide numbers: the register points at the number.
enum { WIDE_LEFT_IS_INDIRECT = 1 << 4, WIDE_RIGHT_IS_INDIRECT = 1 << 5 };

// The instruction's operands from 0 for A: registers' values, and then the immediate.
uint64_t instruction_operand(struct instruction instruction, const uint64_t *registers,
                             unsigned index);

static inline uint64_t inquiry_operand(const struct inquiry *inquiry, unsigned index)
{
    return instruction_operand(inquiry->instruction, inquiry->stop->registers, index);
}

// `src/main.sw:84`, of the innermost frame that is the user's. NULL if that is not known.
const char *inquiry_user_place(const struct inquiry *inquiry, const struct stack *stack);

// How many frames of library code lie on top of the stack, within one contract call.
size_t stack_library_depth(const struct stack *stack);

// The function of the standard library that the user's code called, if the failure lies in one.
const struct frame *stack_library_entry(const struct stack *stack);
