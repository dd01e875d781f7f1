#include "host/recording/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "common/file.h"
#include "common/file_guard.h"
#include "common/file_place.h"
#include "common/recording/frame.h"
#include "common/text.h"
#include "host/object/store.h"

#define SUFFIX ".recording"
#define LATEST "latest" // holds a path

static char *shelf_folder(const struct launch_context *context)
{
    g_autofree char *store = store_folder(context->environment);
    g_autofree char *cache = g_path_get_dirname(store);
    return g_build_filename(cache, "recordings", NULL);
}

// Names begin with the time, so the oldest come first.
static void make_room(const char *folder)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, SUFFIX))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, text_compare_elements);
    for (guint i = 0; i + SHELF_MAX_RECORDINGS <= paths->len; i++)
        (void)g_unlink(paths->pdata[i]);
}

static char *new_path(const char *folder)
{
    make_room(folder);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    return g_strconcat(folder, "/", time, SUFFIX, NULL);
}

// It is a new file, so that it is private whatever was there, and readers of the old one go on.
static char *admit(const char *path, GError **error)
{
    g_autoptr(file_place) place =
        file_admit_output(path, error) ? file_place_find(path, error) : NULL;
    if (!place || !file_place_check_writable(place, path, error))
        return NULL;
    if (place->kind != FILE_PLACE_NEW && place->kind != FILE_PLACE_REGULAR)
        return error_null(error, "cannot write %s: a recording must be a regular file", path);
    return g_strdup(place->path);
}

int shelf_begin(const char *path, const struct launch_context *context, char **path_ret,
                GError **error)
{
    g_autofree char *folder = shelf_folder(context);
    if (g_mkdir_with_parents(folder, 0700) != 0 && !path) {
        file_fail_to_write(folder, errno, error);
        return -1;
    }
    g_autofree char *named = path ? launch_absolute_path(context, path) : new_path(folder);
    g_autofree char *real = admit(named, error);
    g_autofree char *heading = g_strdup_printf(RECORDING_HEADING "%d\n", RECORDING_VERSION);
    if (!real || !file_write_private(real, heading, strlen(heading), error))
        return -1;
    int fd = open(real, O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0) {
        file_fail_to_write(named, errno, error);
        return -1;
    }
    g_autofree char *latest = g_build_filename(folder, LATEST, NULL);
    (void)file_write_private(latest, real, strlen(real), NULL);
    *path_ret = g_strdup(path ?: named);
    return fd;
}

char *shelf_latest(const struct launch_context *context, GError **error)
{
    g_autofree char *folder = shelf_folder(context);
    g_autofree char *latest = g_build_filename(folder, LATEST, NULL);
    g_autofree char *path = file_read(latest, PATH_MAX, &(size_t){0}, NULL);
    if (!path)
        return error_null(error,
                          "there is no recording yet: `fueldbg record -- COMMAND` makes one");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_null(error, "the latest recording, %s, is gone", path);
    return g_steal_pointer(&path);
}
