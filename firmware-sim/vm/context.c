// The course of a transaction: how each predicate and the script begin and end, and the receipts.
#include "firmware-sim/vm/code.h"
#include "firmware-sim/vm/ops.h"
#include "firmware-sim/vm/profile.h"

// The last two are kept for a panic and the script's result.
enum { MAX_RECEIPTS = UINT16_MAX };

struct receipt vm_new_receipt(const struct vm *vm, enum receipt_kind kind)
{
    struct receipt receipt = {.kind = kind, .pc = vm->now.reg[REG_PC], .is = vm->now.reg[REG_IS]};
    if (vm_frame(vm))
        receipt.id = vm_frame(vm)->contract;
    return receipt;
}

enum panic_reason vm_check_receipt_room(const struct vm *vm)
{
    return vm->history.receipts->len < MAX_RECEIPTS - 2 ? PANIC_NONE : PANIC_TOO_MANY_RECEIPTS;
}

static void append_receipt(struct vm *vm, const struct receipt *receipt)
{
    g_array_append_vals(vm->history.receipts, receipt, 1);
    vm->events |= VM_EVENT_RECEIPT;
    if (receipt->kind == RECEIPT_LOG || receipt->kind == RECEIPT_LOG_DATA)
        vm->events |= VM_EVENT_LOG;
}

enum panic_reason vm_add_receipt(struct vm *vm, const struct receipt *receipt)
{
    TRY(vm_check_receipt_room(vm));
    append_receipt(vm, receipt);
    return PANIC_NONE;
}

enum panic_reason vm_add_data_receipt(struct vm *vm, struct receipt *receipt, uint64_t address)
{
    TRY(vm_check_read(vm, address, receipt->len));
    TRY(vm_check_receipt_room(vm));
    receipt->data = g_bytes_new(vm->memory + address, receipt->len);
    receipt->digest = b256_sha256(vm->memory + address, receipt->len);
    append_receipt(vm, receipt);
    return PANIC_NONE;
}

enum panic_reason vm_check_input_contract(struct vm *vm, const struct b256 *contract)
{
    for (size_t i = 0; i < vm->tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(vm->tx, i);
        if (input->kind == INPUT_CONTRACT && b256_equal(&input->contract_id, contract))
            return PANIC_NONE;
    }
    if (vm->inputs.any_contract)
        return PANIC_NONE;
    vm->now.failure.contract = *contract;
    return PANIC_CONTRACT_NOT_IN_INPUTS;
}

static void begin(struct vm *vm, struct vm_code *code, uint64_t address, uint64_t gas)
{
    vm_wipe(vm);
    uint64_t tx_size = g_bytes_get_size(vm->tx_bytes);
    if (vm->tx_address + tx_size > vm->stale_start)
        vm_zero_stale(vm, 0);
    memcpy(vm->memory, &vm->tx_id, sizeof(vm->tx_id));
    memcpy(vm->memory + BASE_ASSET_ADDRESS, &vm->chain.base_asset_id, sizeof(struct b256));
    store_big_endian(vm->memory + vm->tx_address - 8, tx_size, 8);
    memcpy(vm->memory + vm->tx_address, tx_bytes_data(vm->tx_bytes), tx_size);

    uint64_t *reg = vm->now.reg;
    memset(reg, 0, sizeof(vm->now.reg));
    reg[REG_ONE] = 1;
    reg[REG_PC] = reg[REG_IS] = address;
    reg[REG_SSP] = reg[REG_SP] = vm->now.stack_high = vm->tx_address + tx_size;
    reg[REG_HP] = vm->now.heap_end = FUEL_MEMORY_SIZE;
    reg[REG_GGAS] = reg[REG_CGAS] = vm->now.gas_given = gas;

    g_array_set_size(vm->history.mappings, 0);
    if (code)
        vm_map(vm, code_of(code), address, 0, code->size, false);
    if (vm->profile)
        profile_leave_all(vm->profile);
    vm->events |= VM_EVENT_ENTER;
}

