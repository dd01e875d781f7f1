// The inside of the VM, shared by the files of this directory.
#pragma once

#include "common/vm_memory.h"
#include "firmware-sim/vm/vm_debug.h"

// Returns from an instruction's handler if `step` panics.
#define TRY(step)                                                                                  \
    do {                                                                                           \
        enum panic_reason reason_ = (step);                                                        \
        if (reason_ != PANIC_NONE)                                                                 \
            return reason_;                                                                        \
    } while (0)

// GLib's versions of these hide the condition behind a variable, and gcc then loses the hint.
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { FLAG_UNSAFE_MATH = 1, FLAG_WRAPPING = 2 };

enum vm_phase { PHASE_PREDICATE, PHASE_SCRIPT, PHASE_ENDED };

struct call_frame {
    uint64_t saved[REG_COUNT];
    struct b256 contract;
};

struct free_balance {
    struct b256 asset;
    uint64_t amount;
};

// A failure that has been reported and not yet completed, with the gas that it leaves.
struct pending_failure {
    struct vm_failure cause;
    uint32_t word;
    bool is_step;         // false for a failed fetch
    struct b256 contract; // that is not among the inputs
    uint64_t ggas, cgas;
};

// The part of a moment that can be copied by assignment.
struct moment {
    // Always $ssp <= $sp <= stack_high <= $hp <= heap_end <= FUEL_MEMORY_SIZE, and the bytes from
    // stack_high to $hp are zero or stale.
    uint64_t reg[REG_COUNT];
    uint64_t stack_high;
    uint64_t heap_end; // of the part that the running context owns
    uint64_t steps, steps_before_script;
    enum vm_phase phase;
    size_t predicate;                    // the input being verified
    uint64_t gas_given;                  // to that predicate, or to the script
    uint64_t final_registers[REG_COUNT]; // of the latest predicate
    bool rejected;                       // by a predicate
    bool entry_pending, script_ran, succeeded;
    bool returned, failing; // the two ends of a predicate or the script
    struct pending_failure failure;
    int64_t slots_gained; // how many more are set than in the chain's state
    bool lacks;
    struct state_key lacking;
    bool is_short; // the script has tried to spend more of `short_asset` than it has
    struct b256 short_asset;
};

// The rest of a moment, memory aside.
struct vm_history {
    GArray *frames;   // struct call_frame
    GArray *mappings; // struct vm_mapping
    GArray *receipts;
    GArray *verdicts;
    struct ledger *slots, *balances;
};

struct vm_watch_range {
    uint64_t start, end;
    struct b256 contract, key;
    bool is_any_slot;
};

struct vm_watch_list {
    uint64_t start, end; // around all watched memory
    uint32_t memory_mask, slot_mask, hits;
    uint64_t hit_pc;
    struct vm_watch_range list[VM_WATCH_COUNT];
};

struct vm {
    struct moment now;
    struct vm_history history;
    struct vm_watch_list watches;

    // What an earlier VM has left between the stack and the heap. It is zeroed as they grow into
    // it.
    uint64_t stale_start, stale_end;

    // Of the instruction being run.
    uint64_t next_pc;
    unsigned events;
    bool has_jumped; // the fast path left after a jump, and not before an op that it cannot run
    uint64_t printed_address, printed_size;

    struct vm_inputs inputs;
    struct chain_config chain;
    unsigned rules;       // the enum vm_rule bits of the chain's release
    bool grew_later[256]; // by opcode: a later release brought it, or more forms of it
    struct tx *tx;        // as the program sees it
    GBytes *tx_bytes;
    struct tx_layout layout;
    struct b256 tx_id;
    uint64_t tx_address;
    GArray *initial_balances;  // struct free_balance, by asset
    uint64_t retryable_amount; // the part of the base asset that messages with data bring
    uint64_t entry_mark;       // the address at which to leave for the unit test

    GPtrArray *codes;
    GHashTable *codes_by_id;
    struct vm_code *last_stored_code; // saves most lookups
    size_t copied_code_size;
    struct profiler *profile;

    _Alignas(64) uint8_t memory[];
};

// An instruction's operands: the registers' values, followed by the immediate if it has one.
// That makes ADDI the same as ADD, MCPI the same as MCP, and so on.
struct operands {
    union {
        struct {
            uint64_t a, b, c, d;
        };
        uint64_t value[4];
    };
    struct instruction instruction;
};

static inline bool vm_follows(const struct vm *vm, enum vm_rule rule)
{
    return vm->rules & rule;
}

