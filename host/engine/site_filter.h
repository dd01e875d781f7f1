// Lets the agent pass over the hits of an instruction that are not the site's: those of a jump that
// goes the other way, and most of another function that shares the code.
#pragma once

#include "host/engine/location.h"

// An agent's condition that holds for the site's own hits, if `condition` holds too. Without a
// condition it may be NULL, for a site that needs no filter.
GBytes *site_filter(const struct site *site, GBytes *condition);

// For a frame that stands at the site.
bool site_takes_its_side(const struct site *site, const struct frame *frame);
