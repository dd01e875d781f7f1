// The gas of each contract method, over all its calls.
#pragma once

#include "common/tx/b256.h"
#include "host/model/model.h"

// A call's gas includes that of the calls that it makes.
struct method_cost {
    const char *name;   // `vault::deposit`, with the start of its id for a contract with no object
    const char *method; // `deposit`
    const struct model *model; // or NULL
    uint64_t calls, failed;
    uint64_t least, median, most, total;
};

struct method_table;

struct method_table *method_table_create(void);
void method_table_destroy(struct method_table *table);
AUTOPTR(method_table, method_table_destroy)

// Adds one call. Contracts of one package count together. `model` and `method` may be NULL, and the
// model must outlive the table.
void method_table_add(struct method_table *table, const struct model *model,
                      const struct b256 *contract, const char *method, uint64_t gas, bool returned);

// Of struct method_cost, the greatest total first. The caller frees the array, but not the names.
GArray *method_table_costs(const struct method_table *table);

// The first `top` of those as a table for the terminal, or nothing if there are none.
void methods_append_table(GString *out, const GArray *costs, size_t top);
