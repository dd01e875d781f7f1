#include "host/recorder/mirror.h"

#include <inttypes.h>

#include "common/lock.h"
#include "common/recording/change.h"
#include "common/tx/b256_text.h"
#include "common/tx/state_merge.h"
#include "host/recorder/judge.h"

enum { MAX_QUESTIONS = 256 }; // to the node, for one run

struct mirror {
    struct journal *journal;
    struct node_source *source;
    GMutex *source_lock;
    struct run_observer observer;
    struct trials *trials;

    bool node_validates;
    uint64_t number;
    const struct timeline_chain *chain;
    struct block_context last; // the block that was applied
    const struct node_parameters *parameters;
    bool prefers_second_rules;
    GPtrArray *lessons;   // for blocks to come
    uint64_t read_height; // the last block whose own reads were asked for
};

// A run in fuel-sim.
struct finding {
    GByteArray *job;
    struct job_outcome *outcome;
    char *problem; // NULL if it is reproduced
};

static void finding_clear(struct finding *finding)
{
    g_clear_pointer(&finding->job, g_byte_array_unref);
    g_clear_pointer(&finding->outcome, job_outcome_destroy);
    g_clear_pointer(&finding->problem, g_free);
}

#define AUTO_FINDING __attribute__((cleanup(finding_clear)))

// Where a run stands: the node's latest state tells nothing of the one within a block.
enum chain_position { AFTER_BLOCK, IN_BLOCK };

struct mirror *mirror_create(struct journal *journal, struct node_source *source,
                             GMutex *source_lock, struct run_observer observer)
{
    struct mirror mirror = {
        journal,         source,
        source_lock,     observer,
        trials_create(), .lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_destroy)};
    return g_memdup2(&mirror, sizeof mirror);
}

void mirror_destroy(struct mirror *mirror)
{
    trials_destroy(mirror->trials);
    g_ptr_array_unref(mirror->lessons);
    g_free(mirror);
}

uint64_t mirror_height(const struct mirror *mirror)
{
    return mirror->last.height;
}

static void add_header(GArray *changes, const struct block_header *header)
{
    g_autoptr(GBytes) value = timeline_block_value(header);
    changes_add(changes, CHANGE_SET,
                (struct state_key){STATE_BLOCK, .height = (uint32_t)header->height}, value);
}

static void take_lesson(struct mirror *mirror, const struct lesson *lesson)
{
    g_autoptr(GArray) changes = change_array_create();
    changes_add_news(changes, mirror->chain->state, lesson->state, false);
    journal_change(mirror->journal, mirror->number, changes);
}

static bool knows_contract(const struct mirror *mirror, const struct b256 *id)
{
    return g_hash_table_contains(mirror->chain->state->contracts, id);
}

// The block's fees go to the balance of the coinbase.
static void end_block(struct mirror *mirror, const struct node_block *block)
{
    const struct block_context *context = &block->context;
    g_autoptr(GArray) changes = change_array_create();
    if (block->follows_gap)
        changes_add(changes, CHANGE_FORGET, (struct state_key){0}, NULL);
    else if (block->attempts->len > 0 && knows_contract(mirror, &context->coinbase))
        changes_add(changes, CHANGE_FORGET, (struct state_key){.id = context->coinbase}, NULL);
    if (!b256_equal(&block->id, &(struct b256){0}))
        add_header(changes, &(struct block_header){context->height, block->id, context->time});
    journal_change(mirror->journal, mirror->number, changes);
    mirror->last = *context;
    mirror->parameters = block->next_parameters;
    for (guint i = mirror->lessons->len; i-- > 0;) {
        const struct lesson *lesson = mirror->lessons->pdata[i];
        if (lesson->height == context->height)
            take_lesson(mirror, lesson);
        if (lesson->height <= context->height)
            g_ptr_array_remove_index(mirror->lessons, i);
    }
}

void mirror_begin(struct mirror *mirror, const struct node_facts *facts,
                  const struct node_block *start)
{
    mirror->node_validates = facts->checks_coins;
    mirror->chain = journal_add_chain(mirror->journal, &mirror->number);
    end_block(mirror, start);
}

