// Who a frame's code takes for its caller: what `msg_sender()` gives there.
#pragma once

#include "host/engine/stack.h"

struct sender {
    bool is_contract; // otherwise an address
    struct b256 id;
    bool is_ambiguous; // set on the failure for which `msg_sender()` gives an Err
};

// Fails, with the reason, where `msg_sender()` has no answer.
bool session_sender(struct session *session, const struct frame *frame, struct sender *ret,
                    GError **error);
