// What forc's bytecode says about itself: its layout, its identity, and where its calls lead.
#pragma once

#include "common/opcode.h"
#include "host/model/conventions.h"
#include "host/model/model.h"

enum { CODE_PRELUDE_SIZE = 32 }; // enough of a program for code_hashed_size

// How many bytes the code hash covers, by the first `size` bytes of a program: up to the
// configurables, or before forc 0.66.3 up to the data section. 0 if there is no prelude of forc's.
uint64_t code_hashed_size(const uint8_t *code, size_t size);

// Where the data section starts. With no prelude, any of the bytes may be instructions.
size_t code_instructions_end(const uint8_t *code, size_t size);

// SHA-256 of those bytes, which is also the program's blob id. So it is the same whatever the
// configurables hold, for a blob that lacks them, and for a copy padded with zeros.
// With no prelude, it covers all but the zeros at the end.
void code_hash(const uint8_t *code, size_t size, uint8_t hash_ret[MODEL_HASH_SIZE]);

bool model_matches_code(const struct model *model, const uint8_t *code, size_t size);

// Its prelude, and the way of its first call.
struct forc_signs code_signs(const uint8_t *code, size_t size);

// For code that has no object: the last period that fits those signs.
const struct conventions *code_conventions(const uint8_t *code, size_t size);

// Whether the instruction at `address` is the jump of a local call.
bool code_is_call(const struct conventions *conventions, const uint8_t *code, size_t size,
                  uint64_t address);

// Where the jump at `address` leads, also if the instruction before it loads its distance. False if
// it is no jump, or if only a run can tell.
bool code_jump_target(const struct conventions *conventions, const uint8_t *code, size_t size,
                      uint64_t address, uint64_t *target_ret);

// Whether it is the jump back from a local call.
bool instruction_is_return(const struct conventions *conventions, struct instruction instruction);

// The address in memory of the call that left `value` in the register for return addresses.
uint64_t call_of_return_address(const struct conventions *conventions, uint64_t value,
                                uint64_t instruction_start);

// False outside the instructions, and for a word that is none.
bool model_instruction_at(const struct model *model, uint64_t address, struct instruction *ret);

// Whether the instruction at `address` is a contract call, or the jump of a local call.
bool model_is_call(const struct model *model, uint64_t address);

// As code_jump_target.
bool model_jump_target(const struct model *model, uint64_t address, uint64_t *target_ret);

// Where the local call at `address` leads, however far. False if there is no such call.
bool model_call_target(const struct model *model, uint32_t address, uint32_t *target_ret);