static bool learn_header(struct mirror *mirror, uint32_t height, GError **error)
{
    struct block_header header;
    if (!source_header(mirror->source, height, &header, error))
        return false;
    g_autoptr(GArray) changes = change_array_create();
    add_header(changes, &header);
    journal_change(mirror->journal, mirror->number, changes);
    return true;
}

static bool learn(struct mirror *mirror, const struct state_key *key, const struct tx *tx,
                  enum chain_position position, GError **error)
{
    LOCK(mirror->source_lock);
    if (key->kind == STATE_BLOCK)
        return learn_header(mirror, key->height, error);
    bool is_constant = key->kind == STATE_CODE || key->kind == STATE_BLOB;
    uint64_t height = mirror->last.height;
    g_autoptr(lesson) lesson = NULL;
    if (is_constant || position == AFTER_BLOCK) {
        lesson = source_latest_state(mirror->source, key, tx, error);
    } else if (mirror->read_height <= height) {
        mirror->read_height = height + 1;
        lesson = source_block_reads(mirror->source, height + 1, error);
    }
    if (!lesson)
        return false;
    if (is_constant || lesson->height == height)
        take_lesson(mirror, lesson);
    else
        g_ptr_array_add(mirror->lessons, g_steal_pointer(&lesson));
    return chain_state_knows(mirror->chain->state, key);
}

static char *describe_lack(const struct state_key *key, const GError *cause)
{
    static const char *const names[] = {[STATE_SLOT] = "storage of contract",
                                        [STATE_BALANCE] = "a balance of contract",
                                        [STATE_CODE] = "the code of contract",
                                        [STATE_BLOB] = "blob"};
    g_autofree char *what = key->kind == STATE_BLOCK
                                ? g_strdup_printf("block %" PRIu32, key->height)
                                : g_strdup_printf("%s %s", names[key->kind], B256_TEXT(&key->id));
    return g_strdup_printf("it reads %s, which is not known%s%s", what, cause ? ": " : "",
                           cause ? cause->message : "");
}

static struct finding run_job(struct mirror *mirror, const struct attempt *attempt,
                              const struct recorded_job *job, enum chain_position position)
{
    struct finding finding = {.job = journal_pack(mirror->journal, job)};
    for (int questions = 0; !finding.outcome; questions++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(job_outcome) outcome = journal_try(mirror->journal, finding.job);
        if (outcome->lacks && questions < MAX_QUESTIONS &&
            learn(mirror, &outcome->lacked, attempt->tx, position, &error))
            continue;
        finding.problem = outcome->lacks ? describe_lack(&outcome->lacked, error)
                                         : judge_difference(attempt, job, outcome);
        finding.outcome = g_steal_pointer(&outcome);
    }
    return finding;
}

static bool do_better(struct mirror *mirror, const struct attempt *attempt, struct recorded_job job,
                      enum chain_position position, struct finding *finding)
{
    struct finding other = run_job(mirror, attempt, &job, position);
    bool is_better = !other.problem;
    finding_clear(is_better ? finding : &other);
    if (is_better)
        *finding = other;
    return is_better;
}

// A node does not tell all of how it runs a transaction, so the less likely ways are tried too.
static struct finding reproduce(struct mirror *mirror, const struct attempt *attempt,
                                struct block_context block, enum chain_position position)
{
    const struct node_parameters *parameters = mirror->parameters;
    bool has_choice = parameters->rules[1] != NULL;
    size_t likelier = has_choice && mirror->prefers_second_rules;
    struct recorded_job job = {
        .chain = mirror->number,
        .rules = journal_rules(mirror->journal, parameters->text, parameters->rules[likelier]),
        .block = block,
        .tx = attempt->tx,
    };
    judge_describe_job(attempt, mirror->node_validates, &job);
    struct finding finding = run_job(mirror, attempt, &job, position);
    if (!finding.problem || finding.outcome->lacks || !attempt->receipts)
        return finding;

