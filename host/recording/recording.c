#include "host/recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/file.h"
#include "common/file_guard.h"

enum { HEADING_SIZE = sizeof RECORDING_HEADING - 1, MAX_VERSION_DIGITS = 9 };

bool recording_is_file(const char *path)
{
    AUTO_CLOSE int fd =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char start[HEADING_SIZE];
    return fd >= 0 && read(fd, start, sizeof start) == sizeof start &&
           memcmp(start, RECORDING_HEADING, sizeof start) == 0;
}

static bool read_heading(struct cursor *file, GError **error)
{
    const uint8_t *start = cursor_take(file, HEADING_SIZE);
    if (!start || memcmp(start, RECORDING_HEADING, HEADING_SIZE) != 0)
        return error_fail(error, "it is not a recording");
    unsigned version = 0;
    char next = (char)cursor_be(file, 1);
    for (int i = 0; i < MAX_VERSION_DIGITS && g_ascii_isdigit(next); i++) {
        version = version * 10 + (unsigned)g_ascii_digit_value(next);
        next = (char)cursor_be(file, 1);
    }
    if (next != '\n' || version == 0)
        return error_fail(error, "the recording's first line is damaged");
    return version <= RECORDING_VERSION ||
           error_fail(error, "the recording has format version %u, which takes a newer fueldbg",
                      version);
}

static bool add_run(struct recording *recording, struct cursor *body)
{
    GArray *entries = recording->entries;
    struct recorded_run run;
    if (!frame_run(body, &run) || run.entry == 0 || run.entry > entries->len + 1)
        return false;
    g_array_set_size(entries, MAX(entries->len, (guint)run.entry));
    g_array_index(entries, struct recorded_run, run.entry - 1) = run;
    recording->reproduced_runs += !run.problem && run.end != RECORDED_REFUSED;
    recording->unreproduced_runs += run.problem != NULL;
    return true;
}

// A recorder that is killed may leave part of a frame.
static bool read_frames(struct recording *recording, struct cursor file, GError **error)
{
    recording->frames = file;
    recording->frames.size = file.offset;
    for (struct recording_frame frame; frame_take(&file, &frame);
         recording->frames.size = file.offset) {
        if (frame.kind < FRAME_CODE || frame.kind > FRAME_END ||
            (frame.kind == FRAME_RUN && !add_run(recording, &frame.body)))
            return error_fail(error, "the recording is damaged at byte %zu",
                              recording->frames.size);
        recording->is_finished = frame.kind == FRAME_END;
    }
    return true;
}

struct recording *recording_open_descriptor(int fd, const char *path, GError **error)
{
    g_autoptr(recording) recording = g_new0(struct recording, 1);
    recording->path = g_strdup(path);
    recording->entries = g_array_new(false, false, sizeof(struct recorded_run));
    recording->file = g_mapped_file_new_from_fd(fd, false, NULL);
    if (!recording->file)
        return error_null(error, "cannot read %s", path);
    struct cursor file = {(const uint8_t *)g_mapped_file_get_contents(recording->file),
                          .size = g_mapped_file_get_length(recording->file)};
    if (read_heading(&file, error) && read_frames(recording, file, error))
        return g_steal_pointer(&recording);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

struct recording *recording_open(const char *path, GError **error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_null(error, "cannot read %s: %s", path, g_strerror(errno));
    file_note_input(path);
    return recording_open_descriptor(fd, path, error);
}

void recording_destroy(struct recording *recording)
{
    if (!recording)
        return;
    g_clear_pointer(&recording->file, g_mapped_file_unref);
    g_array_unref(recording->entries);
    g_free(recording->path);
    g_free(recording);
}

int recorded_compare_elements(const void *left, const void *right)
{
    const uint8_t *a = (*(const struct recorded_run *const *)left)->job.data;
    const uint8_t *b = (*(const struct recorded_run *const *)right)->job.data;
    return (a > b) - (a < b);
}

const struct recorded_run *recording_last_failure(const struct recording *recording)
{
    const struct recorded_run *last = NULL;
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        if (recorded_is_failure(entry) && (!last || recorded_compare_elements(&entry, &last) > 0))
            last = entry;
    }
    return last;
}

struct playhead *playhead_create(const struct recording *recording)
{
    struct playhead playhead = {recording, recording->frames, timeline_create()};
    return g_memdup2(&playhead, sizeof playhead);
}

void playhead_destroy(struct playhead *playhead)
{
    if (!playhead)
        return;
    timeline_destroy(playhead->timeline);
    g_free(playhead);
}

bool playhead_next(struct playhead *playhead, const struct recorded_run *entry,
                   struct recording_frame *ret)
{
    struct cursor *rest = &playhead->rest;
    return rest->data + rest->offset < entry->job.data && frame_take(rest, ret);
}

bool playhead_seek(struct playhead *playhead, const struct recorded_run *entry, GError **error)
{
    for (struct recording_frame frame; playhead_next(playhead, entry, &frame);) {
        if (!timeline_apply(playhead->timeline, frame, error))
            return error_prefix(
                error, "the recording is damaged before byte %zu: ", playhead->rest.offset);
    }
    return true;
}
