// The runs of one or more plans, taken in order, and the count of their verdicts. The terminal, the
// editor and the reports all go through their tests with it.
//
//     suite_add(suite, plan);
//     while ((run = suite_current(suite))) {
//         record = suite_record(suite, error);           or debug it
//         suite_conclude(suite, &record->verdict);
//     }
#pragma once

#include "host/run/run.h"

enum { EXIT_TEST_FAILED = 101 }; // as for `forc test`

struct suite;

// The context is copied, and may be called from other threads.
struct suite *suite_create(const struct launch_context *context);
// Waits for the runs that have begun, and starts no more.
void suite_destroy(struct suite *suite);
AUTOPTR(suite, suite_destroy)

// Has the runs that are added from now on recorded on all processors, ahead of their turn.
// `details` has bits of enum run_detail.
void suite_run_ahead(struct suite *suite, unsigned details);

// At any time, also after suite_current gave NULL. The plan must outlive the suite.
void suite_add(struct suite *suite, const struct launch_plan *plan);

// NULL once all are concluded.
const struct launch_run *suite_current(const struct suite *suite);
const struct launch_plan *suite_current_plan(const struct suite *suite);
// `NAME`, or `PACKAGE::NAME` if the runs added so far have several packages. It lives as long as
// the suite.
const char *suite_current_name(struct suite *suite);

// The record of the current run, if that has begun ahead of its turn. Otherwise NULL, and it is
// left to the caller, who can show it as it goes.
struct run_record *suite_take_record(struct suite *suite);
// The same, but it runs one that has not begun.
struct run_record *suite_record(struct suite *suite, GError **error);

// Counts the verdict of the current run, and goes on to the next.
void suite_conclude(struct suite *suite, const struct verdict *verdict);

struct suite_tally {
    size_t passed, failed;
    size_t unfinished;        // with those that were never concluded
    size_t filtered;          // left out of the plans
    const char *first_failed; // its name, or NULL
};

struct suite_tally suite_tally(const struct suite *suite);

// `test result: OK. 2 passed; 0 failed`
char *suite_summary(const struct suite *suite);

// 101 if a run failed, 1 if one is unfinished, and otherwise 0.
int suite_exit_status(const struct suite *suite);
