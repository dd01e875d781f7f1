// Opens and closes the adapter's session on one run of its target.
#pragma once

#include "host/dap/adapter.h"

// Gives the adapter a session on the present run, with the editor's breakpoints armed.
bool dap_open_session(struct dap_adapter *adapter, GError **error);
// Ends a launched program, and lets an attached one run on. There need be no session.
void dap_close_session(struct dap_adapter *adapter);