    struct recorded_job other = job;
    other.block.gas_price = 0;
    if (position == AFTER_BLOCK && !attempt->has_gas_price && block.gas_price > 0 &&
        do_better(mirror, attempt, other, position, &finding))
        return finding;
    other = job;
    other.block.coinbase = mirror->last.coinbase;
    if (position == AFTER_BLOCK && !b256_equal(&other.block.coinbase, &block.coinbase) &&
        do_better(mirror, attempt, other, position, &finding))
        return finding;
    if (has_choice) {
        job.rules = journal_rules(mirror->journal, parameters->text, parameters->rules[!likelier]);
        mirror->prefers_second_rules ^= do_better(mirror, attempt, job, position, &finding);
    }
    return finding;
}

static void write_run(struct mirror *mirror, const struct attempt *attempt,
                      const struct finding *finding)
{
    bool is_refused = judge_is_refused(attempt);
    struct recorded_run run = {.problem = is_refused ? NULL : finding->problem};
    judge_describe_run(attempt, is_refused || finding->problem ? NULL : finding->outcome, &run);
    run.method = finding->outcome ? finding->outcome->method : NULL;
    g_autoptr(GByteArray) receipts = g_byte_array_new();
    frame_put_receipts(receipts, attempt->receipts);
    run.receipts = (struct cursor){receipts->data, .size = receipts->len};
    run.job = finding->job ? (struct cursor){finding->job->data, .size = finding->job->len}
                           : (struct cursor){(const uint8_t *)"", .size = 0};
    struct test_call *call =
        trials_place(mirror->trials, attempt, (enum recorded_end)run.end, mirror->last.height);
    if (call->lacks_sender && run.end != RECORDED_REFUSED)
        run.end = RECORDED_UNKNOWN; // it says nothing of the call that the test makes
    run.entry = call->entry;
    journal_add_run(mirror->journal, &run);
    call->entry = run.entry;
    mirror->observer.observe(mirror->observer.user, &run, call);
}

void mirror_give_up(struct mirror *mirror, const struct attempt *attempt, const char *cause)
{
    for (; attempt; attempt = attempt->next) {
        if (attempt->tx->kind == TX_SCRIPT || attempt->refusal)
            write_run(mirror, attempt, &(struct finding){.problem = (char *)cause});
    }
}

static void add_deployment(GArray *changes, const struct tx *tx)
{
    if (tx->payload_witness_index >= tx->witnesses->len)
        return;
    GBytes *payload = tx->witnesses->pdata[tx->payload_witness_index];
    const struct b256 *id = attempt_deployed_contract(tx);
    if (tx->kind == TX_BLOB)
        changes_add(changes, CHANGE_SET, (struct state_key){STATE_BLOB, .id = tx->blob_id},
                    payload);
    if (!id)
        return;
    changes_add(changes, CHANGE_SET, (struct state_key){STATE_CODE, .id = *id}, payload);
    changes_add(changes, CHANGE_COMPLETE, (struct state_key){STATE_CODE, .id = *id}, NULL);
    for (guint i = 0; i < tx->storage_slots->len; i++) {
        const struct tx_storage_slot *slot =
            &g_array_index(tx->storage_slots, struct tx_storage_slot, i);
        g_autoptr(GBytes) value = g_bytes_new(&slot->value, sizeof slot->value);
        changes_add(changes, CHANGE_SET,
                    (struct state_key){STATE_SLOT, .id = *id, .key = slot->key}, value);
    }
}

// A script that was not reproduced may have changed anything of its input contracts.
static GArray *changes_of(const struct attempt *attempt, const struct finding *finding)
{
    if (finding->outcome && !finding->problem)
        return g_array_ref(finding->outcome->changes);
    GArray *changes = change_array_create();
    const struct tx *tx = attempt->tx;
    add_deployment(changes, tx);
    bool has_failed = attempt->receipts && !judge_has_succeeded(attempt);
    for (guint i = 0; tx->kind == TX_SCRIPT && !has_failed && i < tx->inputs->len; i++) {
        if (tx_input(tx, i)->kind == INPUT_CONTRACT)
            changes_add(changes, CHANGE_FORGET,
                        (struct state_key){.id = tx_input(tx, i)->contract_id}, NULL);
    }
    return changes;
}

