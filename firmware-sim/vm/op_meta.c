// GM and GTF: what a program can learn about its context and its transaction.
#include "firmware-sim/vm/ops.h"

enum metadata {
    GM_IS_CALLER_EXTERNAL = 1,
    GM_CALLER,
    GM_VERIFYING_PREDICATE,
    GM_CHAIN_ID,
    GM_TX_START,
    GM_BASE_ASSET_ID,
    GM_GAS_PRICE,
    GM_OWNER,
};

// The parts of the transaction to which a selector can apply.
enum subject {
    SIGNED_COIN = 1 << 0,
    PREDICATE_COIN = 1 << 1,
    SIGNED_MESSAGE = 1 << 2,
    PREDICATE_MESSAGE = 1 << 3,
    CONTRACT_INPUT = 1 << 4,
    COIN = SIGNED_COIN | PREDICATE_COIN,
    MESSAGE = SIGNED_MESSAGE | PREDICATE_MESSAGE,
    ANY_INPUT = COIN | MESSAGE | CONTRACT_INPUT,

    COIN_OUTPUT = 1 << 5, // and the other kinds of output, in their order
    CONTRACT_OUTPUT = COIN_OUTPUT << OUTPUT_CONTRACT,
    CHANGE_OUTPUT = COIN_OUTPUT << OUTPUT_CHANGE,
    VARIABLE_OUTPUT = COIN_OUTPUT << OUTPUT_VARIABLE,
    CREATED_OUTPUT = COIN_OUTPUT << OUTPUT_CONTRACT_CREATED,
    ANY_OUTPUT = COIN_OUTPUT | CONTRACT_OUTPUT | CHANGE_OUTPUT | VARIABLE_OUTPUT | CREATED_OUTPUT,

    WITNESS = 1 << 10,
    TRANSACTION = 1 << 11,
};

enum field_reading {
    WORD,           // at the offset in the subject's canonical bytes
    ADDRESS,        // of that offset
    SCRIPT_DATA,    // the address of that
    PREDICATE,      // likewise
    PREDICATE_DATA, // likewise
    LENGTH,         // of the transaction
    POLICY,         // the offset says which
    OUTPUT_INDEX,   // of a contract input's output
};

enum { COIN_OWNER = 48, COIN_SIZE = 168, MESSAGE_RECIPIENT = 40, MESSAGE_SIZE = 152 };

struct selector {
    uint16_t subjects; // 0 for a selector that scripts do not have
    uint8_t answer;
    uint8_t offset;
};

