#include "host/report/recording_page.h"

#include <inttypes.h>

#include "host/recording/recording.h"
#include "host/report/run_page.h"
#include "host/run/run.h"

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

static bool add_entry(struct run_page *page, const struct launch_plan *whole,
                      const struct recorded_run *entry, const struct timeline *timeline,
                      const struct launch_context *context, GError **error)
{
    struct replay *replay = recorded_replay(entry, timeline, error);
    g_autoptr(launch_plan) plan =
        replay ? launch_prepare_replay(replay, whole, context, error) : NULL;
    g_autoptr(run_record) record =
        plan ? run_execute(plan, plan->runs, RUN_IN_FULL, context, error) : NULL;
    if (!record)
        return false;
    g_autofree char *name = name_of(entry);
    run_page_add_numbered(page, plan, record, name, entry->entry);
    return true;
}

bool recording_page_write(const struct launch_plan *plan, const char *path,
                          const struct launch_context *context, GError **error)
{
    const struct recording *recording = plan->recording;
    g_autoptr(run_page) page = run_page_create();
    g_autoptr(playhead) playhead = playhead_create(recording);
    for (guint i = 0; i < plan->entries->len; i++) {
        const struct recorded_run *entry = plan->entries->pdata[i];
        if (!playhead_seek(playhead, entry, error) ||
            !add_entry(page, plan, entry, playhead->timeline, context, error))
            return error_prefix(error, "entry %" PRIu64 ": ", entry->entry);
    }
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        if (!recorded_is_reproduced(entry))
            add_unrun(page, entry);
    }
    g_autofree char *title = g_path_get_basename(recording->path);
    return run_page_write(page, title, path, error);
}
