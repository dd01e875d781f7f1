// fuel-sim play
#include <errno.h>

#include "common/cli.h"
#include "common/file.h"
#include "firmware-sim/play/counter.h"
#include "firmware-sim/play/trial.h"

struct play_state {
    struct timeline *timeline;
    struct job_counter *counter;
    GPtrArray *reuses; // for trials, by the number of the rules
    GByteArray *answer;
};

static bool run_job(struct play_state *play, struct recording_frame *frame, GError **error)
{
    struct recorded_job job;
    if (!frame_job(&frame->body, play->timeline, &job, error))
        return false;
    G_GNUC_UNUSED g_autoptr(tx) owned = job.tx;
    if (frame->kind == FRAME_COUNT)
        return counter_run(play->counter, play->timeline, &job, error);
    while (play->reuses->len <= job.rules)
        g_ptr_array_add(play->reuses, vm_reuse_create());
    g_autoptr(job_outcome) outcome =
        trial_run(play->timeline, &job, play->reuses->pdata[job.rules]);
    size_t start = frame_begin(play->answer, FRAME_TRY);
    frame_put_outcome(play->answer, outcome);
    frame_end(play->answer, start);
    return true;
}

static bool add_alias(struct play_state *play, struct cursor *body, GError **error)
{
    const GPtrArray *codes = play->timeline->codes;
    uint64_t source = frame_word(body), other = frame_word(body);
    if (MAX(source, other) >= codes->len ||
        tx_bytes_size(codes->pdata[source]) != tx_bytes_size(codes->pdata[other]))
        return error_fail(error, "an alias is malformed");
    counter_alias(play->counter, codes->pdata[source], codes->pdata[other]);
    return true;
}

static bool obey(struct play_state *play, struct recording_frame *frame, GError **error)
{
    switch (frame->kind) {
    case FRAME_TRY:
    case FRAME_COUNT:
        return run_job(play, frame, error);
    case FRAME_ALIAS:
        return add_alias(play, &frame->body, error);
    case FRAME_COUNTS:
        counter_flush(play->counter, play->answer);
        return true;
    default:
        return timeline_apply(play->timeline, *frame, error);
    }
}

static bool serve(FILE *stream, GError **error)
{
    g_autoptr(timeline) timeline = timeline_create();
    g_autoptr(job_counter) counter = counter_create();
    g_autoptr(GPtrArray) reuses = g_ptr_array_new_with_free_func((GDestroyNotify)vm_reuse_destroy);
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    g_autoptr(GByteArray) answer = g_byte_array_new();
    struct play_state play = {timeline, counter, reuses, answer};
    for (struct recording_frame frame; frame_read(stream, buffer, &frame);) {
        if (!obey(&play, &frame, error))
            return false;
        if (!file_write_all(fileno(stream), answer->data, answer->len))
            return error_fail(error, "cannot answer: %s", g_strerror(errno));
        g_byte_array_set_size(answer, 0);
    }
    return true;
}

static int run(const struct cli_args *args, GError **error)
{
    uint64_t fd = 0;
    if (!cli_need(args, "socket", error) || !cli_number(args, "socket", &fd, error))
        return EXIT_FAILURE;
    FILE *stream = fdopen((int)MIN(fd, INT_MAX), "r");
    if (!stream)
        return error_fail(error, "cannot read the socket: %s", g_strerror(errno));
    bool ok = serve(stream, error);
    (void)fclose(stream);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct cli_option options[] = {
    {"socket", 0, "FD", "read frames from this descriptor, and answer on it"},
    {0},
};

const struct cli_command cmd_play = {
    .name = "play",
    .summary = "Run the many transactions of a recording, for fueldbg",
    .description =
        "Keeps the chains of a recording, and runs transactions on them as it is asked.\n"
        "`fueldbg record`, `coverage` and `profile` start it.",
    .example = "fuel-sim play --socket 3",
    .options = {options},
    .run = run,
};
