// Where this program is, and what shared libraries are called.
#pragma once

#include <limits.h>
#include <stdbool.h>

#ifdef __APPLE__
#define OS_LIBRARY_SUFFIX ".dylib"
#define OS_PRELOAD_VARIABLE "DYLD_INSERT_LIBRARIES"
#define OS_LIBCURL "libcurl.4.dylib"
#else
#define OS_LIBRARY_SUFFIX ".so"
#define OS_PRELOAD_VARIABLE "LD_PRELOAD"
#define OS_LIBCURL "libcurl.so.4"
#endif

// The absolute path of the running executable, with no symbolic link in it. Sets errno on failure.
bool os_own_program(char path_ret[PATH_MAX]);
