// The variables that a frame sees, and where each is now.
#include <string.h>

#include "common/bytes.h"
#include "common/opcode.h"
#include "host/value/expression.h"
#include "host/value/internal.h"
#include "host/value/storage.h"

struct value_context *value_context_create(const struct value_frame *frame)
{
    struct arena *arena = arena_create();
    struct value_context *context = ARENA_NEW(arena, struct value_context, 1);
    *context = (struct value_context){
        .arena = arena,
        .frame = *frame,
        .shapes = {.arena = arena, .table = frame->site.table},
        .has_target = true,
    };
    return context;
}

struct value_context *value_context_create_empty(void)
{
    return value_context_for_site(&(struct value_site){.scope = MODEL_NONE, .file = MODEL_NONE});
}

void value_context_destroy(struct value_context *context)
{
    if (context)
        arena_destroy(context->arena);
}

struct value_context *value_context_for_site(const struct value_site *site)
{
    struct value_context *context = value_context_create(&(struct value_frame){.site = *site});
    context->has_target = false;
    return context;
}

static const struct variable *variables_of(const struct value_context *context, uint32_t scope,
                                           size_t *count)
{
    return variable_table_in_scope(context->frame.site.table, scope, count);
}

static const struct variable *frame_variables(const struct value_context *context, size_t *count)
{
    *count = 0;
    uint32_t scope = context->frame.site.scope;
    return scope == MODEL_NONE ? NULL : variables_of(context, scope, count);
}

static const char *name_of(const struct value_context *context, const struct variable *variable)
{
    return variable_table_name(context->frame.site.table, variable->name);
}

static const struct location *location_of(const struct value_context *context,
                                          const struct variable *variable)
{
    return variable_location_at(context->frame.site.table, variable, context->frame.site.address);
}

// The constant `shop::money::LIMIT` may also be written `money::LIMIT` or `LIMIT`.
static bool path_ends_with(const char *path, const char *tail)
{
    size_t path_length = strlen(path), tail_length = strlen(tail);
    return g_str_has_suffix(path, tail) &&
           (path_length == tail_length || path[path_length - tail_length - 1] == ':');
}

// If several modules declare the name, it means that of the frame's own file, or else none.
static const struct variable *find_global(const struct value_context *context, const char *name)
{
    size_t count, matches = 0;
    const struct variable *globals = variables_of(context, MODEL_NONE, &count), *found = NULL;
    for (size_t i = 0; i < count; i++) {
        if (globals[i].kind == VARIABLE_STORAGE ||
            !path_ends_with(name_of(context, &globals[i]), name))
            continue;
        if (globals[i].file == MODEL_NONE && strcmp(name, CONTRACT_ID_NAME) == 0)
            continue;
        if (globals[i].file != MODEL_NONE && globals[i].file == context->frame.site.file)
            return &globals[i];
        found = &globals[i];
        matches++;
    }
    return matches == 1 ? found : NULL;
}

static const struct variable *find_parameter(const struct value_context *context, const char *name)
{
    size_t count = 0;
    const struct variable *variables =
        g_str_has_prefix(name, PARAMETER_PREFIX) ? frame_variables(context, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (variables[i].kind == VARIABLE_PARAMETER &&
            strcmp(name_of(context, &variables[i]), name + strlen(PARAMETER_PREFIX)) == 0)
            return &variables[i];
    }
    return NULL;
}

const struct variable *context_find(const struct value_context *context, const char *name,
                                    const struct location **location)
{
    size_t count;
    const struct variable *variables = frame_variables(context, &count), *declared = NULL;
    while (count-- > 0) {
        if (strcmp(name_of(context, &variables[count]), name) != 0)
            continue;
        declared = &variables[count];
        *location = location_of(context, declared);
        if (*location)
            return declared;
    }
    const struct variable *other = find_parameter(context, name) ?: find_global(context, name);
    *location = other ? location_of(context, other) : NULL;
    return other ? other : declared;
}

struct storage_home context_storage_home(const struct value_context *context)
{
    struct storage_home home = {.table = context->frame.site.table,
                                .hashing = context->frame.site.hashing};
    memcpy(home.contract, context->frame.contract, sizeof home.contract);
    return home;
}

