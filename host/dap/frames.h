// The thread, its frames and its failure.
#pragma once

#include "host/dap/adapter.h"
#include "host/engine/stack.h"

// Fails, with the reason, unless the program is stopped.
const struct stack *dap_need_stack(struct dap_adapter *adapter, GError **error);

// The index of the frame that `frameId` names, or of the one that the editor shows if none is
// named.
bool dap_read_frame(struct dap_adapter *adapter, const struct json *arguments, size_t *frame_ret,
                    GError **error);

dap_handler dap_threads, dap_stack_trace, dap_exception_info;
