#include "host/build/saves.h"

#include <stdlib.h>

#include "common/os/status.h"
#include "host/build/inputs.h"
#include "host/build/toolchain.h"

enum { LOOK_MS = 200, SETTLE_MS = 30 };

struct saves {
    struct arena *arena;
    GPtrArray *packages; // struct package
    GPtrArray *files;    // the paths of all but sources
    char *state;
};

static char *describe(const struct saves *saves)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < saves->files->len; i++)
        g_ptr_array_add(paths, g_strdup(saves->files->pdata[i]));
    for (guint i = 0; i < saves->packages->len; i++)
        inputs_add_package(paths, saves->packages->pdata[i]);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        struct stat status;
        if (stat(paths->pdata[i], &status) == 0)
            g_string_append_printf(text, "%s %ju %jd %jd.%ld\n", (char *)paths->pdata[i],
                                   (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                                   (intmax_t)os_changed(&status).tv_sec,
                                   os_changed(&status).tv_nsec);
    }
    return g_string_free(text, false);
}

static void add_package(struct saves *saves, const char *folder, GHashTable *seen)
{
    struct arena *arena = saves->arena;
    g_autofree char *real = realpath(folder, NULL);
    if (!g_hash_table_add(seen, arena_strdup(arena, real ?: folder)))
        return;
    g_ptr_array_add(saves->files, arena_adopt(arena, manifest_path(folder), g_free));
    struct package *package = package_load(folder, NULL);
    if (!package)
        return;
    g_ptr_array_add(saves->packages, arena_adopt(arena, package, (GDestroyNotify)package_destroy));
    g_autoptr(GPtrArray) routes = g_ptr_array_new_with_free_func(g_free);
    inputs_add_routes(routes, package);
    for (guint i = 0; i < routes->len; i++)
        add_package(saves, routes->pdata[i], seen);
}

struct saves *saves_note(struct arena *arena, const char *root, const char *const *more_files)
{
    struct saves *saves = ARENA_NEW(arena, struct saves, 1);
    *saves = (struct saves){arena, arena_pointer_array(arena), arena_pointer_array(arena), NULL};
    GHashTable *seen = arena_table(arena, g_str_hash, g_str_equal);
    g_autofree char *workspace = package_find_workspace(root);
    add_package(saves, workspace, seen);
    add_package(saves, root, seen);
    g_autoptr(GPtrArray) members = package_member_directories(root, NULL);
    for (guint i = 0; members && i < members->len; i++)
        add_package(saves, members->pdata[i], seen);
    char *toolchain = toolchain_find_file(root);
    if (toolchain)
        g_ptr_array_add(saves->files, arena_adopt(arena, toolchain, g_free));
    for (; *more_files; more_files++)
        g_ptr_array_add(saves->files, arena_strdup(arena, *more_files));
    saves->state = arena_adopt(arena, describe(saves), g_free);
    return saves;
}

// An editor may save several files, or one in several steps.
void saves_await(const struct saves *saves)
{
    g_autofree char *before = g_strdup(saves->state);
    for (bool has_changed = false;;) {
        char *now = describe(saves);
        bool is_same = g_str_equal(now, before);
        g_free(before);
        before = now;
        if (has_changed && is_same)
            return;
        has_changed |= !is_same;
        g_usleep((has_changed ? SETTLE_MS : LOOK_MS) * G_TIME_SPAN_MILLISECOND);
    }
}
