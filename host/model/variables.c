#include "host/model/variables.h"

#include <string.h>

#include "common/opcode.h"
#include "common/search.h"

struct variable_table *variable_table_create(void)
{
    struct variable_table *table = g_new0(struct variable_table, 1);
    table->types = g_array_new(false, true, sizeof(struct type));
    table->members = g_array_new(false, true, sizeof(struct type_member));
    table->variables = g_array_new(false, true, sizeof(struct variable));
    table->locations = g_array_new(false, true, sizeof(struct location));
    table->pool = g_byte_array_new();
    variable_table_add_name(table, "");
    return table;
}

void variable_table_destroy(struct variable_table *table)
{
    if (!table)
        return;
    g_array_unref(table->types);
    g_array_unref(table->members);
    g_array_unref(table->variables);
    g_array_unref(table->locations);
    g_byte_array_unref(table->pool);
    g_free(table);
}

uint32_t variable_table_add_bytes(struct variable_table *table, const void *bytes, size_t size)
{
    // A NUL follows every entry, so that any offset into the pool is a string that ends.
    uint32_t offset = table->pool->len;
    g_byte_array_append(table->pool, bytes, (guint)size);
    g_byte_array_append(table->pool, (const uint8_t *)"", 1);
    return offset;
}

uint32_t variable_table_add_name(struct variable_table *table, const char *name)
{
    return variable_table_add_bytes(table, name, strlen(name));
}

static int compare_scopes(const void *left, const void *right)
{
    const struct variable *a = left, *b = right;
    return (a->scope > b->scope) - (a->scope < b->scope);
}

void variable_table_sort(struct variable_table *table)
{
    // GLib's sort is stable, which keeps the order of declaration.
    g_array_sort(table->variables, compare_scopes);
}

static bool pool_holds(const struct variable_table *table, uint64_t offset, uint64_t size)
{
    return offset < table->pool->len && size < table->pool->len - offset;
}

static bool size_suits_kind(const struct variable_table *table, const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOL:
        return type->size == 1;
    case TYPE_UNSIGNED:
        if (type->count == 8 || type->count == 256)
            return type->size == type->count / 8;
        return type->size == 8 && (type->count == 16 || type->count == 32 || type->count == 64);
    case TYPE_B256:
        return type->size == 32;
    case TYPE_RAW_POINTER:
    case TYPE_REFERENCE:
        return type->size == 8;
    case TYPE_STRING_ARRAY:
        return type->count <= type->size;
    case TYPE_STRING:
    case TYPE_SLICE:
        return type->size == 16;
    case TYPE_ARRAY:
        return (uint64_t)type->count * variable_table_type(table, type->element)->size ==
               type->size;
    case TYPE_ENUM:
        return type->size >= 8;
    case TYPE_TUPLE:
    case TYPE_STRUCT:
    case TYPE_OPAQUE:
        return true;
    }
    return false;
}

// Fills in depths[index] from those of the types before it.
static bool type_is_valid(const struct variable_table *table, uint32_t index, uint8_t *depths)
{
    const struct type *type = variable_table_type(table, index);
    bool needs_element =
        type->kind == TYPE_REFERENCE || type->kind == TYPE_SLICE || type->kind == TYPE_ARRAY;
    bool has_members =
        type->kind == TYPE_TUPLE || type->kind == TYPE_STRUCT || type->kind == TYPE_ENUM;
    uint64_t parts = (uint64_t)type->member_count + type->argument_count;
    if (!pool_holds(table, type->name, 0) || type->size > TYPE_MAX_SIZE ||
        (needs_element ? type->element >= index : type->element != MODEL_NONE) ||
        (parts > 0 && !has_members) || type->first_member + parts > table->members->len ||
        !size_suits_kind(table, type))
        return false;

    unsigned depth = needs_element ? depths[type->element] : 0;
    for (uint32_t i = 0; i < parts; i++) {
        const struct type_member *member = type_member_at(table, type, i);
        if (member->type >= index || !pool_holds(table, member->name, 0))
            return false;
        uint64_t end = (uint64_t)member->offset + variable_table_type(table, member->type)->size;
        if (i < type->member_count && end > type->size)
            return false;
        depth = MAX(depth, depths[member->type]);
    }
    depths[index] = (uint8_t)(depth + 1);
    return depth < TYPE_MAX_DEPTH;
}

struct piece location_piece(const struct variable_table *table, const struct location *location,
                            uint64_t index)
{
    struct piece piece; // the pool is not aligned
    memcpy(&piece, table->pool->data + location->operand + index * sizeof piece, sizeof piece);
    return piece;
}

static bool location_is_valid(const struct variable_table *table, const struct location *location,
                              uint32_t size);

