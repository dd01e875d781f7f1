#include "host/traffic/server.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#include "common/file.h"
#include "common/lock.h"
#include "common/os/descriptor.h"

enum { OUT_OF_DESCRIPTORS_PAUSE_MS = 10 };

struct server {
    int listener;
    int stop[2]; // a pipe that closes
    server_handler *handle;
    void *user;
    GThread *acceptor;
    GThreadPool *workers;
    GMutex lock;
    GHashTable *connections; // each plus 1, as a pointer
};

static void serve(void *key, void *user)
{
    struct server *server = user;
    int connection = GPOINTER_TO_INT(key) - 1;
    server->handle(server->user, connection);
    LOCK(&server->lock);
    g_hash_table_remove(server->connections, key);
    close(connection);
}

static void admit(struct server *server)
{
    int connection = os_accept(server->listener);
    if (connection < 0) {
        poll(NULL, 0, errno == EMFILE || errno == ENFILE ? OUT_OF_DESCRIPTORS_PAUSE_MS : 0);
        return;
    }
    LOCK(&server->lock);
    g_hash_table_add(server->connections, GINT_TO_POINTER(connection + 1));
    g_thread_pool_push(server->workers, GINT_TO_POINTER(connection + 1), NULL);
}

static void *accept_all(void *user)
{
    struct server *server = user;
    struct pollfd watched[] = {{server->stop[0], POLLIN, 0}, {server->listener, POLLIN, 0}};
    while (!watched[0].revents) {
        if (poll(watched, G_N_ELEMENTS(watched), -1) > 0 && watched[1].revents)
            admit(server);
    }
    return NULL;
}

struct server *server_start(int listener, server_handler *handle, void *user, GError **error)
{
    g_autofree struct server *server = g_new0(struct server, 1);
    int status = uv_pipe(server->stop, 0, 0);
    if (status != 0) {
        file_close(&listener);
        return error_null(error, "cannot make a pipe: %s", uv_strerror(status));
    }
    server->listener = listener;
    server->handle = handle;
    server->user = user;
    g_mutex_init(&server->lock);
    server->connections = g_hash_table_new(NULL, NULL);
    server->workers = g_thread_pool_new(serve, server, -1, false, NULL);
    server->acceptor = g_thread_new("acceptor", accept_all, server);
    return g_steal_pointer(&server);
}

static void shut_down(void *key, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *user)
{
    shutdown(GPOINTER_TO_INT(key) - 1, SHUT_RDWR);
}

void server_stop(struct server *server)
{
    if (!server)
        return;
    close(server->stop[1]);
    g_thread_join(server->acceptor);
    close(server->stop[0]);
    close(server->listener);
    g_mutex_lock(&server->lock);
    g_hash_table_foreach(server->connections, shut_down, NULL);
    g_mutex_unlock(&server->lock);
    g_thread_pool_free(server->workers, false, true);
    g_hash_table_unref(server->connections);
    g_mutex_clear(&server->lock);
    g_free(server);
}

bool server_receive(int connection, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(connection, (char *)data + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool server_send(int connection, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(connection, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}
