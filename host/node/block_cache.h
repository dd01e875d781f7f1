// Fetched blocks, kept so that any of their transactions replays again with no node.
#pragma once

#include "host/node/replay.h"
#include "host/system/context.h"

enum { BLOCK_CACHE_MAX_BLOCKS = 200, BLOCK_CACHE_MAX_SIZE = 512 << 20 };

// Beside the store of objects. Free it with g_free.
char *block_cache_folder(const struct launch_context *context);

// NULL if no block there has the transaction. A damaged file counts as none.
struct replay *block_cache_find(const char *folder, const struct b256 *id);

// The replay has a listing. Makes room by removing the oldest blocks. A cache that cannot be
// written is no error.
void block_cache_keep(const char *folder, const struct replay *replay);
