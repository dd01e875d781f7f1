// One run and the calls that follow it, each on the state that the one before has left, with what
// the user changed in it.
#pragma once

#include "host/run/run.h"

struct series;

// If `first` is one of the plan's calls, the plan's later ones wait for their turn.
struct series *series_create(const struct launch_plan *plan, const struct launch_run *first);
void series_destroy(struct series *series);
AUTOPTR(series, series_destroy)

const struct launch_run *series_current(const struct series *series);
bool series_has_next(const struct series *series);

// Makes a call the next, in the words of call_request_read. A mistake in them changes nothing.
bool series_add(struct series *series, const char *line, const struct launch_context *context,
                GError **error);

// Lets the current run, which `live` is, come to its end alone, and gives that end. The next is
// then the current one, for the caller to start.
bool series_advance(struct series *series, struct live_run *live,
                    const struct launch_context *context, struct launch_outcome *end_ret,
                    GError **error);
