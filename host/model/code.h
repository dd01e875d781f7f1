// What forc's bytecode says about itself: its layout, its identity, and where its calls lead.
#pragma once

#include "common/opcode.h"
#include "host/model/model.h"

// The registers that forc gives a fixed job.
enum forc_register {
    FORC_LAST_SAVED = 52, // a callee keeps r16 to this one, and FORC_LOCALS, as they were
    FORC_ARGUMENT_0 = 58, // the next five count down from it
    FORC_LOCALS = 59,
    FORC_SCRATCH = 60,
    FORC_RETURN_VALUE = 61,
    FORC_RETURN_ADDRESS = 62,
    FORC_DATA_SECTION = 63,
};

enum { CODE_PRELUDE_SIZE = 32 }; // enough of a program for code_hashed_size

// How many bytes the code hash covers, by the first `size` bytes of a program: up to the
// configurables, or before forc 0.66.3 up to the data section. 0 if there is no prelude of forc's.
uint64_t code_hashed_size(const uint8_t *code, size_t size);

// SHA-256 of those bytes, which is also the program's blob id. So it is the same whatever the
// configurables hold, for a blob that lacks them, and for a copy padded with zeros.
// With no prelude, it covers all but the zeros at the end.
void code_hash(const uint8_t *code, size_t size, uint8_t hash_ret[MODEL_HASH_SIZE]);

bool model_matches_code(const struct model *model, const uint8_t *code, size_t size);

// False outside the instructions, and for a word that is none.
bool model_instruction_at(const struct model *model, uint64_t address, struct instruction *ret);

// Where the local call at `address` leads, however far. False if there is no such call.
bool model_call_target(const struct model *model, uint32_t address, uint32_t *target_ret);
