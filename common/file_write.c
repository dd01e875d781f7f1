// Writes whole files. g_file_set_contents would replace devices and links, and drop the mode.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file.h"
#include "common/file_guard.h"
#include "common/file_place.h"
#include "common/os/files.h"

struct edition {
    const void *data;
    size_t size;
    int mode;
    const struct file_place *older; // the user's file that it succeeds, or NULL
};

// These return 0 or an errno value.

static int close_after(int fd, int cause)
{
    return close(fd) != 0 && !cause ? errno : cause;
}

// Nobody may read the new file who could not read the old one.
static int inherit_access(int fd, const struct file_place *older)
{
    mode_t mode = older->status.st_mode & 0777;
    if (fchown(fd, older->status.st_uid, older->status.st_gid) != 0 &&
        fchown(fd, (uid_t)-1, older->status.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    if (!os_copy_access_list(older->path, fd))
        return errno;
    // File systems such as FAT have no modes to keep.
    return fchmod(fd, mode) == 0 || errno == EPERM || errno == ENOTSUP ? 0 : errno;
}

static int fill(int fd, const struct edition *edition)
{
    if (!file_write_all(fd, edition->data, edition->size))
        return errno;
    if (!edition->older)
        return 0;
    // Otherwise a power cut could leave the new name with no data, and the old file gone.
    return inherit_access(fd, edition->older) ?: fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
}

static int create_named(const char *path, const struct edition *edition)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, edition->mode);
    return fd < 0 ? errno : close_after(fd, fill(fd, edition));
}

// The file gets its name only once it is whole, so a process that is killed leaves no part behind.
// macOS and network file systems have no unnamed files, and some sandboxes forbid links.
static int create_whole(const char *folder, const char *path, const struct edition *edition)
{
    int fd = os_open_unnamed(folder, edition->mode);
    if (fd < 0)
        return create_named(path, edition);
    int cause = fill(fd, edition);
    if (!cause && !os_give_name(fd, path)) {
        close(fd);
        return create_named(path, edition);
    }
    return close_after(fd, cause);
}

static int replace(const char *path, const struct edition *edition)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *temporary = g_strconcat(folder, "/", unique, ".tmp", NULL);
    int cause = create_whole(folder, temporary, edition);
    if (!cause && rename(temporary, path) != 0)
        cause = errno;
    if (cause)
        unlink(temporary);
    return cause;
}

static int open_in_place(const struct file_place *place)
{
    if (place->kind != FILE_PLACE_DESCRIPTOR)
        return open(place->path, O_WRONLY | O_CLOEXEC | O_CREAT | O_TRUNC | O_NOCTTY, 0666);
    (void)fflush(stdout);
    return fcntl(place->descriptor, F_DUPFD_CLOEXEC, 0);
}

static struct file_place *admit(const char *path, GError **error)
{
    g_autoptr(file_place) place =
        file_admit_output(path, error) ? file_place_find(path, error) : NULL;
    return place && file_place_check_writable(place, path, error) ? g_steal_pointer(&place) : NULL;
}

bool file_write(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(file_place) place = admit(path, error);
    if (!place)
        return false;
    int cause;
    if (place->kind == FILE_PLACE_NEW) {
        cause = replace(place->path, &(struct edition){data, size, 0666, NULL});
    } else if (place->kind == FILE_PLACE_REGULAR) {
        cause = replace(place->path, &(struct edition){data, size, 0600, place});
    } else {
        int fd = open_in_place(place);
        cause = fd < 0 ? errno : close_after(fd, file_write_all(fd, data, size) ? 0 : errno);
    }
    // A reader that has seen enough, such as `head`, is no failure.
    return !cause || cause == EPIPE || file_fail_to_write(path, cause, error);
}

FILE *file_open_output(const char *path, GError **error)
{
    g_autoptr(file_place) place = admit(path, error);
    if (!place)
        return NULL;
    int fd = open_in_place(place);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream) {
        file_close(&fd);
        file_fail_to_write(path, errno, error);
    }
    return stream;
}

static bool write_own(const char *path, const struct edition *edition, GError **error)
{
    int cause = replace(path, edition);
    return !cause || file_fail_to_write(path, cause, error);
}

bool file_write_cache(const char *path, const void *data, size_t size, GError **error)
{
    return write_own(path, &(struct edition){data, size, 0666, NULL}, error);
}

bool file_write_private(const char *path, const void *data, size_t size, GError **error)
{
    return write_own(path, &(struct edition){data, size, 0600, NULL}, error);
}
