#include "common/file_place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"

enum { LINK_DEPTH_LIMIT = 40 }; // as in Linux

bool file_fail_to_write(const char *name, int cause, GError **error)
{
    return error_fail(error, "cannot write %s: %s", name, g_strerror(cause));
}

// Opening /dev/fd/N anew would start at the beginning of its file, and fails for a socket.
static int descriptor_named(const char *folder, const char *name)
{
    g_autofree char *own = realpath("/dev/fd", NULL);
    uint64_t number = 0;
    bool is_own = g_strcmp0(folder, own) == 0 && text_parse_u64(name, &number);
    return is_own && number <= INT_MAX ? (int)number : -1;
}

// realpath fails on a link to a file that is not there yet. Returns 0 or an errno value.
static int follow_links(struct file_place *place)
{
    for (int depth = 0; depth < LINK_DEPTH_LIMIT; depth++) {
        g_autofree char *given_folder = g_path_get_dirname(place->path);
        g_autofree char *name = g_path_get_basename(place->path);
        g_autofree char *folder = realpath(given_folder, NULL);
        if (!folder || !place->path[0])
            return folder ? ENOENT : errno;
        if (g_str_has_suffix(place->path, "/"))
            return EISDIR;
        g_free(place->path);
        place->path = g_build_filename(folder, name, NULL);
        place->descriptor = descriptor_named(folder, name);
        g_autofree char *target = g_file_read_link(place->path, NULL);
        // The link to a pipe of another process holds no path, but can be opened.
        bool is_special = stat(place->path, &place->status) == 0 && !S_ISREG(place->status.st_mode);
        if (!target || place->descriptor >= 0 || (is_special && !strchr(target, '/')))
            return 0;
        g_free(place->path);
        place->path = g_build_filename(target[0] == '/' ? "/" : folder, target, NULL);
    }
    return ELOOP;
}

// Replacing the file behind a standard stream would lose what has been printed there.
static int standard_stream_to(const struct stat *file)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat status;
        if (fstat(fd, &status) == 0 && file_status_is_same(&status, file))
            return fd;
    }
    return -1;
}

struct file_place *file_place_find(const char *path, GError **error)
{
    g_autoptr(file_place) place = g_new(struct file_place, 1);
    *place = (struct file_place){.path = g_strdup(path), .descriptor = -1};
    // The kernel may forbid following a stranger's link in a shared folder.
    int cause = stat(path, &place->status) != 0 && errno == EACCES ? EACCES : follow_links(place);
    if (!cause && stat(place->path, &place->status) == 0)
        place->kind = S_ISREG(place->status.st_mode) ? FILE_PLACE_REGULAR : FILE_PLACE_SPECIAL;
    else if (!cause && errno != ENOENT)
        cause = errno;
    if (cause) {
        file_fail_to_write(path, cause, error);
        return NULL;
    }
    if (place->kind == FILE_PLACE_REGULAR && place->descriptor < 0)
        place->descriptor = standard_stream_to(&place->status);
    if (place->descriptor >= 0)
        place->kind = FILE_PLACE_DESCRIPTOR;
    return g_steal_pointer(&place);
}

void file_place_destroy(struct file_place *place)
{
    if (place)
        g_free(place->path);
    g_free(place);
}

// Those that we opened ourselves close on exec, and are not the user's to name.
static bool is_given_for_writing(int fd)
{
    return fcntl(fd, F_GETFD) == 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

bool file_place_check_writable(const struct file_place *place, const char *name, GError **error)
{
    if (place->kind == FILE_PLACE_DESCRIPTOR)
        return is_given_for_writing(place->descriptor) || file_fail_to_write(name, EBADF, error);
    if (place->kind == FILE_PLACE_REGULAR && !(place->status.st_mode & 0222))
        return error_fail(error, "cannot write %s: it is read-only", name);
    if (place->kind == FILE_PLACE_SPECIAL && S_ISDIR(place->status.st_mode))
        return file_fail_to_write(name, EISDIR, error);
    g_autofree char *folder = g_path_get_dirname(place->path);
    return faccessat(AT_FDCWD, place->kind == FILE_PLACE_NEW ? folder : place->path, W_OK,
                     AT_EACCESS) == 0 ||
           file_fail_to_write(name, errno, error);
}
