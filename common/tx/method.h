// How a contract call names its method: the first parameter points to a word and that many bytes.
#pragma once

#include <stddef.h>

enum { METHOD_MAX_LENGTH = 256 };

// From the bytes at that address. NULL unless they begin with a name. Free it with g_free.
char *method_read_name(const void *bytes, size_t size);
