// The results of tests as JUnit XML, which CI services show.
#pragma once

#include "host/run/record.h"

struct junit;

struct junit *junit_create(void);
void junit_destroy(struct junit *junit);
AUTOPTR(junit, junit_destroy)

// The tests of one package must come together.
void junit_add(struct junit *junit, const struct run_record *test);

bool junit_write(struct junit *junit, const char *path, GError **error);
