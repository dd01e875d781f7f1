// forc compiles a contract without its tests before it compiles them, but writes no file of that
// first program. With --bytecode it prints it, all but the padding inside constants of structs and
// enums. The second program, which it does write, has the same constants and so gives the rest.
#pragma once

#include "common/json.h"

#define PRINTED_CODE_START "\n;; --- START OF TARGET BYTECODE ---"
#define PRINTED_CODE_END "\n;; --- END OF TARGET BYTECODE ---"

struct printed_contract {
    const char *without_tests, *with_tests; // what forc printed of each, from its IR on
    GBytes *bytecode;                       // the files of the second
    const struct json *abi;
};

// Appends the bytecode and the ABI of the first program. That ABI also has the types that only
// tests log. False if any byte is in doubt.
bool printed_code_restore(const struct printed_contract *contract, GString *bytecode_ret,
                          GString *abi_ret);
