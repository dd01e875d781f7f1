// Where a write to a path goes, once its links are followed.
#pragma once

#include <sys/stat.h>

#include "common/error.h"

enum file_place_kind {
    FILE_PLACE_NEW,
    FILE_PLACE_REGULAR,
    FILE_PLACE_SPECIAL,    // a device, a pipe or a folder
    FILE_PLACE_DESCRIPTOR, // one that the process was started with, as /dev/stdout
};

struct file_place {
    enum file_place_kind kind;
    char *path;         // absolute, and no link unless to a descriptor
    struct stat status; // unless it is new
    int descriptor;
};

struct file_place *file_place_find(const char *path, GError **error);
void file_place_destroy(struct file_place *place);
AUTOPTR(file_place, file_place_destroy)

// A file without write permission fails even for root. `name` is for the message.
bool file_place_check_writable(const struct file_place *place, const char *name, GError **error);

// Yields false, with the error `cannot write NAME: ...` for an errno value.
bool file_fail_to_write(const char *name, int cause, GError **error);

static inline bool file_status_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
