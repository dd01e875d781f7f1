#include "host/node/reads.h"

#include "common/bytes.h"
#include "common/json_writer.h"
#include "common/tx/tx.h"
#include "host/node/graphql.h"
#include "host/node/http.h"

enum { COLUMN_PARAMETERS = 17, ENTRY_OVERHEAD = 128 };

// The tables of fuel-core's database that a program can see.
static const struct database_table {
    uint64_t column;
    enum state_kind kind;
    size_t key_size;
} tables[] = {
    {1, STATE_CODE, sizeof(struct b256)},        {2, STATE_SLOT, 2 * sizeof(struct b256)},
    {4, STATE_BALANCE, 2 * sizeof(struct b256)}, {7, STATE_BLOCK, sizeof(uint32_t)},
    {20, STATE_BLOB, sizeof(struct b256)},
};

static const char *const member_names[] = {"column", "key", "value"};
enum { MEMBER_COUNT = G_N_ELEMENTS(member_names) };

enum { LONG_PIECE_SIZE = 256 };

struct sieve {
    struct reads public;
    yajl_handle parser;
    struct json_writer *writer; // of `rest`
    GString *key;               // of the value that comes next; empty if it has none
    unsigned depth, list_depth; // the second is 0 outside the list of reads
    size_t unparsed;            // bytes since the last token, which the parser holds
    GString *held;              // the last of those, which it has not been given yet

    struct json members[MEMBER_COUNT]; // of the read that is coming in
    GString *texts[MEMBER_COUNT];
    GHashTable *seen_heights;
    size_t state_size;
    GError *error;
};

static bool keep(struct sieve *sieve, const struct state_key *key, const struct json *read)
{
    g_autoptr(GBytes) value = NULL;
    if (!json_is_absent(json_get(read, "value")) &&
        !(value = graphql_bytes(read, "value", &sieve->error)))
        return false;
    sieve->state_size += ENTRY_OVERHEAD + tx_bytes_size(value);
    if (sieve->state_size > READS_MAX_STATE_SIZE)
        return error_fail(&sieve->error, "the block read more state than the limit of %d MiB",
                          READS_MAX_STATE_SIZE >> 20);
    if (key->kind == STATE_BLOCK) {
        g_array_append_val(sieve->public.heights, (uint64_t){key->height});
        return true;
    }
    return chain_state_record(sieve->public.state, key, value, &sieve->error) ||
           error_prefix(&sieve->error, "in the node's reply, ");
}

// The first read of a key has its value from before the block.
static bool collect(struct sieve *sieve, const struct json *read)
{
    uint64_t column = 0;
    if (!graphql_u64(read, "column", &column, &sieve->error))
        return false;
    const struct database_table *table = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        table = tables[i].column == column ? &tables[i] : table;
    if (!table && column != COLUMN_PARAMETERS)
        return true;
    g_autoptr(GBytes) name = graphql_bytes(read, "key", &sieve->error);
    if (!name)
        return false;
    if (tx_bytes_size(name) != (table ? table->key_size : sizeof(uint32_t)))
        return error_fail(&sieve->error,
                          "in the node's reply, a read of column %u has the wrong size",
                          (unsigned)column);
    const uint8_t *bytes = tx_bytes_data(name);
    if (!table) {
        sieve->public.has_parameters_version = true;
        sieve->public.parameters_version = load_be32(bytes);
        return true;
    }
    struct state_key key = {.kind = table->kind};
    if (key.kind == STATE_BLOCK) {
        key.height = load_be32(bytes);
        return json_is_absent(json_get(read, "value")) ||
               !g_hash_table_add(sieve->seen_heights, GUINT_TO_POINTER(key.height)) ||
               keep(sieve, &key, read);
    }
    key.id = b256_load(bytes);
    if (table->key_size > sizeof key.id)
        key.key = b256_load(bytes + sizeof key.id);
    return chain_state_knows(sieve->public.state, &key) || keep(sieve, &key, read);
}

static const char *pending_key(const struct sieve *sieve)
{
    return sieve->key->len ? sieve->key->str : NULL;
}

static int end_token(struct sieve *sieve)
{
    g_string_truncate(sieve->key, 0);
    sieve->unparsed = 0;
    return true;
}

static int on_scalar(struct sieve *sieve, struct json value)
{
    if (!sieve->list_depth)
        json_put_value(sieve->writer, pending_key(sieve), &value);
    for (size_t i = 0; sieve->list_depth && i < MEMBER_COUNT; i++) {
        if (value.type < JSON_NUMBER || !g_str_equal(sieve->key->str, member_names[i]))
            continue;
        g_string_append_len(g_string_truncate(sieve->texts[i], 0), value.text, value.length);
        sieve->members[i] = value;
        sieve->members[i].key = member_names[i];
        sieve->members[i].text = sieve->texts[i]->str;
    }
    return end_token(sieve);
}

static int on_null(void *sieve)
{
    return on_scalar(sieve, (struct json){.type = JSON_NULL});
}

