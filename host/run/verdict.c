#include "host/run/verdict.h"

#include <inttypes.h>

#include "common/text.h"

static struct launch_outcome launch_outcome_of(const struct outcome *outcome)
{
    return (struct launch_outcome){.reverted = outcome->failed,
                                   .revert_code = outcome->revert_code,
                                   .gas_used = outcome->gas_used,
                                   .is_unsupported = outcome->is_unsupported};
}

// To `forc test`, a VM panic is a revert with code 0. A test that the chain could not run has not
// passed.
static bool passes(const struct launch_run *run, const struct launch_outcome *outcome)
{
    if (!run_is_test(run))
        return !outcome->reverted;
    return outcome->reverted == run->should_revert && !outcome->is_unsupported &&
           (!run->has_revert_code || outcome->revert_code == run->revert_code);
}

bool verdict_expects(const struct launch_run *run, const struct failure *failure)
{
    struct launch_outcome outcome = {.reverted = true,
                                     .revert_code = failure->revert_code,
                                     .is_unsupported = failure->is_unsupported};
    return passes(run, &outcome);
}

static void weigh(struct verdict *verdict, const struct launch_run *run,
                  const struct launch_outcome *outcome, bool has_gas)
{
    bool passed = passes(run, outcome);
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

void verdict_add(struct verdict *verdict, const struct launch_run *run,
                 const struct launch_outcome *outcome)
{
    weigh(verdict, run, outcome, true);
}

struct verdict verdict_of_session(const struct launch_run *run, const struct session *session)
{
    struct verdict verdict = {0};
    const struct outcome *seen;
    for (size_t i = 0; (seen = session_seen_outcome(session, i)); i++) {
        struct launch_outcome outcome = launch_outcome_of(seen);
        weigh(&verdict, run, &outcome, !seen->is_foreseen);
    }
    return verdict;
}

char *verdict_remark(const struct launch_run *run, const struct verdict *verdict)
{
    const struct launch_outcome *outcome = &verdict->outcome;
    if (verdict->passed_later)
        return g_strdup("it passed only after a value was changed");
    if (outcome->is_unsupported)
        return g_strdup("the chain lacks one of its instructions, or the price of one");
    if (verdict->kind != VERDICT_FAILED || !run_is_test(run) || !run->should_revert)
        return NULL;
    if (!outcome->reverted)
        return g_strdup("it should revert, but it returned");
    return g_strdup_printf("it should revert with code %" PRIu64 ", not %" PRIu64, run->revert_code,
                           outcome->revert_code);
}

char *verdict_text(const struct launch_run *test, const char *name, const struct verdict *verdict)
{
    static const char *const words[] = {[VERDICT_UNFINISHED] = "not run to its end",
                                        [VERDICT_PASSED] = "ok",
                                        [VERDICT_FAILED] = "FAILED"};
    GString *text = g_string_new("test ");
    text_append_one_line(text, name, -1);
    g_string_append_printf(text, " ... %s", words[verdict->kind]);
    if (verdict->has_gas)
        g_string_append_printf(text, " (%" PRIu64 " gas)", verdict->outcome.gas_used);
    g_autofree char *remark = verdict_remark(test, verdict);
    if (remark)
        g_string_append_printf(text, ": %s", remark);
    return g_string_free(text, false);
}
