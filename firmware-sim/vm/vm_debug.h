// What a debugger can see and change in a stopped VM. Nothing here alters the outcome, except the
// three vm_write_* calls. Traps and watches cost nothing until they are hit.
#pragma once

#include "common/opcode.h"
#include "firmware-sim/vm/vm.h"

// State

// All REG_COUNT registers, current whenever vm_run() is not running. The pointer never changes.
const uint64_t *vm_registers(const struct vm *vm);

// The registers as the latest predicate left them.
const uint64_t *vm_final_registers(const struct vm *vm);

// NULL unless the range lies wholly in the stack (up to the highest $sp so far) or in the heap.
const uint8_t *vm_read_memory(const struct vm *vm, uint64_t address, uint64_t size);

// Whether its present value is known, after asking the supplier if need be. If not, the two reads
// below mean nothing, and vm_why_unknown() may give a reason.
bool vm_knows(const struct vm *vm, const struct state_key *key);
const char *vm_why_unknown(const struct vm *vm);
uint64_t vm_questions(const struct vm *vm); // how often the supplier has been asked

// The slot's present value, borrowed until the VM next runs; NULL if it is unset.
GBytes *vm_read_slot(const struct vm *vm, const struct b256 *contract, const struct b256 *key);
uint64_t vm_read_balance(const struct vm *vm, const struct b256 *contract,
                         const struct b256 *asset);

// Refuses $zero, $one, $ssp, $fp, $hp and $is, an $sp outside $ssp to $hp, and $cgas above $ggas.
bool vm_write_register(struct vm *vm, unsigned number, uint64_t value);

// Any range that can be read, whoever owns it. Triggers no watch.
bool vm_write_memory(struct vm *vm, uint64_t address, const uint8_t *bytes, size_t size);

// Takes its own reference; NULL unsets the slot. Costs no gas and leaves a cold slot cold.
void vm_write_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key,
                   GBytes *value);

enum vm_failure_kind { VM_FAILURE_REVERT, VM_FAILURE_PANIC, VM_FAILURE_GAS_MISMATCH };

struct vm_failure {
    enum vm_failure_kind kind;
    uint64_t revert_code;
    enum panic_reason reason; // PANIC_PREDICATE_RETURNED_NON_ONE at the RET of such a predicate
};

// NULL unless the VM stands at a VM_EVENT_FAILURE.
const struct vm_failure *vm_failure(const struct vm *vm);

// Code

enum vm_code_kind {
    VM_CODE_SCRIPT,
    VM_CODE_PREDICATE,
    VM_CODE_CONTRACT,
    VM_CODE_BLOB,
    VM_CODE_MEMORY, // copied by LDC from memory, or joined from the blobs of one program
};

// One piece of code, wherever and however often it is mapped. It lives as long as the VM, and
// keeps its number and its traps across vm_restore().
struct vm_code {
    uint32_t number; // from 0, in order of first use or lookup
    enum vm_code_kind kind;
    struct b256 id; // contract id, blob id, hash of the copied bytes; else zeros
    size_t input;   // of a predicate; else 0
    const uint8_t *bytes;
    size_t size;
};

size_t vm_code_count(const struct vm *vm);
struct vm_code *vm_code(const struct vm *vm, size_t number);

// Finds code that has not run yet too, except VM_CODE_MEMORY. NULL if there is no such code.
// `id` may be NULL for the script and a predicate.
struct vm_code *vm_find_code(struct vm *vm, enum vm_code_kind kind, const struct b256 *id,
                             size_t input);

// `size` bytes of the code, from its byte `offset` on, lie in memory at `address`.
struct vm_mapping {
    struct vm_code *code;
    uint64_t address, offset, size;
    size_t depth; // the vm_call_depth() of the context that it belongs to
    bool loaded;  // by LDC, and so not the context's own code
    bool patched; // by vm_write_memory(), so that memory may differ from the code
};

// The mappings of all live contexts, by address: the newest is the last.
size_t vm_mapping_count(const struct vm *vm);
const struct vm_mapping *vm_mapping(const struct vm *vm, size_t index);

// NULL if $pc is in none, as when script data is run.
const struct vm_mapping *vm_current_mapping(const struct vm *vm);

// After VM_EVENT_ENTER into a contract: the name of the method, for the caller to free; or NULL.
char *vm_called_method(const struct vm *vm);

// The number of contract calls in progress.
size_t vm_call_depth(const struct vm *vm);

