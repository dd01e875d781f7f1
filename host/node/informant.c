#include "host/node/informant.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/lock.h"
#include "common/retry.h"
#include "common/tx/b256_text.h"
#include "common/tx/fields.h"
#include "common/tx/state_merge.h"
#include "common/tx/state_pack.h"
#include "host/node/state_query.h"
#include "host/node/world.h"

// While fuel-sim waits for us it answers no debugger, which gives it up after ten seconds. A node
// that has failed is left alone for a while, so that many questions do not each wait for it.
enum { TIMEOUT_SECONDS = 5, PATIENCE_SECONDS = 3, REST_SECONDS = 15 };

struct informant {
    struct replay *replay;
    char *url;
    struct launch_context context;
    bool assumes_absent;
    bool is_fork;
    unsigned hint_timeout;

    GMutex lock;                   // over the rest, and over the replay's state and history
    struct informant_line *asker;  // NULL for informant_tell
    struct node *node, *hint_node; // each made when it is first needed
    enum fork_history history;
    GHashTable *hints; // those that were tried, each to its GError or to NULL
    bool has_learned;
    struct chain_state *codes;         // those that a fuel-sim has asked for
    GError *failures[STATE_BLOCK + 1]; // the latest for each kind, as a node may refuse just some
    gint64 failed_at;
    GError *refusal; // of all that is asked from then on
};

struct informant_line {
    struct informant *informant;
    int socket;
    const struct fork_hint *hint;
    GThread *thread;
    gint is_over;
};

static bool has_hung_up(void *informant)
{
    const struct informant_line *asker = ((struct informant *)informant)->asker;
    return asker && g_atomic_int_get(&asker->is_over);
}

static void free_failure(void *failure)
{
    g_clear_error((GError **)&failure);
}

struct informant *informant_create(struct replay *replay, const char *url,
                                   const struct launch_context *context)
{
    struct informant *informant = g_new0(struct informant, 1);
    informant->replay = replay;
    informant->url = g_strdup(url);
    informant->context = (struct launch_context){.directory = launch_absolute_path(context, "."),
                                                 .environment = launch_environment(context),
                                                 .cancelled = has_hung_up,
                                                 .user = informant};
    informant->hints = g_hash_table_new_full(NULL, NULL, NULL, free_failure);
    informant->codes = state_from_packs(NULL);
    chain_state_make_partial(informant->codes);
    g_mutex_init(&informant->lock);
    return informant;
}

void informant_destroy(struct informant *informant)
{
    if (!informant)
        return;
    node_destroy(informant->node);
    node_destroy(informant->hint_node);
    g_hash_table_unref(informant->hints);
    for (size_t i = 0; i < G_N_ELEMENTS(informant->failures); i++)
        g_clear_error(&informant->failures[i]);
    g_clear_error(&informant->refusal);
    chain_state_destroy(informant->codes);
    g_mutex_clear(&informant->lock);
    g_free((char *)informant->context.directory);
    g_strfreev(informant->context.environment);
    g_free(informant->url);
    g_free(informant);
}

void informant_take_hints(struct informant *informant, enum fork_history history,
                          unsigned timeout_seconds)
{
    informant->is_fork = true;
    informant->history = history;
    informant->hint_timeout = timeout_seconds;
}

void informant_assume_absent(struct informant *informant, bool assumes)
{
    informant->assumes_absent = assumes;
}

bool informant_has_learned(const struct informant *informant)
{
    return informant->has_learned;
}

// A run that uses a contract from after the block that the user named is refused as a whole.
static bool fetch_past_code(struct informant *informant, const struct state_key *key,
                            GError **error)
{
    struct replay *world = informant->replay;
    bool existed = false;
    if (!fork_has_contract(informant->node, world, &key->id, &existed, error) ||
        !state_query_one(informant->node, world, key, error))
        return false;
    return existed || !chain_state_code(world->state, &key->id) ||
           error_fail(&informant->refusal, "contract %s was not yet deployed in block %" PRIu64,
                      B256_TEXT(&key->id), world->block.height - 1);
}

static bool fetch(struct informant *informant, const struct state_key *key, GError **error)
{
    struct replay *replay = informant->replay;
    struct node_options options = {informant->url, TIMEOUT_SECONDS, PATIENCE_SECONDS};
    if (!informant->node && !(informant->node = node_create(&options, &informant->context, error)))
        return false;
    struct node *node = informant->node;
    node_require_height(node, replay->block.height - 1);
    if (key->kind == STATE_BLOCK)
        return world_fetch_headers(node, &(uint64_t){key->height}, 1, &replay->block, error);
    if (key->kind == STATE_CODE && informant->is_fork && informant->history == FORK_HISTORY_NEEDED)
        return fetch_past_code(informant, key, error);
    bool looks_ahead = informant->is_fork && key->kind == STATE_SLOT;
    if ((looks_ahead ? state_query_slots : state_query_one)(node, replay, key, error))
        return true;
    if (!node_refused_with(node, "historical-execution"))
        return false;
    g_clear_error(error);
    if (key->kind == STATE_BALANCE && state_query_latest_balance(node, replay, key))
        return true;
    const GError *doubt =
        informant->asker ? g_hash_table_lookup(informant->hints, informant->asker->hint) : NULL;
    return error_fail(error, "the node runs without --historical-execution%s%s",
                      doubt ? ", and a dry run did not help: " : "", doubt ? doubt->message : "");
}

