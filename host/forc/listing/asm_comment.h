// The comments that forc writes beside instructions. They survive every optimization.
#pragma once

#include "host/forc/listing/assembly.h"

// Sets `role`, `callee` and `argument`. For a line that names the function whose prologue it is in,
// returns that name, which runs on into the rest of the comment; otherwise NULL.
const char *asm_read_comment(const char *comment, struct asm_instruction *instruction);
