// What replacing a user's file safely needs.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Opens a file in `folder` that has no name yet. Gives -1 where there is no such thing.
int os_open_unnamed(const char *folder, mode_t mode);
bool os_give_name(int unnamed, const char *path);

// Gives an open file the access list of the one at `path`, or none if that has none.
bool os_copy_access_list(const char *path, int fd);
