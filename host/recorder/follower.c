#include "host/recorder/follower.h"

#include "common/lock.h"

// How far to go through blocks that others made. Past that, the state is forgotten and asked for
// anew, if the node can tell it.
struct reach {
    unsigned blocks, busy_blocks;
};

static const struct reach short_reach = {1024, 4}, first_reach = {64, 64};
static const struct reach long_reach = {20000, 20000}, whole_reach = {UINT_MAX, 20000};

enum { MAX_REFRESHES = 3 }; // of the blocks, for a dry run that does not match

// The three locks are taken in the order in which they stand.
struct node_follower {
    GMutex working;
    struct mirror *mirror;
    bool has_begun;

    GMutex asking;
    struct node_source *source;

    GMutex lock;
    struct node_block *start; // once it is greeted, with `facts`
    struct node_facts facts;
    GError *failure; // of the last greeting
    bool is_shared;  // others use it, or have
    bool is_gone;
    uint64_t clock;
    uint64_t next_height; // of the first block that is not fetched
    GQueue blocks;        // fetched and not applied
    GQueue unsent;        // attempts that will be in no block, by when they began
    GHashTable *sent;     // an id, to its attempt that is not yet in a block
    GHashTable *deployed; // the ids of the contracts that the programs created
};

struct node_follower *follower_create(struct node_source *source, struct journal *journal,
                                      struct run_observer observer)
{
    struct node_follower *follower = g_atomic_rc_box_new0(struct node_follower);
    g_mutex_init(&follower->working);
    g_mutex_init(&follower->asking);
    g_mutex_init(&follower->lock);
    follower->source = source;
    follower->mirror = mirror_create(journal, follower->source, &follower->asking, observer);
    follower->sent =
        g_hash_table_new_full(b256_key_hash, b256_key_equal, NULL, (GDestroyNotify)attempt_unref);
    follower->deployed = g_hash_table_new_full(b256_key_hash, b256_key_equal, g_free, NULL);
    return follower;
}

struct node_follower *follower_ref(struct node_follower *follower)
{
    return g_atomic_rc_box_acquire(follower);
}

static void clear_follower(void *pointer)
{
    struct node_follower *follower = pointer;
    mirror_destroy(follower->mirror);
    source_destroy(follower->source);
    node_block_destroy(follower->start);
    g_clear_error(&follower->failure);
    g_queue_clear_full(&follower->blocks, (GDestroyNotify)node_block_destroy);
    g_queue_clear_full(&follower->unsent, (GDestroyNotify)attempt_unref);
    g_hash_table_unref(follower->sent);
    g_hash_table_unref(follower->deployed);
    g_mutex_clear(&follower->working);
    g_mutex_clear(&follower->asking);
    g_mutex_clear(&follower->lock);
}

void follower_unref(struct node_follower *follower)
{
    if (follower)
        g_atomic_rc_box_release_full(follower, clear_follower);
}

// Fetching blocks, under `asking`

// Whether the programs' own transactions, as they were heard, are all that the block has.
static bool knows_all(struct node_follower *follower, const struct node_block *block,
                      bool *has_own_ret)
{
    LOCK(&follower->lock);
    bool is_known = true;
    for (guint i = 0; i < block->ids->len; i++) {
        const struct attempt *own =
            g_hash_table_lookup(follower->sent, &g_array_index(block->ids, struct b256, i));
        is_known &= own && (own->receipts || own->tx->kind != TX_SCRIPT);
        *has_own_ret |= own != NULL;
    }
    return is_known;
}

