// Advice on the size of pages, which only Linux takes.
#pragma once

#include <stdbool.h>
#include <stddef.h>

void os_advise_huge_pages(void *start, size_t size, bool wants_them);
