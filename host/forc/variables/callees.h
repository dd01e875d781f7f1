// Which function a call in the source is to, from the source alone. That is all there is to go by
// when the compiler has left no instruction of the call.
#pragma once

#include "host/forc/variables/declarations.h"

struct instance;

// The types in one copy of a function. `caller` and its `call` may be NULL, and generic parameters
// are then not known.
struct instance *callees_infer(struct declarations *declarations, struct item *function,
                               struct instance *caller, const struct syntax *call);

// The functions with a body that a call or an operator of that copy may run: none for a contract
// call, and several if the types do not decide. `*is_certain_ret` tells if they did.
GPtrArray *callees_find(struct declarations *declarations, struct instance *caller,
                        const struct syntax *call, bool *is_certain_ret);
