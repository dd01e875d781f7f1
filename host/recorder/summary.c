#include "host/recorder/summary.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/recorder/explanation.h"

enum { MAX_NAMED_TESTS = 5 };

// Entries that failed alike.
struct failure_group {
    const struct recorded_run *latest;
    size_t count;
    size_t others;    // more with this backtrace, whose reasons were not worked out
    GPtrArray *tests; // the first few besides the latest's
    struct explanation *explanation;
};

struct grouping {
    struct arena *arena;
    GPtrArray *groups; // the latest first
    size_t unexplained;
};

static int latest_first(const void *left, const void *right)
{
    return -recorded_compare_elements(left, right);
}

static void add_test(struct failure_group *group, const char *test)
{
    if (test && g_strcmp0(test, group->latest->test) != 0 && group->tests->len <= MAX_NAMED_TESTS &&
        !g_ptr_array_find_with_equal_func(group->tests, test, g_str_equal, NULL))
        g_ptr_array_add(group->tests, (char *)test);
}

static struct failure_group *add_group(struct grouping *grouping, const struct recorded_run *latest)
{
    struct failure_group *group = ARENA_NEW(grouping->arena, struct failure_group, 1);
    *group = (struct failure_group){latest, .tests = arena_pointer_array(grouping->arena)};
    g_ptr_array_add(grouping->groups, group);
    return group;
}

// With no backtrace there are the node's words, or the difference. Their ids and figures vary.
static char *describe_place(struct arena *arena, const struct recorded_run *entry,
                            const GRegex *numbers)
{
    const char *text = entry->place ? "" : entry->problem ?: entry->refusal ?: "";
    g_autofree char *words = g_regex_replace_literal(numbers, text, -1, 0, "", 0, NULL);
    return arena_printf(arena, "%" PRIu64 " %" PRIx64 " %s", entry->end, entry->place,
                        words ?: text);
}

// Explaining takes a run in the debugger, so entries are first grouped by what the recording has.
static void group_entries(struct grouping *grouping, const GPtrArray *entries)
{
    GHashTable *alike = arena_table(grouping->arena, g_str_hash, g_str_equal);
    GHashTable *places = arena_table(grouping->arena, g_str_hash, g_str_equal); // to their groups
    g_autoptr(GRegex) numbers =
        g_regex_new("\\b(0x)?[a-f]*[0-9][0-9a-f]*\\b", G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const struct recorded_run *entry = entries->pdata[i];
        char *place = describe_place(grouping->arena, entry, numbers);
        char *key = arena_printf(grouping->arena, "%" PRIx64 " %s", entry->reason, place);
        GPtrArray *neighbours = g_hash_table_lookup(places, place);
        if (!neighbours) {
            neighbours = arena_pointer_array(grouping->arena);
            g_hash_table_insert(places, place, neighbours);
        }
        struct failure_group *group = g_hash_table_lookup(alike, key);
        if (!group && neighbours->len < SUMMARY_MAX_REASONS &&
            grouping->groups->len < SUMMARY_MAX_EXPLAINED) {
            group = add_group(grouping, entry);
            g_hash_table_insert(alike, key, group);
            g_ptr_array_add(neighbours, group);
        }
        if (group) {
            group->count++;
            add_test(group, entry->test);
        } else if (neighbours->len > 0) {
            ((struct failure_group *)neighbours->pdata[0])->others++;
        } else {
            grouping->unexplained++;
        }
    }
}

static bool explain_groups(struct grouping *grouping, const struct recording *recording,
                           const struct launch_plan *sources, const struct launch_context *context,
                           GError **error)
{
    g_autoptr(playhead) playhead = playhead_create(recording);
    for (guint i = grouping->groups->len; i-- > 0;) {
        struct failure_group *group = grouping->groups->pdata[i];
        g_autoptr(GError) obstacle = NULL;
        g_autoptr(launch_plan) plan = NULL;
        if (recorded_is_reproduced(group->latest)) {
            if (!playhead_seek(playhead, group->latest, error))
                return false;
            struct replay *replay = recorded_replay(group->latest, playhead->timeline, &obstacle);
            plan = replay ? launch_prepare_replay(replay, sources, context, &obstacle) : NULL;
        }
        group->explanation =
            arena_adopt(grouping->arena, explanation_create(group->latest, plan, obstacle, context),
                        (GDestroyNotify)explanation_destroy);
    }
    return true;
}

