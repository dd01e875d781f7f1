#include "host/recorder/journal.h"

#include <errno.h>

#include "common/file.h"
#include "common/file_place.h"
#include "common/lock.h"
#include "common/recording/change.h"
#include "common/tx/fields.h"
#include "host/recording/player.h"
#include "host/recording/shelf.h"

struct journal {
    GMutex lock;
    char *path;
    int fd;
    struct player *player;
    struct timeline *timeline;
    GHashTable *code_numbers; // GBytes, to its number as a word in GBytes
    uint64_t entry_count;
    GByteArray *frame; // the one that is being made
    GError *failure;
};

struct journal *journal_create(const char *path, const struct launch_context *context,
                               GError **error)
{
    struct journal *journal = g_new0(struct journal, 1);
    g_mutex_init(&journal->lock);
    journal->timeline = timeline_create();
    journal->code_numbers = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)g_bytes_unref);
    journal->frame = g_byte_array_new();
    journal->player = player_start(context, error);
    journal->fd = journal->player ? shelf_begin(path, context, &journal->path, error) : -1;
    if (journal->fd < 0)
        g_clear_pointer(&journal, journal_destroy);
    return journal;
}

void journal_destroy(struct journal *journal)
{
    if (!journal)
        return;
    g_mutex_clear(&journal->lock);
    g_free(journal->path);
    file_close(&journal->fd);
    player_destroy(journal->player);
    timeline_destroy(journal->timeline);
    g_hash_table_unref(journal->code_numbers);
    g_byte_array_unref(journal->frame);
    g_clear_error(&journal->failure);
    g_free(journal);
}

static GByteArray *begin(struct journal *journal, enum frame_kind kind)
{
    frame_begin(g_byte_array_set_size(journal->frame, 0), kind);
    return journal->frame;
}

// Nothing is buffered, so that a kill loses no more than the frame that is being written.
static void commit(struct journal *journal)
{
    GByteArray *bytes = journal->frame;
    frame_end(bytes, 0);
    struct recording_frame frame;
    g_autoptr(GError) error = NULL;
    bool ok = frame_take(&(struct cursor){bytes->data, .size = bytes->len}, &frame)
                  ? timeline_apply(journal->timeline, frame, &error)
                  : error_fail(&error, "a transaction changed more than a recording can hold");
    if (journal->failure)
        return;
    if (!ok)
        journal->failure = g_steal_pointer(&error);
    else if (!file_write_all(journal->fd, bytes->data, bytes->len))
        file_fail_to_write(journal->path, errno, &journal->failure);
    else if (frame.kind < FRAME_RUN)
        player_send(journal->player, frame.kind, frame.body.data, frame.body.size,
                    &journal->failure);
}

static GBytes *number_code(struct journal *journal, GBytes *code)
{
    GBytes *number = g_hash_table_lookup(journal->code_numbers, code);
    if (number)
        return number;
    guint index = journal->timeline->codes->len;
    g_byte_array_append(begin(journal, FRAME_CODE), tx_bytes_data(code),
                        (guint)tx_bytes_size(code));
    commit(journal);
    number = g_bytes_new(&(uint64_t){GUINT64_TO_BE(index)}, sizeof(uint64_t));
    g_hash_table_insert(journal->code_numbers, g_bytes_ref(journal->timeline->codes->pdata[index]),
                        number);
    return number;
}

static void write_changes(struct journal *journal, uint64_t chain, const GArray *changes)
{
    encode_word(begin(journal, FRAME_CHANGES), chain);
    frame_put_changes(journal->frame, changes);
    commit(journal);
}

const struct timeline_chain *journal_add_chain(struct journal *journal, uint64_t *number_ret)
{
    LOCK(&journal->lock);
    g_autoptr(GArray) none = change_array_create();
    *number_ret = journal->timeline->chains->len;
    write_changes(journal, *number_ret, none);
    return journal->timeline->chains->pdata[*number_ret];
}

uint64_t journal_rules(struct journal *journal, GBytes *chain, const struct vm_release *release)
{
    LOCK(&journal->lock);
    const GPtrArray *known = journal->timeline->rules;
    guint count = known->len;
    for (guint i = count; i-- > 0;) {
        const struct timeline_rules *rules = known->pdata[i];
        if (rules->config.release == release && g_bytes_equal(rules->text, chain))
            return i;
    }
    frame_put_text(begin(journal, FRAME_RULES), release->name);
    frame_put_bytes(journal->frame, tx_bytes_data(chain), tx_bytes_size(chain));
    commit(journal);
    return count;
}

void journal_change(struct journal *journal, uint64_t chain, const GArray *changes)
{
    if (changes->len == 0)
        return;
    LOCK(&journal->lock);
    g_autoptr(GArray) numbered = change_array_create();
    for (guint i = 0; i < changes->len; i++) {
        const struct state_change *change = &g_array_index(changes, struct state_change, i);
        changes_add(numbered, change->kind, change->key,
                    change_sets_code(change) ? number_code(journal, change->value) : change->value);
    }
    write_changes(journal, chain, numbered);
}

GByteArray *journal_pack(struct journal *journal, const struct recorded_job *job)
{
    LOCK(&journal->lock);
    struct recorded_job packed = *job;
    g_autoptr(tx) numbered = packed.tx = tx_copy(job->tx);
    g_autoptr(GPtrArray) members = job_code_members(numbered);
    for (guint i = 0; i < members->len; i++) {
        GBytes **member = members->pdata[i];
        g_autoptr(GBytes) code = *member;
        *member = g_bytes_ref(number_code(journal, code));
    }
    GByteArray *bytes = g_byte_array_new();
    frame_put_job(bytes, &packed);
    return bytes;
}

struct job_outcome *journal_try(struct journal *journal, const GByteArray *job)
{
    LOCK(&journal->lock);
    struct recording_frame answer;
    struct job_outcome *outcome = NULL;
    if (!journal->failure &&
        player_send(journal->player, FRAME_TRY, job->data, job->len, &journal->failure) &&
        player_receive(journal->player, &answer, &journal->failure))
        outcome = frame_outcome(&answer.body);
    if (!outcome) {
        outcome = job_outcome_create();
        outcome->invalidity = g_strdup("fuel-sim gave no outcome");
    }
    return outcome;
}

void journal_add_run(struct journal *journal, struct recorded_run *run)
{
    LOCK(&journal->lock);
    run->entry = run->entry ?: ++journal->entry_count;
    frame_put_run(begin(journal, FRAME_RUN), run);
    commit(journal);
}

struct replay *journal_replay(struct journal *journal, const struct recorded_run *run,
                              GError **error)
{
    LOCK(&journal->lock);
    return recorded_replay(run, journal->timeline, error);
}

bool journal_end(struct journal *journal, struct recording **ret, GError **error)
{
    LOCK(&journal->lock);
    begin(journal, FRAME_END);
    commit(journal);
    *ret = recording_open_descriptor(journal->fd, journal->path,
                                     journal->failure ? NULL : &journal->failure);
    return !journal->failure ||
           error_fail(error, "the recording ends early: %s", journal->failure->message);
}