const struct shape *context_find_type(struct value_context *context, const char *name)
{
    const struct variable_table *table = context->frame.site.table;
    const struct shape *builtin = shape_builtin(name);
    uint32_t found = MODEL_NONE;
    for (uint32_t i = 0; !builtin && table && i < table->types->len; i++) {
        const struct type *type = variable_table_type(table, i);
        if ((type->kind != TYPE_STRUCT && type->kind != TYPE_ENUM) ||
            strcmp(variable_table_name(table, type->name), name) != 0)
            continue;
        if (found != MODEL_NONE)
            return NULL;
        found = i;
    }
    return found == MODEL_NONE ? builtin : shape_of_type(&context->shapes, found);
}

static bool recall(const struct value_context *context, const struct variable *variable,
                   uint8_t *bytes)
{
    const struct value_target *target = &context->frame.target;
    return target->recall && target->recall(target->data, &context->frame, variable, bytes);
}

static bool read_named_piece(struct value_context *context, const struct location *place,
                             uint8_t *bytes)
{
    const char *name = variable_table_name(context->frame.site.table, (uint32_t)place->operand);
    struct value_frame outside = context->frame;
    outside.site.scope = MODEL_NONE;
    g_autoptr(value_context) globals = value_context_create(&outside);
    struct value *global = value_evaluate(globals, name, NULL);
    uint32_t size = place->end - place->start;
    return global && place->offset <= global->shape->size &&
           size <= global->shape->size - place->offset &&
           value_read(global, place->offset, size, bytes + place->start, NULL);
}

// Only its own bytes are from the past. What they point at is read now, as it may have changed.
static struct value *put_together(struct value_context *context, const struct shape *shape,
                                  const struct variable *variable, const struct location *location)
{
    uint8_t *bytes = arena_alloc(context->arena, shape->size + 1, 1);
    bool is_known = recall(context, variable, bytes);
    for (uint64_t i = 0; is_known && i < location->offset; i++) {
        struct location place = location_piece(context->frame.site.table, location, i).place;
        is_known = place.kind != LOCATION_NAMED || read_named_piece(context, &place, bytes);
    }
    return is_known
               ? value_create(context, shape,
                              (struct place){.kind = PLACE_HOST, .bytes = bytes, .in_frame = true})
               : value_unknown(context, shape, "optimized out");
}

static struct value *locate(struct value_context *context, const struct shape *shape,
                            const struct variable *variable, const struct location *location)
{
    const struct value_frame *frame = &context->frame;
    bool in_frame = variable->scope != MODEL_NONE;
    if (location->kind == LOCATION_CONSTANT)
        return value_from_word(context, shape, location->operand);
    if (location->kind == LOCATION_BYTES)
        return value_from_bytes(context, shape, frame->site.table->pool->data + location->operand);
    if (location->kind == LOCATION_PIECES)
        return put_together(context, shape, variable, location);
    uint8_t word[WORD_SIZE];
    bool is_lacking = value_frame_lacks_base(frame, location);
    if (location->kind == LOCATION_NONE || (is_lacking && !recall(context, variable, word)))
        return value_unknown(context, shape, "optimized out");
    const uint64_t *words = location_is_passed(location) ? frame->passed : frame->registers;
    uint64_t base = is_lacking ? load_be64(word) : words[location->base_register];
    if (location->kind == LOCATION_PASSED_WORD ||
        (location->kind == LOCATION_REGISTER && is_lacking))
        return value_from_word(context, shape, base);
    if (location->kind == LOCATION_REGISTER)
        return value_create(
            context, shape,
            (struct place){.kind = PLACE_REGISTER, .address = location->base_register});

    struct place place = {
        .kind = PLACE_MEMORY,
        .address = base + location->offset,
        .in_frame = in_frame,
    };
    struct value *value = value_create(context, shape, place);
    if (location->kind == LOCATION_INDIRECT) {
        g_autoptr(GError) error = NULL;
        uint64_t pointer;
        if (!value_read_word(value, 0, &pointer, &error))
            return value_unknown(context, shape, error->message);
        value->place.address = pointer + location->operand;
    }
    return value;
}

// Whether the variable's declaration comes before the frame's place. Lines are the better guide,
// since the compiler moves branches that fail to the end of a function.
static bool is_behind(const struct value_context *context, const struct variable *variable)
{
    const struct value_site *site = &context->frame.site;
    if (variable->scope == MODEL_NONE || variable->location_count == 0)
        return false;
    if (site->line && variable->line && variable->line != site->line)
        return variable->line < site->line;
    return variable_location(site->table, variable, 0)->start < site->address;
}

