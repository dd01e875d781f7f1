// A VM's profile, as the protocol's stream of ProfileRecords.
#pragma once

#include "firmware-sim/debug/spaces.h"

void profile_records_append(GByteArray *out, struct spaces *spaces, bool joins);
