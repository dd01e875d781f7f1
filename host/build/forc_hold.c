#include "host/build/forc_hold.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"

static void close_reader(void *hold)
{
    file_close(&((struct forc_hold *)hold)->reader);
}

struct forc_hold *forc_hold_create(struct arena *arena, const struct package *package,
                                   const char *folder)
{
    struct forc_hold *hold = ARENA_NEW(arena, struct forc_hold, 1);
    *hold = (struct forc_hold){
        .package = package,
        .folder = folder,
        .gate = arena_printf(arena, "%s/gate", folder),
        .to_come = arena_table(arena, g_str_hash, g_str_equal),
        .reader = -1,
    };
    const GArray *dependencies = package_dependencies(arena, package);
    for (guint i = 0; i < dependencies->len; i++)
        g_hash_table_add(hold->to_come,
                         (char *)g_array_index(dependencies, struct package_dependency, i).name);
    if (g_strcmp0(toml_get(package->manifest, "project.implicit-std"), "false") != 0)
        g_hash_table_add(hold->to_come, "std");
    return g_hash_table_size(hold->to_come) > 0 ? arena_adopt(arena, hold, close_reader) : NULL;
}

bool forc_hold_is_on(const struct forc_hold *hold)
{
    return hold && !hold->is_released;
}

bool forc_hold_see_package(struct forc_hold *hold, const char *name, GError **error)
{
    if (g_str_equal(name, hold->package->name))
        return error_fail(error, "forc has begun %s before it could be held", name);
    bool is_last = g_hash_table_remove(hold->to_come, name) && !g_hash_table_size(hold->to_come);
    if (!is_last)
        return true;
    unlink(hold->gate);
    return mkfifo(hold->gate, 0600) == 0 ||
           error_fail(error, "cannot create %s: %s", hold->gate, g_strerror(errno));
}

// Nothing is ever read: what forc writes once fits the FIFO, and the rest goes to a plain file.
void forc_hold_release(struct forc_hold *hold, struct timespec unread_at)
{
    hold->reader = open(hold->gate, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    unlink(hold->gate);
    hold->released = unread_at;
    hold->is_released = true;
}

bool forc_hold_kept_unread(const struct forc_hold *hold, const char *path)
{
    g_autofree char *root = hold && g_str_has_suffix(path, ".sw") ? manifest_find(path) : NULL;
    return root && g_str_equal(root, hold->package->directory);
}
