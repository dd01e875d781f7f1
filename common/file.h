// Whole files, in and out, and their descriptors.
#pragma once

#include <stddef.h>

#include "common/error.h"

enum { FILE_SIZE_LIMIT = 1 << 30 };

// Reads a file or a pipe of at most `limit` bytes. A NUL follows the data. Free it with g_free.
char *file_read(const char *path, size_t limit, size_t *size_ret, GError **error);

// Replaces the file at once or not at all, even if the process is killed or the disk fills up.
// A path that is no regular file, such as /dev/stdout, is written in place.
bool file_write(const char *path, const void *data, size_t size, GError **error);

// The same, for a file that only the user may read.
bool file_write_private(const char *path, const void *data, size_t size, GError **error);

// Closes the descriptor unless it is negative, and sets it to -1. Keeps errno.
void file_close(int *fd);

// Lets `AUTO_CLOSE int fd = ...;` own a descriptor.
#define AUTO_CLOSE __attribute__((cleanup(file_close)))

// Writes all of the data, or sets errno and returns false.
bool file_write_all(int fd, const void *data, size_t size);

// A file with no name, so that no kill leaves it behind. It holds the data, is open at its start,
// and closes on exec. Sets errno and returns -1 on failure.
int file_in_memory(const void *data, size_t size);

// The path of one of our installed files, given relative to the prefix: "bin/fuel-sim".
// For programs two folders below it, as in libexec/fueldbg.
char *file_installed_path(const char *relative);