// What the fee limit held back and the transaction did not need.
static uint64_t refund(const struct vm *vm, uint64_t gas_used)
{
    const struct tx *tx = vm->inputs.tx;
    uint64_t gas = saturating_add(tx_min_gas(tx, &vm->chain), gas_used);
    uint64_t fee = tx_fee(tx, &vm->chain, gas, vm->inputs.block->gas_price);
    return tx->policies[POLICY_MAX_FEE] - MIN(fee, tx->policies[POLICY_MAX_FEE]);
}

static uint64_t change_of(const struct vm *vm, const struct b256 *asset, uint64_t gas_used)
{
    bool is_base = b256_equal(asset, &vm->chain.base_asset_id);
    const struct free_balance *initial = vm_initial_balance(vm, asset);
    uint64_t amount = vm->now.succeeded
                          ? load_big_endian(vm->memory + free_balance_address(vm, initial), 8)
                          : initial->amount - (is_base ? vm->retryable_amount : 0);
    return saturating_add(amount, is_base ? refund(vm, gas_used) : 0);
}

static void end_run(struct vm *vm)
{
    vm->now.phase = PHASE_ENDED;
    vm->now.entry_pending = false;
    vm->events = (vm->events & ~VM_EVENT_ENTER) | VM_EVENT_END;
}

static void finish_script(struct vm *vm, enum script_result result)
{
    uint64_t gas_used = vm->now.gas_given - MIN(vm->now.gas_given, vm->now.reg[REG_GGAS]);
    append_receipt(
        vm, &(struct receipt){.kind = RECEIPT_SCRIPT_RESULT, .result = result, .gas = gas_used});
    vm->now.succeeded = result == SCRIPT_SUCCESS;
    for (size_t i = 0; i < vm->tx->outputs->len; i++) {
        struct tx_output *output = tx_output(vm->tx, i);
        if (output->kind == OUTPUT_CHANGE)
            output->amount = change_of(vm, &output->asset_id, gas_used);
        else if (output->kind == OUTPUT_VARIABLE && !vm->now.succeeded)
            output->amount = 0;
    }
    end_run(vm);
}

bool vm_enter_test(struct vm *vm)
{
    uint64_t *reg = vm->now.reg;
    if (reg[REG_PC] != vm->entry_mark)
        return false;
    reg[REG_PC] = reg[REG_IS] + vm->inputs.entry;
    vm->now.entry_pending = false;
    return true;
}

static void start_script(struct vm *vm)
{
    struct vm_code *script = vm_find_code(vm, VM_CODE_SCRIPT, NULL, 0);
    begin(vm, script, vm->tx_address + vm->layout.script,
          vm->inputs.gas ?: vm->tx->script_gas_limit);
    for (size_t i = 0; i < vm->initial_balances->len; i++) {
        const struct free_balance *balance =
            &g_array_index(vm->initial_balances, struct free_balance, i);
        uint8_t *amount = vm->memory + free_balance_address(vm, balance);
        memcpy(amount - sizeof(balance->asset), &balance->asset, sizeof(balance->asset));
        store_big_endian(amount, balance->amount, 8);
    }
    vm->now.phase = PHASE_SCRIPT;
    vm->now.script_ran = true;
    vm->now.steps_before_script = vm->now.steps;
    vm->now.entry_pending = vm->inputs.has_entry;
    if (vm->now.entry_pending)
        vm_enter_test(vm);

    if (tx_bytes_size(vm->tx->script) == 0) {
        struct receipt receipt = vm_new_receipt(vm, RECEIPT_RETURN);
        receipt.val = 1;
        append_receipt(vm, &receipt);
        finish_script(vm, SCRIPT_SUCCESS);
    }
}

