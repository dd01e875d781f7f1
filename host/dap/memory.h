// The VM's memory, as bytes and as instructions. A memory reference is an address in hexadecimal.
#pragma once

#include "host/dap/adapter.h"

enum { DAP_MEMORY_READ_LIMIT = 1 << 20, DAP_DISASSEMBLY_LIMIT = 10000 };

// The reference at `key` plus the object's `offset`. It may lie outside the memory, on either side.
bool dap_read_address(const struct json *object, const char *key, int64_t *address_ret,
                      GError **error);

dap_handler dap_read_memory, dap_write_memory, dap_disassemble;
