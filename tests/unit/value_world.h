// A stopped program made by hand: a table of variables over a little memory and storage.
#pragma once

#include "common/bytes.h"
#include "common/tx/b256.h"
#include "host/model/code.h"
#include "host/value/expression.h"

enum {
    WORLD_MEMORY = 1024,
    WORLD_LOCALS = 128,
    WORLD_HEAP = 512,
    WORLD_BASE_REGISTER = 59,
    WORLD_REGISTER = 20
};

struct world {
    struct variable_table *table;
    uint8_t memory[WORLD_MEMORY];
    GHashTable *slots; // from struct b256 to GBytes
    uint32_t frame_size;
    struct value_frame frame;
};

static bool world_read(void *data, uint64_t address, size_t size, uint8_t *bytes, GError **error)
{
    if (address > WORLD_MEMORY || size > WORLD_MEMORY - address)
        return error_fail(error, "not allocated");
    memcpy(bytes, ((struct world *)data)->memory + address, size);
    return true;
}

static bool world_write(void *data, uint64_t address, size_t size, const uint8_t *bytes,
                        GError **error)
{
    if (address > WORLD_MEMORY || size > WORLD_MEMORY - address)
        return error_fail(error, "not allocated");
    memcpy(((struct world *)data)->memory + address, bytes, size);
    return true;
}

static bool world_write_register(void *data, unsigned number, uint64_t value,
                                 G_GNUC_UNUSED GError **error)
{
    ((struct world *)data)->frame.registers[number] = value;
    return true;
}

static bool world_read_slot(void *data, G_GNUC_UNUSED const uint8_t *contract, const uint8_t *key,
                            GBytes **content, G_GNUC_UNUSED GError **error)
{
    GBytes *stored = g_hash_table_lookup(((struct world *)data)->slots, key);
    *content = stored ? g_bytes_ref(stored) : NULL;
    return true;
}

static bool world_write_slot(void *data, G_GNUC_UNUSED const uint8_t *contract, const uint8_t *key,
                             GBytes *content, G_GNUC_UNUSED GError **error)
{
    g_hash_table_insert(((struct world *)data)->slots, g_memdup2(key, VALUE_ID_SIZE),
                        g_bytes_ref(content));
    return true;
}

static bool world_balance(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const uint8_t *contract,
                          const uint8_t *asset, uint64_t *amount, G_GNUC_UNUSED GError **error)
{
    *amount = 1000 + asset[VALUE_ID_SIZE - 1];
    return true;
}

struct world_member {
    const char *name;
    uint32_t type, offset;
};

// `members` ends with an entry that has no name; the last `type.argument_count` are arguments.
static uint32_t world_type(struct world *world, const char *name, struct type type,
                           const struct world_member *members)
{
    struct variable_table *table = world->table;
    if (type.kind != TYPE_ARRAY && type.kind != TYPE_REFERENCE)
        type.element = MODEL_NONE;
    type.name = variable_table_add_name(table, name);
    type.first_member = table->members->len;
    for (; members && members->name; members++) {
        struct type_member member = {variable_table_add_name(table, members->name), members->type,
                                     members->offset};
        g_array_append_val(table->members, member);
    }
    type.member_count = table->members->len - type.first_member - type.argument_count;
    g_array_append_val(table->types, type);
    return table->types->len - 1;
}

#define MEMBERS(...) ((const struct world_member[]){__VA_ARGS__, {0}})

static void world_variable(struct world *world, const char *name, uint32_t type,
                           struct location location)
{
    struct variable variable = {VARIABLE_LOCAL, variable_table_add_name(world->table, name), type,
                                .first_location = world->table->locations->len,
                                .location_count = 1};
    location.end = 4;
    g_array_append_val(world->table->locations, location);
    g_array_append_val(world->table->variables, variable);
}

// A variable in the frame, whose first words are `first`, `second` and `third`.
static void world_local(struct world *world, const char *name, uint32_t type, uint64_t first,
                        uint64_t second, uint64_t third)
{
    uint8_t *at = world->memory + WORLD_LOCALS + world->frame_size;
    store_be64(at, first);
    store_be64(at + 8, second);
    store_be64(at + 16, third);
    world_variable(world, name, type,
                   (struct location){.kind = LOCATION_MEMORY,
                                     .base_register = WORLD_BASE_REGISTER,
                                     .offset = world->frame_size});
    world->frame_size += 40;
}

// A storage field whose slot is 31 bytes of `fill`, then 0xff.
static void world_field(struct world *world, const char *name, uint32_t type, uint8_t fill)
{
    struct b256 key;
    memset(key.bytes, fill, sizeof key);
    key.bytes[31] = 0xff;
    struct variable field = {VARIABLE_STORAGE,
                             variable_table_add_name(world->table, name),
                             type,
                             MODEL_NONE,
                             MODEL_NONE,
                             .key = variable_table_add_bytes(world->table, &key, sizeof key)};
    g_array_append_val(world->table->variables, field);
}

