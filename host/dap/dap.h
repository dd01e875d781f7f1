// The Debug Adapter Protocol: one editor's conversation, from `initialize` to `disconnect`.
#pragma once

#include "common/error.h"

struct dap_options {
    int input, output; // stay open
    // The conversation ends as soon as this descriptor can be read. With -1 it ends on SIGINT,
    // SIGTERM or SIGHUP instead.
    int hangup;
    const char *directory; // what relative paths start from; NULL for the process's own
    char **environment;    // NULL for the process's own
    // Told the folder of each project that is launched. May be NULL.
    void (*on_project)(void *user, const char *root);
    void *user;
};

// Blocks until the editor leaves, and ends what it launched. Fails if the input is not DAP.
// Any number of threads may each serve an editor.
bool dap_serve(const struct dap_options *options, GError **error);
