// Who gained and lost coins in a run, from its receipts. Private to host/run.
#pragma once

#include "host/run/record.h"

struct balance_log;

struct balance_log *balance_log_create(struct run_record *record);
void balance_log_destroy(struct balance_log *log);

// Takes any receipt, with the call that made it.
void balance_log_add(struct balance_log *log, const struct run_call *call,
                     const struct receipt *receipt);

// Gives the record its net changes, with the balances that contracts have now.
void balance_log_sum(const struct balance_log *log, struct session *session);