static void world_populate(struct world *world)
{
    uint32_t u8 =
        world_type(world, "u8", (struct type){TYPE_UNSIGNED, .size = 1, .count = 8}, NULL);
    uint32_t u64 =
        world_type(world, "u64", (struct type){TYPE_UNSIGNED, .size = 8, .count = 64}, NULL);
    uint32_t truth = world_type(world, "bool", (struct type){TYPE_BOOL, .size = 1}, NULL);
    uint32_t unit = world_type(world, "()", (struct type){.kind = TYPE_TUPLE}, NULL);
    uint32_t text = world_type(world, "str", (struct type){TYPE_STRING, .size = 16}, NULL);
    uint32_t point = world_type(world, "Point", (struct type){TYPE_STRUCT, .size = 16},
                                MEMBERS({"count", u64, 0}, {"on", truth, 8}));
    uint32_t option = world_type(world, "Option<u8>", (struct type){TYPE_ENUM, .size = 16},
                                 MEMBERS({"None", unit, 16}, {"Some", u8, 15}));
    uint32_t vec =
        world_type(world, "Vec<u64>", (struct type){TYPE_STRUCT, .size = 24, .argument_count = 1},
                   MEMBERS({"buf", u64, 0}, {"len", u64, 16}, {"T", u64, 0}));
    uint32_t five = world_type(
        world, "[u64; 5]", (struct type){TYPE_ARRAY, .size = 40, .count = 5, .element = u64}, NULL);
    uint32_t link = world_type(world, "&Point",
                               (struct type){TYPE_REFERENCE, .size = 8, .element = point}, NULL);
    uint32_t map = world_type(world, "StorageMap<Option<u8>, Point>",
                              (struct type){TYPE_STRUCT, .argument_count = 2},
                              MEMBERS({"K", option, 0}, {"V", point, 0}));
    uint32_t list =
        world_type(world, "StorageVec<u8>", (struct type){TYPE_STRUCT, .argument_count = 1},
                   MEMBERS({"V", u8, 0}));

    uint32_t bytes = world_type(world, "Bytes", (struct type){TYPE_STRUCT, .size = 24},
                                MEMBERS({"buf", u64, 0}, {"len", u64, 16}));
    uint32_t pair = world_type(world, "(str, u8)", (struct type){TYPE_TUPLE, .size = 24},
                               MEMBERS({"0", text, 0}, {"1", u8, 16}));
    uint32_t nested = world_type(world, "StorageMap<(str, u8), StorageMap<Option<u8>, Point>>",
                                 (struct type){TYPE_STRUCT, .argument_count = 2},
                                 MEMBERS({"K", pair, 0}, {"V", map, 0}));
    uint32_t lists = world_type(world, "StorageMap<u8, StorageVec<u8>>",
                                (struct type){TYPE_STRUCT, .argument_count = 2},
                                MEMBERS({"K", u8, 0}, {"V", list, 0}));

    world_local(world, "point", point, 7, UINT64_C(0x01aaaaaaaaaaaaaa), 0);
    world_local(world, "maybe", option, 1, 9, 0);
    world_local(world, "broken", option, 5, 0, 0);
    world_local(world, "items", vec, WORLD_HEAP, 60, 60);
    world_local(world, "dangling", vec, 1 << 20, 1, 1);
    world_local(world, "endless", vec, WORLD_HEAP, 0, UINT64_MAX);
    world_local(world, "text", text, 0, 6, 0);
    world_local(world, "link", link, WORLD_LOCALS, 0, 0);
    world_local(world, "raw", bytes, 0, 2, 2);
    memcpy(world->memory, "a\x1b[2J\"", 7);
    for (size_t i = 0; i < 60; i++)
        store_be64(world->memory + WORLD_HEAP + 8 * i, i * i);
    world_variable(world, "held", u8,
                   (struct location){.kind = LOCATION_REGISTER, .base_register = WORLD_REGISTER});
    world_variable(world, "fixed", u64,
                   (struct location){.kind = LOCATION_CONSTANT, .operand = 12});
    world_variable(world, "gone", point, (struct location){0});
    world_field(world, "wide", five, 1);
    world_field(world, "map", map, 2);
    world_field(world, "list", list, 3);
    world_field(world, "nested", nested, 4);
    world_field(world, "lists", lists, 5);
}

static struct world *world_create(void)
{
    struct world *world = g_new0(struct world, 1);
    world->table = variable_table_create();
    world->slots =
        g_hash_table_new_full(b256_key_hash, b256_key_equal, g_free, (GDestroyNotify)g_bytes_unref);
    world_populate(world);
    world->frame = (struct value_frame){
        .site = {world->table, .file = MODEL_NONE},
        .registers = {[WORLD_BASE_REGISTER] = WORLD_LOCALS, [WORLD_REGISTER] = 200},
        .known_registers = UINT64_MAX,
        .in_contract = true,
        .target = {world, world_read, world_write, world_write_register, world_read_slot,
                   world_write_slot, world_balance, .recall = NULL},
    };
    return world;
}

static void world_destroy(struct world *world)
{
    variable_table_destroy(world->table);
    g_hash_table_unref(world->slots);
    g_free(world);
}

AUTOPTR(world, world_destroy)
