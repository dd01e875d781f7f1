// Transfers, calls, mints and burns that the balances do not allow.
#include "common/vm_memory.h"
#include "host/failure/script.h"
#include "host/failure/vm_operands.h"

enum { NO_OPERAND = -1 };

static const struct payer {
    uint8_t opcode;
    int8_t amount, asset, recipient; // operands; with none for the asset, it is the base asset
    const char *noun, *recipient_kind;
} payers[] = {
    {OP_TR, OPERAND_B, OPERAND_C, OPERAND_A, "a transfer of", "contract"},
    {OP_TRO, OPERAND_C, OPERAND_D, OPERAND_A, "a transfer of", "address"},
    {OP_CALL, OPERAND_B, OPERAND_C, OPERAND_A, "a call with", "contract"},
    {OP_SMO, OPERAND_D, NO_OPERAND, OPERAND_A, "a message with", "address"},
    {OP_MINT, OPERAND_A, OPERAND_B, NO_OPERAND, "a mint of", NULL},
    {OP_BURN, OPERAND_A, OPERAND_B, NO_OPERAND, "a burn of", NULL},
};

struct payment {
    struct b256 asset, recipient;
};

// Appends `a transfer of 5 coins of asset 0x...`, and names the recipient in a detail.
static bool say_payment(struct inquiry *inquiry, struct payment *ret)
{
    const struct payer *payer = payers, *end = payers + G_N_ELEMENTS(payers);
    while (payer < end && payer->opcode != inquiry->instruction.opcode)
        payer++;
    struct b256 base;
    if (payer == end || !inquiry_read(inquiry, BASE_ASSET_ADDRESS, &base, sizeof base))
        return false;
    *ret = (struct payment){base, inquiry->stack->frames->contract};
    if ((payer->asset != NO_OPERAND && !operand_id(inquiry, (unsigned)payer->asset, &ret->asset)) ||
        (payer->recipient != NO_OPERAND &&
         !operand_id(inquiry, (unsigned)payer->recipient, &ret->recipient)))
        return false;
    if (payer->recipient == NO_OPERAND) {
        inquiry_add_detail(inquiry, "its sub id is %s", inquiry_hex(inquiry, &ret->asset));
        ret->asset = b256_sha256_pair(&ret->recipient, sizeof base, &ret->asset, sizeof base);
    } else {
        inquiry_add_detail(inquiry, "to %s %s", payer->recipient_kind,
                           inquiry_hex(inquiry, &ret->recipient));
    }
    inquiry_say(inquiry, ": %s %" PRIu64 " coins of %s %s", payer->noun,
                inquiry_operand(inquiry, (unsigned)payer->amount),
                b256_equal(&ret->asset, &base) ? "the base asset" : "asset",
                inquiry_hex(inquiry, &ret->asset));
    return true;
}

bool explain_lack_of_coins(struct inquiry *inquiry)
{
    const struct frame *top = inquiry->stack->frames;
    struct payment payment;
    uint64_t balance;
    if (!say_payment(inquiry, &payment))
        return false;
    if (top->in_contract ? session_read_balance(inquiry->session, top->contract.bytes,
                                                payment.asset.bytes, &balance, NULL)
                         : script_balance(inquiry, &payment.asset, &balance))
        inquiry_say(inquiry, ", but the %s's balance is %" PRIu64,
                    top->in_contract ? "contract" : "script", balance);
    else
        inquiry_say(inquiry, " is more than the balance");
    return true;
}

bool explain_balance_overflow(struct inquiry *inquiry)
{
    struct payment payment;
    uint64_t balance;
    if (!say_payment(inquiry, &payment))
        return false;
    if (session_read_balance(inquiry->session, payment.recipient.bytes, payment.asset.bytes,
                             &balance, NULL))
        inquiry_say(inquiry, ", added to a balance of %" PRIu64 ",", balance);
    inquiry_say(inquiry, " overflows u64");
    return true;
}

bool explain_zero_transfer(struct inquiry *inquiry)
{
    if (!say_payment(inquiry, &(struct payment){0}))
        return false;
    inquiry_say(inquiry, "; the VM refuses a transfer of zero coins");
    return true;
}
