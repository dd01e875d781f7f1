#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file_guard.h"
#include "common/os/descriptor.h"
#include "common/os/program.h"
#include "common/retry.h"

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
    for (ssize_t got; (got = RETRY_IF_INTERRUPTED(read(fd, data + size, capacity - size))) != 0;) {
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
    file_note_input(path);
    char *data = NULL;
    int cause = read_all(fd, limit, &data, size_ret);
    close(fd);
    if (cause == EFBIG && limit % MEBIBYTE == 0)
        return error_null(error, "%s is larger than the limit of %zu MiB", path, limit / MEBIBYTE);
    if (cause == EFBIG)
        return error_null(error, "%s is larger than the limit of %zu bytes", path, limit);
    return data ? data : error_null(error, "cannot read %s: %s", path, g_strerror(cause));
}

GBytes *file_read_bytes(const char *path, size_t limit, GError **error)
{
    size_t size = 0;
    char *data = file_read(path, limit, &size, error);
    return data ? g_bytes_new_take(data, size) : NULL;
}

GBytes *file_map(const char *path, size_t limit, GError **error)
{
    struct stat status;
    bool suits = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                 (size_t)status.st_size <= limit;
    g_autoptr(GMappedFile) mapped = suits ? g_mapped_file_new(path, false, NULL) : NULL;
    if (mapped) {
        file_note_input(path);
        return g_mapped_file_get_bytes(mapped);
    }
    return file_read_bytes(path, limit, error);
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
        ssize_t written = RETRY_IF_INTERRUPTED(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

int file_in_memory(const void *data, size_t size)
{
    int fd = os_file_in_memory();
    if (fd >= 0 && (!file_write_all(fd, data, size) || lseek(fd, 0, SEEK_SET) != 0))
        file_close(&fd);
    return fd;
}

char *file_installed_path(const char *relative)
{
    char program[PATH_MAX] = "";
    os_own_program(program);
    g_autofree char *path = g_build_filename(program, "../../..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}
