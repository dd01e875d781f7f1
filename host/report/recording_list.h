// The entries of a recording, one a line.
#pragma once

#include <stdio.h>

#include "host/launch/launch.h"

// Contracts are named by the plan's labels and objects, or by the store. Nothing is built for that.
void recording_print_list(FILE *out, const struct recording *recording,
                          const struct launch_plan *plan);
void recording_print_json(FILE *out, const struct recording *recording,
                          const struct launch_plan *plan);
