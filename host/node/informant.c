#include "host/node/informant.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "common/tx/record.h"
#include "host/node/graphql.h"
#include "host/node/world.h"

// While fuel-sim waits for us it answers no debugger, which gives it up after ten seconds. A node
// that has failed is left alone for a while, so that many questions do not each wait for it.
enum { TIMEOUT_SECONDS = 5, PATIENCE_SECONDS = 3, REST_SECONDS = 15 };

struct informant {
    struct replay *replay;
    char *url;
    struct launch_context context;
    bool assumes_absent;

    GMutex lock; // over the rest, and over the replay's state and history
    struct informant_line *asker;
    struct node *node; // made at the first question
    bool has_learned;
    GError *failures[STATE_BLOCK + 1]; // the latest for each kind, as a node may refuse just some
    gint64 failed_at;
};

struct informant_line {
    struct informant *informant;
    int socket;
    GThread *thread;
    gint is_over;
};

static bool has_hung_up(void *informant)
{
    return g_atomic_int_get(&((struct informant *)informant)->asker->is_over);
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
    g_mutex_init(&informant->lock);
    return informant;
}

void informant_destroy(struct informant *informant)
{
    if (!informant)
        return;
    node_destroy(informant->node);
    for (size_t i = 0; i < G_N_ELEMENTS(informant->failures); i++)
        g_clear_error(&informant->failures[i]);
    g_mutex_clear(&informant->lock);
    g_free((char *)informant->context.directory);
    g_strfreev(informant->context.environment);
    g_free(informant->url);
    g_free(informant);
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
    const struct json *data = query(node, key, replay->block.height, error);
    if (!data && node_refused_with(node, "historical-execution")) {
        g_clear_error(error);
        return (key->kind == STATE_BALANCE && fetch_latest_balance(node, replay, key)) ||
               error_fail(error, "the node runs without --historical-execution");
    }
    return data && record_reply(replay->state, key, json_at(data, 0), error);
}

static bool learn(struct informant *informant, const struct state_key *key)
{
    struct replay *replay = informant->replay;
    if (key->kind == STATE_BLOCK ? block_context_time(&replay->block, key->height, &(uint64_t){0})
                                 : chain_state_knows(replay->state, key))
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

static void put_value(struct json_writer *writer, const struct replay *replay,
                      const struct state_key *key)
{
    const struct chain_state *state = replay->state;
    if (key->kind == STATE_BLOCK) {
        struct block_header header = {.height = key->height};
        block_context_hash(&replay->block, key->height, &header.id);
        block_context_time(&replay->block, key->height, &header.time);
        block_header_write_json(writer, "value", &header);
    } else if (key->kind == STATE_BALANCE) {
        const uint64_t *amount = chain_state_balance(state, &key->id, &key->key);
        g_autofree char *digits = amount ? g_strdup_printf("%016" PRIx64, *amount) : NULL;
        json_put_string(writer, "value", digits);
    } else {
        record_write_hex(writer, "value",
                         key->kind == STATE_SLOT   ? chain_state_slot(state, &key->id, &key->key)
                         : key->kind == STATE_CODE ? chain_state_code(state, &key->id)
                                                   : chain_state_blob(state, &key->id));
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
         (length = TEMP_FAILURE_RETRY(read(line->socket, question, sizeof question))) > 0;) {
        if (!answer(line, question, (size_t)length))
            break;
    }
    shutdown(line->socket, SHUT_RDWR);
    return NULL;
}

struct informant_line *informant_serve(struct informant *informant, int socket)
{
    struct informant_line *line = g_new(struct informant_line, 1);
    *line = (struct informant_line){.informant = informant, .socket = socket};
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
