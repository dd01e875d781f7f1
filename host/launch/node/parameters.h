// A node's consensus parameters, from GraphQL to the form of chain_config.json.
#pragma once

#include "common/json.h"

// The fields to ask of a ConsensusParameters.
char *parameters_selection(void);

GBytes *parameters_to_chain_config(const struct json *parameters, GError **error);
