#include "host/model/shape.h"

#include <string.h>

const struct shape shape_bool = {.kind = TYPE_BOOL, .name = "bool", .size = 1};
const struct shape shape_u8 = {.kind = TYPE_UNSIGNED, .name = "u8", .size = 1, .count = 8};
const struct shape shape_u16 = {.kind = TYPE_UNSIGNED, .name = "u16", .size = 8, .count = 16};
const struct shape shape_u32 = {.kind = TYPE_UNSIGNED, .name = "u32", .size = 8, .count = 32};
const struct shape shape_u64 = {.kind = TYPE_UNSIGNED, .name = "u64", .size = 8, .count = 64};
const struct shape shape_u256 = {.kind = TYPE_UNSIGNED, .name = "u256", .size = 32, .count = 256};
const struct shape shape_b256 = {.kind = TYPE_B256, .name = "b256", .size = 32};
const struct shape shape_raw_pointer = {.kind = TYPE_RAW_POINTER, .name = "raw_ptr", .size = 8};
const struct shape shape_str = {.kind = TYPE_STRING, .name = "str", .size = 16};
const struct shape shape_raw_slice = {
    .kind = TYPE_SLICE, .name = "raw_slice", .size = 16, .element = &shape_u8};
const struct shape shape_unit = {.kind = TYPE_TUPLE, .name = "()"};

static const struct shape_member id_bits = {.name = "bits", .shape = &shape_b256};

#define ID_SHAPE(name)                                                                             \
    {                                                                                              \
        TYPE_STRUCT, ROLE_ID, name, WIDE_SIZE, .members = &id_bits, .member_count = 1              \
    }

const struct shape shape_address = ID_SHAPE("Address");
const struct shape shape_contract_id = ID_SHAPE("ContractId");
const struct shape shape_asset_id = ID_SHAPE("AssetId");

static const struct shape_member u128_words[] = {{"upper", &shape_u64, .offset = 0},
                                                 {"lower", &shape_u64, .offset = WORD_SIZE}};
static const struct shape shape_u128_struct = {
    TYPE_STRUCT, ROLE_U128, "U128", 2 * WORD_SIZE, .members = u128_words, .member_count = 2};
const struct shape shape_u128 = {
    TYPE_UNSIGNED, ROLE_U128, "U128", 2 * WORD_SIZE, 128, .members = u128_words, .member_count = 2};

const struct shape *shape_builtin(const char *name)
{
    static const struct shape *const shapes[] = {
        &shape_u8,   &shape_u16,     &shape_u32,         &shape_u64,      &shape_u256,
        &shape_b256, &shape_address, &shape_contract_id, &shape_asset_id, &shape_u128_struct};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (strcmp(name, shapes[i]->name) == 0)
            return shapes[i];
    }
    return NULL;
}

static void recognize(struct shape *shape, uint32_t argument_count)
{
    const struct shape_member *arguments = shape->members + shape->member_count;
    const char *first_member = shape->member_count > 0 ? shape->members[0].name : "";
    shape->role = library_role_of(
        &(struct type_signs){shape->name, first_member, argument_count, shape->size});
    if (shape->role == ROLE_NONE || shape->kind != TYPE_STRUCT)
        return;
    shape->element = argument_count > 0 ? arguments[argument_count - 1].shape : &shape_u8;
    shape->key = argument_count > 1 ? arguments[0].shape : NULL;
}

const struct shape *shape_of_type(struct shape_cache *cache, uint32_t type)
{
    if (!cache->made)
        cache->made = arena_table(cache->arena, NULL, NULL);
    struct shape *shape = g_hash_table_lookup(cache->made, GUINT_TO_POINTER(type));
    if (shape)
        return shape;

    const struct type *source = variable_table_type(cache->table, type);
    uint32_t part_count = source->member_count + source->argument_count;
    struct shape_member *members = ARENA_NEW(cache->arena, struct shape_member, part_count);
    for (uint32_t i = 0; i < part_count; i++) {
        const struct type_member *member = type_member_at(cache->table, source, i);
        members[i] =
            (struct shape_member){variable_table_name(cache->table, member->name),
                                  shape_of_type(cache, member->type), .offset = member->offset};
    }
    shape = ARENA_NEW(cache->arena, struct shape, 1);
    *shape = (struct shape){
        .kind = source->kind,
        .name = variable_table_name(cache->table, source->name),
        .size = source->size,
        .count = source->count,
        .element = source->element == MODEL_NONE ? NULL : shape_of_type(cache, source->element),
        .members = members,
        .member_count = source->member_count,
    };
    if (shape->kind == TYPE_STRUCT || shape->kind == TYPE_ENUM)
        recognize(shape, source->argument_count);
    g_hash_table_insert(cache->made, GUINT_TO_POINTER(type), shape);
    return shape;
}

