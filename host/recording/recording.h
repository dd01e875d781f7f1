// A recording, read from its file. docs/recordings.md describes it.
#pragma once

#include "host/node/replay.h"
#include "host/recording/run.h"

#define RECORDING_UNFINISHED "the recording has no end: its command still runs, or it was killed"

struct recording {
    char *path;
    GMappedFile *file;
    struct cursor frames; // those that are whole
    GArray *entries; // struct recorded_run: the last run of each. The texts point into the file
    size_t reproduced_runs;
    size_t unreproduced_runs; // both with the runs that a later one stands for
    bool is_finished;         // the recorder was not killed, and is not still at work
};

// Whether it is a regular file that begins as a recording does.
bool recording_is_file(const char *path);

struct recording *recording_open(const char *path, GError **error);
struct recording *recording_open_descriptor(int fd, const char *path, GError **error);
void recording_destroy(struct recording *recording);
AUTOPTR(recording, recording_destroy)

// `number` is from 1 to the count of entries.
static inline const struct recorded_run *recording_entry(const struct recording *recording,
                                                         uint64_t number)
{
    return &g_array_index(recording->entries, struct recorded_run, number - 1);
}

// For an array of pointers to entries: orders them by when their last runs were recorded.
int recorded_compare_elements(const void *left, const void *right);

// NULL if nothing failed.
const struct recorded_run *recording_last_failure(const struct recording *recording);

// Goes through a recording from its start, and builds its chains.
struct playhead {
    const struct recording *recording;
    struct cursor rest;
    struct timeline *timeline;
};

struct playhead *playhead_create(const struct recording *recording);
void playhead_destroy(struct playhead *playhead);
AUTOPTR(playhead, playhead_destroy)

// Takes the next frame that comes before the entry, if there is one, and does not apply it.
bool playhead_next(struct playhead *playhead, const struct recorded_run *entry,
                   struct recording_frame *ret);

// Moves on to just before that entry, which must not lie behind it.
bool playhead_seek(struct playhead *playhead, const struct recorded_run *entry, GError **error);

// The run as a replay. It draws on the timeline, which must stand just before the run, and stay so
// for as long as the replay is used.
struct replay *recorded_replay(const struct recorded_run *run, const struct timeline *timeline,
                               GError **error);

// The same for one entry, with a timeline of its own.
struct replay *recording_replay(const struct recording *recording, uint64_t number, GError **error);
