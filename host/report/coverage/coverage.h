// Line, function and branch coverage of the source, merged over inlined copies and over programs.
#pragma once

#include "host/report/coverage/census.h"
#include "host/report/coverage/choice.h"

// One way out of an `if`, a loop, a match, `&&`, `||`, `require` or `assert`.
struct covered_way {
    uint32_t choice; // the byte where that is written
    struct count taken;
    struct way_name name;
};

struct covered_line {
    bool has_code;
    struct count runs;
    GArray *ways; // struct covered_way, those of one choice together; or NULL
};

struct covered_function {
    const char *name;
    uint32_t line;
    struct count calls;
};

struct fraction {
    size_t hit, unknown, all;
};

struct coverage_totals {
    struct fraction lines, functions, branches;
};

struct covered_file {
    uint32_t file;     // in the report
    GArray *lines;     // struct covered_line, by line number
    GArray *functions; // struct covered_function, by line
    struct coverage_totals totals;
};

struct coverage {
    struct arena *arena;
    GPtrArray *files; // struct covered_file: those with code, by path
    struct coverage_totals totals;
    GPtrArray *absent; // describes each module that a chosen file declares and no object holds
};

struct coverage *coverage_create(const struct report *report, const struct coverage_choice *choice);
void coverage_destroy(struct coverage *coverage);
AUTOPTR(coverage, coverage_destroy)

// Whether nothing tells if it ran at all.
static inline bool count_is_unknown(struct count count)
{
    return count.known == 0 && count.may_be_more;
}

struct fraction covered_line_branches(const struct covered_line *line);
