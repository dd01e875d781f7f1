#include "host/run/suite.h"

// Records wait in memory for their turn, and one with counts takes megabytes.
enum { LEAD_PER_THREAD = 8 };

struct entry {
    const struct launch_plan *plan;
    const struct launch_run *run;
    GMutex lock; // held while it runs ahead of its turn
    bool is_taken;
    struct run_record *record;
};

struct suite {
    struct arena *arena;
    struct launch_context context;
    GPtrArray *entries;
    guint current;
    bool qualifies_names;
    struct suite_tally tally;
    GThreadPool *pool; // or NULL
    guint pushed;      // the entries before this one are past being given to the pool
    unsigned details;
};

struct suite *suite_create(const struct launch_context *context)
{
    struct arena *arena = arena_create();
    struct suite *suite = ARENA_NEW(arena, struct suite, 1);
    *suite = (struct suite){arena, *context, .entries = arena_pointer_array(arena)};
    return suite;
}

void suite_destroy(struct suite *suite)
{
    if (!suite)
        return;
    if (suite->pool)
        g_thread_pool_free(suite->pool, true, true);
    for (guint i = 0; i < suite->entries->len; i++) {
        struct entry *entry = suite->entries->pdata[i];
        g_mutex_clear(&entry->lock);
        run_record_destroy(entry->record);
    }
    arena_destroy(suite->arena);
}

// One that cannot be run is left to the caller, who will meet the error.
static void run_ahead(void *task, void *user)
{
    const struct suite *suite = user;
    struct entry *entry = task;
    g_mutex_lock(&entry->lock);
    if (!entry->is_taken)
        entry->record = run_execute(entry->plan, entry->run, suite->details, &suite->context, NULL);
    g_mutex_unlock(&entry->lock);
}

void suite_run_ahead(struct suite *suite, unsigned details)
{
    suite->details = details;
    suite->pool = g_thread_pool_new(run_ahead, suite, (int)g_get_num_processors(), false, NULL);
}

// The current one is left to the caller.
static void feed_pool(struct suite *suite)
{
    guint lead =
        suite->pool ? LEAD_PER_THREAD * (guint)g_thread_pool_get_max_threads(suite->pool) : 0;
    suite->pushed = MAX(suite->pushed, suite->current + 1);
    for (; suite->pushed < MIN(suite->entries->len, suite->current + lead); suite->pushed++)
        g_thread_pool_push(suite->pool, suite->entries->pdata[suite->pushed], NULL);
}

void suite_add(struct suite *suite, const struct launch_plan *plan)
{
    suite->tally.filtered += plan->filtered_count;
    suite->tally.unfinished += plan->run_count;
    for (size_t i = 0; i < plan->run_count; i++) {
        struct entry *entry = ARENA_NEW(suite->arena, struct entry, 1);
        *entry = (struct entry){.plan = plan, .run = &plan->runs[i]};
        g_mutex_init(&entry->lock);
        g_ptr_array_add(suite->entries, entry);
        const struct entry *first = suite->entries->pdata[0];
        suite->qualifies_names |= g_strcmp0(first->run->package, entry->run->package) != 0;
    }
    feed_pool(suite);
}

static struct entry *current_entry(const struct suite *suite)
{
    return suite->current < suite->entries->len ? suite->entries->pdata[suite->current] : NULL;
}

const struct launch_run *suite_current(const struct suite *suite)
{
    return current_entry(suite) ? current_entry(suite)->run : NULL;
}

const struct launch_plan *suite_current_plan(const struct suite *suite)
{
    return current_entry(suite)->plan;
}

const char *suite_current_name(struct suite *suite)
{
    const struct launch_run *run = suite_current(suite);
    return suite->qualifies_names && run->kind == LAUNCH_RUN_TEST
               ? arena_printf(suite->arena, "%s::%s", run->package, run->name)
               : run->name;
}

struct run_record *suite_take_record(struct suite *suite)
{
    struct entry *entry = current_entry(suite);
    g_mutex_lock(&entry->lock);
    entry->is_taken = true;
    g_mutex_unlock(&entry->lock);
    return g_steal_pointer(&entry->record);
}

struct run_record *suite_record(struct suite *suite, GError **error)
{
    const struct entry *entry = current_entry(suite);
    return suite_take_record(suite)
               ?: run_execute(entry->plan, entry->run, suite->details, &suite->context, error);
}

void suite_conclude(struct suite *suite, const struct verdict *verdict)
{
    struct suite_tally *tally = &suite->tally;
    if (verdict->kind == VERDICT_FAILED && tally->failed++ == 0)
        tally->first_failed = suite_current_name(suite);
    tally->passed += verdict->kind == VERDICT_PASSED;
    tally->unfinished -= verdict->kind != VERDICT_UNFINISHED;
    suite->current++;
    feed_pool(suite);
}

struct suite_tally suite_tally(const struct suite *suite)
{
    return suite->tally;
}

char *suite_summary(const struct suite *suite)
{
    const struct suite_tally *tally = &suite->tally;
    const char *word = tally->unfinished ? "UNFINISHED" : "OK";
    GString *text = g_string_new(NULL);
    g_string_printf(text, "test result: %s. %zu passed; %zu failed",
                    tally->failed ? "FAILED" : word, tally->passed, tally->failed);
    if (tally->unfinished)
        g_string_append_printf(text, "; %zu unfinished", tally->unfinished);
    if (tally->filtered)
        g_string_append_printf(text, "; %zu filtered out", tally->filtered);
    return g_string_free(text, false);
}

int suite_exit_status(const struct suite *suite)
{
    return suite->tally.failed ? EXIT_TEST_FAILED : suite->tally.unfinished > 0;
}
