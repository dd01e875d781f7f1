// What `profile` and `coverage` share: running each of their inputs, into one report.
#pragma once

#include "common/cli.h"
#include "host/report/record.h"

struct survey {
    GPtrArray *plans; // struct launch_plan, one for each input
    struct report *report;
    char *title; // what ran, as a heading
};

// The operands are inputs, unless those after the first can only be arguments of its `main`. With
// --json each run is printed.
struct survey *survey_create(const struct cli_args *args, enum launch_goal goal,
                             struct report_watcher watcher, struct report_listener listener,
                             GError **error);
void survey_destroy(struct survey *survey);
AUTOPTR(survey, survey_destroy)

// Reads an option such as `90` or `2.5%`, from 0 to `most`. It is 0 if it was not given.
bool survey_read_percent(const struct cli_args *args, const char *option, double most,
                         double *percent_ret, GError **error);
