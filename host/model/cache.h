// The parts of a model that are worked out on first use. For host/model alone.
#pragma once

#include "common/lines.h"
#include "host/model/frame.h"

// The lock guards the other members, and the model's arena once the model is shared.
struct model_cache {
    gatomicrefcount references;
    GRecMutex lock;
    struct lines *lines; // by file
    const struct model_tree *tree;
    const uint32_t *site_discriminators; // by scope
    struct frame_table frames;
    const struct variable_table *variables;
    GError *variables_error;
    bool variables_tried;
    GHashTable *memos; // see memo.h
};

// Holds the lock to the end of the block.
#define LOCK_CACHE(model)                                                                          \
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&(model)->cache->lock)
