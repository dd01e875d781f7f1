// Coins: balances, minting, transfers and messages.
#include "firmware-sim/vm/ledger.h"
#include "firmware-sim/vm/ops.h"

// What a new balance adds to the chain's state: an asset id and an amount.
enum { BALANCE_ENTRY_SIZE = 40 };

// Offsets in a variable output.
enum { OUTPUT_TO = 8, OUTPUT_AMOUNT = 40, OUTPUT_ASSET = 48, OUTPUT_SIZE = 80 };

// These two leave an entry, even for an amount of 0.

static enum panic_reason decrease(struct vm *vm, const struct b256 *asset, uint64_t amount)
{
    TRY(vm_need(vm, STATE_BALANCE, &vm_frame(vm)->contract, asset));
    struct ledger_cell *balance = vm_balance(vm, &vm_frame(vm)->contract, asset);
    if (balance->amount < amount)
        return PANIC_NOT_ENOUGH_BALANCE;
    balance->amount -= amount;
    balance->exists = true;
    return PANIC_NONE;
}

static enum panic_reason increase(struct vm *vm, const struct b256 *contract,
                                  const struct b256 *asset, uint64_t amount)
{
    TRY(vm_need(vm, STATE_BALANCE, contract, asset));
    struct ledger_cell *balance = vm_balance(vm, contract, asset);
    if (amount > UINT64_MAX - balance->amount)
        return PANIC_BALANCE_OVERFLOW;
    if (!balance->exists)
        TRY(vm_charge_new_bytes(vm, BALANCE_ENTRY_SIZE));
    balance->amount += amount;
    balance->exists = true;
    return PANIC_NONE;
}

enum panic_reason vm_debit(struct vm *vm, const struct b256 *asset, uint64_t amount)
{
    if (amount == 0 && (!vm_frame(vm) || vm_follows(vm, RULE_ZERO_MOVES_NOTHING)))
        return PANIC_NONE;
    if (vm_frame(vm))
        return decrease(vm, asset, amount);
    const struct free_balance *initial = vm_initial_balance(vm, asset);
    uint64_t address = initial ? free_balance_address(vm, initial) : 0;
    uint64_t available = address ? load_big_endian(vm->memory + address, 8) : 0;
    if (available < amount) {
        vm->now.is_short = true;
        vm->now.short_asset = *asset;
        return PANIC_NOT_ENOUGH_BALANCE;
    }
    store_big_endian(vm_modify(vm, address, 8), available - amount, 8);
    return PANIC_NONE;
}

const struct b256 *vm_short_of(const struct vm *vm)
{
    return vm->now.is_short ? &vm->now.short_asset : NULL;
}

enum panic_reason vm_credit(struct vm *vm, const struct b256 *contract, const struct b256 *asset,
                            uint64_t amount)
{
    if (amount == 0 && vm_follows(vm, RULE_ZERO_MOVES_NOTHING))
        return PANIC_NONE;
    return increase(vm, contract, asset, amount);
}

enum panic_reason op_bal(struct vm *vm, const struct operands *in)
{
    struct b256 asset, contract;
    TRY(check_destination(in->instruction.a));
    TRY(vm_read_b256(vm, in->b, &asset));
    TRY(vm_read_b256(vm, in->c, &contract));
    TRY(vm_check_input_contract(vm, &contract));
    TRY(vm_need(vm, STATE_BALANCE, &contract, &asset));
    return vm_set_result(vm, in->instruction.a, vm_read_balance(vm, &contract, &asset));
}

// Fills in the receipt of a mint or a burn, and names the asset.
static enum panic_reason own_asset(const struct vm *vm, const struct operands *in,
                                   struct receipt *receipt, struct b256 *asset_ret)
{
    if (!vm_frame(vm))
        return PANIC_EXPECTED_INTERNAL_CONTEXT;
    TRY(vm_read_b256(vm, in->b, &receipt->asset_id));
    receipt->val = in->a;
    *asset_ret = b256_sha256_pair(&receipt->id, sizeof(receipt->id), &receipt->asset_id,
                                  sizeof(receipt->asset_id));
    return PANIC_NONE;
}

