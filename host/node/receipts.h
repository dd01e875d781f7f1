// Receipts as a node reports them, and how ours differ.
#pragma once

#include "common/json_writer.h"
#include "common/tx/receipt.h"

// The fields to ask of a Receipt.
char *receipts_selection(void);

// An array of struct receipt.
GArray *receipts_from_graphql(const struct json *list, GError **error);

GBytes *receipts_to_graphql(const GArray *receipts); // as JSON text

// Whether whoever asked for the list chose enough fields for a comparison.
bool receipts_are_whole(const struct json *list);

// A dry run lets a script use contracts that are not among its inputs, and adds a panic for each
// after the result. Removes those, and returns an array of their struct b256, zeros if not told.
GArray *receipts_take_missing_inputs(GArray *receipts);

// The address of the ECAL that the node refused, or 0.
uint64_t receipts_failed_ecal(const GArray *receipts);

// The first difference in words, or NULL if there is none.
char *receipts_compare(const GArray *ours, const GArray *nodes);
