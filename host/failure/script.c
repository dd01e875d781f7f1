#include "host/failure/script.h"

#include "common/vm_memory.h"

static bool find_transaction(const struct inquiry *inquiry, uint64_t *address_ret)
{
    const GArray *mappings = inquiry->stop->mappings;
    const struct fueldbg_mapping *script = (const struct fueldbg_mapping *)mappings->data;
    if (mappings->len == 0 || script->kind != FUELDBG_CODE_SCRIPT || script->address < SCRIPT_CODE)
        return false;
    *address_ret = script->address - SCRIPT_CODE;
    return true;
}

bool script_field(const struct inquiry *inquiry, enum script_field field, uint64_t *ret)
{
    uint64_t start;
    return find_transaction(inquiry, &start) &&
           session_read_word(inquiry->session, start + field, ret);
}

bool script_balance(const struct inquiry *inquiry, const struct b256 *asset, uint64_t *ret)
{
    uint64_t end;
    if (!find_transaction(inquiry, &end))
        return false;
    for (uint64_t at = FREE_BALANCES_ADDRESS; at + FREE_BALANCE_SIZE <= end;
         at += FREE_BALANCE_SIZE) {
        struct b256 id;
        if (!inquiry_read(inquiry, at, &id, sizeof id))
            return false;
        if (b256_equal(&id, asset))
            return session_read_word(inquiry->session, at + sizeof id, ret);
    }
    *ret = 0;
    return true;
}
