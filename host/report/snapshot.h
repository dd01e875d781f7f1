// Gas as a text file to commit, and what has changed since. Each line is one method or one run:
//
//     method vault::deposit calls=3 least=1201 median=1230 most=4410
//     test vault::rejects_zero gas=913
//     test vault::withdraws gas=880 failed
#pragma once

#include "host/report/methods.h"

struct gas_snapshot;

struct gas_snapshot *snapshot_create(void);
void snapshot_destroy(struct gas_snapshot *snapshot);
AUTOPTR(gas_snapshot, snapshot_destroy)

// `kind` is one word. A run with the name of an earlier one gets a number after it.
void snapshot_add_run(struct gas_snapshot *snapshot, const char *kind, const char *name,
                      uint64_t gas, bool failed);
void snapshot_add_method(struct gas_snapshot *snapshot, const struct method_cost *cost);

// In the order of their bytes.
void snapshot_append_lines(GString *out, const struct gas_snapshot *snapshot);

struct gas_snapshot *snapshot_parse(const char *text, size_t size, GError **error);

// Appends a line for each difference. Fails, and names them, if some gas grew by more than
// `tolerance` percent or a run has begun to fail; and also if the two have nothing to compare.
bool snapshot_check(const struct gas_snapshot *before, const struct gas_snapshot *now,
                    double tolerance, GString *out, GError **error);
