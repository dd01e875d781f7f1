// Turns the type references of an ABI file into types. Private to host/abi.
#pragma once

#include "common/json.h"
#include "host/abi/type.h"

struct abi_resolver;

// Types go in `arena`, and do not point into `file`.
struct abi_resolver *abi_resolver_create(struct arena *arena, const struct json *file);
void abi_resolver_destroy(struct abi_resolver *resolver);
AUTOPTR(abi_resolver, abi_resolver_destroy)

// `reference` is an id, or an object with one and perhaps `typeArguments`.
const struct abi_type *abi_resolve(struct abi_resolver *resolver, const struct json *reference,
                                   GError **error);

// The same for a list of named references. Never NULL for an empty one.
const struct abi_member *abi_resolve_members(struct abi_resolver *resolver, const struct json *list,
                                             GError **error);

// A copy that is safe to print. NULL unless `value` is a string.
const char *abi_copy_text(struct arena *arena, const struct json *value);
