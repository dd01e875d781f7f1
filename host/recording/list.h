// The entries of a recording, one a line.
#pragma once

#include <stdio.h>

#include "host/recording/recording.h"

void recording_print_list(FILE *out, const struct recording *recording);
void recording_print_json(FILE *out, const struct recording *recording);
