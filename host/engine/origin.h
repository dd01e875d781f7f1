// Goes back to where a value came from.
#pragma once

#include "host/engine/session.h"

// To the start of the statement that last gave a variable of that frame, a part of one, or a place
// in storage its value. A stop follows as an event. If it fails, the program stays where it is.
bool session_go_to_origin(struct session *session, size_t frame, const char *expression,
                          GError **error);
