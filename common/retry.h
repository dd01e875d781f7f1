// Needs only libc.
#pragma once

#include <errno.h>

// The result of a system call, which is made again for as long as a signal interrupts it.
#define RETRY_IF_INTERRUPTED(call)                                                                 \
    ({                                                                                             \
        __typeof__(call) result_of_call;                                                           \
        do                                                                                         \
            result_of_call = (call);                                                               \
        while (result_of_call == -1 && errno == EINTR);                                            \
        result_of_call;                                                                            \
    })
