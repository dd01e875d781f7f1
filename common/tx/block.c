#include "common/tx/block.h"

#include "common/tx/fields.h"

// In the made-up chain, blocks are ten seconds apart from the Unix epoch on.
enum { BLOCK_SECONDS = 10 };

static const struct field context_fields[] = {
    FIELD(block_context, height, U32, "height"),
    FIELD(block_context, time, U64, "time"),
    FIELD(block_context, coinbase, B256, "coinbase"),
    FIELD(block_context, gas_price, U64, "gas_price"),
    {0},
};

static const struct field header_fields[] = {
    FIELD(block_header, height, U32, "height"),
    FIELD(block_header, id, B256, "id"),
    FIELD(block_header, time, U64, "time"),
    {0},
};

static uint64_t made_up_time(uint64_t height)
{
    return TAI64_UNIX_EPOCH + BLOCK_SECONDS * height;
}

void block_context_init(struct block_context *block, uint64_t height)
{
    *block = (struct block_context){
        .height = height,
        .time = made_up_time(height),
        .coinbase = b256_sha256("coinbase", strlen("coinbase")),
    };
}

void block_context_clear(struct block_context *block)
{
    g_clear_pointer(&block->history, g_array_unref);
}

bool block_context_add_header(struct block_context *block, const struct json *json, GError **error)
{
    struct block_header header;
    if (!fields_read_json(&header, header_fields, 0, json, error))
        return false;
    g_array_append_val(block->history, header);
    return true;
}

static bool read_history(struct block_context *block, const struct json *list, GError **error)
{
    block_context_clear(block);
    block->history = g_array_new(FALSE, FALSE, sizeof(struct block_header));
    for (size_t i = 0; i < json_count(list); i++) {
        if (!block_context_add_header(block, json_at(list, i), error))
            return error_prefix(error, "history[%zu]: ", i);
    }
    return true;
}

bool block_context_read_json(struct block_context *block, const struct json *json, GError **error)
{
    if (json->type != JSON_OBJECT)
        return error_fail(error, "a block is described by an object");
    for (const struct field *field = context_fields; field->name; field++) {
        const struct field one[] = {*field, {0}};
        if (!json_is_absent(json_get(json, one->name)) &&
            !fields_read_json(block, one, 0, json, error))
            return false;
    }
    if (json_is_absent(json_get(json, "time")))
        block->time = made_up_time(block->height);
    if (json_is_absent(json_get(json, "history")))
        return true;
    const struct json *list = json_need(json, "history", JSON_ARRAY, error);
    return list && read_history(block, list, error);
}

bool block_context_load(struct block_context *block, const char *path, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    const struct json *json = json_read_file(arena, path, error);
    return json &&
           (block_context_read_json(block, json, error) || error_prefix(error, "%s: ", path));
}

void block_header_write_json(struct json_writer *writer, const char *key,
                             const struct block_header *header)
{
    json_begin_object(writer, key);
    fields_write_json(header, header_fields, writer);
    json_end_object(writer);
}

void block_context_write_json(struct json_writer *writer, const char *key,
                              const struct block_context *block)
{
    json_begin_object(writer, key);
    fields_write_json(block, context_fields, writer);
    if (block->history) {
        json_begin_array(writer, "history");
        for (size_t i = 0; i < block->history->len; i++)
            block_header_write_json(writer, NULL,
                                    &g_array_index(block->history, struct block_header, i));
        json_end_array(writer);
    }
    json_end_object(writer);
}

static const struct block_header *find_header(const struct block_context *block, uint64_t height)
{
    for (size_t i = 0; i < block->history->len; i++) {
        const struct block_header *header = &g_array_index(block->history, struct block_header, i);
        if (header->height == height)
            return header;
    }
    return NULL;
}

bool block_context_hash(const struct block_context *block, uint64_t height, struct b256 *ret)
{
    if (!block->history) {
        uint8_t bytes[4];
        store_be32(bytes, (uint32_t)height);
        *ret = b256_sha256(bytes, sizeof(bytes));
        return true;
    }
    // A node gives zeros for the genesis block and for those not yet made.
    if (height == 0 || height >= block->height) {
        *ret = (struct b256){0};
        return true;
    }
    const struct block_header *header = find_header(block, height);
    if (header)
        *ret = header->id;
    return header != NULL;
}

bool block_context_time(const struct block_context *block, uint64_t height, uint64_t *ret)
{
    if (height == block->height || !block->history) {
        *ret = height == block->height ? block->time : made_up_time(height);
        return true;
    }
    const struct block_header *header = find_header(block, height);
    if (header)
        *ret = header->time;
    return header != NULL;
}
