// A client's one request, on the client's own thread.
#include <fcntl.h>
#include <nettle/memops.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/version.h"
#include "host/daemon/builds.h"
#include "host/daemon/internal.h"
#include "host/daemon/wire.h"
#include "host/dap/dap.h"
#include "host/object/store.h"

// How often a client that waits for conversions looks, and how long one that does not wait does.
enum { SETTLE_INTERVAL_MS = 2, SETTLE_BRIEFLY_MS = 50 };

struct visit {
    struct daemon *daemon;
    int socket;
    const struct json *request;
    const char *directory; // the client's
    char **environment;
    struct json_writer *reply;
    bool is_reply_deferred;
};

// A piece of work for the loop's thread, with its results.
struct errand {
    struct visit *visit;
    const char *folder;
    const GPtrArray *packages;
    GError **error;
    bool succeeded;
};

static bool run_errand(void (*function)(struct daemon *daemon, void *data), struct errand errand)
{
    daemon_call(errand.visit->daemon, function, &errand);
    return errand.succeeded;
}

static bool is_hung_up(const struct visit *visit, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = visit->socket, .events = POLLIN}, 1, timeout_ms) > 0;
}

static void describe_watches(struct daemon *daemon, void *data)
{
    const struct errand *errand = data;
    watcher_describe(daemon->watcher, errand->visit->reply);
}

static bool report_status(struct visit *visit, G_GNUC_UNUSED GError **error)
{
    g_autofree char *socket = daemon_path("socket");
    g_autofree char *store = store_folder(visit->environment);
    g_autoptr(GPtrArray) objects = store_list(store);
    json_put_string(visit->reply, "version", FUELDBG_VERSION);
    json_put_i64(visit->reply, "pid", getpid());
    json_put_string(visit->reply, "socket", socket);
    json_put_string(visit->reply, "store", store);
    json_put_u64(visit->reply, "objects", objects->len);
    json_put_u64(visit->reply, "editors", visit->daemon->editor_count);
    json_put_u64(visit->reply, "editors_served", visit->daemon->editors_served);
    run_errand(describe_watches, (struct errand){.visit = visit});
    return true;
}

static void begin_stop(struct daemon *daemon, void *data)
{
    struct errand *errand = data;
    errand->succeeded = daemon->listener->last_client < 0;
    if (errand->succeeded)
        daemon->listener->last_client = fcntl(errand->visit->socket, F_DUPFD_CLOEXEC, 0);
    daemon_begin_stop(daemon);
}

static bool stop(struct visit *visit, G_GNUC_UNUSED GError **error)
{
    visit->is_reply_deferred = run_errand(begin_stop, (struct errand){.visit = visit});
    return true;
}

static void add_watches(struct daemon *daemon, void *data)
{
    struct errand *errand = data;
    const struct launch_context client = {.directory = errand->visit->directory,
                                          .environment = errand->visit->environment};
    errand->succeeded = !daemon->is_stopping || error_fail(errand->error, "the daemon is stopping");
    for (guint i = 0; errand->succeeded && i < errand->packages->len; i++)
        errand->succeeded =
            watcher_add(daemon->watcher, errand->packages->pdata[i], &client, errand->error);
}

static bool watch_folder(struct visit *visit, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    return builds_add_packages(packages, folder, error) &&
           run_errand(add_watches,
                      (struct errand){.visit = visit, .packages = packages, .error = error});
}

static char *read_folder(const struct visit *visit, GError **error)
{
    const char *path = json_need_string(visit->request, "path", error);
    g_autofree char *folder = path ? g_canonicalize_filename(path, visit->directory) : NULL;
    return folder ? realpath(folder, NULL) ?: g_steal_pointer(&folder) : NULL;
}

static bool watch(struct visit *visit, GError **error)
{
    g_autofree char *folder = read_folder(visit, error);
    return folder && watch_folder(visit, folder, error);
}

static void remove_watches(struct daemon *daemon, void *data)
{
    struct errand *errand = data;
    errand->succeeded = watcher_remove(daemon->watcher, errand->folder) > 0;
}

static bool unwatch(struct visit *visit, GError **error)
{
    g_autofree char *folder = read_folder(visit, error);
    return folder &&
           (run_errand(remove_watches, (struct errand){.visit = visit, .folder = folder}) ||
            error_fail(error, "the daemon watches nothing in %s", folder));
}

static void hurry(struct daemon *daemon, void *data)
{
    struct errand *errand = data;
    watcher_hurry(daemon->watcher);
    errand->succeeded = watcher_is_idle(daemon->watcher);
}

