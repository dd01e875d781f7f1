#include "host/recording/player.h"

#include "common/file.h"
#include "host/system/child.h"

enum { SEND_SIZE = 32 << 10 };

struct player {
    struct child *child;
    FILE *stream; // reads the child's socket
    GByteArray *unsent, *received;
};

struct player *player_start(const struct launch_context *context, GError **error)
{
    g_autofree char *program = file_installed_path("bin/fuel-sim");
    g_autofree char *socket = g_strdup_printf("%d", CHILD_FIRST_INPUT_FD);
    g_auto(GStrv) environment = launch_environment(context);
    struct child_command command = {
        .arguments = (const char *const[]){program, "play", "--socket", socket, NULL},
        .environment = environment,
        .has_socket = true,
    };
    g_autoptr(child) child = child_start(&command, error);
    FILE *stream = child ? fdopen(child->socket, "r") : NULL;
    if (!stream)
        return child ? error_null(error, "cannot read from fuel-sim") : NULL;
    child->socket = -1;
    struct player player = {g_steal_pointer(&child), stream, g_byte_array_new(),
                            g_byte_array_new()};
    return g_memdup2(&player, sizeof player);
}

void player_destroy(struct player *player)
{
    if (!player)
        return;
    child_destroy(player->child);
    (void)fclose(player->stream);
    g_byte_array_unref(player->unsent);
    g_byte_array_unref(player->received);
    g_free(player);
}

// The socket fails only as fuel-sim ends.
static bool explain_end(struct player *player, GError **error)
{
    return child_wait(player->child, &(struct launch_context){0}, error) &&
           child_fail_with_message(player->child, "fuel-sim", error);
}

static bool flush(struct player *player, GError **error)
{
    bool ok = file_write_all(fileno(player->stream), player->unsent->data, player->unsent->len);
    g_byte_array_set_size(player->unsent, 0);
    return ok || explain_end(player, error);
}

bool player_send(struct player *player, enum frame_kind kind, const void *body, size_t size,
                 GError **error)
{
    size_t start = frame_begin(player->unsent, kind);
    frame_end(g_byte_array_append(player->unsent, body, (guint)size), start);
    return player->unsent->len < SEND_SIZE || flush(player, error);
}

bool player_receive(struct player *player, struct recording_frame *ret, GError **error)
{
    return flush(player, error) &&
           (frame_read(player->stream, player->received, ret) || explain_end(player, error));
}
