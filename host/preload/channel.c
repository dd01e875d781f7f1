#include "host/preload/channel.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "common/os/descriptor.h"
#include "common/os/process.h"

enum {
    USUAL_PATIENCE_SECONDS = 2, // for an answer
    LONGEST_PATIENCE_SECONDS = 86400,
    PATIENCES_FOR_A_HOLD = 5,
    GLANCE_MS = 50,
    SECONDS_LEFT_ALONE = 30,
};

static int patience_seconds = USUAL_PATIENCE_SECONDS;

static struct sockaddr_un address;
static char folder[sizeof address.sun_path - sizeof NOTE_SOCKET];
// A fueldbg that has kept the program waiting is not asked again before this time.
static _Atomic time_t left_alone_until;

static bool is_own(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid();
}

static void find_folder(void)
{
    const char *named = getenv(NOTE_FOLDER_VARIABLE);
    if (named)
        snprintf(folder, sizeof folder, "%s", named);
    for (pid_t process = getpid(); !folder[0] && (process = os_parent_of(process)) > 0;) {
        char link[sizeof folder];
        snprintf(link, sizeof link, NOTE_FOLDER_LINK, process);
        if (is_own(link) && readlink(link, folder, sizeof folder - 1) < 0)
            break;
    }
    // Once fueldbg has removed its folder, anyone could make one of that name.
    if (!is_own(folder))
        folder[0] = '\0';
    address.sun_family = AF_UNIX;
    snprintf(address.sun_path, sizeof address.sun_path, "%s" NOTE_SOCKET, folder);
}

const char *channel_folder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_folder);
    return folder[0] ? folder : NULL;
}

// The program may clear its environment later.
__attribute__((constructor)) static void look_early(void)
{
    int before = errno;
    channel_folder();
    long wanted = strtol(getenv("FUELDBG_RECORD_PATIENCE") ?: "", NULL, 10);
    if (wanted > 0 && wanted <= LONGEST_PATIENCE_SECONDS)
        patience_seconds = (int)wanted;
    errno = before;
}

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

// Whether a call that has failed should be made again.
static bool becomes_ready(int socket, short events, int patience_ms)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    time_t began = now();
    int ready;
    while ((ready = poll(&(struct pollfd){socket, events, 0}, 1, patience_ms)) < 0 &&
           errno == EINTR && (patience_ms < 0 || (now() - began) * 1000 <= patience_ms))
        continue;
    if (ready <= 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

bool channel_send_all(int socket, const void *data, size_t size, int patience_ms)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count = send(socket, (const char *)data + sent, size - sent, MSG_NOSIGNAL);
        if (count >= 0)
            sent += (size_t)count;
        else if (!becomes_ready(socket, POLLOUT, patience_ms))
            return false;
    }
    return true;
}

static bool receive_answer(int socket, struct note_answer *answer_ret)
{
    ssize_t count;
    while ((count = recv(socket, answer_ret, sizeof *answer_ret, 0)) < 0 &&
           becomes_ready(socket, POLLIN, patience_seconds * 1000))
        continue;
    return count == sizeof *answer_ret;
}

int channel_tell(const struct note *note, const struct note_caller *caller, const void *data,
                 struct note_answer *answer_ret)
{
    int socket = now() < left_alone_until ? -1 : os_socket(AF_UNIX, true);
    errno = 0;
    bool is_answered =
        socket >= 0 && connect(socket, (const struct sockaddr *)&address, sizeof address) == 0 &&
        os_peer_is_own_user(socket) &&
        channel_send_all(socket, note, sizeof *note, patience_seconds * 1000) &&
        channel_send_all(socket, caller, caller ? sizeof *caller : 0, patience_seconds * 1000) &&
        channel_send_all(socket, data, note->size, patience_seconds * 1000) &&
        receive_answer(socket, answer_ret);
    if (!is_answered) {
        *answer_ret = (struct note_answer){.verdict = NOTE_ENOUGH};
        if (errno == ETIMEDOUT)
            left_alone_until = now() + SECONDS_LEFT_ALONE;
    }
    if (answer_ret->verdict == NOTE_HOLD || answer_ret->verdict == NOTE_HOLD_LONG)
        return socket;
    if (socket >= 0)
        close(socket);
    return -1;
}

void channel_wait(int channel, bool is_long, const atomic_bool *is_urgent)
{
    time_t deadline = now() + PATIENCES_FOR_A_HOLD * patience_seconds;
    while (!(is_urgent && *is_urgent) &&
           poll(&(struct pollfd){channel, POLLIN, 0}, 1, GLANCE_MS) <= 0) {
        if (!is_long && now() > deadline) {
            left_alone_until = now() + SECONDS_LEFT_ALONE;
            break;
        }
    }
    close(channel);
}
