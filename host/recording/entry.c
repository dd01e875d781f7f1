// An entry of a recording as a replay.
#include <inttypes.h>

#include "common/text.h"
#include "common/tx/b256_text.h"
#include "host/node/receipts.h"
#include "host/recording/recording.h"

static char *write_heading(const struct recorded_run *run, const struct recorded_job *job)
{
    GString *out = g_string_new(NULL);
    recorded_append_title(out, run);
    out->str[0] = g_ascii_toupper(out->str[0]);
    bool is_in_block = run->kind == RECORDED_SENT && run->end <= RECORDED_FAILED;
    g_string_append_printf(out, ": transaction %s%s in block %" PRIu64 "\n", B256_TEXT(&run->id),
                           is_in_block ? "" : ", as it would run", job->block.height);
    if (run->refusal) {
        text_append_one_line(g_string_append(out, "The node refused it: "), run->refusal, -1);
        g_string_append_c(out, '\n');
    }
    if (run->problem) {
        text_append_one_line(g_string_append(out, "It was not reproduced: "), run->problem, -1);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

// The rest of the state is drawn as it is needed, so a large one costs nothing.
static void draw_contracts(struct replay *replay, const struct tx *tx)
{
    for (guint i = 0; i < tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(tx, i);
        if (input->kind == INPUT_CONTRACT)
            replay_draw_on_reserve(replay,
                                   &(struct state_key){STATE_CODE, .id = input->contract_id});
    }
}

struct replay *recorded_replay(const struct recorded_run *run, const struct timeline *timeline,
                               GError **error)
{
    if (run->job.size == 0) {
        g_autofree char *cause = text_one_line(run->problem ?: run->refusal ?: "it has no script");
        return error_null(error, "entry %" PRIu64 " cannot be run%s: %s", run->entry,
                          run->refusal && !run->problem ? ". The node refused it" : "", cause);
    }
    struct cursor job_bytes = run->job, receipt_bytes = run->receipts;
    g_autoptr(GArray) receipts = frame_receipts(&receipt_bytes);
    struct recorded_job job;
    if (receipt_bytes.overrun)
        return error_null(error, "the receipts of entry %" PRIu64 " are damaged", run->entry);
    if (!frame_job(&job_bytes, timeline, &job, error))
        return NULL;
    g_autoptr(tx) tx = job.tx;
    const struct timeline_rules *rules = timeline->rules->pdata[job.rules];

    struct replay *replay = replay_create();
    replay->id = run->id;
    replay->is_dry_run = run->kind != RECORDED_SENT || receipts->len == 0;
    replay->tx = tx_encode(tx, NULL);
    replay->receipts = receipts_to_graphql(receipts);
    replay->block = job.block;
    replay->block.history = g_array_new(false, false, sizeof(struct block_header));
    replay->chain = g_bytes_ref(rules->text);
    replay->state = chain_state_create();
    chain_state_make_partial(replay->state);
    replay->checked_predicates = !(job.flags & JOB_ESTIMATES_PREDICATES);
    replay->rules[0] = rules->config.release;
    replay->heading = write_heading(run, &job);
    replay->reserve = timeline->chains->pdata[job.chain];
    draw_contracts(replay, tx);
    return replay;
}

struct replay *recording_replay(const struct recording *recording, uint64_t number, GError **error)
{
    if (number == 0 || number > recording->entries->len)
        return error_null(error, "there is no entry %" PRIu64 ": the recording has %u", number,
                          recording->entries->len);
    const struct recorded_run *entry = recording_entry(recording, number);
    g_autoptr(playhead) playhead = playhead_create(recording);
    struct replay *replay = playhead_seek(playhead, entry, error)
                                ? recorded_replay(entry, playhead->timeline, error)
                                : NULL;
    if (replay)
        replay->timeline = g_steal_pointer(&playhead->timeline);
    return replay;
}
