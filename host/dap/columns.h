// Columns as DAP counts them, in UTF-16 units, and as forc does, in bytes.
#pragma once

#include <stddef.h>

// How many units the bytes make. A byte that is not UTF-8 makes one, as its replacement would.
size_t dap_units_in(const char *text, size_t size);

// How many bytes make up the first `units`, stopping at the end of the line or of the text.
size_t dap_bytes_in(const char *text, size_t size, size_t units);
