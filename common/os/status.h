// The times of a file, to the nanosecond.
#pragma once

#include <stdint.h>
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

// Since 1970. It is unsigned so that a file with an absurd date cannot make it overflow.
static inline uint64_t os_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}
