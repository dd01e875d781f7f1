// The host's end of `fuel-sim play`.
#pragma once

#include "common/recording/frame.h"
#include "host/system/context.h"

struct player;

struct player *player_start(const struct launch_context *context, GError **error);
void player_destroy(struct player *player);
AUTOPTR(player, player_destroy)

// It may wait in a buffer until the next player_receive.
bool player_send(struct player *player, enum frame_kind kind, const void *body, size_t size,
                 GError **error);

// The frame lasts until the next is received.
bool player_receive(struct player *player, struct recording_frame *ret, GError **error);
