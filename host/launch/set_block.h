// A block's time and height, from the user's words. Each appends a line to the account.
#pragma once

#include "common/tx/block.h"

// Seconds since 1970, a TAI64 timestamp, a date such as `2026-03-01T12:00:00Z`, or a step from
// the block's own time: `+90`, `+15m`, `-2h`, `+7d`.
bool block_set_time(struct block_context *block, const char *text, GString *account,
                    GError **error);

// A number, or a step: `+100`.
bool block_set_height(struct block_context *block, const char *text, GString *account,
                      GError **error);
