#include "host/cli/rehearsal.h"

struct slot {
    GMutex lock; // held while the test runs
    bool is_taken;
    bool has_run;
    struct rehearsal rehearsal;
};

struct rehearsals {
    const struct cli_args *args;
    const struct launch_plan *plan;
    GThreadPool *pool;
    struct slot *slots;
};

static void clear_line(void *line)
{
    g_free(((struct debug_line *)line)->text);
}

static void rehearse(void *task, void *user)
{
    const struct rehearsals *rehearsals = user;
    struct slot *slot = task;
    g_mutex_lock(&slot->lock);
    if (!slot->is_taken) {
        const struct launch_run *test = &rehearsals->plan->runs[slot - rehearsals->slots];
        GArray *output = g_array_new(false, false, sizeof(struct debug_line));
        g_array_set_clear_func(output, clear_line);
        struct debug_request request = {.start = DEBUG_AT_FAILURE, .test = test, .output = output};
        struct debug_result result = {0};
        slot->has_run =
            debug_launch(rehearsals->args, rehearsals->plan, test, &request, &result, NULL) &&
            result.verdict.kind != VERDICT_UNFINISHED;
        slot->rehearsal = (struct rehearsal){result.verdict, output};
    }
    g_mutex_unlock(&slot->lock);
}

struct rehearsals *rehearsals_start(const struct cli_args *args, const struct launch_plan *plan)
{
    struct rehearsals *rehearsals = g_new(struct rehearsals, 1);
    *rehearsals = (struct rehearsals){
        .args = args,
        .plan = plan,
        .pool = g_thread_pool_new(rehearse, rehearsals, (int)g_get_num_processors(), false, NULL),
        .slots = g_new0(struct slot, plan->run_count),
    };
    for (size_t i = 0; i < plan->run_count; i++) {
        g_mutex_init(&rehearsals->slots[i].lock);
        if (i > 0)
            g_thread_pool_push(rehearsals->pool, &rehearsals->slots[i], NULL);
    }
    return rehearsals;
}

void rehearsals_destroy(struct rehearsals *rehearsals)
{
    g_thread_pool_free(rehearsals->pool, true, true);
    for (size_t i = 0; i < rehearsals->plan->run_count; i++) {
        g_mutex_clear(&rehearsals->slots[i].lock);
        g_clear_pointer(&rehearsals->slots[i].rehearsal.output, g_array_unref);
    }
    g_free(rehearsals->slots);
    g_free(rehearsals);
}

const struct rehearsal *rehearsals_take(struct rehearsals *rehearsals, size_t index)
{
    struct slot *slot = &rehearsals->slots[index];
    g_mutex_lock(&slot->lock);
    slot->is_taken = true;
    g_mutex_unlock(&slot->lock);
    return slot->has_run ? &slot->rehearsal : NULL;
}
