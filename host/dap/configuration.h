// The arguments of `launch` and `attach`. docs/editors.md lists them.
#pragma once

#include "host/dap/adapter.h"
#include "host/engine/session.h"
#include "host/launch/launch.h"

// Checks the type of each known member, and returns a copy in the arena. Editors add members of
// their own, so the others are let through.
const struct json *dap_configuration_copy(struct arena *arena, const struct json *arguments,
                                          GError **error);

// What these return lives in the arena.
struct launch_request dap_configured_request(struct arena *arena, const struct json *configuration);

// Adds the calls and the changes to such a request. The members that are options of a call, and
// `args`, are for the first.
bool dap_configured_changes(struct arena *arena, const struct json *configuration,
                            struct launch_request *request, GError **error);
// Up to a NULL, which comes first if there is none.
const char *const *dap_configured_command(struct arena *arena, const struct json *configuration);
// With its directory and environment, and no callbacks.
struct launch_context dap_configured_context(struct arena *arena, const struct json *configuration,
                                             const struct dap_options *options);
// Fills in the address and the token.
bool dap_configured_agent(struct arena *arena, const struct json *configuration,
                          const struct launch_context *context, struct session_options *options,
                          GError **error);