enum panic_reason op_mint(struct vm *vm, const struct operands *in)
{
    struct b256 asset;
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_MINT);
    TRY(own_asset(vm, in, &receipt, &asset));
    if (in->a > 0 || !vm_follows(vm, RULE_SUPPLY_DROPS_ZERO))
        TRY(increase(vm, &receipt.id, &asset, in->a));
    return vm_add_receipt(vm, &receipt);
}

enum panic_reason op_burn(struct vm *vm, const struct operands *in)
{
    struct b256 asset;
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_BURN);
    TRY(own_asset(vm, in, &receipt, &asset));
    bool drops_zero = vm_follows(vm, RULE_SUPPLY_DROPS_ZERO);
    if (in->a > 0 || !drops_zero) {
        TRY(decrease(vm, &asset, in->a));
        struct ledger_cell *balance = vm_balance(vm, &receipt.id, &asset);
        balance->exists = balance->amount > 0 || !drops_zero;
    }
    return vm_add_receipt(vm, &receipt);
}

enum panic_reason op_tr(struct vm *vm, const struct operands *in)
{
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_TRANSFER);
    receipt.val = in->b;
    TRY(vm_read_b256(vm, in->a, &receipt.to));
    TRY(vm_read_b256(vm, in->c, &receipt.asset_id));
    TRY(vm_check_input_contract(vm, &receipt.to));
    if (receipt.val == 0)
        return PANIC_TRANSFER_ZERO_COINS;
    TRY(vm_debit(vm, &receipt.asset_id, receipt.val));
    TRY(vm_credit(vm, &receipt.to, &receipt.asset_id, receipt.val));
    return vm_add_receipt(vm, &receipt);
}

static enum panic_reason fill_output(struct vm *vm, uint64_t index, const struct receipt *transfer)
{
    struct tx_output *output = index < vm->tx->outputs->len ? tx_output(vm->tx, index) : NULL;
    if (!output || output->kind != OUTPUT_VARIABLE || output->amount != 0)
        return PANIC_OUTPUT_NOT_FOUND;
    output->to = transfer->to;
    output->amount = transfer->val;
    output->asset_id = transfer->asset_id;

    uint64_t address = vm->tx_address + g_array_index(vm->layout.outputs, uint64_t, index);
    uint8_t *bytes = vm_modify(vm, address, OUTPUT_SIZE);
    memcpy(bytes + OUTPUT_TO, &output->to, sizeof(output->to));
    store_big_endian(bytes + OUTPUT_AMOUNT, output->amount, 8);
    memcpy(bytes + OUTPUT_ASSET, &output->asset_id, sizeof(output->asset_id));
    return PANIC_NONE;
}

enum panic_reason op_tro(struct vm *vm, const struct operands *in)
{
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_TRANSFER_OUT);
    receipt.val = in->c;
    if (in->b > UINT32_MAX)
        return PANIC_OUTPUT_NOT_FOUND;
    TRY(vm_read_b256(vm, in->a, &receipt.to));
    TRY(vm_read_b256(vm, in->d, &receipt.asset_id));
    if (receipt.val == 0)
        return PANIC_TRANSFER_ZERO_COINS;
    TRY(vm_debit(vm, &receipt.asset_id, receipt.val));
    TRY(fill_output(vm, in->b, &receipt));
    return vm_add_receipt(vm, &receipt);
}

enum panic_reason op_smo(struct vm *vm, const struct operands *in)
{
    struct receipt receipt = {.kind = RECEIPT_MESSAGE_OUT, .val = in->d};
    receipt.len = vm->now.reg[in->instruction.c]; // not the size paid for, if this is gas
    if (receipt.len > vm->chain.max_message_data_length)
        return PANIC_MESSAGE_DATA_TOO_LONG;
    TRY(vm_check_read(vm, in->b, receipt.len));
    TRY(vm_read_b256(vm, in->a, &receipt.to));
    TRY(vm_debit(vm, &vm->chain.base_asset_id, in->d));
    receipt.id = vm_frame(vm) ? vm_frame(vm)->contract : vm->tx_id;
    uint8_t index[8];
    store_big_endian(index, vm->history.receipts->len, sizeof(index));
    receipt.asset_id = b256_sha256_pair(&vm->tx_id, sizeof(vm->tx_id), index, sizeof(index));
    return vm_add_data_receipt(vm, &receipt, in->b);
}
