#include "host/node/informant.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/retry.h"
#include "common/text.h"
#include "common/tx/fields.h"
#include "common/tx/state_merge.h"
#include "host/node/graphql.h"
#include "host/node/world.h"

// While fuel-sim waits for us it answers no debugger, which gives it up after ten seconds. A node
// that has failed is left alone for a while, so that many questions do not each wait for it.
enum { TIMEOUT_SECONDS = 5, PATIENCE_SECONDS = 3, REST_SECONDS = 15 };

// A value often lies in several slots in a row, so a fork asks for the next ones too.
enum { SLOTS_AHEAD = 8 };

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
    GError *failures[STATE_BLOCK + 1]; // the latest for each kind, as a node may refuse just some
    gint64 failed_at;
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

// Slots and balances are asked for as of the block before; fuel-sim has the changes since. Code
// and blobs never change.
static const struct json *query(struct node *node, const struct state_key *key, uint64_t height,
                                GError **error)
{
    g_autofree char *id = text_hex(&key->id, sizeof key->id);
    g_autofree char *inner = text_hex(&key->key, sizeof key->key);
    bool is_slot = key->kind == STATE_SLOT;
    if (key->kind == STATE_CODE || key->kind == STATE_BLOB)
        return node_query(node, error, "%s(id:\"0x%s\"){bytecode}",
                          key->kind == STATE_CODE ? "contract" : "blob", id);
    return node_query(node, error,
                      "%s(contractId:\"0x%s\" blockHeight:\"%" PRIu64 "\" %s:[\"0x%s\"]){%s}",
                      is_slot ? "contractSlotValues" : "contractBalanceValues", id, height - 1,
                      is_slot ? "storageSlots" : "assets", inner, is_slot ? "value" : "amount");
}

static bool record_reply(struct chain_state *state, const struct state_key *key,
                         const struct json *found, GError **error)
{
    bool is_list = key->kind == STATE_SLOT || key->kind == STATE_BALANCE;
    if (!found || is_list != (found->type == JSON_ARRAY))
        return error_fail(error, "the node's reply lacks what was asked for");
    const struct json *entry = is_list ? json_at(found, 0) : found;
    if (json_is_absent(entry))
        return chain_state_record(state, key, NULL, error);
    if (key->kind == STATE_BALANCE) {
        uint64_t amount = 0;
        bool ok = graphql_u64(entry, "amount", &amount, error);
        if (ok)
            chain_state_set_balance(state, &key->id, &key->key, &amount);
        return ok;
    }
    g_autoptr(GBytes) value = graphql_bytes(entry, is_list ? "value" : "bytecode", error);
    return value && chain_state_record(state, key, value, error);
}

static bool record_slots(struct chain_state *state, const struct state_key *keys, size_t count,
                         const struct json *found, GError **error)
{
    if (!found || found->type != JSON_ARRAY)
        return error_fail(error, "the node's reply lacks what was asked for");
    JSON_FOR_EACH (entry, found) {
        struct state_key key = keys[0];
        g_autoptr(GBytes) value = graphql_b256(entry, "key", &key.key, error)
                                      ? graphql_bytes(entry, "value", error)
                                      : NULL;
        if (!value || !chain_state_record(state, &key, value, error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!chain_state_knows(state, &keys[i]))
            chain_state_record(state, &keys[i], NULL, NULL);
    }
    return true;
}

static bool fetch_slots_ahead(struct node *node, struct replay *replay,
                              const struct state_key *first, GError **error)
{
    struct state_key keys[SLOTS_AHEAD], key = *first;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < SLOTS_AHEAD; i++) {
        keys[i] = key;
        g_string_append(list, "\"0x");
        text_append_hex(list, &key.key, sizeof key.key);
        g_string_append(list, "\" ");
        for (size_t at = sizeof key.key; at-- > 0 && ++key.key.bytes[at] == 0;)
            continue;
    }
    g_autofree char *id = text_hex(&key.id, sizeof key.id);
    const struct json *data =
        node_query(node, error,
                   "contractSlotValues(contractId:\"0x%s\" blockHeight:\"%" PRIu64
                   "\" storageSlots:[%s]){key value}",
                   id, replay->block.height - 1, list->str);
    return data && record_slots(replay->state, keys, SLOTS_AHEAD, json_at(data, 0), error);
}

static bool fetch_one(struct node *node, struct replay *replay, const struct state_key *key,
                      GError **error)
{
    const struct json *data = query(node, key, replay->block.height, error);
    return data && record_reply(replay->state, key, json_at(data, 0), error);
}

// Any node tells its latest balances, and after a dry run those may still be the ones wanted.
static bool fetch_latest_balance(struct node *node, struct replay *replay,
                                 const struct state_key *key)
{
    g_autofree char *id = text_hex(&key->id, sizeof key->id);
    g_autofree char *asset = text_hex(&key->key, sizeof key->key);
    const struct json *data = node_query(
        node, NULL,
        "contractBalance(contract:\"0x%s\" asset:\"0x%s\"){amount} chain{latestBlock{height}}", id,
        asset);
    uint64_t amount = 0, height = 0;
    if (!graphql_u64(json_get(data, "contractBalance"), "amount", &amount, NULL) ||
        !graphql_u64(json_get(json_get(data, "chain"), "latestBlock"), "height", &height, NULL) ||
        height != replay->block.height - 1)
        return false;
    chain_state_set_balance(replay->state, &key->id, &key->key, amount ? &amount : NULL);
    return true;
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
    bool looks_ahead = informant->is_fork && key->kind == STATE_SLOT;
    if ((looks_ahead ? fetch_slots_ahead : fetch_one)(node, replay, key, error))
        return true;
    if (!node_refused_with(node, "historical-execution"))
        return false;
    g_clear_error(error);
    if (key->kind == STATE_BALANCE && fetch_latest_balance(node, replay, key))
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

static bool knows(const struct replay *replay, const struct state_key *key)
{
    return key->kind == STATE_BLOCK
               ? block_context_time(&replay->block, key->height, &(uint64_t){0})
               : chain_state_knows(replay->state, key);
}

static bool learn(struct informant *informant, const struct state_key *key)
{
    struct replay *replay = informant->replay;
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
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&informant->lock);
    informant->asker = NULL;
    if (learn(informant, key)) {
        *value_ret = chain_state_entry(informant->replay->state, key);
        return true;
    }
    const GError *failure = informant->failures[key->kind];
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
    if (learn(informant, &key))
        put_value(writer, informant->replay, &key);
    else if (informant->failures[key.kind])
        json_put_string(writer, "refusal", informant->failures[key.kind]->message);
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
