// Needs only libc.
#pragma once

#include <string.h>

// What follows the last slash. POSIX's basename may write to its argument, or to a static buffer.
static inline const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
