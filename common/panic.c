#include "common/panic.h"

#include <string.h>

#define NOT_RECORDED_NAME "StateNotRecorded"

static const char *const names[] = {
#define X(constant, name) name,
    PANIC_REASONS(X)
#undef X
};

const char *panic_reason_name(unsigned reason)
{
    if (reason == PANIC_NOT_RECORDED)
        return NOT_RECORDED_NAME;
    return names[reason < PANIC_REASON_COUNT ? reason : PANIC_UNKNOWN];
}

bool panic_reason_from_name(const char *name, enum panic_reason *ret)
{
    if (strcmp(name, NOT_RECORDED_NAME) == 0) {
        *ret = PANIC_NOT_RECORDED;
        return true;
    }
    for (unsigned reason = 0; reason < PANIC_REASON_COUNT; reason++) {
        if (strcmp(name, names[reason]) == 0) {
            *ret = (enum panic_reason)reason;
            return true;
        }
    }
    return false;
}
