// The Fuel VM: runs one script transaction, first its predicates and then its script.
// A debugger adds vm_debug.h. A VM belongs to one thread and shares only its inputs.
#pragma once

#include "common/panic.h"
#include "common/tx/block.h"
#include "common/tx/chain.h"
#include "common/tx/receipt.h"
#include "common/tx/state.h"
#include "common/tx/tx.h"

struct vm;
struct vm_reuse;

// Where state comes from that the inputs do not hold.
struct vm_supplier {
    // Adds it to the inputs' state or block, or returns false.
    bool (*supply)(struct vm_supplier *supplier, const struct state_key *key);
    char *refusal;      // why it last returned false, or NULL
    uint64_t questions; // counted by the VM
};

enum vm_predicates {
    VM_PREDICATES_DECIDE, // the script runs only if all hold
    VM_PREDICATES_ADVISE, // they run, and then the script does in any case
    VM_PREDICATES_SKIP,
};

// What one VM leaves to the next, which saves a short transaction most of its time: its memory, and
// the code that it has translated. VMs that share one must have the same chain and thread.
struct vm_reuse *vm_reuse_create(void);
void vm_reuse_destroy(struct vm_reuse *reuse);
AUTOPTR(vm_reuse, vm_reuse_destroy)

// What the pointers lead to must outlive the VM, and only the supplier may change it meanwhile.
struct vm_inputs {
    const struct tx *tx;
    const struct chain_config *chain;
    const struct chain_state *state;
    const struct block_context *block;
    bool has_entry;
    uint64_t entry;           // the byte offset of the unit test to enter, as forc test does
    bool estimate_predicates; // give each the most gas allowed, and let it leave some unused

    struct vm_supplier *supplier; // or NULL
    struct vm_reuse *reuse;       // or NULL
    // Nodes differ in these.
    enum vm_predicates predicates;
    bool any_contract;      // one that is not among the inputs can be used too, as in a dry run
    uint64_t ecal_error_pc; // the ECAL at this address panics; 0 for none

    uint64_t gas; // for the script, in place of its own limit, which it still reads; or 0
};

// Checks the transaction and stops before its first instruction. With nothing to run, the VM has
// ended already.
struct vm *vm_create(const struct vm_inputs *inputs, GError **error);
void vm_destroy(struct vm *vm);
AUTOPTR(vm, vm_destroy)

// Why vm_run() returned. Several can hold at once. All but LIMIT, TRAP and FAILURE describe the
// instruction that has just run, and the VM then stands before the next one.
enum vm_event {
    VM_EVENT_LIMIT = 1 << 0,   // vm_steps() has reached `until`
    VM_EVENT_TRAP = 1 << 1,    // the next instruction has a trap
    VM_EVENT_WATCH = 1 << 2,   // watched memory or a watched slot was written
    VM_EVENT_END = 1 << 3,     // the outcome is complete
    VM_EVENT_RECEIPT = 1 << 4, // there are new receipts
    VM_EVENT_ENTER = 1 << 5,   // a called contract, the next predicate or the script begins
    VM_EVENT_LEAVE = 1 << 6,   // a contract has returned to its caller
    VM_EVENT_LOAD = 1 << 7,    // LDC has added a mapping
    VM_EVENT_PRINT = 1 << 8,   // ECAL has printed: see vm_printed()
    VM_EVENT_LOG = 1 << 9,     // the new receipt is a log
    // The instruction at $pc reverts, panics or makes its predicate fail: see vm_failure().
    // Registers and vm_steps() are as they were before it. The next vm_run() completes it.
    VM_EVENT_FAILURE = 1 << 10,
    VM_EVENT_ASKED = 1 << 11, // the instruction has waited for the supplier
};

#define VM_NO_LIMIT UINT64_MAX

// Runs until vm_steps() is `until` or something happens, and returns the enum vm_event bits.
// LIMIT, TRAP, WATCH and END always stop the run, the others only when they are in `stop_on`; but
// all that hold are reported. A trap on the instruction at which the run starts is passed over,
// so each arrival at a trap is reported exactly once, however the run is cut into calls.
unsigned vm_run(struct vm *vm, uint64_t until, unsigned stop_on);

// Instructions run so far, those of predicates included. This number names a moment of the run.
uint64_t vm_steps(const struct vm *vm);
bool vm_has_ended(const struct vm *vm);

// The text of the latest VM_EVENT_PRINT, valid until the VM next runs.
const uint8_t *vm_printed(const struct vm *vm, size_t *size_ret);

// The receipts so far.
size_t vm_receipt_count(const struct vm *vm);
const struct receipt *vm_receipt(const struct vm *vm, size_t index);

struct vm_verdict {
    size_t input;
    uint64_t gas_used;
    const char *error; // NULL, "InvalidOwner", "GasMismatch" or the name of a panic reason
};

// The predicates that have finished so far.
size_t vm_verdict_count(const struct vm *vm);
const struct vm_verdict *vm_verdict(const struct vm *vm, size_t index);

// The rest is for a VM that has ended.

struct vm_slot_change {
    struct b256 contract, key;
    GBytes *before, *after; // borrowed; NULL if unset
};

// Whether the predicates held, so that the script ran; and whether it also returned.
bool vm_script_ran(const struct vm *vm);
bool vm_succeeded(const struct vm *vm);
uint64_t vm_script_steps(const struct vm *vm);

// What the program needed and could not be given, or NULL. It then ended with PANIC_NOT_RECORDED,
// which says nothing about what it does on the chain.
const struct state_key *vm_lacked(const struct vm *vm);

// The asset of which the script itself tried to spend more than its inputs brought, or NULL.
const struct b256 *vm_short_of(const struct vm *vm);

// The transaction with its final outputs.
const struct tx *vm_transaction(const struct vm *vm);

const struct block_context *vm_block(const struct vm *vm);

// A new array of struct vm_slot_change, by contract and key. Empty unless the script succeeded.
GArray *vm_slot_changes(const struct vm *vm);

struct vm_balance_change {
    struct b256 contract, asset;
    bool exists; // an entry of 0 differs from none in what a transfer costs
    uint64_t amount;
};

// The same for the contracts' balances: struct vm_balance_change.
GArray *vm_balance_changes(const struct vm *vm);

// Writes the slots and balances that a successful script changed into `state`. If that is the
// VM's own input, the VM can only be destroyed afterwards.
void vm_commit(const struct vm *vm, struct chain_state *state);
