#include "host/start/verdict.h"

#include <inttypes.h>

#include "common/text.h"

struct launch_outcome verdict_outcome(const struct outcome *outcome)
{
    return (struct launch_outcome){.reverted = outcome->failed,
                                   .revert_code = outcome->revert_code,
                                   .gas_used = outcome->gas_used};
}

bool verdict_passed(const struct launch_run *test, const struct launch_outcome *outcome)
{
    return launch_test_passed(test, outcome->reverted, outcome->revert_code);
}

char *verdict_text(const struct launch_run *test, const char *name,
                   const struct launch_outcome *outcome)
{
    bool passed = verdict_passed(test, outcome);
    GString *text = g_string_new("test ");
    text_append_one_line(text, name, -1);
    g_string_append_printf(text, " ... %s (%" PRIu64 " gas)", passed ? "ok" : "FAILED",
                           outcome->gas_used);
    if (!passed && test->should_revert && !outcome->reverted)
        g_string_append(text, ": it should revert, but it returned");
    else if (!passed && test->has_revert_code)
        g_string_append_printf(text, ": it should revert with code %" PRIu64 ", not %" PRIu64,
                               test->revert_code, outcome->revert_code);
    return g_string_free(text, false);
}

char *verdict_summary(size_t passed, size_t failed)
{
    return g_strdup_printf("test result: %s. %zu passed; %zu failed", failed ? "FAILED" : "OK",
                           passed, failed);
}