// `listed` is NULL, or has an attempt for each of the block's transactions.
static void queue_block(struct node_follower *follower, struct node_block *block,
                        const GPtrArray *listed, bool was_asked_for)
{
    LOCK(&follower->lock);
    for (guint i = 0; !block->follows_gap && i < block->ids->len; i++) {
        struct attempt *own = NULL, *told = listed ? listed->pdata[i] : NULL;
        g_hash_table_steal_extended(follower->sent, &g_array_index(block->ids, struct b256, i),
                                    NULL, (void **)&own);
        if (own) {
            own->is_taken = true;
            own->receipts = own->receipts ?: told ? g_steal_pointer(&told->receipts) : NULL;
            block->last_begun = MAX(block->last_begun, own->begun);
        }
        if (own || told)
            g_ptr_array_add(block->attempts, own ?: attempt_ref(told));
        follower->is_shared |= !own;
    }
    follower->is_shared |= block->follows_gap || (block->ids->len == 0 && !was_asked_for);
    follower->next_height = block->context.height + 1;
    g_queue_push_tail(&follower->blocks, block);
}

static void skip_to_latest(struct node_follower *follower)
{
    struct node_block *latest = source_latest_block(follower->source, NULL);
    if (!latest)
        return;
    latest->follows_gap = true;
    queue_block(follower, latest, NULL, false);
}

// False if no more should be fetched.
static bool take_block(struct node_follower *follower, struct node_block *taken,
                       struct reach *reach, bool was_asked_for)
{
    g_autoptr(node_block) block = taken;
    bool has_own = false, is_known = knows_all(follower, block, &has_own);
    if (!has_own && (reach->blocks-- == 0 || (!is_known && reach->busy_blocks-- == 0))) {
        skip_to_latest(follower);
        return false;
    }
    g_autoptr(GPtrArray) listed =
        is_known ? NULL : source_transactions(follower->source, block, NULL);
    if (!is_known && !listed)
        return false;
    block->follows_gap = block->context.height != follower->next_height;
    queue_block(follower, g_steal_pointer(&block), listed, was_asked_for);
    return true;
}

static void fetch_within(struct node_follower *follower, struct reach reach, bool were_asked_for)
{
    for (bool has_more = true; has_more;) {
        g_autoptr(GPtrArray) page =
            source_blocks(follower->source, follower->next_height, &has_more, NULL);
        if (!page)
            return;
        while (page->len > 0) {
            if (!take_block(follower, g_ptr_array_steal_index(page, 0), &reach, were_asked_for))
                return;
        }
    }
}

static void fetch(struct node_follower *follower, bool were_asked_for)
{
    LOCK(&follower->asking);
    if (!follower->start)
        return;
    bool can_skip = follower->facts.records_dry_runs && !follower_awaits_block(follower);
    fetch_within(follower,
                 were_asked_for ? whole_reach
                 : can_skip     ? short_reach
                                : long_reach,
                 were_asked_for);
}

void follower_fetch_produced(struct node_follower *follower)
{
    fetch(follower, true);
}

// A chain that has run for a while is gone through from its start, if it is short or the node
// cannot tell its state.
bool follower_greet(struct node_follower *follower)
{
    LOCK(&follower->asking);
    if (follower->start)
        return true;
    GError *failure = NULL;
    struct node_facts facts = {0};
    struct node_block *start = source_greet(follower->source, &facts, &failure);
    struct reach reach = facts.records_dry_runs ? first_reach : long_reach;
    uint64_t height = start ? start->context.height : 0;
    bool goes_back = height > 0 && height <= reach.blocks;
    if (goes_back) {
        start->context = (struct block_context){0};
        start->id = (struct b256){0};
    }
    g_mutex_lock(&follower->lock);
    g_clear_error(&follower->failure);
    follower->failure = failure;
    follower->start = start;
    follower->facts = facts;
    follower->is_shared = height > 0;
    follower->next_height = goes_back ? 1 : height + 1;
    g_mutex_unlock(&follower->lock);
    if (goes_back)
        fetch_within(follower, reach, false);
    return start != NULL;
}

// Running, under `working`

// The first that may have run after the mirror's block, and has not been tried there. One that has
// no answer yet must be waited for before the next block.
static struct attempt *next_unsent(struct node_follower *follower, bool *must_wait_ret)
{
    uint64_t height = mirror_height(follower->mirror);
    for (GList *link = follower->unsent.head; link; link = link->next) {
        struct attempt *attempt = link->data;
        if (attempt->lowest_height > height)
            break;
        if (attempt->is_answered && attempt->tried_height != height + 1)
            return attempt;
        *must_wait_ret |= !attempt->is_answered;
    }
    return NULL;
}

