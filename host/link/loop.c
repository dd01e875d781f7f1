#include "host/link/loop.h"

uv_loop_t *loop_create(GError **error)
{
    g_autofree uv_loop_t *loop = g_new(uv_loop_t, 1);
    int status = uv_loop_init(loop);
    return status == 0 ? g_steal_pointer(&loop)
                       : error_null(error, "cannot make an event loop: %s", uv_strerror(status));
}

void loop_destroy(uv_loop_t *loop)
{
    uv_run(loop, UV_RUN_NOWAIT);
    uv_loop_close(loop);
    g_free(loop);
}
