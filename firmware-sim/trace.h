#pragma once

#include <stdio.h>

#include "firmware-sim/vm/vm.h"

// Runs one instruction like vm_run(), and writes its line: where it is, its word, and the registers
// that it changed.
unsigned trace_step(struct vm *vm, FILE *file);
