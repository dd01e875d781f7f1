// One self-contained page with source beside instructions. Its markup, style and script are the
// files in page/; all that comes from the program is in one block of JSON.
#pragma once

#include "host/report/coverage/coverage.h"
#include "host/report/profile.h"

struct html_page {
    const struct report *report;
    const char *title;
    bool library_depth; // where the page's switch starts
    // For a flame graph, and heat on lines and instructions; both or neither.
    const struct profile *application_profile, *library_profile;
    const struct coverage *coverage; // or NULL
    const char *runs;                // a JSON array from run_page.c, or NULL
    struct {
        const char *name;
        uint32_t file, line;
    } focus; // the function that it opens on, if that has a name
};

bool html_write(const struct html_page *page, const char *path, GError **error);
