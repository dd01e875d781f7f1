// The releases of fuel-vm, and how their rules differ.
#pragma once

#include "common/error.h"
#include "common/opcode.h"
#include "common/tx/gas_items.h"

// Changes of behaviour. A rule holds from the release that brought it on.
enum vm_rule {
    RULE_EXPIRATION_POLICY = 1 << 0,
    RULE_ZERO_MOVES_NOTHING = 1 << 1, // an amount of 0 makes no balance entry, and pays for none
    RULE_ECAL_IN_PREDICATES = 1 << 2,
    RULE_OWNER_POLICY = 1 << 3,
    RULE_SIZED_SLOTS = 1 << 4, // slots have any length, and cost by it and by being warm
};

// The instructions with that opcode whose immediate is in the range.
struct instruction_range {
    uint8_t opcode;
    uint32_t first, last;
};

// Releases are the elements of one array, so a later one has a greater address.
struct vm_release {
    const char *name;             // "0.58"
    unsigned gas_version;         // of the newest gas table that it reads
    enum test_prices test_prices; // of the forc test that ran on it
    unsigned first_node;          // N of the first fuel-core 0.N on it; 0 if there was none
    unsigned first_transition;    // that node's stateTransitionBytecodeVersion
    unsigned new_rules;
    struct instruction_range new_instructions[10]; // up to one with the opcode 0
};

const struct vm_release *vm_release_oldest(void);
const struct vm_release *vm_release_latest(void);

// Takes "0.58", and "0.58.2" for the same.
const struct vm_release *vm_release_named(const char *name, GError **error);

// The one inside a fuel-core of that version, such as "0.47.1", or inside the executor that a
// block's stateTransitionBytecodeVersion names. NULL if that is older than all that are known;
// the latest if it is newer.
const struct vm_release *vm_release_of_node(const char *version);
const struct vm_release *vm_release_of_transition(uint64_t version);

// The last release for which that version of the gas table was the newest, or else the oldest.
const struct vm_release *vm_release_of_gas_table(unsigned version);

// The first release that has the instruction. The oldest for an instruction that none has.
const struct vm_release *vm_release_of_instruction(struct instruction instruction);

// The first release that has all of these enum vm_rule bits.
const struct vm_release *vm_release_of_rules(unsigned rules);

// The enum vm_rule bits that hold in the release.
unsigned vm_release_rules(const struct vm_release *release);
