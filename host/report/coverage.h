// Line, function and branch coverage, merged over inlined copies and over programs.
#pragma once

#include "host/report/report.h"

// One conditional jump of the source. Both of its ways count as branches.
struct covered_jump {
    uint32_t start;   // of its condition in the file,
    uint32_t ordinal; // and which of that condition's jumps it is
    uint64_t taken, not_taken;
};

struct covered_line {
    bool has_code;
    uint64_t runs;
    GArray *jumps; // struct covered_jump, or NULL
};

struct covered_function {
    const char *name;
    uint32_t line, last_line;
    uint32_t first_code_line;
    uint64_t calls;
};

struct fraction {
    size_t hit, all;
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
    GPtrArray *files; // struct covered_file: those with code, by path
    struct coverage_totals totals;
};

// Covers the user's files, and with a `root` only those below that folder.
// With `library_depth` it covers every file but the generated ones.
struct coverage *coverage_create(const struct report *report, const char *root, bool library_depth);
void coverage_destroy(struct coverage *coverage);
AUTOPTR(coverage, coverage_destroy)

struct fraction covered_line_branches(const struct covered_line *line);
