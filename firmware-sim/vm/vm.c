// A VM's lifetime, and what can be read from it and written to it between runs.
#include <inttypes.h>

#include "common/bytes.h"
#include "firmware-sim/vm/code.h"
#include "firmware-sim/vm/ops.h"
#include "firmware-sim/vm/profile.h"
#include "firmware-sim/vm/reuse.h"

// forc test leaves the prelude at the first of these: the start of the entry function's frame, or
// the load of a method's selector under the old encoding.
static const uint32_t prelude_ends[] = {0x1aec5000, 0x5d406049};

static bool mark_entry(struct vm *vm, GError **error)
{
    uint64_t entry = vm->inputs.entry;
    if (entry % INSTRUCTION_SIZE || entry >= tx_bytes_size(vm->tx->script))
        return error_fail(error, "the script has no instruction at entry %" PRIu64, entry);
    struct translated_code *script = code_of(vm_find_code(vm, VM_CODE_SCRIPT, NULL, 0));
    for (uint64_t offset = 0; offset < script->length * INSTRUCTION_SIZE;
         offset += INSTRUCTION_SIZE) {
        uint32_t word = load_be32(script->public.bytes + offset);
        if (word == prelude_ends[0] || word == prelude_ends[1]) {
            vm->entry_mark = vm->tx_address + vm->layout.script + offset;
            code_change_traps(script, offset, offset + 1, TRAP_ENTRY_MARK, 0);
            return true;
        }
    }
    return error_fail(error, "the script has no test prelude");
}

struct vm *vm_create(const struct vm_inputs *inputs, GError **error)
{
    if (inputs->tx->kind != TX_SCRIPT)
        return error_null(error, "only a script transaction can be run");
    g_autoptr(vm) vm = reuse_take_memory(inputs->reuse, error);
    if (!vm)
        return NULL;
    vm->inputs = *inputs;
    vm->chain = *inputs->chain;
    vm_choose_rules(vm);
    vm->tx = tx_copy(inputs->tx);
    tx_clear_malleable(vm->tx);
    vm->tx_bytes = tx_encode(vm->tx, &vm->layout);
    vm->tx_id = tx_id(vm->tx, vm->chain.chain_id);
    vm->tx_address = FREE_BALANCES_ADDRESS + FREE_BALANCE_SIZE * vm->chain.max_inputs + 8;
    vm->initial_balances = g_array_new(FALSE, FALSE, sizeof(struct free_balance));
    vm->now.reg[REG_HP] = FUEL_MEMORY_SIZE;
    vm_history_init(&vm->history);
    reuse_take_receipts(inputs->reuse, &vm->history);
    vm_codes_init(vm);

    if (!vm_validate(vm, error)) {
        g_prefix_error(error, "invalid transaction: ");
        return NULL;
    }
    if (inputs->has_entry && !mark_entry(vm, error))
        return NULL;
    vm_start_from(vm, 0);
    return g_steal_pointer(&vm);
}

void vm_destroy(struct vm *vm)
{
    if (!vm)
        return;
    vm_codes_clear(vm);
    if (!profile_is_shared(vm->profile))
        vm_profile_destroy(vm->profile);
    reuse_keep_receipts(vm->inputs.reuse, &vm->history);
    vm_history_clear(&vm->history);
    g_array_unref(vm->initial_balances);
    tx_layout_clear(&vm->layout);
    g_bytes_unref(vm->tx_bytes);
    tx_destroy(vm->tx);
    reuse_keep_memory(vm->inputs.reuse, vm);
}

uint64_t vm_steps(const struct vm *vm)
{
    return vm->now.steps;
}

bool vm_has_ended(const struct vm *vm)
{
    return vm->now.phase == PHASE_ENDED;
}

const uint8_t *vm_printed(const struct vm *vm, size_t *size_ret)
{
    *size_ret = vm->printed_size;
    return vm->memory + vm->printed_address;
}

size_t vm_receipt_count(const struct vm *vm)
{
    return vm->history.receipts->len;
}

const struct receipt *vm_receipt(const struct vm *vm, size_t index)
{
    return &g_array_index(vm->history.receipts, struct receipt, index);
}

size_t vm_verdict_count(const struct vm *vm)
{
    return vm->history.verdicts->len;
}

const struct vm_verdict *vm_verdict(const struct vm *vm, size_t index)
{
    return &g_array_index(vm->history.verdicts, struct vm_verdict, index);
}

bool vm_script_ran(const struct vm *vm)
{
    return vm->now.script_ran;
}

bool vm_succeeded(const struct vm *vm)
{
    return vm->now.succeeded;
}

uint64_t vm_script_steps(const struct vm *vm)
{
    return vm->now.script_ran ? vm->now.steps - vm->now.steps_before_script : 0;
}

const struct tx *vm_transaction(const struct vm *vm)
{
    return vm->tx;
}

const uint64_t *vm_registers(const struct vm *vm)
{
    return vm->now.reg;
}

const uint64_t *vm_final_registers(const struct vm *vm)
{
    return vm->now.final_registers;
}

const struct vm_failure *vm_failure(const struct vm *vm)
{
    return vm->now.failing ? &vm->now.failure.cause : NULL;
}

size_t vm_call_depth(const struct vm *vm)
{
    return vm->history.frames->len;
}

const uint8_t *vm_read_memory(const struct vm *vm, uint64_t address, uint64_t size)
{
    return vm_can_read(vm, address, size) ? vm->memory + address : NULL;
}

static bool keeps_invariants(const uint64_t *reg, unsigned number, uint64_t value)
{
    switch (number) {
    case REG_ZERO:
    case REG_ONE:
    case REG_SSP:
    case REG_FP:
    case REG_HP:
    case REG_IS:
        return false;
    case REG_SP:
        return value >= reg[REG_SSP] && value <= reg[REG_HP];
    case REG_CGAS:
        return value <= reg[REG_GGAS];
    case REG_GGAS:
        return value >= reg[REG_CGAS];
    default:
        return number < REG_COUNT;
    }
}

bool vm_write_register(struct vm *vm, unsigned number, uint64_t value)
{
    if (!keeps_invariants(vm->now.reg, number, value))
        return false;
    vm->now.reg[number] = value;
    vm_note_stack_top(vm);
    return true;
}

bool vm_write_memory(struct vm *vm, uint64_t address, const uint8_t *bytes, size_t size)
{
    if (!vm_can_read(vm, address, size))
        return false;
    memmove(vm->memory + address, bytes, size);
    for (size_t i = 0; i < vm_mapping_count(vm); i++) {
        struct vm_mapping *mapping = &g_array_index(vm->history.mappings, struct vm_mapping, i);
        mapping->patched |=
            address < mapping->address + mapping->size && address + size > mapping->address;
    }
    return true;
}
