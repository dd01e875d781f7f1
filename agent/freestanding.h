// What nanopb's pb.h and the agent need where there is no C library.
// Build with -DPB_SYSTEM_HEADER='"agent/freestanding.h"'.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