// Traps. Each instruction has eight flags for the caller to use as it likes, and traps while any is
// set. Ranges are byte offsets into the code, `end` excluded, and are clipped to it. The time taken
// follows the length of the range.

void vm_add_traps(struct vm_code *code, uint64_t start, uint64_t end, uint8_t flags);
void vm_remove_traps(struct vm_code *code, uint64_t start, uint64_t end, uint8_t flags);

// Watches. A write counts whether or not it changes the value, and so does the clearing of a slot.

enum { VM_WATCH_COUNT = 32 };

// Each sets watch `number`, which is below VM_WATCH_COUNT.
void vm_watch_memory(struct vm *vm, unsigned number, uint64_t address, uint64_t size);
void vm_watch_slot(struct vm *vm, unsigned number, const struct b256 *contract,
                   const struct b256 *key);
void vm_watch_storage(struct vm *vm, unsigned number); // all of it
void vm_unwatch(struct vm *vm, unsigned number);

// After VM_EVENT_WATCH: a bit for each watch that was hit, and the $pc of the instruction.
uint32_t vm_watch_hits(const struct vm *vm, uint64_t *pc_ret);

// Checkpoints hold a whole moment but for traps, watches and the profile. Any of a VM's checkpoints
// can be restored, in any order and repeatedly. Their cost follows the memory and slots in use.

struct vm_checkpoint;

struct vm_checkpoint *vm_checkpoint_create(const struct vm *vm);
void vm_checkpoint_destroy(struct vm_checkpoint *checkpoint);
size_t vm_checkpoint_size(const struct vm_checkpoint *checkpoint); // about, in bytes
size_t vm_next_checkpoint_size(const struct vm *vm);               // of one made now
void vm_restore(struct vm *vm, const struct vm_checkpoint *checkpoint);

// Profile: exact counts and gas per calling context and instruction.

#define VM_NO_CODE UINT32_MAX

// Past this many contexts, a call from a new site is counted in its caller's.
enum { VM_PROFILE_CONTEXT_LIMIT = 1 << 18 };

// A chain of call sites. A CALL, or a JAL that links, enters a child context; a contract's return,
// or a JAL to a pending link address, leaves it. Context 0 is the root, and its own parent.
struct vm_profile_context {
    uint32_t parent;       // always a lower number
    uint32_t code, offset; // the call site: the number of its code, and its byte offset
};

struct vm_profile_row {
    uint32_t context;
    uint32_t code, offset; // outside any mapping: VM_NO_CODE and the address
    uint32_t more;         // so many instructions after it have the same figures
    uint64_t count, gas;
    uint64_t taken; // how often a conditional jump was taken
};

struct vm_profile_call {
    const struct vm_code *contract;
    uint32_t code;      // the number of that which answers: behind a proxy, what it loaded last
    const char *method; // NULL if the caller named none
    uint64_t gas;       // with that of the calls under it
    bool has_returned;
};

// Forgets any earlier profile and counts from here on; or stops counting and forgets.
void vm_set_profiling(struct vm *vm, bool on);

// A profile that VMs add to, one after another. They must all have the same chain, and a vm_reuse
// that no others have. It numbers the codes itself, by their bytes.
struct profiler *vm_profile_create(void);
void vm_profile_destroy(struct profiler *profile);
void vm_share_profile(struct vm *vm, struct profiler *profile); // before the VM first runs

// Code that is given as `source` from now on is counted as `other`, which has its instructions.
// Both must outlive the profile.
void vm_profile_alias(struct profiler *profile, GBytes *source, GBytes *other);

// Of the VM's shared profile: the first code that was seen with those bytes, or NULL past the last.
const struct vm_code *vm_profile_code(const struct vm *vm, uint32_t number);
uint32_t vm_profile_number(const struct vm_code *code); // of one of a VM's own codes

// A new array of this VM's contract calls, in order, which refers to the VM and its profile.
GArray *vm_profile_calls(const struct vm *vm);

// The running context, and how many there are.
uint32_t vm_profile_context(const struct vm *vm);
size_t vm_profile_context_count(const struct vm *vm);

// New arrays of the two structs above. Rows are sorted by context, code and offset.
void vm_profile(const struct vm *vm, GArray **contexts_ret, GArray **rows_ret);
// The same, but with far fewer rows: only here is `more` other than 0.
void vm_profile_joined(const struct vm *vm, GArray **contexts_ret, GArray **rows_ret);