static int on_boolean(void *sieve, int value)
{
    return on_scalar(sieve, (struct json){.type = JSON_BOOL, .boolean = value});
}

static int on_number(void *sieve, const char *text, size_t length)
{
    return on_scalar(sieve, (struct json){JSON_NUMBER, (uint32_t)length, .text = text});
}

static int on_string(void *sieve, const unsigned char *text, size_t length)
{
    return on_scalar(sieve,
                     (struct json){JSON_STRING, (uint32_t)length, .text = (const char *)text});
}

static int on_key(void *user, const unsigned char *text, size_t length)
{
    struct sieve *sieve = user;
    g_string_append_len(sieve->key, (const char *)text, (gssize)length);
    return true;
}

static int on_object(void *user)
{
    struct sieve *sieve = user;
    if (!sieve->list_depth)
        json_begin_object(sieve->writer, pending_key(sieve));
    for (size_t i = 0; sieve->depth == sieve->list_depth && i < MEMBER_COUNT; i++)
        sieve->members[i] = (struct json){.type = JSON_NULL, .key = member_names[i]};
    return end_token(sieve) && ++sieve->depth <= JSON_DEPTH_LIMIT;
}

static int on_object_end(void *user)
{
    struct sieve *sieve = user;
    sieve->depth--;
    if (!sieve->list_depth)
        json_end_object(sieve->writer);
    else if (sieve->depth == sieve->list_depth)
        return collect(sieve, &(struct json){JSON_OBJECT, MEMBER_COUNT, .items = sieve->members});
    return true;
}

static int on_array(void *user)
{
    static const char *const lists[] = {"storageReadReplay", "storageReads", NULL};
    struct sieve *sieve = user;
    sieve->depth++;
    if (!sieve->list_depth) {
        json_begin_array(sieve->writer, pending_key(sieve));
        sieve->list_depth = g_strv_contains(lists, sieve->key->str) ? sieve->depth : 0;
    }
    return end_token(sieve) && sieve->depth <= JSON_DEPTH_LIMIT;
}

static int on_array_end(void *user)
{
    struct sieve *sieve = user;
    if (sieve->depth-- == sieve->list_depth)
        sieve->list_depth = 0;
    if (!sieve->list_depth)
        json_end_array(sieve->writer);
    return true;
}

struct reads *reads_create(void)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_array_end,
    };
    struct sieve *sieve = g_new0(struct sieve, 1);
    sieve->public.state = chain_state_create();
    sieve->held = g_string_new(NULL);
    chain_state_make_partial(sieve->public.state);
    sieve->public.heights = g_array_new(false, false, sizeof(uint64_t));
    sieve->public.rest = g_string_new(NULL);
    sieve->parser = yajl_alloc(&callbacks, NULL, sieve);
    // With this it skips through long strings. What is passed on is checked by the writer.
    yajl_config(sieve->parser, yajl_dont_validate_strings, 1);
    sieve->writer = json_writer_create(sieve->public.rest);
    sieve->key = g_string_new(NULL);
    for (size_t i = 0; i < MEMBER_COUNT; i++)
        sieve->texts[i] = g_string_new(NULL);
    sieve->seen_heights = g_hash_table_new(NULL, NULL);
    return &sieve->public;
}

void reads_destroy(struct reads *reads)
{
    struct sieve *sieve = (struct sieve *)reads;
    if (!sieve)
        return;
    chain_state_destroy(reads->state);
    g_array_unref(reads->heights);
    yajl_free(sieve->parser);
    json_writer_destroy(sieve->writer);
    g_string_free(reads->rest, true);
    g_string_free(sieve->key, true);
    g_string_free(sieve->held, true);
    for (size_t i = 0; i < MEMBER_COUNT; i++)
        g_string_free(sieve->texts[i], true);
    g_hash_table_unref(sieve->seen_heights);
    g_clear_error(&sieve->error);
    g_free(sieve);
}

bool reads_feed(struct reads *reads, const char *data, size_t size)
{
    struct sieve *sieve = (struct sieve *)reads;
    sieve->unparsed += size;
    if (MAX(sieve->unparsed, reads->rest->len) > HTTP_MAX_REPLY_SIZE)
        return error_fail(&sieve->error, "the node sent a reply larger than the limit of %d MiB",
                          HTTP_MAX_REPLY_SIZE >> 20);
    // The parser goes over an unfinished string again for each piece, and code is one long string.
    GString *held = g_string_append_len(sieve->held, data, (gssize)size);
    if (held->len >= LONG_PIECE_SIZE && !memchr(data, '"', size) && !memchr(data, '}', size))
        return true;
    yajl_status status = yajl_parse(sieve->parser, (const unsigned char *)held->str, held->len);
    g_string_truncate(held, 0);
    return status == yajl_status_ok;
}

bool reads_check(const struct reads *reads, GError **error)
{
    const struct sieve *sieve = (const struct sieve *)reads;
    return !sieve->error || error_fail(error, "%s", sieve->error->message);
}
