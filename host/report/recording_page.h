// The page of a whole recording: the list of its entries, each with its run.
#pragma once

#include "host/launch/launch.h"

// The plan is that of a whole recording.
bool recording_page_write(const struct launch_plan *plan, const char *path,
                          const struct launch_context *context, GError **error);
