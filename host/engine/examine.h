// The stopped machine itself, for code that looks closer than inspect.h does.
#pragma once

#include "host/engine/inspect.h"
#include "host/link/link.h"

struct id_names;
struct value;

// The latest. There is one from session_attach on.
const struct link_stop *session_stop(const struct session *session);

bool session_read_word(struct session *session, uint64_t address, uint64_t *value_ret);
// Sets `*result` to as much of the stack or the heap as lies from `address` on, up to `limit`, if
// any does. The read rides on the next request, so `result` must last until that has been made.
void session_await_from(struct session *session, uint64_t address, uint64_t limit, GBytes **result);
void session_finish_reads(struct session *session);
// False if $pc is in no known code.
bool session_next_instruction(struct session *session, struct instruction *ret);
// The name that the innermost contract call was made with, or NULL.
const char *session_called_method(struct session *session, struct arena *arena);
// All code that has run, in that order. NULL past the last.
const struct code *session_nth_code(const struct session *session, size_t index);

// Sets `*content_ret` to NULL for a slot that is not set.
bool session_read_slot(struct session *session, const uint8_t *contract, const uint8_t *key,
                       GBytes **content_ret, GError **error);
bool session_read_balance(struct session *session, const uint8_t *contract, const uint8_t *asset,
                          uint64_t *amount_ret, GError **error);

// The last `count` receipts or fewer, oldest first. Never NULL.
GArray *session_last_receipts(struct session *session, uint32_t count);

// The values that these give belong to `keeper`, and refer to the session's ABIs.
// That of a Log or LogData receipt. It is raw, and shown as bytes, if no ABI explains it.
struct value *receipt_log(const struct session *session, const struct receipt *receipt,
                          struct value_context *keeper, bool *is_raw_ret);
// That of a Return or ReturnData receipt, or NULL for `()`. `function` may be NULL.
struct value *receipt_result(const struct receipt *receipt, const struct abi_function *function,
                             struct value_context *keeper);

void receipt_append_log(const struct session *session, const struct receipt *receipt, GString *out);
// Of a transfer, mint, burn or message: `5 coins of base to address 0x1111…1111`. With NULL for
// `names`, the ids are whole.
void receipt_append_coins(const struct receipt *receipt, const struct id_names *names,
                          GString *out);
// The asset that a call, transfer, mint or burn moves.
struct b256 receipt_asset(const struct receipt *receipt);

// Instructions for a trap, as an array of struct link_range.
static inline GArray *ranges_create(void)
{
    return g_array_new(false, false, sizeof(struct link_range));
}

void ranges_add(GArray *ranges, uint32_t offset);
bool ranges_hold(const GArray *ranges, uint64_t address);
