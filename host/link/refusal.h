// Words for a request that an agent has refused.
#pragma once

#include "common/error.h"
#include "proto/wire.h"

// What the request asks for, as in "watch storage".
const char *refusal_subject(const fueldbg_Request *request);

// Sets the error, and returns false.
bool refusal_explain(enum fueldbg_status status, const char *subject, GError **error);

// The message is fit to stand for the value, between < and >.
bool refusal_explain_unknown(GBytes *why, GError **error);
