// Receipts as a node reports them, and how ours differ.
#pragma once

#include "common/json.h"
#include "common/tx/receipt.h"

// The fields to ask of a Receipt.
char *receipts_selection(void);

// An array of struct receipt.
GArray *receipts_from_graphql(const struct json *list, GError **error);

// The first difference in words, or NULL if there is none.
char *receipts_compare(const GArray *ours, const GArray *nodes);
