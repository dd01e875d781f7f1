#include "host/daemon/watcher.h"

#include <stdatomic.h>
#include <string.h>

#include "host/daemon/builds.h"
#include "host/forc/files/manifest.h"

// forc writes several files, one after the other.
enum { QUIET_MS = 100 };

// The package's folder and its `out` are watched for the coming of the folders below them.
enum {
    WATCH_PACKAGE,
    WATCH_OUT,
    WATCH_PROFILES,
    WATCH_COUNT = WATCH_PROFILES + BUILDS_PROFILE_COUNT
};

struct watcher {
    uv_loop_t *loop;
    void (*log)(const char *line);
    GTree *packages; // by path
};

// Counted: the tree, each open handle and a conversion hold a reference.
struct watched_package {
    struct watcher *watcher;
    char *path;
    char *directory; // with the environment, that of whoever named it last
    char **environment;
    uv_fs_event_t watches[WATCH_COUNT];
    uv_timer_t quiet;
    bool is_converting;
    bool has_changed; // since the conversion began
    atomic_bool is_dropped;
    struct builds_seen seen;
    char *failure; // of the last conversion
};

// The worker has its own copy of all that it touches, but for `path` and `is_dropped`.
struct conversion_task {
    uv_work_t work;
    struct watched_package *package;
    char *directory;
    char **environment;
    struct builds_seen seen;
    GError *error;
};

static void package_clear(void *data)
{
    struct watched_package *package = data;
    g_free(package->path);
    g_free(package->directory);
    g_strfreev(package->environment);
    g_free(package->failure);
}

static void package_release(struct watched_package *package)
{
    g_rc_box_release_full(package, package_clear);
}

static void on_closed(uv_handle_t *handle)
{
    package_release(handle->data);
}

static void package_drop(void *data)
{
    struct watched_package *package = data;
    package->is_dropped = true;
    for (size_t i = 0; i < WATCH_COUNT; i++)
        uv_close((uv_handle_t *)&package->watches[i], on_closed);
    uv_close((uv_handle_t *)&package->quiet, on_closed);
    package_release(package);
}

static void on_quiet(uv_timer_t *timer);

static void on_change(uv_fs_event_t *watch, const char *name, G_GNUC_UNUSED int events,
                      G_GNUC_UNUSED int status)
{
    struct watched_package *package = watch->data;
    bool is_relevant = watch != &package->watches[WATCH_PACKAGE] || !name ||
                       g_strv_contains((const char *[]){"out", MANIFEST_NAME, NULL}, name);
    if (is_relevant)
        uv_timer_start(&package->quiet, on_quiet, QUIET_MS, 0);
}

// Folders come and go, as with `forc clean`, so the watches are set anew before each look.
static int renew_watches(struct watched_package *package)
{
    int failure = 0;
    for (size_t i = 0; i < WATCH_COUNT; i++) {
        const char *profile = i >= WATCH_PROFILES ? builds_profiles[i - WATCH_PROFILES] : NULL;
        g_autofree char *path =
            g_build_filename(package->path, i == WATCH_PACKAGE ? NULL : "out", profile, NULL);
        uv_fs_event_stop(&package->watches[i]);
        int status = uv_fs_event_start(&package->watches[i], on_change, path, 0);
        if (status != 0 && status != UV_ENOENT)
            failure = status;
    }
    return failure;
}

static bool is_dropped(void *package)
{
    return ((struct watched_package *)package)->is_dropped;
}

static void convert(uv_work_t *work)
{
    struct conversion_task *conversion = work->data;
    struct watched_package *package = conversion->package;
    struct launch_context context = {
        .directory = conversion->directory,
        .environment = conversion->environment,
        .cancelled = is_dropped,
        .user = package,
    };
    if (!package->is_dropped)
        builds_convert_new(package->path, &conversion->seen, &context, &conversion->error);
}

static void record_result(struct watched_package *package, const char *failure)
{
    g_free(package->failure);
    package->failure = g_strdup(failure);
    g_autofree char *success = g_strconcat("converted ", package->path, NULL);
    package->watcher->log(failure ?: success);
}

static void look_at(struct watched_package *package);

static void on_converted(uv_work_t *work, G_GNUC_UNUSED int status)
{
    g_autofree struct conversion_task *conversion = work->data;
    g_autoptr(GError) error = conversion->error;
    struct watched_package *package = conversion->package;
    g_free(conversion->directory);
    g_strfreev(conversion->environment);
    package->is_converting = false;
    if (!package->is_dropped) {
        if (error || conversion->seen.converted > package->seen.converted)
            record_result(package, error ? error->message : NULL);
        package->seen = conversion->seen;
        if (package->has_changed)
            look_at(package);
    }
    package_release(package);
}