static const struct selector selectors[] = {
    [0x001] = {TRANSACTION, WORD, 0},     // type
    [0x002] = {TRANSACTION, WORD, 8},     // gas limit
    [0x003] = {TRANSACTION, WORD, 48},    // script length
    [0x004] = {TRANSACTION, WORD, 56},    // script data length
    [0x005] = {TRANSACTION, WORD, 72},    // inputs
    [0x006] = {TRANSACTION, WORD, 80},    // outputs
    [0x007] = {TRANSACTION, WORD, 88},    // witnesses
    [0x009] = {TRANSACTION, ADDRESS, 96}, // script
    [0x00a] = {TRANSACTION, SCRIPT_DATA, 0},
    [0x00b] = {ANY_INPUT, ADDRESS, 0},
    [0x00c] = {ANY_OUTPUT, ADDRESS, 0},
    [0x00d] = {WITNESS, ADDRESS, 0},
    [0x00e] = {TRANSACTION, LENGTH, 0},

    // The counts and lists of a create transaction answer for a script too.
    [0x103] = {TRANSACTION, WORD, 72},
    [0x104] = {TRANSACTION, WORD, 80},
    [0x105] = {TRANSACTION, WORD, 88},
    [0x108] = {ANY_INPUT, ADDRESS, 0},
    [0x109] = {ANY_OUTPUT, ADDRESS, 0},
    [0x10a] = {WITNESS, ADDRESS, 0},

    [0x200] = {ANY_INPUT, WORD, 0}, // type
    [0x201] = {COIN, ADDRESS, 8},   // transaction id
    [0x202] = {COIN, WORD, 40},     // output index
    [0x203] = {COIN, ADDRESS, COIN_OWNER},
    [0x204] = {COIN, WORD, 80},         // amount
    [0x205] = {COIN, ADDRESS, 88},      // asset
    [0x206] = {COIN, ADDRESS, 120},     // transaction pointer
    [0x207] = {SIGNED_COIN, WORD, 136}, // witness index
    [0x209] = {COIN, WORD, 152},        // predicate length
    [0x20a] = {COIN, WORD, 160},        // predicate data length
    [0x20b] = {PREDICATE_COIN, PREDICATE, 0},
    [0x20c] = {PREDICATE_COIN, PREDICATE_DATA, 0},
    [0x20d] = {PREDICATE_COIN, WORD, 144}, // predicate gas

    [0x220] = {CONTRACT_INPUT, ADDRESS, 8}, // transaction id
    [0x221] = {CONTRACT_INPUT, OUTPUT_INDEX, 0},
    [0x225] = {CONTRACT_INPUT, ADDRESS, 128}, // contract id

    [0x240] = {MESSAGE, ADDRESS, 8}, // sender
    [0x241] = {MESSAGE, ADDRESS, MESSAGE_RECIPIENT},
    [0x242] = {MESSAGE, WORD, 72},              // amount
    [0x243] = {MESSAGE, ADDRESS, 80},           // nonce
    [0x244] = {SIGNED_MESSAGE, WORD, 112},      // witness index
    [0x245] = {MESSAGE, WORD, 128},             // data length
    [0x246] = {MESSAGE, WORD, 136},             // predicate length
    [0x247] = {MESSAGE, WORD, 144},             // predicate data length
    [0x248] = {MESSAGE, ADDRESS, MESSAGE_SIZE}, // data
    [0x249] = {PREDICATE_MESSAGE, PREDICATE, 0},
    [0x24a] = {PREDICATE_MESSAGE, PREDICATE_DATA, 0},
    [0x24b] = {PREDICATE_MESSAGE, WORD, 120}, // predicate gas

    [0x300] = {ANY_OUTPUT, WORD, 0},                      // type
    [0x301] = {COIN_OUTPUT | CHANGE_OUTPUT, ADDRESS, 8},  // to
    [0x302] = {COIN_OUTPUT, WORD, 40},                    // amount
    [0x303] = {COIN_OUTPUT | CHANGE_OUTPUT, ADDRESS, 48}, // asset
    [0x304] = {CONTRACT_OUTPUT, WORD, 8},                 // input index
    [0x307] = {CREATED_OUTPUT, ADDRESS, 8},               // contract id
    [0x308] = {CREATED_OUTPUT, ADDRESS, 40},              // state root

    [0x400] = {WITNESS, WORD, 0},    // length
    [0x401] = {WITNESS, ADDRESS, 8}, // data

    [0x500] = {TRANSACTION, WORD, 64}, // policy bits
    [0x501] = {TRANSACTION, POLICY, POLICY_TIP},
    [0x502] = {TRANSACTION, POLICY, POLICY_WITNESS_LIMIT},
    [0x503] = {TRANSACTION, POLICY, POLICY_MATURITY},
    [0x504] = {TRANSACTION, POLICY, POLICY_MAX_FEE},
    [0x505] = {TRANSACTION, POLICY, POLICY_EXPIRATION},
    [0x506] = {TRANSACTION, POLICY, POLICY_OWNER},

    [0x900] = {TRANSACTION, WORD, 72}, // inputs
    [0x901] = {TRANSACTION, WORD, 80}, // outputs
    [0x902] = {TRANSACTION, WORD, 88}, // witnesses
    [0x903] = {ANY_INPUT, ADDRESS, 0},
    [0x904] = {ANY_OUTPUT, ADDRESS, 0},
    [0x905] = {WITNESS, ADDRESS, 0},
};

static uint64_t address_of(const struct vm *vm, const GArray *offsets, uint64_t index)
{
    return vm->tx_address + g_array_index(offsets, uint64_t, index);
}

uint64_t vm_predicate_address(const struct vm *vm, size_t input)
{
    const struct tx_input *fields = tx_input(vm->tx, input);
    uint64_t fixed_size = fields->kind == INPUT_COIN ? COIN_SIZE : MESSAGE_SIZE;
    return address_of(vm, vm->layout.inputs, input) + fixed_size +
           pad_to_word(tx_bytes_size(fields->data));
}

static unsigned input_subject(const struct tx_input *input)
{
    bool has_predicate = tx_bytes_size(input->predicate) > 0;
    if (input->kind == INPUT_COIN)
        return has_predicate ? PREDICATE_COIN : SIGNED_COIN;
    if (input->kind == INPUT_MESSAGE)
        return has_predicate ? PREDICATE_MESSAGE : SIGNED_MESSAGE;
    return CONTRACT_INPUT;
}

static enum panic_reason find_subject(const struct vm *vm, unsigned subjects, uint64_t index,
                                      uint64_t *address_ret)
{
    const struct tx *tx = vm->tx;
    if (subjects & ANY_INPUT) {
        if (index >= tx->inputs->len || !(subjects & input_subject(tx_input(tx, index))))
            return PANIC_INPUT_NOT_FOUND;
        *address_ret = address_of(vm, vm->layout.inputs, index);
    } else if (subjects & ANY_OUTPUT) {
        if (index >= tx->outputs->len || !(subjects & COIN_OUTPUT << tx_output(tx, index)->kind))
            return subjects == CONTRACT_OUTPUT ? PANIC_INPUT_NOT_FOUND : PANIC_OUTPUT_NOT_FOUND;
        *address_ret = address_of(vm, vm->layout.outputs, index);
    } else if (subjects & WITNESS) {
        if (index >= tx->witnesses->len)
            return PANIC_WITNESS_NOT_FOUND;
        *address_ret = address_of(vm, vm->layout.witnesses, index);
    } else {
        *address_ret = vm->tx_address;
    }
    return PANIC_NONE;
}

