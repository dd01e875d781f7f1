// Breakpoints, log points and watchpoints. Breakpoints may be changed while the program runs.
#pragma once

#include "host/engine/stack.h"

enum { BREAKPOINT_LIMIT = 10000 };

enum break_location_kind {
    BREAK_AT_LINE,        // `name` is a path, or its last components
    BREAK_AT_FUNCTION,    // `name` is `push`, `Vec::push` or `Vec<T>::push`; `line` counts from its
                          // `fn`
    BREAK_AT_CALL_SITE,   // `name` is a call-site string: one inlined copy
    BREAK_AT_INSTRUCTION, // `offset` in `code`
};

struct break_location {
    enum break_location_kind kind;
    const char *name;
    uint32_t line, column; // a column of 0 means the line's first statement
    const char *file;      // that the function must be in, or NULL
    const struct code *code;
    uint32_t offset;
};

// Strings are copied, and may be NULL.
struct breakpoint_request {
    struct break_location location;
    const char *condition;
    const char *hit_condition; // `5` or `==5`, `>5`, `>=5`, `%5`
    const char *log_message;   // printed in place of stopping, with each `{expression}` filled in
    bool temporary;            // deleted once it is hit
    bool allow_pending;        // a location that no known object has waits for one, and is no error
};

// Valid until it is deleted.
struct breakpoint {
    unsigned id; // from 1
    struct breakpoint_request request;
    const char *watched; // a watchpoint's expression; NULL in a breakpoint
    bool enabled;
    uint64_t hits;

    // Where it came to lie. With no copies it is pending, and `message` says why.
    size_t copies;
    const struct model_file *file; // or NULL
    uint32_t line, column;
    const char *function; // or NULL
    const char *message;  // also says so when it moved to a later line; or NULL
};

// Arms every copy of the location, in code that runs now or is entered later.
const struct breakpoint *breakpoint_add(struct session *session,
                                        const struct breakpoint_request *request, GError **error);

// Stops when a variable of the frame, a part of one, or a storage field changes. The program must
// be stopped. `condition` may be NULL. A variable is watched only while its frame lives.
const struct breakpoint *watchpoint_add(struct session *session, size_t frame,
                                        const char *expression, const char *condition,
                                        GError **error);

// These serve for watchpoints too.
bool breakpoint_delete(struct session *session, unsigned id, GError **error);
bool breakpoint_enable(struct session *session, unsigned id, bool enabled, GError **error);
bool breakpoint_set_condition(struct session *session, unsigned id, const char *condition,
                              GError **error);
bool breakpoint_set_hit_condition(struct session *session, unsigned id, const char *hit_condition,
                                  GError **error);
bool breakpoint_ignore(struct session *session, unsigned id, uint64_t count, GError **error);

enum breakpoints_change {
    BREAKPOINTS_DELETE,
    BREAKPOINTS_ENABLE,
    BREAKPOINTS_DISABLE,
    BREAKPOINTS_DISABLE_STOPS, // which leaves the log points
};

bool breakpoints_change_all(struct session *session, enum breakpoints_change change,
                            GError **error);

// NULL if there is none. The indexes follow the order of the ids.
const struct breakpoint *breakpoint_find(const struct session *session, unsigned id);
const struct breakpoint *breakpoint_at(const struct session *session, size_t index);

// The location as `break` takes it, in a form that edits elsewhere in the file leave true.
char *breakpoint_lasting_location(const struct session *session,
                                  const struct breakpoint *breakpoint);

// If no known object has the location but one in the store does, as that of a contract which is yet
// to be called: the name of that package. Otherwise NULL.
char *breakpoint_find_elsewhere(const struct session *session,
                                const struct break_location *location);

// The statements, and the calls of the user's functions, in those lines of a file: struct
// model_position, sorted and distinct. The `file` of each means nothing.
GArray *breakpoint_positions(const struct session *session, const char *path, uint32_t first_line,
                             uint32_t last_line);
