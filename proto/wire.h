// The generated messages, and what both ends of the wire need to use them.
#pragma once

#include "fueldbg.pb.h"

// Decodes one message, without its length. Its bytes fields then point into `data`.
bool fueldbg_wire_decode(const uint8_t *data, size_t size, const pb_msgdesc_t *fields,
                         void *message) __attribute__((warn_unused_result));
