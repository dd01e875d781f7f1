// Gives runs to the recorder's user as they happen: to explain, and to debug.
#pragma once

#include "host/recorder/mirror.h"
#include "host/recorder/recorder.h"

struct live;

// All three must outlive it.
struct live *live_create(const struct recorder_options *options, struct journal *journal,
                         const struct launch_context *context);
// Waits for the explanations that are under way.
void live_destroy(struct live *live);

struct run_observer live_observer(struct live *live);

// A plan that finds the objects of the code that runs.
struct launch_plan *live_prepare_sources(const struct recorder_options *options,
                                         const struct launch_context *context, GError **error);
