// The code that contracts ran, for `--list-code`: their own, and what they loaded.
#pragma once

#include "common/json_writer.h"
#include "firmware-sim/vm/vm.h"

// An empty list, to be freed with g_array_unref.
GArray *code_list_create(void);

// After VM_EVENT_ENTER or VM_EVENT_LOAD.
void code_list_add(GArray *list, const struct vm *vm);

// A brief list has the name of what the state holds, in place of its bytes.
void code_list_write_json(struct json_writer *writer, const char *key, const GArray *list,
                          bool is_brief);
