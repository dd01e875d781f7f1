// The daemon's files: the lock that makes it the only one, its socket and its token.
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/token.h"
#include "host/daemon/internal.h"
#include "host/daemon/wire.h"

static bool make_private_folder(const char *folder, GError **error)
{
    struct stat status;
    if (g_mkdir_with_parents(folder, 0700) != 0 || lstat(folder, &status) != 0)
        return error_fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return error_fail(error, "%s is not a folder of this user's", folder);
    return chmod(folder, 0700) == 0 ||
           error_fail(error, "cannot make %s private: %s", folder, g_strerror(errno));
}

// The kernel lets go of the lock however the daemon ends, so files that it finds are leftovers.
static bool take_lock(struct daemon_listener *listener, GError **error)
{
    g_autofree char *path = daemon_path("lock");
    g_autofree char *folder = g_path_get_dirname(path);
    if (!make_private_folder(folder, error))
        return false;
    listener->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (listener->lock >= 0 && flock(listener->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    file_close(&listener->lock);
    if (errno == EWOULDBLOCK)
        return error_fail(error, "a daemon is running already");
    return error_fail(error, "cannot lock %s: %s", path, g_strerror(errno));
}

static bool save_token(struct daemon_listener *listener, GError **error)
{
    g_autofree char *path = daemon_path("token");
    listener->token = token_generate(error);
    return listener->token &&
           file_write_private(path, listener->token, strlen(listener->token), error);
}

static bool open_socket(struct daemon_listener *listener, GError **error)
{
    struct sockaddr_un address;
    listener->socket = daemon_socket_create(&address, error);
    if (listener->socket < 0)
        return false;
    unlink(address.sun_path);
    if (bind(listener->socket, (struct sockaddr *)&address, sizeof address) != 0 ||
        chmod(address.sun_path, 0600) != 0 || listen(listener->socket, SOMAXCONN) != 0)
        return error_fail(error, "cannot listen on %s: %s", address.sun_path, g_strerror(errno));
    return true;
}

struct daemon_listener *daemon_listen(GError **error)
{
    g_autoptr(daemon_listener) listener = g_new(struct daemon_listener, 1);
    *listener = (struct daemon_listener){.lock = -1, .socket = -1, .last_client = -1};
    if (!take_lock(listener, error) || !save_token(listener, error) ||
        !open_socket(listener, error))
        return NULL;
    return g_steal_pointer(&listener);
}

static void remove_file(const char *suffix)
{
    g_autofree char *path = daemon_path(suffix);
    unlink(path);
}

void daemon_listener_close(struct daemon_listener *listener)
{
    if (listener->socket < 0)
        return;
    remove_file("socket");
    file_close(&listener->socket);
}

void daemon_listener_destroy(struct daemon_listener *listener)
{
    if (!listener)
        return;
    daemon_listener_close(listener);
    if (listener->lock >= 0) {
        remove_file("token");
        close(listener->lock);
    }
    // Only now, so that `daemon stop` can be followed at once by a new daemon.
    if (listener->last_client >= 0) {
        g_autoptr(daemon_message) farewell = daemon_message_create();
        daemon_send(listener->last_client, farewell, NULL);
        close(listener->last_client);
    }
    g_free(listener->token);
    g_free(listener);
}
