// Says in words why the VM panics, with the operands that it could not work on.
#pragma once

#include "host/failure/inquiry.h"

void explain_vm_panic(struct inquiry *inquiry);