static void merge_equal_groups(struct grouping *grouping)
{
    GHashTable *firsts = arena_table(grouping->arena, g_str_hash, g_str_equal);
    GPtrArray *kept = arena_pointer_array(grouping->arena);
    for (guint i = 0; i < grouping->groups->len; i++) {
        struct failure_group *group = grouping->groups->pdata[i];
        struct failure_group *first = g_hash_table_lookup(firsts, group->explanation->identity);
        if (!first) {
            g_hash_table_insert(firsts, group->explanation->identity, group);
            g_ptr_array_add(kept, group);
            continue;
        }
        first->count += group->count;
        first->others += group->others;
        add_test(first, group->latest->test);
        for (guint j = 0; j < group->tests->len; j++)
            add_test(first, group->tests->pdata[j]);
    }
    grouping->groups = kept;
}

static void append_line(GString *out, const struct failure_group *group)
{
    g_string_append_printf(out, "%4zux %s: ", group->count, group->explanation->line);
    recorded_append_title(out, group->latest);
    if (group->others)
        g_string_append_printf(out, "; and %zu more there, with other values", group->others);
    g_string_append_c(out, '\n');
}

static void append_report(GString *out, const struct failure_group *group)
{
    recorded_append_title(g_string_append(out, "---- "), group->latest);
    g_string_append_printf(out, "\n%s", group->explanation->report);
    if (group->count > 1) {
        g_string_append_printf(out, "%zu earlier call%s ended the same", group->count - 1,
                               group->count == 2 ? "" : "s");
        for (guint i = 0; i < MIN(group->tests->len, MAX_NAMED_TESTS); i++)
            text_append_one_line(g_string_append(out, i ? ", " : ", also in "),
                                 group->tests->pdata[i], -1);
        g_string_append(out, group->tests->len > MAX_NAMED_TESTS ? " and other tests.\n" : ".\n");
    }
    if (group->others)
        g_string_append_printf(out, "%zu more failed with this backtrace and other values.\n",
                               group->others);
    g_string_append_c(out, '\n');
}

// `unreproduced` counts entries.
static void append_checks(GString *out, const struct recording *recording, size_t unreproduced)
{
    g_string_append_printf(out, "%zu of %zu runs, with the SDK's trials, match the node's",
                           recording->reproduced_runs,
                           recording->reproduced_runs + recording->unreproduced_runs);
    if (recording->unreproduced_runs > 0)
        g_string_append_printf(out, "; %zu of the others are calls, and %zu are trials",
                               unreproduced, recording->unreproduced_runs - unreproduced);
    g_string_append(out, ".\n");
}

static void append_counts(GString *out, const struct recording *recording)
{
    size_t failed = 0, unreproduced = 0, count = recording->entries->len;
    for (uint64_t number = 1; number <= count; number++) {
        failed += recorded_is_failure(recording_entry(recording, number));
        unreproduced += recording_entry(recording, number)->problem != NULL;
    }
    if (count == 0) {
        g_string_append(out, "Recorded no calls: no Fuel node was seen to run a script.\n");
        return;
    }
    g_autofree char *path = text_one_line(recording->path);
    g_string_append_printf(out, "Recorded %zu call%s, of which %zu failed, in %s\n", count,
                           count == 1 ? "" : "s", failed, path);
    if (recording->reproduced_runs + recording->unreproduced_runs > 0)
        append_checks(out, recording, unreproduced);
    if (failed)
        g_string_append(out, "`fueldbg replay --tx N` debugs entry N, and `fueldbg replay --list` "
                             "lists them.\n");
}

bool summary_append(GString *out, const struct recording *recording,
                    const struct launch_plan *sources, bool in_full,
                    const struct launch_context *context, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    GPtrArray *entries = arena_pointer_array(arena);
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        if (recorded_is_failure(entry) || entry->problem)
            g_ptr_array_add(entries, (void *)entry);
    }
    g_ptr_array_sort(entries, latest_first);
    struct grouping grouping = {arena, .groups = arena_pointer_array(arena)};
    group_entries(&grouping, entries);
    if (!explain_groups(&grouping, recording, sources, context, error))
        return false;
    merge_equal_groups(&grouping);
    for (guint i = 0; i < grouping.groups->len; i++)
        (in_full ? append_report : append_line)(out, grouping.groups->pdata[i]);
    if (grouping.unexplained)
        g_string_append_printf(out,
                               "%zu earlier failures are past the limit of %d distinct ones.\n",
                               grouping.unexplained, SUMMARY_MAX_EXPLAINED);
    append_counts(out, recording);
    return true;
}
