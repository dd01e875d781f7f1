// A node's consensus parameters, from GraphQL to the form of chain_config.json.
#pragma once

#include "common/json.h"
#include "common/tx/release.h"

// The fields to ask of a ConsensusParameters, on a node that was built with that release.
char *parameters_selection(const struct vm_release *release);

GBytes *parameters_to_chain_config(const struct json *parameters, GError **error);
