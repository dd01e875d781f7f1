// Scopes, variables and expressions of a stopped program.
#pragma once

#include "host/dap/adapter.h"
#include "host/value/value.h"

// The most variables in one response. A longer list that is not asked for in pages comes as ranges.
enum { DAP_PAGE_LIMIT = 10000 };

GArray *dap_containers_create(void);
// Call it when the program moves: every variablesReference is then void.
void dap_forget_variables(struct dap_adapter *adapter);

// The variable that a request names by `variablesReference` and `name`, and its frame.
struct value *dap_find_variable(struct dap_adapter *adapter, const struct json *arguments,
                                size_t *frame_ret, GError **error);

// Writes a value as its text, under `key`, with its type and its references.
// `arguments` are the request's, which may ask for a format.
void dap_put_value(struct dap_adapter *adapter, struct json_writer *json, const char *key,
                   struct value *value, size_t frame, const struct json *arguments);

dap_handler dap_scopes, dap_variables;