// A block with a transaction that was sent after the answer is too late for it.
static bool may_be_later(struct node_follower *follower, const struct attempt *attempt)
{
    LOCK(&follower->lock);
    const struct node_block *next = g_queue_peek_head(&follower->blocks);
    return next && next->last_begun < attempt->ended;
}

static void give_up(struct node_follower *follower, const struct attempt *attempt)
{
    g_mutex_lock(&follower->lock);
    g_autofree char *cause = g_strdup(follower->failure ? follower->failure->message
                                                        : "the node did not answer in time");
    g_mutex_unlock(&follower->lock);
    mirror_give_up(follower->mirror, attempt, cause);
}

static void try_unsent(struct node_follower *follower, struct attempt *attempt)
{
    if (!follower->has_begun || (attempt->kind == RECORDED_SENT && !attempt->refusal)) {
        give_up(follower, attempt);
    } else if (!mirror_try(follower->mirror, attempt, false)) {
        if (!may_be_later(follower, attempt) && attempt->refreshes++ < MAX_REFRESHES)
            fetch(follower, false);
        attempt->tried_height = mirror_height(follower->mirror) + 1;
        if (may_be_later(follower, attempt))
            return;
        mirror_try(follower->mirror, attempt, true);
    }
    LOCK(&follower->lock);
    g_queue_remove(&follower->unsent, attempt);
    attempt_unref(attempt);
}

static bool work_once(struct node_follower *follower)
{
    g_mutex_lock(&follower->lock);
    const struct node_block *start = follower->has_begun ? NULL : follower->start;
    bool must_wait = start != NULL;
    struct attempt *attempt = start ? NULL : next_unsent(follower, &must_wait);
    g_autoptr(node_block) block = attempt || must_wait ? NULL : g_queue_pop_head(&follower->blocks);
    g_mutex_unlock(&follower->lock);
    follower->has_begun |= start != NULL;
    if (start)
        mirror_begin(follower->mirror, &follower->facts, start);
    else if (attempt)
        try_unsent(follower, attempt);
    else if (block)
        mirror_apply(follower->mirror, block);
    return start || attempt || block;
}

static int compare_beginnings(const void *left, const void *right)
{
    uint64_t a = ((const struct attempt *)left)->begun, b = ((const struct attempt *)right)->begun;
    return (a > b) - (a < b);
}

static void apply_leftovers(struct node_follower *follower)
{
    g_mutex_lock(&follower->lock);
    GList *left = g_list_sort(g_hash_table_get_values(follower->sent), compare_beginnings);
    g_hash_table_steal_all(follower->sent);
    g_mutex_unlock(&follower->lock);
    for (GList *link = left; link; link = link->next)
        mirror_apply_alone(follower->mirror, link->data);
    g_list_free_full(left, (GDestroyNotify)attempt_unref);
}

void follower_work(struct node_follower *follower)
{
    LOCK(&follower->working);
    g_mutex_lock(&follower->lock);
    bool is_gone = follower->is_gone;
    g_mutex_unlock(&follower->lock);
    if (is_gone && follower_awaits_block(follower))
        fetch(follower, false);
    while (work_once(follower))
        continue;
    if (is_gone)
        apply_leftovers(follower);
}

// Hearing, under `lock`

// Whether it may read state that only the node knows.
static bool needs_node(const struct node_follower *follower, const struct attempt *attempt)
{
    const struct tx *tx = attempt->tx;
    for (guint i = 0; tx->kind == TX_SCRIPT && i < tx->inputs->len; i++) {
        if (tx_input(tx, i)->kind == INPUT_CONTRACT &&
            !g_hash_table_contains(follower->deployed, &tx_input(tx, i)->contract_id))
            return true;
    }
    return follower->is_shared && tx->kind == TX_SCRIPT;
}

