#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK = 64 * 1024, MEBIBYTE = 1 << 20 };

// Returns 0 or an errno value.
static int read_all(int fd, size_t limit, char **data_ret, size_t *size_ret)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return errno;
    if ((size_t)status.st_size > limit)
        return EFBIG;
    size_t capacity = status.st_size ? (size_t)status.st_size + 1 : READ_CHUNK;
    size_t size = 0;
    g_autofree char *data = g_malloc(capacity + 1);
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(fd, data + size, capacity - size))) != 0;) {
        if (got < 0)
            return errno;
        size += (size_t)got;
        if (size > limit)
            return EFBIG;
        if (size == capacity) {
            capacity = MIN(2 * capacity, limit + 1);
            data = g_realloc(data, capacity + 1);
        }
    }
    data[size] = '\0';
    *data_ret = g_steal_pointer(&data);
    *size_ret = size;
    return 0;
}

char *file_read(const char *path, size_t limit, size_t *size_ret, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_null(error, "cannot read %s: %s", path, g_strerror(errno));
    char *data = NULL;
    int cause = read_all(fd, limit, &data, size_ret);
    close(fd);
    if (cause == EFBIG && limit % MEBIBYTE == 0)
        return error_null(error, "%s is larger than the limit of %zu MiB", path, limit / MEBIBYTE);
    if (cause == EFBIG)
        return error_null(error, "%s is larger than the limit of %zu bytes", path, limit);
    return data ? data : error_null(error, "cannot read %s: %s", path, g_strerror(cause));
}

void file_close(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

bool file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

int file_in_memory(const void *data, size_t size)
{
    int fd = memfd_create("fueldbg", MFD_CLOEXEC);
    if (fd >= 0 && (!file_write_all(fd, data, size) || lseek(fd, 0, SEEK_SET) != 0))
        file_close(&fd);
    return fd;
}

// These return 0 or an errno value.
static int close_after(int fd, int cause)
{
    return close(fd) != 0 && !cause ? errno : cause;
}

static int write_named(const char *path, int flags, const void *data, size_t size, int mode)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | flags, mode);
    return fd < 0 ? errno : close_after(fd, file_write_all(fd, data, size) ? 0 : errno);
}

// The file gets its name only once it is whole, so a process that is killed leaves no part behind.
// Network and Windows file systems have no unnamed files, and some sandboxes forbid links.
static int create_whole(const char *folder, const char *path, const void *data, size_t size,
                        int mode)
{
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (fd < 0)
        return write_named(path, O_CREAT | O_EXCL, data, size, mode);
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", fd);
    int cause = file_write_all(fd, data, size) ? 0 : errno;
    if (!cause && linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0) {
        close(fd);
        return write_named(path, O_CREAT | O_EXCL, data, size, mode);
    }
    return close_after(fd, cause);
}

// g_file_set_contents would do, but it replaces devices and links, and waits for the disk.
static int replace(const char *path, const void *data, size_t size, int mode)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_named(path, 0, data, size, mode);
    g_autofree char *linked = realpath(path, NULL);
    const char *target = linked ? linked : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *temporary = g_strconcat(folder, "/", unique, ".tmp", NULL);
    int cause = create_whole(folder, temporary, data, size, mode);
    if (!cause && rename(temporary, target) != 0)
        cause = errno;
    if (cause)
        unlink(temporary);
    return cause;
}

static bool write_with_mode(const char *path, const void *data, size_t size, int mode,
                            GError **error)
{
    int cause = replace(path, data, size, mode);
    return !cause || error_fail(error, "cannot write %s: %s", path, g_strerror(cause));
}

bool file_write(const char *path, const void *data, size_t size, GError **error)
{
    return write_with_mode(path, data, size, 0666, error);
}

bool file_write_private(const char *path, const void *data, size_t size, GError **error)
{
    return write_with_mode(path, data, size, 0600, error);
}

char *file_installed_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program, "../../..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}