static void look_at(struct watched_package *package)
{
    uv_timer_stop(&package->quiet);
    package->has_changed = package->is_converting;
    if (package->is_converting)
        return;
    int status = renew_watches(package);
    if (status != 0) {
        g_autofree char *failure =
            g_strdup_printf("cannot watch %s: %s", package->path, uv_strerror(status));
        record_result(package, failure);
    }
    struct conversion_task *conversion = g_new(struct conversion_task, 1);
    *conversion = (struct conversion_task){
        .work.data = conversion,
        .package = g_rc_box_acquire(package),
        .directory = g_strdup(package->directory),
        .environment = g_strdupv(package->environment),
        .seen = package->seen,
    };
    package->is_converting = true;
    uv_queue_work(package->watcher->loop, &conversion->work, convert, on_converted);
}

static void on_quiet(uv_timer_t *timer)
{
    struct watched_package *package = timer->data;
    if (manifest_is_in(package->path))
        look_at(package);
    else
        g_tree_remove(package->watcher->packages, package->path);
}

static struct watched_package *package_create(struct watcher *watcher, const char *path)
{
    struct watched_package *package = g_rc_box_new0(struct watched_package);
    package->watcher = watcher;
    package->path = g_strdup(path);
    for (size_t i = 0; i < WATCH_COUNT; i++) {
        uv_fs_event_init(watcher->loop, &package->watches[i]);
        package->watches[i].data = g_rc_box_acquire(package);
    }
    uv_timer_init(watcher->loop, &package->quiet);
    package->quiet.data = g_rc_box_acquire(package);
    return package;
}

static int compare_paths(const void *a, const void *b, G_GNUC_UNUSED void *user)
{
    return strcmp(a, b);
}

struct watcher *watcher_create(uv_loop_t *loop, void (*log)(const char *line))
{
    struct watcher *watcher = g_new(struct watcher, 1);
    *watcher =
        (struct watcher){loop, log, g_tree_new_full(compare_paths, NULL, NULL, package_drop)};
    return watcher;
}

void watcher_stop(struct watcher *watcher)
{
    g_tree_remove_all(watcher->packages);
}

void watcher_destroy(struct watcher *watcher)
{
    g_tree_unref(watcher->packages);
    g_free(watcher);
}

bool watcher_add(struct watcher *watcher, const char *path, const struct launch_context *client,
                 GError **error)
{
    struct watched_package *package = g_tree_lookup(watcher->packages, path);
    bool is_new = !package;
    if (is_new && g_tree_nnodes(watcher->packages) >= WATCHER_PACKAGE_LIMIT)
        return error_fail(error, "the daemon watches %d packages already, which is the limit",
                          WATCHER_PACKAGE_LIMIT);
    if (is_new) {
        package = package_create(watcher, path);
        g_tree_insert(watcher->packages, package->path, package);
    }
    g_free(package->directory);
    g_strfreev(package->environment);
    package->directory = launch_absolute_path(client, ".");
    package->environment = launch_environment(client);
    // What failed for want of forc may work in the new environment.
    if (package->failure)
        memset(package->seen.modified, 0, sizeof package->seen.modified);
    if (is_new || package->failure)
        look_at(package);
    return true;
}

#define FOR_EACH_NODE(node, tree)                                                                  \
    for (GTreeNode * (node) = g_tree_node_first(tree); node; (node) = g_tree_node_next(node))

size_t watcher_remove(struct watcher *watcher, const char *folder)
{
    g_autofree char *prefix = g_build_filename(folder, "/", NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    FOR_EACH_NODE(node, watcher->packages)
    {
        char *path = g_tree_node_key(node);
        if (strcmp(path, folder) == 0 || g_str_has_prefix(path, prefix))
            g_ptr_array_add(paths, path);
    }
    for (guint i = 0; i < paths->len; i++)
        g_tree_remove(watcher->packages, paths->pdata[i]);
    return paths->len;
}

static bool is_waiting(const struct watched_package *package)
{
    return uv_is_active((const uv_handle_t *)&package->quiet);
}

void watcher_hurry(struct watcher *watcher)
{
    FOR_EACH_NODE(node, watcher->packages)
    {
        if (is_waiting(g_tree_node_value(node)))
            look_at(g_tree_node_value(node));
    }
}

static bool is_busy(const struct watched_package *package)
{
    return package->is_converting || is_waiting(package);
}

bool watcher_is_idle(const struct watcher *watcher)
{
    FOR_EACH_NODE(node, watcher->packages)
    {
        if (is_busy(g_tree_node_value(node)))
            return false;
    }
    return true;
}

void watcher_describe(const struct watcher *watcher, struct json_writer *json)
{
    json_begin_array(json, "packages");
    FOR_EACH_NODE(node, watcher->packages)
    {
        const struct watched_package *package = g_tree_node_value(node);
        json_begin_object(json, NULL);
        json_put_string(json, "path", package->path);
        json_put_bool(json, "converting", is_busy(package));
        json_put_u64(json, "converted", package->seen.converted);
        json_put_string(json, "failure", package->failure);
        json_end_object(json);
    }
    json_end_array(json);
}
