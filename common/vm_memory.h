// What the VM puts at the start of its memory. The transaction's length and the transaction follow
// the table of free balances.
#pragma once

enum {
    TRANSACTION_ID_ADDRESS = 0,
    BASE_ASSET_ADDRESS = 32,
    FREE_BALANCES_ADDRESS = 64,
    FREE_BALANCE_SIZE = 40,
};