static void add_verdict(struct vm *vm, size_t input, uint64_t gas_used, const char *error)
{
    struct vm_verdict verdict = {.input = input, .gas_used = gas_used, .error = error};
    g_array_append_val(vm->history.verdicts, verdict);
    vm->now.rejected |= error && vm->inputs.predicates == VM_PREDICATES_DECIDE;
}

void vm_start_from(struct vm *vm, size_t input)
{
    for (; input < vm->tx->inputs->len; input++) {
        const struct tx_input *fields = tx_input(vm->inputs.tx, input);
        if (tx_bytes_size(fields->predicate) == 0 || vm->inputs.predicates == VM_PREDICATES_SKIP)
            continue;
        struct b256 owner = predicate_owner(fields->predicate);
        if (!b256_equal(&owner, &fields->owner)) {
            add_verdict(vm, input, 0, "InvalidOwner");
            continue;
        }
        uint64_t gas = vm->inputs.estimate_predicates ? vm->chain.max_gas_per_predicate
                                                      : fields->predicate_gas_used;
        vm->now.phase = PHASE_PREDICATE;
        vm->now.predicate = input;
        begin(vm, vm_find_code(vm, VM_CODE_PREDICATE, NULL, input), vm_predicate_address(vm, input),
              gas);
        return;
    }
    if (vm->now.rejected)
        end_run(vm);
    else
        start_script(vm);
}

static void finish_predicate(struct vm *vm, const char *error)
{
    uint64_t gas_left = MIN(vm->now.gas_given, vm->now.reg[REG_GGAS]);
    add_verdict(vm, vm->now.predicate, vm->now.gas_given - gas_left, error);
    memcpy(vm->now.final_registers, vm->now.reg, sizeof(vm->now.reg));
    vm_start_from(vm, vm->now.predicate + 1);
}

void vm_complete_return(struct vm *vm)
{
    vm->now.returned = false;
    if (vm->now.phase == PHASE_PREDICATE)
        finish_predicate(vm, NULL);
    else
        finish_script(vm, SCRIPT_SUCCESS);
}

void vm_fail(struct vm *vm, struct vm_failure cause)
{
    vm->now.failing = true;
    vm->now.failure.cause = cause;
}

static void reject(struct vm *vm)
{
    const struct pending_failure *failure = &vm->now.failure;
    bool mismatch = failure->cause.kind == VM_FAILURE_GAS_MISMATCH;
    struct instruction ret;
    // In these two cases the RET itself has worked.
    if ((mismatch || failure->cause.reason == PANIC_PREDICATE_RETURNED_NON_ONE) &&
        instruction_decode(failure->word, &ret)) {
        vm->now.reg[REG_RET] = vm->now.reg[ret.a];
        vm->now.reg[REG_PC] += INSTRUCTION_SIZE;
    }
    finish_predicate(vm, mismatch ? "GasMismatch" : panic_reason_name(failure->cause.reason));
}

void vm_complete_failure(struct vm *vm)
{
    const struct pending_failure *failure = &vm->now.failure;
    const struct vm_failure *cause = &failure->cause;
    vm->now.failing = false;
    vm->now.reg[REG_GGAS] = failure->ggas;
    vm->now.reg[REG_CGAS] = failure->cgas;
    vm->now.steps += failure->is_step;
    if (vm->now.phase == PHASE_PREDICATE) {
        reject(vm);
        return;
    }
    bool reverted = cause->kind == VM_FAILURE_REVERT;
    struct receipt receipt = vm_new_receipt(vm, reverted ? RECEIPT_REVERT : RECEIPT_PANIC);
    receipt.ra = cause->revert_code;
    receipt.reason = cause->reason;
    receipt.instruction = reverted ? 0 : failure->word;
    receipt.has_contract_id = cause->reason == PANIC_CONTRACT_NOT_IN_INPUTS;
    if (receipt.has_contract_id)
        receipt.to = failure->contract;
    append_receipt(vm, &receipt);
    finish_script(vm, reverted ? SCRIPT_REVERT : SCRIPT_PANIC);
}
