#include "common/panic.h"

#include <string.h>

static const char *const names[] = {
#define X(constant, name) name,
    PANIC_REASONS(X)
#undef X
};

const char *panic_reason_name(unsigned reason)
{
    return names[reason < PANIC_REASON_COUNT ? reason : PANIC_UNKNOWN];
}

bool panic_reason_from_name(const char *name, enum panic_reason *ret)
{
    for (unsigned reason = 0; reason < PANIC_REASON_COUNT; reason++) {
        if (strcmp(name, names[reason]) == 0) {
            *ret = (enum panic_reason)reason;
            return true;
        }
    }
    return false;
}
