// Preloaded into a program, this lets one write to a file stop half way.
//
// FAULTY_DISK_FOLDER  only files under it count
// FAULTY_DISK_WRITE   which write fails, from 1; those after it find the disk full
// FAULTY_DISK_KILLS   if set, the process dies there, as by `kill -9`
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_under(int fd, const char *folder)
{
    char link[PATH_MAX], path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strncmp(path, folder, strlen(folder)) == 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t write(int fd, const void *data, size_t size)
{
    static atomic_long writes;
    const char *folder = getenv("FAULTY_DISK_FOLDER"), *failing = getenv("FAULTY_DISK_WRITE");
    long left =
        folder && failing && is_under(fd, folder) ? strtol(failing, NULL, 10) - ++writes : 1;
    if (left < 0) {
        errno = ENOSPC;
        return -1;
    }
    ssize_t written = syscall(SYS_write, fd, data, left == 0 ? size / 2 : size);
    if (left == 0 && getenv("FAULTY_DISK_KILLS"))
        (void)raise(SIGKILL);
    return written;
}
