#include "host/daemon/server.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/os/descriptor.h"
#include "host/daemon/internal.h"
#include "host/daemon/wire.h"
#include "host/link/loop.h"

enum { ACCEPT_PAUSE_MS = 100, STOP_GRACE_SECONDS = 15 };

struct loop_task {
    void (*function)(struct daemon *daemon, void *data); // NULL when a client leaves
    void *data;
    uv_sem_t done;
};

struct served_client {
    struct daemon *daemon;
    int socket;
    uv_thread_t thread;
    struct loop_task farewell;
};

void daemon_call(struct daemon *daemon, void (*function)(struct daemon *daemon, void *data),
                 void *data)
{
    struct loop_task call = {.function = function, .data = data};
    uv_sem_init(&call.done, 0);
    g_async_queue_push(daemon->calls, &call);
    uv_async_send(&daemon->wakeup);
    uv_sem_wait(&call.done);
    uv_sem_destroy(&call.done);
}

static void end_if_alone(struct daemon *daemon)
{
    uv_handle_t *wakeup = (uv_handle_t *)&daemon->wakeup;
    if (daemon->is_stopping && g_hash_table_size(daemon->clients) == 0 && !uv_is_closing(wakeup))
        uv_close(wakeup, NULL);
}

static void see_off(struct daemon *daemon, struct served_client *client)
{
    uv_thread_join(&client->thread);
    close(client->socket);
    g_hash_table_remove(daemon->clients, client);
    end_if_alone(daemon);
}

static void on_wakeup(uv_async_t *wakeup)
{
    struct daemon *daemon = wakeup->data;
    for (struct loop_task *call; (call = g_async_queue_try_pop(daemon->calls));) {
        if (call->function) {
            call->function(daemon, call->data);
            uv_sem_post(&call->done);
        } else {
            see_off(daemon, call->data);
        }
    }
}

static void run_client(void *data)
{
    struct served_client *client = data;
    daemon_serve_client(client->daemon, client->socket);
    client->farewell.data = client;
    g_async_queue_push(client->daemon->calls, &client->farewell);
    uv_async_send(&client->daemon->wakeup);
}

// An editor that is turned away does its work itself.
static void welcome(struct daemon *daemon, int socket)
{
    g_autofree struct served_client *client = g_new(struct served_client, 1);
    *client = (struct served_client){.daemon = daemon, .socket = socket};
    if (!os_peer_is_own_user(socket)) {
        close(socket);
    } else if (g_hash_table_size(daemon->clients) < DAEMON_CLIENT_LIMIT &&
               uv_thread_create(&client->thread, run_client, client) == 0) {
        g_hash_table_add(daemon->clients, g_steal_pointer(&client));
    } else {
        g_autoptr(daemon_message) refusal = daemon_message_create();
        json_put_printf(refusal->json, "error", "the daemon is full, with %u clients",
                        g_hash_table_size(daemon->clients));
        daemon_send(socket, refusal, NULL);
        close(socket);
    }
}

static void on_arrival(uv_poll_t *arrivals, int status, int events);

static void on_pause_over(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;
    uv_poll_start(&daemon->arrivals, UV_READABLE, on_arrival);
}

static void on_arrival(uv_poll_t *arrivals, G_GNUC_UNUSED int status, G_GNUC_UNUSED int events)
{
    struct daemon *daemon = arrivals->data;
    int socket = os_accept(daemon->listener->socket);
    if (socket >= 0) {
        welcome(daemon, socket);
    } else if (errno == EMFILE || errno == ENFILE) {
        // The client stays in the backlog, and would wake the loop without end.
        uv_poll_stop(arrivals);
        uv_timer_start(&daemon->accept_pause, on_pause_over, ACCEPT_PAUSE_MS, 0);
    }
}

// With the signals' handles closed, a second signal ends the process at once.
void daemon_begin_stop(struct daemon *daemon)
{
    if (daemon->is_stopping)
        return;
    daemon->is_stopping = true;
    // A thread that is stuck, say on a dead file system, must not keep the process alive.
    alarm(STOP_GRACE_SECONDS);
    uv_close((uv_handle_t *)&daemon->arrivals, NULL);
    uv_close((uv_handle_t *)&daemon->accept_pause, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    daemon_listener_close(daemon->listener);
    watcher_stop(daemon->watcher);

    GHashTableIter clients;
    g_hash_table_iter_init(&clients, daemon->clients);
    for (void *client; g_hash_table_iter_next(&clients, &client, NULL);)
        shutdown(((struct served_client *)client)->socket, SHUT_RD);
    end_if_alone(daemon);
}

static void on_signal(uv_signal_t *signal, G_GNUC_UNUSED int number)
{
    daemon_begin_stop(signal->data);
}

static void start_handles(struct daemon *daemon)
{
    static const int ending_signals[G_N_ELEMENTS(daemon->signals)] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->signals); i++) {
        daemon->signals[i].data = daemon;
        uv_signal_init(daemon->loop, &daemon->signals[i]);
        uv_signal_start(&daemon->signals[i], on_signal, ending_signals[i]);
    }
    daemon->wakeup.data = daemon->arrivals.data = daemon->accept_pause.data = daemon;
    uv_async_init(daemon->loop, &daemon->wakeup, on_wakeup);
    uv_timer_init(daemon->loop, &daemon->accept_pause);
    uv_poll_init(daemon->loop, &daemon->arrivals, daemon->listener->socket);
    uv_poll_start(&daemon->arrivals, UV_READABLE, on_arrival);
}

// Each program being debugged takes a dozen descriptors, and the usual soft limit is 1,024.
static void allow_all_descriptors(void)
{
    enum { MOST_ON_MACOS = 10240 }; // which calls its hard limit infinite
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max == RLIM_INFINITY ? MOST_ON_MACOS : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool daemon_serve(struct daemon_listener *listener, const GPtrArray *packages,
                  void (*log)(const char *line), GError **error)
{
    allow_all_descriptors();
    g_autoptr(uv_loop_t) loop = loop_create(error);
    if (!loop)
        return false;
    struct daemon daemon = {.listener = listener, .loop = loop};
    daemon.watcher = watcher_create(loop, log);
    daemon.clients = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    daemon.calls = g_async_queue_new();
    start_handles(&daemon);

    const struct launch_context own = {0};
    bool ok = true;
    for (guint i = 0; ok && i < packages->len; i++)
        ok = watcher_add(daemon.watcher, packages->pdata[i], &own, error);
    g_autofree char *socket = daemon_path("socket");
    g_autofree char *greeting = g_strconcat("listening on ", socket, NULL);
    if (ok)
        log(greeting);
    else
        daemon_begin_stop(&daemon);
    uv_run(loop, UV_RUN_DEFAULT);

    g_async_queue_unref(daemon.calls);
    g_hash_table_unref(daemon.clients);
    watcher_destroy(daemon.watcher);
    return ok;
}