static inline enum panic_reason vm_charge(struct vm *vm, uint64_t gas)
{
    uint64_t *reg = vm->now.reg;
    uint64_t paid = MIN(gas, reg[REG_CGAS]);
    reg[REG_CGAS] -= paid;
    reg[REG_GGAS] -= paid;
    return paid == gas ? PANIC_NONE : PANIC_OUT_OF_GAS;
}

static inline enum panic_reason vm_charge_item(struct vm *vm, enum gas_item item, uint64_t units)
{
    const struct gas_cost *cost = &vm->chain.gas[item];
    return cost->undefined ? PANIC_GAS_COST_NOT_DEFINED : vm_charge(vm, gas_total(cost, units));
}

// For the instructions that pay their base first and the rest once they know the size.
static inline enum panic_reason vm_charge_size(struct vm *vm, enum gas_item item, uint64_t units)
{
    return vm_charge(vm, gas_for_units(&vm->chain.gas[item], units));
}

// For what the chain's state grows by.
static inline enum panic_reason vm_charge_new_bytes(struct vm *vm, uint64_t size)
{
    return vm_charge(vm, saturating_multiply(size, vm->chain.gas[GAS_NEW_STORAGE_PER_BYTE].base));
}

static inline enum panic_reason check_destination(unsigned number)
{
    return number >= REG_FIRST_WRITABLE ? PANIC_NONE : PANIC_RESERVED_REGISTER_NOT_WRITABLE;
}

static inline enum panic_reason vm_set_result(struct vm *vm, unsigned number, uint64_t value)
{
    TRY(check_destination(number));
    vm->now.reg[number] = value;
    return PANIC_NONE;
}

// NULL outside a contract.
static inline struct call_frame *vm_frame(const struct vm *vm)
{
    GArray *frames = vm->history.frames;
    return frames->len ? &g_array_index(frames, struct call_frame, frames->len - 1) : NULL;
}

// context.c

// Starts the first predicate at or after `input`, or else the script, or else ends the run.
void vm_start_from(struct vm *vm, size_t input);
void vm_complete_return(struct vm *vm);

// Moves $pc to the unit test if it has reached the mark, and says whether it has.
bool vm_enter_test(struct vm *vm);

// Makes the running instruction, which does not panic, the end of its predicate or script.
void vm_fail(struct vm *vm, struct vm_failure cause);
void vm_complete_failure(struct vm *vm);

// A receipt of that kind with the running contract, $pc and $is.
struct receipt vm_new_receipt(const struct vm *vm, enum receipt_kind kind);
enum panic_reason vm_check_receipt_room(const struct vm *vm);
enum panic_reason vm_add_receipt(struct vm *vm, const struct receipt *receipt);

// The same, with a copy of the `len` bytes at `address` and their digest.
enum panic_reason vm_add_data_receipt(struct vm *vm, struct receipt *receipt, uint64_t address);

enum panic_reason vm_check_input_contract(struct vm *vm, const struct b256 *contract);

// unknown.c

enum panic_reason vm_need_key(struct vm *vm, const struct state_key *key);

// Comes before any use of what the chain holds. `key` is NULL for code and blobs.
static inline enum panic_reason vm_need(struct vm *vm, enum state_kind kind, const struct b256 *id,
                                        const struct b256 *key)
{
    if (LIKELY(!vm->inputs.state->absent))
        return PANIC_NONE;
    struct state_key name = {.kind = kind, .id = *id};
    if (key)
        name.key = *key;
    return vm_need_key(vm, &name);
}

// validate.c

// Also works out the initial balances.
bool vm_validate(struct vm *vm, GError **error);

// NULL if no input brings that asset.
struct free_balance *vm_initial_balance(const struct vm *vm, const struct b256 *asset);

// Where the script's memory has the present amount of one of the initial balances.
static inline uint64_t free_balance_address(const struct vm *vm, const struct free_balance *balance)
{
    const struct free_balance *first = &g_array_index(vm->initial_balances, struct free_balance, 0);
    return FREE_BALANCES_ADDRESS + FREE_BALANCE_SIZE * (uint64_t)(balance - first) +
           sizeof(balance->asset);
}

// checkpoint.c

void vm_history_init(struct vm_history *history);
void vm_history_clear(struct vm_history *history);

// watch.c

void vm_hit_memory_watches(struct vm *vm, uint64_t address, uint64_t size);
void vm_hit_slot_watches(struct vm *vm, const struct b256 *contract, const struct b256 *key);