// A valid transaction has one for each contract input.
static uint64_t output_of_input(const struct tx *tx, uint64_t input)
{
    uint64_t index = 0;
    while (tx_output(tx, index)->kind != OUTPUT_CONTRACT ||
           tx_output(tx, index)->input_index != input)
        index++;
    return index;
}

static uint64_t answer(const struct vm *vm, struct selector selector, uint64_t index,
                       uint64_t subject_address)
{
    switch (selector.answer) {
    case WORD:
        return load_big_endian(vm->memory + subject_address + selector.offset, 8);
    case ADDRESS:
        return subject_address + selector.offset;
    case SCRIPT_DATA:
        return vm->tx_address + vm->layout.script_data;
    case PREDICATE:
        return vm_predicate_address(vm, index);
    case PREDICATE_DATA:
        return vm_predicate_address(vm, index) +
               pad_to_word(tx_bytes_size(tx_input(vm->tx, index)->predicate));
    case LENGTH:
        return g_bytes_get_size(vm->tx_bytes);
    case POLICY:
        return vm->tx->policies[selector.offset];
    default:
        return output_of_input(vm->tx, index);
    }
}

enum panic_reason op_gtf(struct vm *vm, const struct operands *in)
{
    TRY(check_destination(in->instruction.a));
    if (in->b > UINT32_MAX || in->c >= G_N_ELEMENTS(selectors) || !selectors[in->c].subjects ||
        !vm_has_instruction(vm, &in->instruction))
        return PANIC_INVALID_METADATA_IDENTIFIER;
    struct selector selector = selectors[in->c];
    if (selector.answer == OUTPUT_INDEX && in->b > UINT16_MAX)
        return PANIC_INVALID_METADATA_IDENTIFIER;
    if (selector.answer == POLICY && !tx_has_policy(vm->tx, selector.offset))
        return PANIC_POLICY_IS_NOT_SET;
    uint64_t address;
    TRY(find_subject(vm, selector.subjects, in->b, &address));
    return vm_set_result(vm, in->instruction.a, answer(vm, selector, in->b, address));
}

// The input that the owner policy names, or else the first of inputs that all have one owner.
static enum panic_reason find_owner(const struct vm *vm, uint64_t *address_ret)
{
    const struct tx *tx = vm->tx;
    const struct b256 *owner = NULL;
    for (size_t i = 0; i < tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(tx, i);
        if (input->kind == INPUT_CONTRACT ||
            (tx_has_policy(tx, POLICY_OWNER) && i != tx->policies[POLICY_OWNER]))
            continue;
        if (!owner) {
            owner = &input->owner;
            *address_ret = address_of(vm, vm->layout.inputs, i) +
                           (input->kind == INPUT_COIN ? COIN_OWNER : MESSAGE_RECIPIENT);
        } else if (!b256_equal(owner, &input->owner)) {
            return PANIC_OWNER_IS_UNKNOWN;
        }
    }
    return owner ? PANIC_NONE : PANIC_OWNER_IS_UNKNOWN;
}

static enum panic_reason metadata(const struct vm *vm, uint64_t selector, uint64_t *ret)
{
    const struct call_frame *frame = vm_frame(vm);
    bool in_predicate = vm->now.phase == PHASE_PREDICATE;
    switch (selector) {
    case GM_IS_CALLER_EXTERNAL:
        *ret = vm_call_depth(vm) == 1;
        return frame ? PANIC_NONE : PANIC_EXPECTED_INTERNAL_CONTEXT;
    case GM_CALLER:
        if (!frame)
            return PANIC_EXPECTED_INTERNAL_CONTEXT;
        *ret = frame->saved[REG_FP];
        return *ret ? PANIC_NONE : PANIC_EXPECTED_NESTED_CALLER;
    case GM_VERIFYING_PREDICATE:
        *ret = vm->now.predicate;
        return in_predicate ? PANIC_NONE : PANIC_TRANSACTION_VALIDITY;
    case GM_CHAIN_ID:
        *ret = vm->chain.chain_id;
        return PANIC_NONE;
    case GM_TX_START:
        *ret = vm->tx_address;
        return PANIC_NONE;
    case GM_BASE_ASSET_ID:
        *ret = BASE_ASSET_ADDRESS;
        return PANIC_NONE;
    case GM_GAS_PRICE:
        *ret = vm->inputs.block->gas_price;
        return in_predicate ? PANIC_CAN_NOT_GET_GAS_PRICE_IN_PREDICATE : PANIC_NONE;
    case GM_OWNER:
        return find_owner(vm, ret);
    default:
        return PANIC_INVALID_METADATA_IDENTIFIER;
    }
}

enum panic_reason op_gm(struct vm *vm, const struct operands *in)
{
    uint64_t value = 0;
    TRY(check_destination(in->instruction.a));
    if (!vm_has_instruction(vm, &in->instruction))
        return PANIC_INVALID_METADATA_IDENTIFIER;
    TRY(metadata(vm, in->b, &value));
    return vm_set_result(vm, in->instruction.a, value);
}
