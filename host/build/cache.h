// The folders in which builds are kept, outside the projects so that forc's out/ is left alone.
#pragma once

#include "host/build/package.h"
#include "host/system/context.h"

#define CACHE_STAMP "stamp.json"

// The path of the folder for one way of building a package. It need not exist yet. `variant` tells
// apart the builds for projects that bring their own compiler or profile.
char *cache_folder(const struct launch_context *context, const struct package *package,
                   const char *profile, const char *variant, bool tests);

// The right to write in such a folder, with an empty place in it for forc's outputs.
struct cache_lock {
    int fd;
    char *outputs;
};

// Leaves `*lock` NULL, and succeeds, while another build holds it.
bool cache_try_lock(const char *folder, const struct package *package, struct cache_lock **lock,
                    GError **error);

// Removes the outputs.
void cache_unlock(struct cache_lock *lock);

// Removes the folders of packages that no longer exist, and the stamps that hold secrets.
void cache_prune(const struct launch_context *context);