static bool uses_known_contract(const struct mirror *mirror, const struct tx *tx)
{
    for (guint i = 0; i < tx->inputs->len; i++) {
        if (tx_input(tx, i)->kind == INPUT_CONTRACT &&
            knows_contract(mirror, &tx_input(tx, i)->contract_id))
            return true;
    }
    return false;
}

static void apply_attempt(struct mirror *mirror, const struct attempt *attempt,
                          struct block_context block)
{
    bool is_foreign = attempt->begun == 0;
    AUTO_FINDING struct finding finding = {0};
    if (attempt->tx->kind == TX_SCRIPT) {
        if (is_foreign && !uses_known_contract(mirror, attempt->tx))
            return;
        finding = reproduce(mirror, attempt, block, IN_BLOCK);
        if (!is_foreign)
            write_run(mirror, attempt, &finding);
    }
    g_autoptr(GArray) changes = changes_of(attempt, &finding);
    journal_change(mirror->journal, mirror->number, changes);
}

void mirror_apply(struct mirror *mirror, const struct node_block *block)
{
    mirror->parameters = block->parameters;
    for (guint i = 0; i < block->attempts->len; i++)
        apply_attempt(mirror, block->attempts->pdata[i], block->context);
    end_block(mirror, block);
}

// A node makes a dry run in the block after its latest, at the time of the latest, with no
// coinbase.
static struct block_context next_block(const struct mirror *mirror, const struct attempt *attempt)
{
    struct block_context block = {.height = mirror->last.height + 1, .time = mirror->last.time};
    if (attempt->receipts)
        block.gas_price = attempt->has_gas_price ? attempt->gas_price : mirror->last.gas_price;
    return block;
}

void mirror_apply_alone(struct mirror *mirror, const struct attempt *attempt)
{
    if (attempt->tx->kind != TX_SCRIPT && !attempt->is_executed)
        return;
    struct block_context block = next_block(mirror, attempt);
    block.time = attempt->time ?: block.time;
    block.coinbase = mirror->last.coinbase;
    apply_attempt(mirror, attempt, block);
    mirror->last = block;
}

void mirror_foresee(struct mirror *mirror, const struct attempt *attempt)
{
    struct finding finding = reproduce(mirror, attempt, next_block(mirror, attempt), AFTER_BLOCK);
    finding_clear(&finding);
}

// Makes the changes of one transaction of a dry run for those after it, and notes how to undo them.
static void change_for_now(struct mirror *mirror, const GArray *changes, GArray *undoing)
{
    const struct chain_state *state = mirror->chain->state;
    for (guint i = 0; i < changes->len; i++) {
        const struct state_change *change = &g_array_index(changes, struct state_change, i);
        struct state_change back = {CHANGE_FORGET, change->key, NULL};
        if (change->kind == CHANGE_SET && change->key.kind <= STATE_BALANCE &&
            chain_state_knows(state, &change->key))
            back = (struct state_change){CHANGE_SET, change->key,
                                         chain_state_entry(state, &change->key)};
        g_array_prepend_val(undoing, back);
    }
    journal_change(mirror->journal, mirror->number, changes);
}

static struct finding reproduce_unsent(struct mirror *mirror, const struct attempt *attempt)
{
    if (attempt->tx->kind != TX_SCRIPT)
        return (struct finding){0};
    if (attempt->has_height && attempt->height != mirror->last.height + 1)
        return (struct finding){.problem = g_strdup("it ran on the state of an earlier block")};
    return reproduce(mirror, attempt, next_block(mirror, attempt), AFTER_BLOCK);
}

bool mirror_try(struct mirror *mirror, const struct attempt *attempt, bool is_last_try)
{
    g_autoptr(GArray) undoing = change_array_create();
    for (const struct attempt *each = attempt; each; each = each->next) {
        AUTO_FINDING struct finding finding = reproduce_unsent(mirror, each);
        if (each == attempt && finding.problem && attempt->receipts && !is_last_try)
            return false;
        if (each->tx->kind == TX_SCRIPT || each->refusal)
            write_run(mirror, each, &finding);
        if (each->next && each->is_executed) {
            g_autoptr(GArray) changes = changes_of(each, &finding);
            change_for_now(mirror, changes, undoing);
        }
    }
    journal_change(mirror->journal, mirror->number, undoing);
    return true;
}