// Returns whether the conversions that were due are done.
static bool wait_for_conversions(struct visit *visit, bool is_patient)
{
    for (int waited = 0; !run_errand(hurry, (struct errand){.visit = visit});) {
        waited = MIN(waited + SETTLE_INTERVAL_MS, SETTLE_BRIEFLY_MS);
        if ((waited == SETTLE_BRIEFLY_MS && !is_patient) || is_hung_up(visit, waited))
            return false;
    }
    return true;
}

static bool settle(struct visit *visit, GError **error)
{
    if (json_get(visit->request, "path") && !watch(visit, error))
        return false;
    bool is_patient = json_is_true(json_get(visit->request, "wait"));
    json_put_bool(visit->reply, "converting", !wait_for_conversions(visit, is_patient));
    return true;
}

static bool look_up(struct visit *visit, GError **error)
{
    g_autofree char *store = store_folder(visit->environment);
    return daemon_look_up(store, visit->directory, visit->request, visit->reply, error);
}

static void on_project(void *visit, const char *root)
{
    watch_folder(visit, root, NULL);
}

static bool serve_editor(struct visit *visit, GError **error)
{
    g_autoptr(daemon_message) welcome = daemon_message_create();
    int streams[DAEMON_STREAM_COUNT];
    if (!daemon_send(visit->socket, welcome, error) ||
        !daemon_receive_streams(visit->socket, streams, error))
        return false;
    struct dap_options options = {
        .input = streams[0],
        .output = streams[1],
        .hangup = visit->socket,
        .directory = visit->directory,
        .environment = visit->environment,
        .on_project = on_project,
        .user = visit,
    };
    visit->daemon->editor_count++;
    visit->daemon->editors_served++;
    bool ok = dap_serve(&options, error);
    visit->daemon->editor_count--;
    close(streams[0]);
    close(streams[1]);
    return ok && (!is_hung_up(visit, 0) || error_fail(error, "the daemon was stopped"));
}

static const struct handler {
    const char *name;
    bool (*answer)(struct visit *visit, GError **error);
    bool is_for_any_version; // so that a new fueldbg can see, and stop, the daemon of an old one
} handlers[] = {
    {"status", report_status, true}, {"stop", stop, true},      {"watch", watch, false},
    {"unwatch", unwatch, false},     {"settle", settle, false}, {"lookup", look_up, false},
    {"dap", serve_editor, false},
};

static bool has_token(const struct visit *visit)
{
    const char *expected = visit->daemon->listener->token;
    const char *given = json_string(json_get(visit->request, "token"));
    return given && strlen(given) == strlen(expected) && memeql_sec(given, expected, strlen(given));
}

static void read_surroundings(struct visit *visit, struct arena *arena)
{
    const char *directory = json_string(json_get(visit->request, "directory"));
    visit->directory = directory && g_path_is_absolute(directory) ? directory : "/";
    const struct json *variables = json_get(visit->request, "environment");
    visit->environment = ARENA_NEW(arena, char *, json_count(variables) + 1);
    size_t count = 0;
    JSON_FOR_EACH (variable, variables) {
        if (json_string(variable))
            visit->environment[count++] = (char *)json_string(variable);
    }
    if (!variables)
        visit->environment = arena_adopt(arena, g_get_environ(), (GDestroyNotify)g_strfreev);
}

static bool answer(struct visit *visit, struct arena *arena, GError **error)
{
    visit->request = daemon_receive(visit->socket, DAEMON_PATIENCE_MS, arena, error);
    if (!visit->request)
        return false;
    if (!has_token(visit))
        return error_fail(error, "the token is wrong");
    read_surroundings(visit, arena);

    const char *name = json_string(json_get(visit->request, "request"));
    const char *version = json_string(json_get(visit->request, "version"));
    for (const struct handler *it = handlers; it < handlers + G_N_ELEMENTS(handlers); it++) {
        if (g_strcmp0(it->name, name) != 0)
            continue;
        if (!it->is_for_any_version && g_strcmp0(version, FUELDBG_VERSION) != 0)
            return error_fail(
                error,
                "the daemon is version %s: stop it with `fueldbg daemon stop`, and start it again",
                FUELDBG_VERSION);
        return it->answer(visit, error);
    }
    return error_fail(error, "there is no such request");
}

void daemon_serve_client(struct daemon *daemon, int socket)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(daemon_message) reply = daemon_message_create();
    g_autoptr(GError) error = NULL;
    struct visit visit = {.daemon = daemon, .socket = socket, .reply = reply->json};
    if (!answer(&visit, arena, &error)) {
        daemon_message_destroy(reply);
        reply = daemon_message_create();
        json_put_string(reply->json, "error", error->message);
    }
    if (!visit.is_reply_deferred)
        daemon_send(socket, reply, NULL);
}
