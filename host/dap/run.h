// The course of a debugging session: each run in turn, its stops and output, and its verdict.
#pragma once

#include "host/dap/adapter.h"
#include "host/engine/session.h"

// Tells the editor what the program has done, and moves it on where the editor has no say.
// Returns false once there is nothing to do but wait.
bool dap_advance(struct dap_adapter *adapter);

bool dap_resume(struct dap_adapter *adapter, struct motion motion, GError **error);

// Lets the present run come to its end alone, and opens the call that is next.
void dap_next_call(struct dap_adapter *adapter);

// Closes the session, gives the verdict so far and says `terminated`, unless that has been said.
void dap_end(struct dap_adapter *adapter);

// For when the program moves on a request that does not imply it.
void dap_report_continued(struct dap_adapter *adapter);
