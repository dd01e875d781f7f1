// The compiler merges functions that have the same code, so one address may belong to several
// functions of the source. One of them has the ordinary rows. Each other is a twin: a compiled
// scope with inlined scopes, variables and rows of its own, over the same addresses. Instances of
// one generic function are twins if they call different functions. The call tells which one runs.
#pragma once

#include "host/model/model.h"

// The twins' rows follow the ordinary ones in model->rows.
static inline uint32_t model_all_rows(const struct model *model)
{
    return model->row_count + model->twin_row_count;
}

// The address of rows[index], which may be a twin's.
uint32_t model_row_address(const struct model *model, uint32_t index);

// The row at an address, as the compiled function that holds `scope` has it. Outside that function,
// and for MODEL_NONE, it is the ordinary row.
const struct model_row *model_row_in(const struct model *model, uint32_t scope, uint64_t address);

// The twins that lie at an address.
const struct model_twin *model_twins_at(const struct model *model, uint64_t address,
                                        uint32_t *count_ret);

// The rows at an address: the ordinary one for 0, then each twin's. NULL after the last.
const struct model_row *model_nth_row(const struct model *model, uint64_t address, uint32_t number);

static inline bool model_is_shared(const struct model *model, uint64_t address)
{
    return model->twin_count && model_nth_row(model, address, 1);
}

// The row at an address, in the function that the call at row `call` leads to. `call` may be NULL.
// NULL if the code there is shared and the call does not tell whose it is.
const struct model_row *model_row_after_call(const struct model *model,
                                             const struct model_row *call, uint64_t address);

// What stands between the names of functions, where it is not known which of them is running.
#define MODEL_NAME_CHOICE " or "

// The names of all the compiled functions at an address, each once, with MODEL_NAME_CHOICE between.
char *model_name_choice(const struct model *model, uint64_t address);

// The name of the function at `target` that the call leads to, or that choice. The caller frees it.
char *model_callee_name(const struct model *model, const struct model_row *call, uint64_t target);

// Checks the tables of twins, and points their scopes at them.
bool model_link_twins(struct model *model, GError **error);
