// Mutexes that are let go by themselves.
#pragma once

#include <glib.h>

// Holds the GMutex to the end of the enclosing block.
#define LOCK(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)
