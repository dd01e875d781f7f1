// The plan of a recording: one entry to run, or all of them to count.
#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "host/build/package.h"
#include "host/launch/planner.h"
#include "host/recording/recording.h"

static bool is_chosen(const struct launch_request *request, const struct recorded_run *entry)
{
    if (request->test)
        return g_strcmp0(entry->test, request->test) == 0;
    return !request->filter || (entry->test && strstr(entry->test, request->filter));
}

// The workspace around the user, or else the user's folder.
static const char *find_root(struct planner *planner)
{
    g_autofree char *here = launch_absolute_path(planner->context, ".");
    g_autofree char *package = package_find_root(here, NULL);
    char *root = package ? package_find_workspace(package) : realpath(here, NULL);
    return arena_adopt(planner->arena, root ?: g_steal_pointer(&here), g_free);
}

static bool plan_all(struct planner *planner, const struct recording *recording, GError **error)
{
    GPtrArray *entries = arena_pointer_array(planner->arena);
    size_t unreproduced = 0, chosen = 0;
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        if (!is_chosen(planner->request, entry))
            continue;
        chosen++;
        unreproduced += entry->problem != NULL;
        if (recorded_is_reproduced(entry))
            g_ptr_array_add(entries, (void *)entry);
    }
    if (chosen == 0 && recording->entries->len > 0)
        return error_fail(error, "no test of the recording matches");
    if (entries->len == 0)
        return error_fail(error, "%s has no call that can be run", recording->path);
    if (unreproduced > 0)
        launch_report(planner->context, LAUNCH_NOTE,
                      "%zu of the %zu calls were not reproduced, and are not counted", unreproduced,
                      chosen);
    g_ptr_array_sort(entries, recorded_compare_elements);
    planner->plan.root = find_root(planner);
    planner->plan.recording = recording;
    planner->plan.entries = entries;
    return true;
}

static bool plan_entry(struct planner *planner, const struct recording *recording, GError **error)
{
    uint64_t number = planner->request->entry;
    if (number == 0) {
        const struct recorded_run *failure = recording_last_failure(recording);
        if (!failure)
            return error_fail(
                error, "no call failed in %s: `--list` shows its entries, and `--tx N` opens one",
                recording->path);
        number = failure->entry;
    }
    struct replay *replay = recording_replay(recording, number, error);
    if (!replay)
        return false;
    if (plan_replay(planner, replay, NULL, error))
        return true;
    g_autofree char *refusal = text_one_line(recording_entry(recording, number)->refusal ?: "");
    return error_prefix(error, "entry %" PRIu64 "%s%s%s cannot be run: ", number,
                        *refusal ? ", which the node refused (" : "", refusal,
                        *refusal ? ")," : "");
}

bool plan_recording(struct planner *planner, const char *path, GError **error)
{
    const struct launch_request *request = planner->request;
    bool takes_all = request->goal == LAUNCH_TESTS_OR_TRANSACTION && !request->entry;
    if (request->goal == LAUNCH_TESTS || (!takes_all && (request->test || request->filter)))
        return error_usage(error, "%s is a recording: `fueldbg replay` opens its entries", path);
    if (request->node || request->state || request->chain ||
        (request->arguments && request->arguments[0]))
        return error_usage(error, "a recording takes no node, state, chain or arguments");
    struct recording *recording = recording_open(path, error);
    if (!recording)
        return false;
    arena_adopt(planner->arena, recording, (GDestroyNotify)recording_destroy);
    if (!recording->is_finished)
        launch_report(planner->context, LAUNCH_NOTE, RECORDING_UNFINISHED);
    planner->searches_below = true;
    return (takes_all ? plan_all : plan_entry)(planner, recording, error);
}
