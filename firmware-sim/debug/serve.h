// Lets a debugger attach to a VM over TCP.
#pragma once

#include "firmware-sim/vm/vm.h"

// Listens on HOST:PORT, says so on standard error, and runs the VM until it has ended and no host
// is left. With `wait_for_host`, nothing runs before a first host has attached.
bool debug_serve(struct vm *vm, const char *address, bool wait_for_host, GError **error);
