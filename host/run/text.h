// A record in words. All of it is safe for a terminal.
#pragma once

#include "host/run/record.h"

// The call tree, and then the net changes: whole lines.
void run_append_trace(GString *out, const struct run_record *record);

// One line of the tree, for any event but a call. It has no indent and no line feed.
void run_append_event(GString *out, const struct run_record *record, const struct run_event *event);

// By its package and its id.
void run_append_contract(GString *out, const struct run_record *record, const struct b256 *id);
// `storage.volume: 0 -> 900`
void run_append_storage_change(GString *out, const struct run_record *record,
                               const struct run_storage_change *change);
// `vault 0x18ea..166d: +100 coins of 0xf8f8..ad07 (0 -> 100)`
void run_append_balance_change(GString *out, const struct run_record *record,
                               const struct run_balance_change *change);

// These two give a whole line.
void run_append_output(GString *out, const struct run_output *output, bool colour);
void run_append_end(GString *out, const char *outcome, uint64_t gas);

// `deposit returned 1000 (4352 gas).`, for a record of one call that has returned.
void run_append_call_end(GString *out, const struct run_record *record);

// A whole line, with its number. False if the file has no such line.
bool run_append_source_line(GString *out, const struct model *model, uint32_t file, uint32_t line,
                            bool colour);

// `scale (amount=5) at src/money.sw:13:19`
void run_append_frame(GString *out, const struct run_frame *frame, bool colour);

// The reason, the source line, the backtrace and the variables: whole lines.
void run_append_failure(GString *out, const struct run_failure *failure, bool colour);