static void queue_unsent(struct node_follower *follower, struct attempt *attempt)
{
    attempt->lowest_height = follower->start ? follower->next_height - 1 : 0;
    g_queue_push_tail(&follower->unsent, attempt_ref(attempt));
}

// An upgrade is not kept whole, so its id stays zeros and it is taken from its block.
static void identify(const struct node_follower *follower, struct attempt *attempt)
{
    for (; follower->start && attempt; attempt = attempt->next) {
        enum tx_kind kind = attempt->tx->kind;
        if (kind == TX_SCRIPT || kind == TX_CREATE || kind == TX_BLOB)
            attempt->id = tx_id(attempt->tx, follower->start->parameters->chain_id);
    }
}

void follower_prepare(struct node_follower *follower, struct attempt *attempt)
{
    bool is_greeted = follower_greet(follower), is_sent = attempt->kind == RECORDED_SENT;
    if (is_greeted)
        identify(follower, attempt);
    g_mutex_lock(&follower->lock);
    bool is_behind = follower->is_shared || (!is_sent && g_hash_table_size(follower->sent) > 0);
    bool foresees = is_greeted && is_sent && needs_node(follower, attempt);
    g_mutex_unlock(&follower->lock);
    if (is_behind)
        fetch(follower, false);
    if (foresees) {
        follower_work(follower);
        LOCK(&follower->working);
        mirror_foresee(follower->mirror, attempt);
    }

    LOCK(&follower->lock);
    attempt->begun = ++follower->clock;
    const struct b256 *contract = attempt_deployed_contract(attempt->tx);
    if (is_sent && contract)
        g_hash_table_add(follower->deployed, g_memdup2(contract, sizeof *contract));
    if (!is_sent || !is_greeted)
        queue_unsent(follower, attempt);
    else if (!b256_equal(&attempt->id, &(struct b256){0}) &&
             !g_hash_table_contains(follower->sent, &attempt->id))
        g_hash_table_insert(follower->sent, &attempt->id, attempt_ref(attempt));
}

static void mark_answered(struct node_follower *follower, struct attempt *attempt)
{
    attempt->is_answered = true;
    attempt->ended = ++follower->clock;
}

bool follower_hear(struct node_follower *follower, struct attempt *attempt,
                   const struct json *value, const char *error)
{
    LOCK(&follower->lock);
    if (attempt->is_answered || attempt->is_taken)
        return false;
    attempt_read_answer(attempt, value, error);
    if (attempt->draft)
        identify(follower, attempt);
    if (attempt->kind == RECORDED_SENT && !attempt->refusal)
        return attempt_status_is_final(value);
    mark_answered(follower, attempt);
    if (attempt->kind == RECORDED_SENT && !g_queue_find(&follower->unsent, attempt))
        queue_unsent(follower, attempt);
    if (g_hash_table_lookup(follower->sent, &attempt->id) == attempt)
        g_hash_table_remove(follower->sent, &attempt->id);
    return needs_node(follower, attempt);
}

void follower_hear_end(struct node_follower *follower, struct attempt *attempt)
{
    LOCK(&follower->lock);
    if (!attempt->is_answered && !attempt->is_taken)
        mark_answered(follower, attempt);
}

bool follower_awaits_block(struct node_follower *follower)
{
    LOCK(&follower->lock);
    return g_hash_table_size(follower->sent) > 0;
}

void follower_part(struct node_follower *follower)
{
    LOCK(&follower->lock);
    follower->is_gone = true;
}

void follower_settle(struct node_follower *follower, const struct attempt *attempt)
{
    if (!attempt || attempt->kind == RECORDED_SENT)
        fetch(follower, false);
    g_mutex_lock(&follower->lock);
    bool is_urgent = attempt ? needs_node(follower, attempt) : follower->is_shared;
    g_mutex_unlock(&follower->lock);
    if (is_urgent)
        follower_work(follower);
}
