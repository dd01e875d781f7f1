#include "host/build/ahead.h"

#include "host/build/cache.h"
#include "host/build/forc_hold.h"
#include "host/build/inputs.h"

struct ahead {
    const struct launch_context *context;
    struct saves *saves;
    struct forc_hold *hold;
    // From inputs_snapshot: what the hold keeps unread, and all else that forc may have read.
    const struct json *sources, *others;
    bool has_seen_save;
};

static void take_snapshots(struct ahead *ahead, struct arena *arena, const char *root)
{
    g_autoptr(GPtrArray) paths = saves_list(ahead->saves);
    g_ptr_array_add(paths, g_build_filename(root, LOCK_NAME, NULL));
    g_autofree char *workspace = package_find_workspace(root);
    g_ptr_array_add(paths, g_build_filename(workspace, LOCK_NAME, NULL));
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(forc_hold_kept_unread(ahead->hold, paths->pdata[i]) ? sources : others,
                        paths->pdata[i]);
    ahead->sources = inputs_snapshot(arena, sources);
    ahead->others = inputs_snapshot(arena, others);
}

// Any other save than the one foreseen ends the run. So does the loss of the cache, as the gate
// could then never be opened.
static bool is_in_vain(void *user)
{
    struct ahead *ahead = user;
    if (!ahead->has_seen_save && saves_poll(ahead->saves)) {
        ahead->has_seen_save = true;
        ahead->hold->is_due = !inputs_are_unchanged(ahead->sources) &&
                              inputs_are_unchanged(ahead->others) &&
                              g_file_test(ahead->hold->folder, G_FILE_TEST_IS_DIR);
    }
    return ahead->has_seen_save && !ahead->hold->is_due;
}

// Notes come again with the products from the cache.
static void report(void *user, enum launch_message kind, const char *text)
{
    const struct ahead *ahead = user;
    if (ahead->hold->is_released && kind != LAUNCH_NOTE)
        launch_report(ahead->context, kind, "%s", text);
}

// NULL where there is nothing to gain, or another watcher is at it.
static struct forc_hold *prepare_hold(struct arena *arena, const struct saves *saves,
                                      const struct launch_context *context)
{
    const char *directory = saves_latest_package(saves);
    struct package *package = directory ? package_load(directory, NULL) : NULL;
    if (!package)
        return NULL;
    arena_adopt(arena, package, (GDestroyNotify)package_destroy);
    g_autofree char *folder = cache_folder(context, package, "ahead", "ahead", false);
    struct cache_lock *lock = NULL;
    if (!cache_try_lock(folder, package, &lock, NULL) || !lock)
        return NULL;
    arena_adopt(arena, lock, (GDestroyNotify)cache_unlock);
    return forc_hold_create(arena, package, lock->outputs);
}

static bool try_ahead(struct ahead *ahead, struct build_request request, GError **error)
{
    g_autoptr(arena) memory = arena_create();
    request.hold = ahead->hold = prepare_hold(memory, ahead->saves, ahead->context);
    if (!ahead->hold)
        return true;
    take_snapshots(ahead, memory, request.path);
    struct launch_context context = *ahead->context;
    context.report = report;
    context.cancelled = is_in_vain;
    context.user = ahead;
    g_autoptr(GError) failure = NULL;
    g_autoptr(build) built = build_project(&request, &context, &failure);
    // A failure before the release is about the sources as they were.
    return built || !ahead->hold->is_released || error_fail(error, "%s", failure->message);
}

bool build_next_save(struct build_request request, struct saves *saves,
                     const struct launch_context *context, GError **error)
{
    struct ahead ahead = {.context = context, .saves = saves};
    bool ok = try_ahead(&ahead, request, error);
    if (!ahead.has_seen_save)
        saves_await(saves);
    return ok;
}
