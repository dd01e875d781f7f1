// Code that `step` passes over, with all that it calls.
#pragma once

#include "host/engine/stack.h"

enum skip_kind { SKIP_FUNCTION, SKIP_FILE, SKIP_PACKAGE, SKIP_FUNCTION_OR_PACKAGE };

struct skip {
    unsigned id; // from 1
    enum skip_kind kind;
    const char *name;
};

// The same rule twice is one. It may name code that is yet to run.
const struct skip *skip_add(struct session *session, enum skip_kind kind, const char *name);
// With 0, all. False if there is no such rule.
bool skip_delete(struct session *session, unsigned id);
// NULL past the last.
const struct skip *skip_at(const struct session *session, size_t index);

// Whether any object that the session knows has such code.
bool skip_is_known(const struct session *session, enum skip_kind kind, const char *name);
// What a name that comes with no kind is. That stays open while no known code has it.
enum skip_kind skip_guess_kind(const struct session *session, const char *name);
