// What values need of a session beside memory and storage: names for ids, the block, the sender,
// and other contracts.
#pragma once

#include "host/engine/stack.h"
#include "host/value/id_names.h"
#include "host/value/value.h"

// The data of a frame's value_target.
struct frame_target {
    struct session *session;
    struct frame frame;
};

static inline struct session *session_of(void *target)
{
    return ((struct frame_target *)target)->session;
}

extern const struct value_surroundings session_surroundings;

// Those of session_options, the base asset, and the packages of the code that has run so far. They
// live as long as the session.
const struct id_names *session_id_names(struct session *session);
