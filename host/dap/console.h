// The engine's console, with its output collected for the editor.
#pragma once

#include "host/dap/adapter.h"

// Gives the adapter a console on its session.
void dap_open_console(struct dap_adapter *adapter);

// What a command prints, with no final newline. Free it with g_free.
char *dap_console_result(struct dap_adapter *adapter, const char *line, GError **error);
