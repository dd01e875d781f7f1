// Says in the user's terms why a program fails. Every front end takes its reasons from here.
//
// A revert carries only a code, and a VM panic only a name. The rest is read from the stopped
// program, or from its past where the target can go back. What cannot be shown is left out.
#pragma once

#include "host/engine/session.h"

// What the summary of a VM panic starts with, before the panic's name.
#define FAILURE_VM_PANIC "VM panic "

// For session_options.explain.
const struct failure *failure_explain(struct session *session, struct arena *arena);
