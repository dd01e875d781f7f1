// The file in which a replay is saved. docs/replay.md describes it.
#pragma once

#include "host/launch/launch.h"
#include "host/node/replay.h"

enum { REPLAY_FORMAT_VERSION = 2 };

bool replay_is_file(const struct json *document);

// The texts of the ABIs point into `document`.
struct replay *replay_from_file(const struct json *document, GError **error);

// Writes the plan's replay and ABIs, with the objects of these models.
bool replay_save(const struct launch_plan *plan, const GPtrArray *models, const char *path,
                 GError **error);
