// Splits what `forc build --ir final print-md --asm final` prints into its programs.
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/arena.h"
#include "host/model/conventions.h"

struct listing_package {
    const char *name;
    const char *directory; // as recorded; NULL for a package from git or a registry
};

struct listing_section {
    const char *text; // borrowed from the listing
    size_t size;
    uint32_t first_line;
};

// A package gives one program, or two if it is a contract with tests, or none if it is a library.
struct listing_program {
    struct listing_package package; // its name is NULL if forc was told to be silent
    struct listing_section ir, assembly;
};

struct listing {
    struct listing_package *packages; // dependencies first
    struct listing_program *programs;
    uint32_t package_count, program_count;
};

struct listing listing_split(struct arena *arena, const char *text, size_t size);

// Cuts the next line off `section`, without the blanks at its end. False at the end.
bool listing_take_line(struct listing_section *section, struct listing_section *line_ret);

// Whether a line opens with `prefix`.
static inline bool listing_line_starts(const struct listing_section *line, const char *prefix)
{
    size_t length = strlen(prefix);
    return line->size >= length && memcmp(line->text, prefix, length) == 0;
}

// Adds what the listing shows of its compiler. The style of comments stays 0 if it is none of ours.
void listing_add_signs(const struct listing *listing, struct forc_signs *signs);
