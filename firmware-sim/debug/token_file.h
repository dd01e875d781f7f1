// The file in which a host on this machine finds the agent's token.
#pragma once

#include "common/error.h"

// Saves it, and sees to its removal if a signal such as Ctrl-C ends the process. Call it once,
// before any thread has started.
bool token_file_publish(unsigned port, const char *token, GError **error);
