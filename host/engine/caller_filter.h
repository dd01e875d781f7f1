// Lets the agent pass over most hits that are another function's, where several share the code.
#pragma once

#include "host/engine/location.h"

// An agent's condition that holds if the return address is that of a call to the site's function,
// and `condition` holds too. Without a condition it may be NULL, for a site that needs no filter.
GBytes *caller_filter(const struct site *site, GBytes *condition);