static bool pieces_are_valid(const struct variable_table *table, const struct location *location,
                             uint32_t size)
{
    if (location->offset > PIECE_LIMIT ||
        !pool_holds(table, location->operand, location->offset * sizeof(struct piece)))
        return false;
    for (uint64_t i = 0; i < location->offset; i++) {
        struct location place = location_piece(table, location, i).place;
        bool is_valid = place.kind == LOCATION_NAMED
                            ? place.start < place.end && pool_holds(table, place.operand, 0)
                            : place.kind != LOCATION_NONE && place.kind <= LOCATION_BYTES &&
                                  location_is_valid(table, &place, place.end - place.start);
        if (!is_valid || place.end > size)
            return false;
    }
    return true;
}

static bool location_is_valid(const struct variable_table *table, const struct location *location,
                              uint32_t size)
{
    if (location->start >= location->end || location->base_register >= REG_COUNT)
        return false;
    switch (location->kind) {
    case LOCATION_NONE:
    case LOCATION_MEMORY:
    case LOCATION_INDIRECT:
    case LOCATION_PASSED:
        return true;
    case LOCATION_REGISTER:
    case LOCATION_CONSTANT:
    case LOCATION_PASSED_WORD:
        return size <= 8;
    case LOCATION_BYTES:
        return pool_holds(table, location->operand, size);
    case LOCATION_PIECES:
        return pieces_are_valid(table, location, size);
    case LOCATION_NAMED:
        break;
    }
    return false;
}

static bool variable_is_valid(const struct variable_table *table, const struct variable *variable)
{
    if (variable->kind > VARIABLE_PASSED || variable->type >= table->types->len ||
        !pool_holds(table, variable->name, 0) ||
        (variable->kind == VARIABLE_STORAGE && !pool_holds(table, variable->key, WIDE_SIZE)) ||
        (uint64_t)variable->first_location + variable->location_count > table->locations->len)
        return false;
    uint32_t size = variable_table_type(table, variable->type)->size;
    uint32_t covered = 0;
    for (uint32_t i = 0; i < variable->location_count; i++) {
        const struct location *location = variable_location(table, variable, i);
        if (location->start < covered || !location_is_valid(table, location, size))
            return false;
        covered = location->end;
    }
    return true;
}

bool variable_table_validate(const struct variable_table *table, GError **error)
{
    if (table->pool->len == 0 || table->pool->data[table->pool->len - 1] != '\0')
        return error_fail(error, "the names of the variables are cut short");
    g_autofree uint8_t *depths = g_malloc0(table->types->len + 1);
    for (uint32_t i = 0; i < table->types->len; i++) {
        if (!type_is_valid(table, i, depths))
            return error_fail(error, "type %u is malformed, too large or nested too deeply", i);
    }
    const struct variable *variables = (const void *)table->variables->data;
    for (uint32_t i = 0; i < table->variables->len; i++) {
        if (!variable_is_valid(table, &variables[i]) ||
            (i > 0 && variables[i].scope < variables[i - 1].scope))
            return error_fail(error, "variable %u is malformed", i);
    }
    return true;
}

const struct variable *variable_table_in_scope(const struct variable_table *table, uint32_t scope,
                                               size_t *count)
{
    const struct variable *variables = table ? (const void *)table->variables->data : NULL;
    uint32_t end = table ? FIRST_ABOVE(variables, table->variables->len, scope, scope) : 0;
    uint32_t first = scope ? FIRST_ABOVE(variables, end, scope, scope - 1) : 0;
    *count = end - first;
    return *count > 0 ? &variables[first] : NULL;
}

const struct variable *variable_table_result(const struct variable_table *table, uint32_t scope,
                                             struct model_position call)
{
    g_autofree char *name = g_strdup_printf(VARIABLE_RESULT_NAME, call.column);
    size_t count;
    const struct variable *variables = variable_table_in_scope(table, scope, &count);
    for (size_t i = 0; i < count; i++) {
        if (variables[i].kind == VARIABLE_RESULT && variables[i].line == call.line &&
            g_str_equal(variable_table_name(table, variables[i].name), name))
            return &variables[i];
    }
    return NULL;
}

const struct location *variable_table_passed(const struct variable_table *table, unsigned number,
                                             uint32_t address)
{
    g_autofree char *name = g_strdup_printf(VARIABLE_PASSED_NAME, number);
    size_t count;
    const struct variable *variables = variable_table_in_scope(table, MODEL_NONE, &count);
    for (size_t i = count; i-- > 0;) {
        if (variables[i].kind == VARIABLE_PASSED &&
            g_str_equal(variable_table_name(table, variables[i].name), name))
            return variable_location_at(table, &variables[i], address);
    }
    return NULL;
}

const struct location *variable_location_at(const struct variable_table *table,
                                            const struct variable *variable, uint32_t address)
{
    if (variable->location_count == 0)
        return NULL;
    const struct location *locations = variable_location(table, variable, 0);
    uint32_t index = FIRST_ABOVE(locations, variable->location_count, end, address);
    bool covers = index < variable->location_count && locations[index].start <= address;
    return covers ? &locations[index] : NULL;
}
