// What the editor sees of a build, and its way to cancel one.
#pragma once

#include "host/dap/adapter.h"
#include "host/system/context.h"

struct dap_progress {
    struct dap_adapter *adapter;
    gint64 began;
    bool is_shown;
    bool is_cancelled;
    bool has_ended; // what is built later shows only in the console
};

// Sets the context's callbacks. `progress` must outlive their use.
void dap_progress_begin(struct dap_progress *progress, struct dap_adapter *adapter,
                        struct launch_context *context);
// `failure` may be NULL. If it names a place in a source file, the editor gets a link there.
void dap_progress_end(struct dap_progress *progress, GError *failure);
