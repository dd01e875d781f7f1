// What the user has set up in one session, handed on to that of the next transaction.
#pragma once

#include "host/engine/session.h"

// Moves the settings and the breakpoints, with their numbers and hits, to a session that has just
// begun. Of the watchpoints, those on storage stay.
bool session_inherit(struct session *session, struct session *earlier, GError **error);
