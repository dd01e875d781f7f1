// The cheapest way to match observations with expectations, keeping the order of both.
#pragma once

#include "host/forc/join/evidence.h"

// Sets matches_ret[i] to the expectation for observation i, or to IR_NONE if none explains it.
// Returns how many are unexplained. Time is linear in the two counts.
uint32_t match_evidence(const GArray *observations, const GArray *expectations,
                        uint32_t *matches_ret);
