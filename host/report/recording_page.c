#include "host/report/recording_page.h"

#include <inttypes.h>

#include "common/lock.h"
#include "host/recording/recording.h"
#include "host/report/run_page.h"
#include "host/run/run.h"

enum { MAX_WORKERS = 8 }; // each builds the recording's chains for itself

// Workers take the entries in order, run them side by side, and add them in order.
struct page_work {
    const struct launch_plan *whole;
    const struct launch_context *context;
    struct run_page *page;
    gint taken;

    GMutex lock; // over the page and the rest
    GCond turn;
    guint added;
    GError *error;
};

struct entry_run {
    struct launch_plan *plan;
    struct run_record *record;
};

static void entry_run_clear(struct entry_run *run)
{
    g_clear_pointer(&run->record, run_record_destroy);
    g_clear_pointer(&run->plan, launch_plan_destroy);
}

static char *name_of(const struct recorded_run *entry)
{
    return g_strdup_printf("%s%s%s (%s)", entry->test ?: "", entry->test ? ": " : "",
                           recorded_subject(entry), recorded_kind_name(entry));
}

static void add_unrun(struct run_page *page, const struct recorded_run *entry)
{
    const char *cause = entry->problem ?: entry->refusal ?: "it has no script";
    g_autofree char *name = name_of(entry);
    struct unrun_entry unrun = {entry->entry, name, recorded_end_name(entry),
                                recorded_is_failure(entry), cause};
    run_page_add_unrun(page, &unrun);
}

static bool run_entry(const struct page_work *work, const struct recorded_run *entry,
                      const struct timeline *timeline, bool is_trusted, struct entry_run *ret,
                      GError **error)
{
    struct replay *replay = recorded_replay(entry, timeline, error);
    if (!replay)
        return false;
    replay->is_trusted = is_trusted;
    ret->plan = launch_prepare_replay(replay, work->whole, work->context, error);
    if (ret->plan)
        ret->record = run_execute(ret->plan, ret->plan->runs, RUN_IN_FULL, work->context, error);
    return ret->record != NULL;
}

// The recorder has compared the receipts. They are compared again only if the run ends otherwise.
static bool play_entry(const struct page_work *work, const struct recorded_run *entry,
                       struct playhead *playhead, struct entry_run *ret, GError **error)
{
    if (!playhead_seek(playhead, entry, error))
        return false;
    if (run_entry(work, entry, playhead->timeline, true, ret, NULL) &&
        ret->record->verdict.outcome.gas_used == entry->gas &&
        (ret->record->verdict.kind == VERDICT_FAILED) == recorded_is_failure(entry))
        return true;
    entry_run_clear(ret);
    return run_entry(work, entry, playhead->timeline, false, ret, error);
}

// False once any entry has failed. Takes the error.
static bool add_in_turn(struct page_work *work, guint index, const struct entry_run *run,
                        GError *error)
{
    const struct recorded_run *entry = work->whole->entries->pdata[index];
    LOCK(&work->lock);
    while (work->added < index)
        g_cond_wait(&work->turn, &work->lock);
    g_autofree char *name = name_of(entry);
    if (work->error)
        g_clear_error(&error);
    else if (error)
        g_propagate_prefixed_error(&work->error, error, "entry %" PRIu64 ": ", entry->entry);
    else
        run_page_add_numbered(work->page, run->plan, run->record, name, entry->entry);
    work->added++;
    g_cond_broadcast(&work->turn);
    return !work->error;
}

static void *play_entries(void *user)
{
    struct page_work *work = user;
    const GPtrArray *entries = work->whole->entries;
    g_autoptr(playhead) playhead = playhead_create(work->whole->recording);
    bool ok = true;
    for (guint index; ok && (index = (guint)g_atomic_int_add(&work->taken, 1)) < entries->len;) {
        struct entry_run run = {0};
        GError *error = NULL;
        play_entry(work, entries->pdata[index], playhead, &run, &error);
        ok = add_in_turn(work, index, &run, error);
        entry_run_clear(&run);
    }
    return NULL;
}

static bool add_entries(struct run_page *page, const struct launch_plan *plan,
                        const struct launch_context *context, GError **error)
{
    struct page_work work = {plan, context, .page = page};
    g_mutex_init(&work.lock);
    g_cond_init(&work.turn);
    // One more than there are processors, as a worker often waits for its turn.
    GThread *workers[MAX_WORKERS];
    guint count = MIN(g_get_num_processors() + 1, MAX_WORKERS);
    for (guint i = 0; i < count; i++)
        workers[i] = g_thread_new("page", play_entries, &work);
    for (guint i = 0; i < count; i++)
        g_thread_join(workers[i]);
    g_cond_clear(&work.turn);
    g_mutex_clear(&work.lock);
    if (work.error)
        g_propagate_error(error, work.error);
    return !work.error;
}

bool recording_page_write(const struct launch_plan *plan, const char *path,
                          const struct launch_context *context, GError **error)
{
    const struct recording *recording = plan->recording;
    g_autoptr(run_page) page = run_page_create();
    if (!add_entries(page, plan, context, error))
        return false;
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        if (!recorded_is_reproduced(entry))
            add_unrun(page, entry);
    }
    g_autofree char *title = g_path_get_basename(recording->path);
    return run_page_write(page, title, path, error);
}
