// Turns the type references of an ABI file into types. Private to host/abi.
#pragma once

#include "common/json.h"
#include "host/abi/abi.h"

struct abi_resolver;

// Types go in `arena`, and do not point into `file`.
struct abi_resolver *abi_resolver_create(struct arena *arena, const struct json *file);
void abi_resolver_destroy(struct abi_resolver *resolver);
AUTOPTR(abi_resolver, abi_resolver_destroy)

// `reference` is an id, or an object with one and perhaps `typeArguments`.
const struct shape *abi_resolve(struct abi_resolver *resolver, const struct json *reference,
                                GError **error);

// A list of named references, as the fields of a struct with no name.
const struct shape *abi_resolve_inputs(struct abi_resolver *resolver, const struct json *list,
                                       GError **error);

// A copy that is safe to print. NULL unless `value` is a string.
const char *abi_copy_text(struct arena *arena, const struct json *value);
