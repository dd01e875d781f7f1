// Reading and changing a stopped program. `index` is that of a frame in session_stack.
#pragma once

#include "host/engine/stack.h"

struct link_profile;
struct value_context;

// What host/value needs to list, evaluate and assign the variables of a frame. Valid until the
// program moves.
struct value_context *session_values(struct session *session, size_t index, GError **error);

// Returns how many bytes from the start of the range could be read.
size_t session_read_memory(struct session *session, uint64_t address, void *bytes_ret, size_t size);

bool session_write_memory(struct session *session, uint64_t address, const void *bytes, size_t size,
                          GError **error);

// How many instructions have run.
uint64_t session_instruction_count(const struct session *session);

// What ran while session_settings.profile was on. Free it with link_profile_destroy.
struct link_profile *session_read_profile(struct session *session, GError **error);

struct fact {
    char *name;
    char *value;
};

// These give arrays of struct fact, which free their strings.
// The frame's surroundings: gas, contract, caller, forwarded coins, balances.
GArray *session_context_facts(struct session *session, size_t index, GError **error);
// How many receipts there are so far; 0 while the program runs.
uint32_t session_receipt_count(const struct session *session);
// Those from `first` up to `end`, decoded.
GArray *session_receipt_facts(struct session *session, uint32_t first, uint32_t end);
