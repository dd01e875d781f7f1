// Call-site strings, which name one inlined copy in a way that edits elsewhere leave alone:
//
//     cost_of:1:16 @ net_price:3:17;
//
// Each part is CALLER:LINE:COLUMN[.DISCRIMINATOR], innermost first. LINE counts from the line of
// the caller's `fn`. The discriminator tells apart copies whose strings would be the same.
#pragma once

#include "host/model/model.h"

struct call_site {
    const char *caller;
    int64_t line;
    uint32_t column;
    uint32_t discriminator;
};

// The innermost part of an inlined scope's string.
struct call_site call_site_of(const struct model *model, uint32_t scope);

// Appends the whole string of an inlined scope, with its semicolon.
void call_site_append(GString *out, const struct model *model, uint32_t scope);

// Whether the text has the form of one, as opposed to FILE:LINE:COLUMN or a function's name.
bool call_site_is_one(const char *text);

// The inlined scope that the string names, or MODEL_NONE. The semicolon may be left out.
uint32_t call_site_find(const struct model *model, const char *text);
