// The times of a file, to the nanosecond.
#pragma once

#include <sys/stat.h>

#ifdef __APPLE__
#define OS_STATUS_TIME(letter) st_##letter##timespec
#else
#define OS_STATUS_TIME(letter) st_##letter##tim
#endif

// When its content last changed.
static inline struct timespec os_modified(const struct stat *status)
{
    return status->OS_STATUS_TIME(m);
}

// When anything about it last changed. No program can set this.
static inline struct timespec os_changed(const struct stat *status)
{
    return status->OS_STATUS_TIME(c);
}
