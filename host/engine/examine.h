// The stopped machine itself, for code that looks closer than inspect.h does.
#pragma once

#include "host/engine/inspect.h"
#include "host/link/link.h"

// The latest. There is one from session_attach on.
const struct link_stop *session_stop(const struct session *session);

bool session_read_word(struct session *session, uint64_t address, uint64_t *value_ret);
// Sets `*content_ret` to NULL for a slot that is not set.
bool session_read_slot(struct session *session, const uint8_t *contract, const uint8_t *key,
                       GBytes **content_ret, GError **error);
bool session_read_balance(struct session *session, const uint8_t *contract, const uint8_t *asset,
                          uint64_t *amount_ret, GError **error);

// The last `count` receipts or fewer, oldest first. Never NULL.
GArray *session_last_receipts(struct session *session, uint32_t count);
// Appends the value of a Log or LogData receipt.
void receipt_append_log(const struct session *session, const struct receipt *receipt, GString *out);

// Instructions for a trap, as an array of struct link_range.
static inline GArray *ranges_create(void)
{
    return g_array_new(false, false, sizeof(struct link_range));
}

void ranges_add(GArray *ranges, uint32_t offset);
