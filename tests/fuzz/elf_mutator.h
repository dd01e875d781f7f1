// Mutations for ELF files. Most of libFuzzer's own move the sections, so no reader gets far.
#pragma once

#include <glib.h>

#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    enum { WINDOW = 16, ONE_IN = 8 };
    if (size <= WINDOW || seed % ONE_IN == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    LLVMFuzzerMutate(data + seed / ONE_IN % (size - WINDOW), WINDOW, WINDOW);
    return size;
}
