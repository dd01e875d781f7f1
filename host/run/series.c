#include "host/run/series.h"

struct series {
    const struct launch_plan *plan;
    const struct launch_run *current;
    GQueue waiting;
};

struct series *series_create(const struct launch_plan *plan, const struct launch_run *first)
{
    struct series *series = g_new(struct series, 1);
    *series = (struct series){plan, first, G_QUEUE_INIT};
    for (size_t i = plan->run_count;
         first->kind == LAUNCH_RUN_CALL && i-- > 0 && &plan->runs[i] != first;)
        g_queue_push_head(&series->waiting, (void *)&plan->runs[i]);
    return series;
}

void series_destroy(struct series *series)
{
    if (series)
        g_queue_clear(&series->waiting);
    g_free(series);
}

const struct launch_run *series_current(const struct series *series)
{
    return series->current;
}

bool series_has_next(const struct series *series)
{
    return series->waiting.length > 0;
}

bool series_add(struct series *series, const char *line, const struct launch_context *context,
                GError **error)
{
    const struct launch_run *call =
        launch_add_call(series->plan, series->current, line, context, error);
    if (call)
        g_queue_push_head(&series->waiting, (void *)call);
    return call != NULL;
}

bool series_advance(struct series *series, struct live_run *live,
                    const struct launch_context *context, struct launch_outcome *end_ret,
                    GError **error)
{
    if (!session_detach(live->session, error) ||
        !launch_process_outcome(live->process, context, end_ret, error))
        return false;
    const struct launch_run *next = launch_follow(series->plan, g_queue_pop_head(&series->waiting),
                                                  series->current, live->process, context, error);
    series->current = next ?: series->current;
    return next != NULL;
}
