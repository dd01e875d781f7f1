// A run's record on the standard streams or in a page, as --trace, --json and --html ask for it.
#pragma once

#include "common/cli.h"
#include "host/report/record.h"

#define JSON_OPTION                                                                                \
    {                                                                                              \
        "json", 0, NULL, "print the results as JSON, one object a line"                            \
    }

extern const struct cli_option result_options[]; // --trace, --json, --html

// The bits of enum run_detail that those options need; 0 if none is given.
unsigned result_details(const struct cli_args *args);

// With --json, it prints each run of a report.
struct report_listener result_listener(const struct cli_args *args);

// Writes the page of a single run, if --html asks for it. It serves as debug_request.on_record.
bool result_write_page(const struct cli_args *args, const struct launch_plan *plan,
                       const struct run_record *record, GError **error);

void print_json(const struct run_record *record, const char *name);
