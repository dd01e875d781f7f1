// The comments that forc writes beside instructions. They survive every optimization.
#pragma once

#include "host/forc/listing/assembly.h"

// Sets `role`, `callee` and `argument` of an instruction that is decoded. For a line that names the
// function whose prologue it is in, returns that name, which runs on into the rest of the comment;
// otherwise NULL.
const char *asm_read_comment(enum comment_style style, const char *comment,
                             struct asm_instruction *instruction);
