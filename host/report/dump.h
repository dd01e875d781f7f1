// `fueldbg dump`: what the compiler inlined where, as text or YAML. See docs/dump.md.
#pragma once

#include <stdio.h>

#include "host/model/model.h"

struct dump_options {
    const char *function; // only the compiled functions of this name; NULL for all
    bool yaml;
    bool library; // also what the standard library inlines into itself
    bool root;    // each position as the outermost frame sees it
    bool tree;    // inlines: leave out the instructions' positions
    bool loc;     // lines: as directives between the instructions
};

typedef bool dump_view(const struct model *model, const struct dump_options *options, FILE *out,
                       GError **error);

dump_view dump_inlines, dump_lines, dump_call_sites;