static const struct shape *copy_once(struct arena *arena, const struct shape *shape,
                                     GHashTable *copies)
{
    struct shape *copy = shape ? g_hash_table_lookup(copies, shape) : NULL;
    if (!shape || copy)
        return copy;
    struct shape_member *members = ARENA_NEW(arena, struct shape_member, shape->member_count);
    for (uint32_t i = 0; i < shape->member_count; i++) {
        const struct shape_member *member = &shape->members[i];
        members[i] = (struct shape_member){
            arena_strdup(arena, member->name), copy_once(arena, member->shape, copies),
            member->offset,
            member->error_message ? arena_strdup(arena, member->error_message) : NULL};
    }
    copy = arena_copy(arena, shape, sizeof *shape);
    copy->name = arena_strdup(arena, shape->name);
    copy->members = members;
    copy->element = copy_once(arena, shape->element, copies);
    copy->key = copy_once(arena, shape->key, copies);
    g_hash_table_insert(copies, (void *)shape, copy);
    return copy;
}

const struct shape *shape_copy(struct arena *arena, const struct shape *shape)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    return copy_once(arena, shape, copies);
}

const struct shape_member *shape_find_member(const struct shape *shape, const char *name)
{
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (strcmp(shape->members[i].name, name) == 0)
            return &shape->members[i];
    }
    return NULL;
}

int shape_base_name_length(const struct shape *shape)
{
    return (int)strcspn(shape->name, "<");
}

bool shape_is_named(const struct shape *shape, const char *base_name)
{
    size_t length = (size_t)shape_base_name_length(shape);
    return strncmp(shape->name, base_name, length) == 0 && base_name[length] == '\0';
}

bool shape_is_unit(const struct shape *shape)
{
    return shape->kind == TYPE_TUPLE && shape->member_count == 0;
}

bool shape_is_integer(const struct shape *shape)
{
    return shape->kind == TYPE_UNSIGNED || shape->role == ROLE_U128;
}

bool shape_is_number(const struct shape *shape)
{
    return shape->kind == TYPE_UNSIGNED || shape->kind == TYPE_B256 ||
           shape->kind == TYPE_RAW_POINTER || shape->role == ROLE_ID || shape->role == ROLE_U128;
}

bool shape_is_sequence(const struct shape *shape)
{
    return shape->kind == TYPE_ARRAY || shape->kind == TYPE_SLICE || shape->role == ROLE_VEC ||
           shape->role == ROLE_BYTES || shape->role == ROLE_STORAGE_VEC ||
           shape->role == ROLE_STORAGE_BYTES;
}

bool shape_is_bytes(const struct shape *shape)
{
    return shape->role == ROLE_BYTES || shape->role == ROLE_STORAGE_BYTES ||
           (shape->kind == TYPE_SLICE && g_str_equal(shape->name, shape_raw_slice.name) &&
            shape_element(shape)->size == 1);
}

bool shape_is_text(const struct shape *shape)
{
    return shape->kind == TYPE_STRING || shape->kind == TYPE_STRING_ARRAY ||
           shape->role == ROLE_STRING || shape->role == ROLE_STORAGE_STRING;
}

bool shape_has_elements(const struct shape *shape)
{
    return shape_is_sequence(shape) || shape_is_text(shape);
}

bool shape_has_fixed_length(const struct shape *shape)
{
    return shape->kind == TYPE_ARRAY || shape->kind == TYPE_STRING_ARRAY;
}

const struct shape *shape_element(const struct shape *shape)
{
    return shape->element ? shape->element : &shape_u8;
}

const struct shape_member *shape_unwrapped(const struct shape *shape)
{
    if (shape->role == ROLE_OPTION)
        return shape_find_member(shape, "Some");
    return shape->role == ROLE_RESULT ? shape_find_member(shape, "Ok") : NULL;
}

bool shape_is_optional(const struct shape *shape)
{
    return shape_unwrapped(shape);
}
