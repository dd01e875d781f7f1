#include "host/start/verdict.h"

#include <inttypes.h>

#include "common/text.h"

struct launch_outcome verdict_outcome(const struct outcome *outcome)
{
    return (struct launch_outcome){.reverted = outcome->failed,
                                   .revert_code = outcome->revert_code,
                                   .gas_used = outcome->gas_used,
                                   .is_unsupported = outcome->is_unsupported};
}

bool verdict_expects(const struct launch_run *test, const struct failure *failure)
{
    struct launch_outcome outcome = {.reverted = true,
                                     .revert_code = failure->revert_code,
                                     .is_unsupported = failure->is_unsupported};
    return launch_test_passed(test, &outcome);
}

static void weigh(struct verdict *verdict, const struct launch_run *test,
                  const struct launch_outcome *outcome, bool has_gas)
{
    bool passed = test ? launch_test_passed(test, outcome) : !outcome->reverted;
    bool is_same = verdict->kind != VERDICT_UNFINISHED &&
                   verdict->outcome.reverted == outcome->reverted &&
                   verdict->outcome.is_unsupported == outcome->is_unsupported &&
                   verdict->outcome.revert_code == outcome->revert_code;
    bool stands = is_same ? verdict->has_gas && (!has_gas || verdict->kind == VERDICT_FAILED)
                          : verdict->kind == VERDICT_FAILED;
    if (stands)
        verdict->passed_later = passed && verdict->kind == VERDICT_FAILED;
    else
        *verdict = (struct verdict){.kind = passed ? VERDICT_PASSED : VERDICT_FAILED,
                                    .outcome = *outcome,
                                    .has_gas = has_gas};
}

void verdict_add(struct verdict *verdict, const struct launch_run *test,
                 const struct launch_outcome *outcome)
{
    weigh(verdict, test, outcome, true);
}

struct verdict verdict_of_session(const struct launch_run *test, const struct session *session)
{
    struct verdict verdict = {0};
    const struct outcome *seen;
    for (size_t i = 0; (seen = session_seen_outcome(session, i)); i++) {
        struct launch_outcome outcome = verdict_outcome(seen);
        weigh(&verdict, test, &outcome, !seen->is_foreseen);
    }
    return verdict;
}

char *verdict_text(const struct launch_run *test, const char *name, const struct verdict *verdict)
{
    static const char *const words[] = {[VERDICT_UNFINISHED] = "not run to its end",
                                        [VERDICT_PASSED] = "ok",
                                        [VERDICT_FAILED] = "FAILED"};
    const struct launch_outcome *outcome = &verdict->outcome;
    bool failed = verdict->kind == VERDICT_FAILED;
    GString *text = g_string_new("test ");
    text_append_one_line(text, name, -1);
    g_string_append_printf(text, " ... %s", words[verdict->kind]);
    if (verdict->has_gas)
        g_string_append_printf(text, " (%" PRIu64 " gas)", outcome->gas_used);
    if (verdict->passed_later)
        g_string_append(text, ": it passed only after a value was changed");
    else if (outcome->is_unsupported)
        g_string_append(text, ": the chain lacks one of its instructions, or the price of one");
    else if (failed && test->should_revert && !outcome->reverted)
        g_string_append(text, ": it should revert, but it returned");
    else if (failed && test->has_revert_code)
        g_string_append_printf(text, ": it should revert with code %" PRIu64 ", not %" PRIu64,
                               test->revert_code, outcome->revert_code);
    return g_string_free(text, false);
}

char *verdict_summary(const struct verdict_tally *tally)
{
    size_t failed = tally->of[VERDICT_FAILED], unfinished = tally->of[VERDICT_UNFINISHED];
    const char *word = unfinished ? "UNFINISHED" : "OK";
    GString *text = g_string_new(NULL);
    g_string_printf(text, "test result: %s. %zu passed; %zu failed", failed ? "FAILED" : word,
                    tally->of[VERDICT_PASSED], failed);
    if (unfinished)
        g_string_append_printf(text, "; %zu unfinished", unfinished);
    return g_string_free(text, false);
}

int verdict_exit_status(const struct verdict_tally *tally)
{
    return tally->of[VERDICT_FAILED] ? EXIT_TEST_FAILED : tally->of[VERDICT_UNFINISHED] > 0;
}
