// Whether a test or a program went as it should, in the terminal and in an editor alike.
#pragma once

#include "host/engine/session.h"
#include "host/launch/launch.h"

enum { EXIT_TEST_FAILED = 101 }; // as for `forc test`

enum verdict_kind { VERDICT_UNFINISHED, VERDICT_PASSED, VERDICT_FAILED, VERDICT_KIND_COUNT };

// A run can end many times, since the user can go back. Once it has failed, it stays failed.
struct verdict {
    enum verdict_kind kind;
    struct launch_outcome outcome; // the one that decided it
    bool has_gas;                  // false if the user turned back at the failing instruction
    bool passed_later;
};

struct launch_outcome verdict_outcome(const struct outcome *outcome);

// Whether the test passes by this failure.
bool verdict_expects(const struct launch_run *test, const struct failure *failure);

// `test` is NULL for a program, which passes unless it fails.
struct verdict verdict_of_session(const struct launch_run *test, const struct session *session);
// Takes one more end into account.
void verdict_add(struct verdict *verdict, const struct launch_run *test,
                 const struct launch_outcome *outcome);

// `test NAME ... ok (4352 gas)`: one line, safe for a terminal.
char *verdict_text(const struct launch_run *test, const char *name, const struct verdict *verdict);

// How many runs had each kind of verdict.
struct verdict_tally {
    size_t of[VERDICT_KIND_COUNT];
};

// `test result: OK. 2 passed; 0 failed`
char *verdict_summary(const struct verdict_tally *tally);

// 101 if a test failed, 1 if one is unfinished, and otherwise 0.
int verdict_exit_status(const struct verdict_tally *tally);
