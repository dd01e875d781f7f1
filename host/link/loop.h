// A libuv loop for one thread's links, owned by a scope: `g_autoptr(uv_loop_t) loop = ...;`.
#pragma once

#include <uv.h>

#include "common/error.h"

uv_loop_t *loop_create(GError **error);

// Lets the handles that are closing finish. None may be open.
void loop_destroy(uv_loop_t *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(uv_loop_t, loop_destroy)