struct value *context_value_of(struct value_context *context, const struct variable *variable,
                               const struct location *location)
{
    if (variable->kind == VARIABLE_STORAGE)
        return storage_own_field(context, variable);
    const struct shape *shape = shape_of_type(&context->shapes, variable->type);
    const char *reason = is_behind(context, variable) ? "not in scope" : "not yet set";
    // These are in scope for the whole call, even when `finish` has gone past its last instruction.
    if (variable->kind == VARIABLE_PARAMETER || variable->kind == VARIABLE_RESULT)
        reason = "optimized out";
    struct value *value = location ? locate(context, shape, variable, location)
                                   : value_unknown(context, shape, reason);
    value->name = value->path = name_of(context, variable);
    if (variable->kind == VARIABLE_PARAMETER &&
        context_find(context, value->name, &location) != variable)
        value->path = arena_printf(context->arena, PARAMETER_PREFIX "%s", value->name);
    return value;
}

// A shadowed parameter is still listed, as it belongs to the call; a shadowed local is not.
static GPtrArray *list_frame(struct value_context *context, enum variable_kind kind)
{
    size_t count;
    const struct variable *variables = frame_variables(context, &count);
    GPtrArray *values = g_ptr_array_new();
    g_autoptr(GHashTable) innermost = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        if (location_of(context, &variables[i]))
            g_hash_table_insert(innermost, (void *)name_of(context, &variables[i]),
                                (void *)&variables[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct variable *variable = &variables[i];
        if (variable->kind == kind &&
            (kind == VARIABLE_PARAMETER ||
             g_hash_table_lookup(innermost, name_of(context, variable)) == variable))
            g_ptr_array_add(values,
                            context_value_of(context, variable, location_of(context, variable)));
    }
    return values;
}

static GPtrArray *list_globals(struct value_context *context, enum variable_kind kind,
                               bool only_of_file)
{
    size_t count;
    const struct variable *globals = variables_of(context, MODEL_NONE, &count);
    GPtrArray *values = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        uint32_t file = globals[i].file;
        if (globals[i].kind == kind &&
            (!only_of_file || (file != MODEL_NONE && file == context->frame.site.file)))
            g_ptr_array_add(
                values, context_value_of(context, &globals[i], location_of(context, &globals[i])));
    }
    return values;
}

struct value *const *value_list(struct value_context *context, enum value_group group,
                                size_t *count)
{
    static const enum variable_kind kinds[] = {
        [VALUE_PARAMETERS] = VARIABLE_PARAMETER, [VALUE_LOCALS] = VARIABLE_LOCAL,
        [VALUE_STORAGE] = VARIABLE_STORAGE,      [VALUE_CONFIGURABLES] = VARIABLE_CONFIGURABLE,
        [VALUE_CONSTANTS] = VARIABLE_CONSTANT,   [VALUE_FILE_CONSTANTS] = VARIABLE_CONSTANT,
    };
    GPtrArray *values = group == VALUE_PARAMETERS || group == VALUE_LOCALS
                            ? list_frame(context, kinds[group])
                            : list_globals(context, kinds[group], group == VALUE_FILE_CONSTANTS);
    arena_adopt(context->arena, values, (GDestroyNotify)g_ptr_array_unref);
    *count = values->len;
    return (struct value *const *)values->pdata;
}

struct value *value_returned(struct value_context *context, struct model_position call)
{
    const struct value_site *site = &context->frame.site;
    const struct variable *result = variable_table_result(site->table, site->scope, call);
    return context_value_of(context, result, location_of(context, result));
}

struct value *value_of_type(struct value_context *context, const char *name)
{
    const struct shape *shape = context_find_type(context, name);
    return shape ? value_unknown(context, shape, "a type") : NULL;
}

void context_collect_names(struct value_context *context, GPtrArray *names)
{
    size_t count;
    const struct variable *variables = frame_variables(context, &count);
    for (size_t i = 0; i < count; i++) {
        if (variables[i].kind != VARIABLE_RESULT && location_of(context, &variables[i]))
            g_ptr_array_add(names, (void *)name_of(context, &variables[i]));
    }
    if (context->frame.in_contract)
        g_ptr_array_add(names, CONTRACT_ID_NAME);
    const struct variable *globals = variables_of(context, MODEL_NONE, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = name_of(context, &globals[i]), *last = strrchr(name, ':');
        if (globals[i].kind == VARIABLE_PASSED)
            continue;
        if (globals[i].kind == VARIABLE_STORAGE)
            name = "storage";
        else if (last && find_global(context, last + 1) == &globals[i])
            name = last + 1;
        g_ptr_array_add(names, (void *)name);
    }
}
