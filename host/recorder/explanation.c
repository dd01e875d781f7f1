#include "host/recorder/explanation.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/node/replay.h"
#include "host/run/run.h"
#include "host/run/text.h"

static struct explanation *create_plain(const char *lead, const char *foreign_text)
{
    g_autofree char *words = text_one_line(foreign_text);
    char *line = g_strconcat(lead, words, NULL);
    struct explanation explanation = {line, g_strconcat(line, "\n", NULL), g_strdup(line)};
    return g_memdup2(&explanation, sizeof explanation);
}

static struct explanation *explain_unreproduced(const struct recorded_run *run, const char *cause)
{
    return create_plain(recorded_is_failure(run) ? "it failed on the node, and was not reproduced: "
                                                 : "it was not reproduced: ",
                        cause);
}

static struct explanation *explain_failure(const struct recorded_run *run,
                                           const struct run_record *record)
{
    const struct run_failure *failure = run_record_failure(record);
    GString *line = g_string_new(failure->reason.summary), *report = g_string_new(NULL);
    if (failure->reason.place)
        g_string_append_printf(line, " (at %s)", failure->reason.place);
    GString *identity = g_string_new(line->str);
    for (size_t i = 0; i < failure->frame_count; i++) {
        const struct run_frame *frame = &failure->frames[i];
        if (frame->position.file)
            g_string_append_printf(identity, "\n%s:%" PRIu32 ":%" PRIu32,
                                   frame->position.file->path, frame->position.line,
                                   frame->position.column);
        else if (i == 0 || i + 1 < failure->frame_count) // the last is then an SDK's own script
            g_string_append_printf(identity, "\n%" PRIu32, frame->offset);
    }
    run_append_failure(report, failure, false);
    if (run->end == RECORDED_REJECTED && !run->refusal)
        g_string_append(report,
                        "It was not sent, and the node did not require its predicates to hold.\n");
    struct explanation explanation = {g_string_free(line, false), g_string_free(report, false),
                                      g_string_free(identity, false)};
    return g_memdup2(&explanation, sizeof explanation);
}

struct explanation *explanation_create(const struct recorded_run *run,
                                       const struct launch_plan *plan, const GError *obstacle,
                                       const struct launch_context *context)
{
    if (run->problem)
        return explain_unreproduced(run, run->problem);
    if (!plan && !obstacle)
        return create_plain("the node refused it: ", run->refusal ?: "");
    if (plan && plan->replay->difference)
        return explain_unreproduced(run, plan->replay->difference);
    g_autoptr(GError) error = NULL;
    g_autoptr(run_record) record = plan ? run_execute(plan, plan->runs, 0, context, &error) : NULL;
    if (!record)
        return create_plain("it failed, and cannot be explained: ", (obstacle ?: error)->message);
    if (!run_record_failure(record))
        return create_plain("a predicate does not own its coin", "");
    return explain_failure(run, record);
}

void explanation_destroy(struct explanation *explanation)
{
    if (!explanation)
        return;
    g_free(explanation->line);
    g_free(explanation->report);
    g_free(explanation->identity);
    g_free(explanation);
}
