// The scalars of a node's replies. It writes numbers in strings, and bytes in hex. An error names
// the key.
#pragma once

#include "common/json.h"
#include "common/tx/b256.h"

bool graphql_u64(const struct json *object, const char *key, uint64_t *value, GError **error);
bool graphql_b256(const struct json *object, const char *key, struct b256 *value, GError **error);
GBytes *graphql_bytes(const struct json *object, const char *key, GError **error);
