// Gas and instructions by stack, by function and by line, through inlined and contract calls.
#pragma once

#include "host/report/report.h"

struct cost {
    uint64_t gas;
    uint64_t instructions;
};

// A function or a line. Its total counts an instruction once, however often it is on the stack.
struct profile_entry {
    const char *name; // of the function
    uint32_t file;    // in the report, or MODEL_NONE
    uint32_t line;
    struct cost self, total;
};

struct profile_stack {
    uint32_t parent;   // comes before it. MODEL_NONE for the first, which is the whole
    uint32_t function; // MODEL_NONE for the first
    struct cost self, total;
};

struct profile {
    struct cost whole;
    struct profile_entry *functions, *lines;
    struct profile_stack *stacks;
    size_t function_count, line_count, stack_count;
};

// Without `library_depth`, what the standard library and generated code spend goes to the user's
// line that called them. What runs outside any function of the user's goes to `<NAME entry>`.
struct profile *profile_create(bool library_depth);
void profile_destroy(struct profile *profile);
AUTOPTR(profile, profile_destroy)

// Adds the run that the report has just been given.
void profile_add_run(struct profile *profile, const struct report *report);
