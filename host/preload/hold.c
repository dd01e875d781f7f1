#include "host/preload/hold.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/os/descriptor.h"
#include "host/preload/channel.h"

enum { STACK_SIZE = 1 << 20 };

struct hold {
    atomic_int owners;
    atomic_bool is_urgent, is_over;
    pid_t process; // a child of fork has the hold, but not its thread
    int socket;    // a duplicate, since the program may close its own
    int channel;
    bool is_long;
    size_t size;
    char data[];
};

void hold_forget(struct hold *hold)
{
    if (hold && --hold->owners == 0)
        free(hold);
}

bool hold_is_over(struct hold *hold)
{
    if (!hold || hold->is_over || hold->process != getpid())
        return true;
    poll(NULL, 0, 1);
    return hold->is_over;
}

void hold_hurry(struct hold *hold)
{
    while (!hold_is_over(hold))
        hold->is_urgent = true;
}

static void *wait_and_let_go(void *user)
{
    struct hold *hold = user;
    channel_wait(hold->channel, hold->is_long, &hold->is_urgent);
    channel_send_all(hold->socket, hold->data, hold->size, -1);
    hold->is_over = true;
    if (hold->size == 0)
        os_renew_readiness(hold->socket);
    close(hold->socket);
    hold_forget(hold);
    return NULL;
}

// The program's signals must not come to our thread.
static bool start_thread(struct hold *hold)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool has_started = pthread_create(&thread, &attributes, wait_and_let_go, hold) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

struct hold *hold_start(int socket, const void *data, size_t size, int channel, bool is_long)
{
    struct hold *hold = malloc(sizeof *hold + size);
    int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (hold && copy >= 0) {
        *hold = (struct hold){.owners = 2,
                              .process = getpid(),
                              .socket = copy,
                              .channel = channel,
                              .is_long = is_long,
                              .size = size};
        memcpy(hold->data, data, size);
        if (start_thread(hold))
            return hold;
    }
    if (copy >= 0)
        close(copy);
    close(channel);
    free(hold);
    return NULL;
}
