// Errors and scope cleanup. A function that can fail takes `GError **error` last and returns false
// or NULL. A message names the cause in lower case, with no full stop; callers add context in
// front of it with error_prefix.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Lets `g_autoptr(NAME) x = ...;` own a `struct NAME *`.
#define AUTOPTR(name, destroy)                                                                     \
    typedef struct name name;                                                                      \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(name, destroy)

enum error_code {
    ERROR_FAILED,
    ERROR_USAGE,        // a bad command line: exit status 2
    ERROR_NOT_RECORDED, // the target does not know what the chain holds there
};

GQuark error_domain(void);

void error_set(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// These yield false, for `return error_fail(...)`. As macros, analyzers can see that they do.
#define error_fail(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), error_result())
#define error_usage(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), error_result())
#define error_prefix(error, ...) (g_prefix_error(error, __VA_ARGS__), error_result())

// Yields NULL, for functions that return a pointer.
#define error_null(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), error_no_pointer())

static inline bool error_result(void)
{
    return false;
}

static inline void *error_no_pointer(void)
{
    return NULL;
}
