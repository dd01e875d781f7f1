// Building what the user is about to save.
//
// Most of a small build is forc's work on the standard library, which it does anew in every run.
// So it is started before the save, for the package that was saved last, and held at that package.
#pragma once

#include "host/build/build.h"
#include "host/build/saves.h"

// Returns after the next save. If that was foreseen it is then built, and in the cache. Fails only
// if that build does.
bool build_next_save(struct build_request request, struct saves *saves,
                     const struct launch_context *context, GError **error);
