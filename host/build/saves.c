#include "host/build/saves.h"

#include <stdlib.h>

#include "common/os/status.h"
#include "host/build/inputs.h"
#include "host/build/toolchain.h"

enum { LOOK_US = 100 * G_TIME_SPAN_MILLISECOND, SETTLE_US = 30 * G_TIME_SPAN_MILLISECOND };

struct saves {
    const char *root;
    const char *const *more_files;
    struct arena *arena; // for the rest, which each save renews
    GPtrArray *packages; // struct package
    GPtrArray *files;    // the paths of all but sources
    const char *state;
    gint64 looked_at;
};

GPtrArray *saves_list(const struct saves *saves)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < saves->files->len; i++)
        g_ptr_array_add(paths, g_strdup(saves->files->pdata[i]));
    for (guint i = 0; i < saves->packages->len; i++)
        inputs_add_package(paths, saves->packages->pdata[i]);
    return paths;
}

static char *describe(const struct saves *saves)
{
    g_autoptr(GPtrArray) paths = saves_list(saves);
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

static void note_anew(struct saves *saves)
{
    arena_destroy(saves->arena);
    struct arena *arena = saves->arena = arena_create();
    saves->packages = arena_pointer_array(arena);
    saves->files = arena_pointer_array(arena);
    GHashTable *seen = arena_table(arena, g_str_hash, g_str_equal);
    g_autofree char *workspace = package_find_workspace(saves->root);
    add_package(saves, workspace, seen);
    add_package(saves, saves->root, seen);
    g_autoptr(GPtrArray) members = package_member_directories(saves->root, NULL);
    for (guint i = 0; members && i < members->len; i++)
        add_package(saves, members->pdata[i], seen);
    char *toolchain = toolchain_find_file(saves->root);
    if (toolchain)
        g_ptr_array_add(saves->files, arena_adopt(arena, toolchain, g_free));
    for (const char *const *file = saves->more_files; *file; file++)
        g_ptr_array_add(saves->files, (char *)*file);
    saves->state = arena_adopt(arena, describe(saves), g_free);
}

struct saves *saves_note(const char *root, const char *const *more_files)
{
    struct saves *saves = g_new(struct saves, 1);
    *saves = (struct saves){.root = root, .more_files = more_files};
    note_anew(saves);
    return saves;
}

void saves_destroy(struct saves *saves)
{
    if (saves)
        arena_destroy(saves->arena);
    g_free(saves);
}

const char *saves_latest_package(const struct saves *saves)
{
    const char *latest = NULL;
    uint64_t newest = 0;
    for (guint i = 0; i < saves->packages->len; i++) {
        const struct package *package = saves->packages->pdata[i];
        g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
        inputs_add_package(paths, package);
        for (guint k = 0; k < paths->len; k++) {
            struct stat status;
            if (stat(paths->pdata[k], &status) == 0 &&
                os_nanoseconds(os_modified(&status)) > newest) {
                newest = os_nanoseconds(os_modified(&status));
                latest = package->directory;
            }
        }
    }
    return latest;
}

static bool has_changed(const struct saves *saves)
{
    g_autofree char *now = describe(saves);
    return !g_str_equal(now, saves->state);
}

bool saves_poll(struct saves *saves)
{
    if (g_get_monotonic_time() - saves->looked_at < LOOK_US)
        return false;
    saves->looked_at = g_get_monotonic_time();
    if (!has_changed(saves))
        return false;
    // An editor may save several files, or one in several steps.
    do {
        note_anew(saves);
        g_usleep(SETTLE_US);
    } while (has_changed(saves));
    return true;
}

void saves_await(struct saves *saves)
{
    while (!saves_poll(saves))
        g_usleep(LOOK_US);
}
