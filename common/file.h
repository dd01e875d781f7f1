// Whole files, in and out, and their descriptors.
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "common/error.h"

enum { FILE_SIZE_LIMIT = 1 << 30 };

// Reads a file or a pipe of at most `limit` bytes. A NUL follows the data. Free it with g_free.
char *file_read(const char *path, size_t limit, size_t *size_ret, GError **error);
GBytes *file_read_bytes(const char *path, size_t limit, GError **error);

// The same without the NUL, and mapped where it can be, which spares a large file its copy. Keep it
// only briefly: if another program shortens the file meanwhile, reading it ends ours.
GBytes *file_map(const char *path, size_t limit, GError **error);

// Writes a file that the user named. It is replaced at once or not at all, even if the process is
// killed, the disk fills up or the power fails, and keeps its owner and mode. Links are followed,
// and a device, a pipe or a stream such as /dev/stdout is written in place. A read-only file is
// refused, and so is an input: see file_guard.h.
bool file_write(const char *path, const void *data, size_t size, GError **error);

// With the same refusals, for output that is to be seen while it grows. It is written in place.
FILE *file_open_output(const char *path, GError **error);

// Replaces one of our own files, which can be made again, at once or not at all.
bool file_write_cache(const char *path, const void *data, size_t size, GError **error);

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
