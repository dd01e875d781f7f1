// The terminal's commands, typed in the editor's debug console.
#pragma once

#include "host/dap/adapter.h"

// These take the arguments of `evaluate`.
// A variable wins over a command of the same name, such as `n` or `b`.
bool dap_is_command(struct dap_adapter *adapter, const struct json *arguments);
dap_handler dap_run_command;
// Replaces an expression's error if the text looks more like a mistyped command.
void dap_suggest_command(const struct json *arguments, GError **error);

dap_handler dap_completions;