// A hint that fails costs only speed, if the node can be asked for single slots.
static void follow_hint(struct informant *informant)
{
    const struct fork_hint *hint = informant->asker ? informant->asker->hint : NULL;
    if (!informant->is_fork || !hint || g_hash_table_contains(informant->hints, hint))
        return;
    GError *failure = NULL;
    struct node_options options = {informant->url, informant->hint_timeout, PATIENCE_SECONDS};
    if (!informant->hint_node)
        informant->hint_node = node_create(&options, &informant->context, &failure);
    if (informant->hint_node) {
        node_require_height(informant->hint_node, informant->replay->block.height - 1);
        fork_prefetch(informant->hint_node, informant->replay, hint, &informant->history, &failure);
    }
    g_hash_table_insert(informant->hints, (void *)hint, failure);
}

static const GError *failure_of(const struct informant *informant, const struct state_key *key)
{
    return informant->refusal ?: informant->failures[key->kind];
}

static bool knows(const struct replay *replay, const struct state_key *key)
{
    return key->kind == STATE_BLOCK
               ? block_context_time(&replay->block, key->height, &(uint64_t){0})
               : chain_state_knows(replay->state, key);
}

static bool learn(struct informant *informant, const struct state_key *key)
{
    struct replay *replay = informant->replay;
    if (informant->refusal)
        return false;
    if (!knows(replay, key) && key->kind != STATE_BLOCK)
        follow_hint(informant);
    if (knows(replay, key) || replay_draw_on_reserve(replay, key))
        return true;
    if (informant->assumes_absent && key->kind != STATE_BLOCK)
        return chain_state_record(replay->state, key, NULL, NULL);
    GError **failure = &informant->failures[key->kind];
    gint64 now = g_get_monotonic_time();
    if (!informant->url ||
        (*failure && now - informant->failed_at < REST_SECONDS * G_TIME_SPAN_SECOND))
        return false;
    g_clear_error(failure);
    if (fetch(informant, key, failure))
        return informant->has_learned = true;
    informant->failed_at = has_hung_up(informant) ? 0 : now;
    return false;
}

bool informant_tell(struct informant *informant, const struct state_key *key, GBytes **value_ret,
                    GError **error)
{
    LOCK(&informant->lock);
    informant->asker = NULL;
    if (learn(informant, key)) {
        *value_ret = chain_state_entry(informant->replay->state, key);
        return true;
    }
    const GError *failure = failure_of(informant, key);
    return error_fail(error, "%s",
                      failure ? failure->message
                              : "it is not recorded, and there is no node to ask");
}

static void put_value(struct json_writer *writer, const struct replay *replay,
                      const struct state_key *key)
{
    if (key->kind == STATE_BLOCK) {
        struct block_header header = {.height = key->height};
        block_context_hash(&replay->block, key->height, &header.id);
        block_context_time(&replay->block, key->height, &header.time);
        block_header_write_json(writer, "value", &header);
    } else {
        g_autoptr(GBytes) value = chain_state_entry(replay->state, key);
        fields_write_hex(writer, "value", value);
    }
}

GPtrArray *informant_pack_codes(struct informant *informant)
{
    LOCK(&informant->lock);
    return state_pack_changes(informant->codes);
}

static void keep_code(struct informant *informant, const struct state_key *key)
{
    bool is_code = key->kind == STATE_CODE || key->kind == STATE_BLOB;
    g_autoptr(GBytes) code = is_code ? chain_state_entry(informant->replay->state, key) : NULL;
    if (code)
        chain_state_record(informant->codes, key, code, NULL);
}

static bool answer(struct informant_line *line, const char *question, size_t length)
{
    struct informant *informant = line->informant;
    g_autoptr(arena) scratch = arena_create();
    struct state_key key;
    if (!state_key_read_json(json_parse(scratch, question, length, NULL), &key, NULL))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    g_mutex_lock(&informant->lock);
    informant->asker = line;
    if (learn(informant, &key)) {
        put_value(writer, informant->replay, &key);
        keep_code(informant, &key);
    } else if (failure_of(informant, &key)) {
        json_put_string(writer, "refusal", failure_of(informant, &key)->message);
    }
    g_mutex_unlock(&informant->lock);
    json_end_object(writer);
    g_string_append_c(text, '\n');
    return file_write_all(line->socket, text->str, text->len);
}

static void *serve(void *pointer)
{
    struct informant_line *line = pointer;
    // A question is short, is written at once, and is the only one until it has its answer.
    char question[1024];
    for (ssize_t length;
         (length = RETRY_IF_INTERRUPTED(read(line->socket, question, sizeof question))) > 0;) {
        if (!answer(line, question, (size_t)length))
            break;
    }
    shutdown(line->socket, SHUT_RDWR);
    return NULL;
}

struct informant_line *informant_serve(struct informant *informant, int socket,
                                       const struct fork_hint *hint)
{
    struct informant_line *line = g_new(struct informant_line, 1);
    *line = (struct informant_line){.informant = informant, .socket = socket, .hint = hint};
    line->thread = g_thread_new("informant", serve, line);
    return line;
}

void informant_hang_up(struct informant_line *line)
{
    if (!line)
        return;
    g_atomic_int_set(&line->is_over, true);
    shutdown(line->socket, SHUT_RDWR);
    g_thread_join(line->thread);
    g_free(line);
}
