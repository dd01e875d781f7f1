// The portable way to do what linux.c does.
#include "common/os/descriptor.h"
#include "common/os/files.h"
#include "common/os/kernel.h"
#include "common/os/memory.h"
#include "common/os/process.h"

#if !OS_USES_LINUX

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Another thread may start a child just before a descriptor is marked to close on exec. With this
// flag of macOS, a child gets only the descriptors that are named for it.
#ifndef POSIX_SPAWN_CLOEXEC_DEFAULT
#define POSIX_SPAWN_CLOEXEC_DEFAULT 0
#endif

static int prepare(int fd, bool is_nonblocking)
{
    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        fcntl(fd, F_SETFL, is_nonblocking ? O_NONBLOCK : 0);
    }
    return fd;
}

int os_socket(int family, bool is_nonblocking)
{
    return prepare(socket(family, SOCK_STREAM, 0), is_nonblocking);
}

bool os_can_renew_readiness(void)
{
    return false;
}

void os_renew_readiness(__attribute__((unused)) int socket)
{
}

void os_widen_pipe(__attribute__((unused)) int pipe)
{
}

pid_t os_parent_of(pid_t process)
{
    return process == getpid() ? getppid() : 0;
}

int os_accept(int listener)
{
    return prepare(accept(listener, NULL, NULL), false);
}

ssize_t os_receive_descriptors(int socket, struct msghdr *message)
{
    ssize_t size = recvmsg(socket, message, MSG_DONTWAIT);
    const struct cmsghdr *rights = size > 0 ? CMSG_FIRSTHDR(message) : NULL;
    if (!rights || rights->cmsg_level != SOL_SOCKET || rights->cmsg_type != SCM_RIGHTS)
        return size;
    size_t end =
        rights->cmsg_len < message->msg_controllen ? rights->cmsg_len : message->msg_controllen;
    for (size_t at = CMSG_LEN(0); at + sizeof(int) <= end; at += sizeof(int)) {
        int fd = -1;
        memcpy(&fd, (const char *)rights + at, sizeof fd);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return size;
}

int os_file_in_memory(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/fueldbg-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

int os_open_unnamed(const char *folder __attribute__((unused)), mode_t mode __attribute__((unused)))
{
    return -1;
}

bool os_give_name(int unnamed __attribute__((unused)), const char *path __attribute__((unused)))
{
    return false;
}

void os_advise_huge_pages(void *start __attribute__((unused)), size_t size __attribute__((unused)),
                          bool wants_them __attribute__((unused)))
{
}

// A `group` of 0 makes a new one.
static int spawn_into(pid_t group, const struct os_command *command, pid_t *pid_ret)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    if (command->directory)
        failure = posix_spawn_file_actions_addchdir_np(&actions, command->directory);
    for (size_t i = 0; !failure && i < command->descriptor_count; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, command->descriptors[i], (int)i);
    posix_spawnattr_t attributes;
    if (!failure && !(failure = posix_spawnattr_init(&attributes))) {
        sigset_t signals;
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes, &signals);
        sigaddset(&signals, SIGPIPE);
        posix_spawnattr_setsigdefault(&attributes, &signals);
        posix_spawnattr_setpgroup(&attributes, group);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                  POSIX_SPAWN_SETPGROUP |
                                                  POSIX_SPAWN_CLOEXEC_DEFAULT);
        failure = posix_spawn(pid_ret, command->arguments[0], &actions, &attributes,
                              command->arguments, command->environment);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// A shell leads the group, and kills it at the end of the lifeline. It starts first, so there is no
// moment to slip through.
int os_spawn(const struct os_command *command, struct os_process *process_ret)
{
    struct os_command watch = {
        .arguments = (char *[]){"/bin/sh", "-c", "read line; kill -s KILL 0", NULL},
        .directory = "/",
        .environment = (char *[]){NULL},
        .descriptors = command->descriptors,
        .descriptor_count = 1,
    };
    pid_t guard = 0, pid = 0;
    int failure = spawn_into(0, &watch, &guard);
    if (failure)
        return failure;
    // posix_spawn may return before the shell has made its group.
    setpgid(guard, guard);
    failure = spawn_into(guard, command, &pid);
    if (failure) {
        kill(guard, SIGKILL);
        waitpid(guard, NULL, 0);
    } else {
        *process_ret = (struct os_process){.pid = pid, .group = guard, .guard = guard};
    }
    return failure;
}

// macOS enforces no limit on memory, and tells no process that its parent has died.
void os_confine(size_t memory __attribute__((unused)))
{
    enum { MOST_DESCRIPTORS = 4096 };
    for (int fd = STDERR_FILENO + 1; fd < MOST_DESCRIPTORS; fd++)
        close(fd);
}

#endif
