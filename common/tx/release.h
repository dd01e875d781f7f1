// The releases of fuel-vm, and how their rules differ.
#pragma once

#include "common/error.h"
#include "common/opcode.h"
#include "common/panic.h"
#include "common/tx/gas_items.h"

// Changes of behaviour. A rule holds from the release that brought it on.
enum vm_rule {
    RULE_LDC_PADS_WITH_ZEROS = 1 << 0, // from memory; before, with the bytes that follow there
    RULE_EXPIRATION_POLICY = 1 << 1,
    RULE_ZERO_MOVES_NOTHING = 1 << 2, // CALL and SMO with no coins touch no balance entry
    RULE_ECAL_IN_PREDICATES = 1 << 3,
    RULE_OWNER_POLICY = 1 << 4,
    RULE_SIZED_SLOTS = 1 << 5,       // slots have any length, and cost by it and by being warm
    RULE_LATE_DECODING = 1 << 6,     // a predicate's ban on an opcode comes before its unused bits
    RULE_SUPPLY_DROPS_ZERO = 1 << 7, // MINT and BURN leave no new balance entry of 0
    RULE_UNIQUE_NONCES = 1 << 8, // before, two messages could share one if they differed otherwise
};

// The instructions with that opcode whose immediate is in the range.
struct instruction_range {
    uint8_t opcode;
    uint32_t first, last;
};

// Releases are the elements of one array, so a later one has a greater address.
struct vm_release {
    const char *name;             // "0.58" for the last patches of 0.58, "0.58.1" for those up to 1
    unsigned gas_version;         // of the newest gas table that it reads
    enum test_prices test_prices; // of the forc test that ran on it
    unsigned first_node;          // N of the first fuel-core 0.N on it; 0 if there was none
    unsigned first_transition;    // that node's stateTransitionBytecodeVersion
    unsigned new_rules;
    struct instruction_range new_instructions[10]; // up to one with the opcode 0
};

const struct vm_release *vm_release_oldest(void);
const struct vm_release *vm_release_latest(void);

// Takes "0.59", and "0.59.2" for the same.
const struct vm_release *vm_release_named(const char *name, GError **error);

// The one inside a fuel-core of that version, such as "0.47.1", or inside the executor that a
// block's stateTransitionBytecodeVersion names. NULL if that is older than all that are known;
// the latest if it is newer.
const struct vm_release *vm_release_of_node(const char *version);
const struct vm_release *vm_release_of_transition(uint64_t version);

// The last release in a node for which that version of the gas table was the newest. Tables that
// are older than all count as the oldest.
const struct vm_release *vm_release_of_gas_table(unsigned version);

// The first release that has the instruction. The oldest for an instruction that none has.
const struct vm_release *vm_release_of_instruction(struct instruction instruction);

// The release that runs what was compiled for `compiled_for` under a gas table of that version:
// the nearest one that reads the table and finds the prices of storage in it.
const struct vm_release *vm_release_to_run(const struct vm_release *compiled_for,
                                           unsigned gas_version);

// The first release that has all of these enum vm_rule bits.
const struct vm_release *vm_release_of_rules(unsigned rules);

// The enum vm_rule bits that hold in the release.
unsigned vm_release_rules(const struct vm_release *release);

// Whether a panic at that instruction says only that the chain lacks it or its price, and nothing
// about the program.
bool vm_panic_is_lack(unsigned reason, uint32_t word);
