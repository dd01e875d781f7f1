// Making values, and reading and writing their bytes wherever they are.
#include "common/bytes.h"
#include "common/opcode.h"
#include "host/value/internal.h"
#include "host/value/storage.h"

GQuark value_unknown_domain(void)
{
    return g_quark_from_static_string("fueldbg-value-unknown");
}

struct value *value_create(struct value_context *context, const struct shape *shape,
                           struct place place)
{
    struct value *value = ARENA_NEW(context->arena, struct value, 1);
    *value = (struct value){context, shape, place, .name = "", .path = ""};
    return value;
}

struct value *value_unknown(struct value_context *context, const struct shape *shape,
                            const char *reason)
{
    return value_create(context, shape,
                        (struct place){.reason = arena_strdup(context->arena, reason)});
}

struct value *value_of_unknown_type(struct value_context *context, const char *reason)
{
    static const struct shape unknown_type = {.kind = TYPE_OPAQUE, .name = "?"};
    return value_unknown(context, &unknown_type, reason);
}

struct value *value_in_memory(struct value_context *context, const struct shape *shape,
                              uint64_t address)
{
    return value_create(context, shape, (struct place){.kind = PLACE_MEMORY, .address = address});
}

struct value *value_blank(struct value_context *context, const struct shape *shape)
{
    const uint8_t *zeros = arena_alloc(context->arena, shape->size + 1, 1);
    return value_create(context, shape, (struct place){.kind = PLACE_HOST, .bytes = zeros});
}

struct value *value_from_bytes(struct value_context *context, const struct shape *shape,
                               const void *bytes)
{
    const uint8_t *copy = arena_copy(context->arena, bytes, shape->size);
    return value_create(context, shape, (struct place){.kind = PLACE_HOST, .bytes = copy});
}

struct value *value_from_word(struct value_context *context, const struct shape *shape,
                              uint64_t word)
{
    uint8_t bytes[WIDE_SIZE] = {0};
    store_be64(bytes + WIDE_SIZE - WORD_SIZE, word);
    return value_from_bytes(context, shape, bytes + WIDE_SIZE - shape->size);
}

static struct value *value_from_tree(struct value_context *context, const struct shape *shape,
                                     struct value_tree tree)
{
    struct value_tree *copy = arena_copy(context->arena, &tree, sizeof tree);
    return value_create(context, shape, (struct place){.kind = PLACE_TREE, .tree = copy});
}

struct value *value_from_parts(struct value_context *context, const struct shape *shape,
                               uint64_t count)
{
    struct value **parts = ARENA_NEW(context->arena, struct value *, count);
    return value_from_tree(context, shape, (struct value_tree){count, count, .parts = parts});
}

struct value *value_from_packed(struct value_context *context, const struct shape *shape,
                                const void *bytes, uint64_t count)
{
    const uint8_t *copy = arena_copy(context->arena, bytes, count * shape_element(shape)->size);
    return value_from_tree(context, shape, (struct value_tree){count, count, .packed = copy});
}

struct value *value_from_variant(const struct shape *shape, const struct shape_member *variant,
                                 struct value *payload)
{
    struct value *value = value_from_parts(payload->context, shape, 1);
    value->place.tree->count = (uint64_t)(variant - shape->members);
    value->place.tree->parts[0] = payload;
    return value;
}

bool value_is_computed(const struct value *value)
{
    return value->place.kind == PLACE_HOST || value->place.kind == PLACE_TREE;
}

struct value *value_load(struct value *value, GError **error)
{
    if (value_is_computed(value))
        return value;
    struct value *loaded = value_blank(value->context, value->shape);
    return value_read(value, 0, value->shape->size, (uint8_t *)loaded->place.bytes, error) ? loaded
                                                                                           : NULL;
}

struct value *value_part(struct value *whole, const struct shape *shape, uint64_t offset)
{
    struct place place = whole->place;
    if (place.kind == PLACE_TREE ||
        (place.kind == PLACE_REGISTER && shape->size != whole->shape->size)) {
        g_autofree uint8_t *bytes = g_malloc0(shape->size + 1);
        g_autoptr(GError) error = NULL;
        return value_read(whole, offset, shape->size, bytes, &error)
                   ? value_from_bytes(whole->context, shape, bytes)
                   : value_unknown(whole->context, shape, error->message);
    }
    if (place.kind == PLACE_HOST)
        place.bytes += offset;
    else if (place.kind != PLACE_REGISTER)
        place.address += offset;
    return value_create(whole->context, shape, place);
}

static bool read_memory(struct value *value, uint64_t offset, size_t size, uint8_t *bytes,
                        GError **error)
{
    const struct value_target *target = &value->context->frame.target;
    uint64_t address = value->place.address + offset;
    if (address > FUEL_MEMORY_SIZE || size > FUEL_MEMORY_SIZE - address)
        return error_fail(error, "no memory at 0x%" G_GINT64_MODIFIER "x", address);
    context_note_memory(value->context, address, size);
    return target->read_memory(target->data, address, size, bytes, error);
}

static bool lay_out_part(struct value *part, uint8_t *bytes, GError **error)
{
    return value_read(part, 0, part->shape->size, bytes, error);
}

// Writes a tree over zeroed bytes, as the program would have it in memory.
static bool lay_out(struct value *value, uint8_t *bytes, GError **error)
{
    const struct shape *shape = value->shape;
    const struct value_tree *tree = value->place.tree;
    if (shape->kind == TYPE_ENUM) {
        store_be64(bytes, tree->count);
        return lay_out_part(tree->parts[0], bytes + shape->members[tree->count].offset, error);
    }
    if (shape_has_fixed_length(shape) && tree->kept == tree->count) {
        uint64_t stride = shape_element(shape)->size;
        if (tree->packed)
            memcpy(bytes, tree->packed, tree->count * stride);
        for (uint64_t i = 0; tree->parts && i < tree->count; i++) {
            if (!lay_out_part(tree->parts[i], bytes + i * stride, error))
                return false;
        }
        return true;
    }
    if (shape_has_elements(shape) || shape->kind == TYPE_REFERENCE)
        return error_fail(error, "a new %s, which would need memory of its own", shape->name);
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (!lay_out_part(tree->parts[i], bytes + shape->members[i].offset, error))
            return false;
    }
    return true;
}

static bool read_place(struct value *value, uint64_t offset, size_t size, uint8_t *bytes,
                       GError **error)
{
    const struct place *place = &value->place;
    if (place->kind == PLACE_UNKNOWN)
        return error_fail(error, "%s", place->reason);
    if (size == 0)
        return true;
    if (place->kind == PLACE_HOST) {
        memcpy(bytes, place->bytes + offset, size);
        return true;
    }
    if (place->kind == PLACE_TREE) {
        g_autofree uint8_t *whole = g_malloc0(value->shape->size);
        if (!lay_out(value, whole, error))
            return false;
        memcpy(bytes, whole + offset, size);
        return true;
    }
    if (!value->context->has_target)
        return error_fail(error, "not running");
    if (place->kind == PLACE_REGISTER) {
        uint8_t word[WORD_SIZE];
        store_be64(word, value->context->frame.registers[place->address]);
        memcpy(bytes, word + WORD_SIZE - value->shape->size + offset, size);
        return true;
    }
    return place->kind == PLACE_MEMORY ? read_memory(value, offset, size, bytes, error)
                                       : storage_read(value, offset, size, bytes, error);
}

bool value_read(struct value *value, uint64_t offset, size_t size, uint8_t *bytes, GError **error)
{
    if (read_place(value, offset, size, bytes, error))
        return true;
    if (error && *error && (*error)->domain != value_unknown_domain()) {
        (*error)->domain = value_unknown_domain();
        (*error)->code = VALUE_UNAVAILABLE;
    }
    return false;
}

bool value_read_word(struct value *value, uint64_t offset, uint64_t *word, GError **error)
{
    uint8_t bytes[WORD_SIZE];
    if (!value_read(value, offset, sizeof bytes, bytes, error))
        return false;
    *word = load_be64(bytes);
    return true;
}

bool value_check_readable(struct value *value, GError **error)
{
    uint8_t first;
    return value_is_computed(value) ||
           value_read(value, 0, MIN(value->shape->size, 1), &first, error);
}

// Says why a value has no place that can be written or watched.
static bool fail_no_place(const struct value *value, const char *verb, GError **error)
{
    const struct place *place = &value->place;
    if (place->kind == PLACE_UNKNOWN)
        return error_fail(error, "cannot %s `%s`: it is <%s>", verb, value->path, place->reason);
    if (place->kind == PLACE_REGISTER)
        return error_fail(error, "cannot %s `%s`: it is in a register", verb, value->path);
    if (place->in_frame)
        return error_fail(error, "cannot %s `%s`: the program no longer keeps it in one place",
                          verb, value->path);
    return error_fail(error, "cannot %s `%s`: it is a constant or a computed value", verb,
                      value->path);
}

bool value_write(struct value *value, const uint8_t *bytes, GError **error)
{
    struct value_frame *frame = &value->context->frame;
    const struct place *place = &value->place;
    uint32_t size = value->shape->size;
    if (!value_is_assignable(value))
        return fail_no_place(value, "change", error);
    if (place->kind == PLACE_STORAGE)
        return storage_write(value, bytes, error);
    if (place->kind == PLACE_MEMORY)
        return frame->target.write_memory(frame->target.data, place->address, size, bytes, error);
    uint64_t word = cursor_be(&(struct cursor){.data = bytes, .size = size}, size);
    if (!frame->target.write_register(frame->target.data, (unsigned)place->address, word, error))
        return false;
    frame->registers[place->address] = word;
    return true;
}

const char *value_name(const struct value *value)
{
    return value->name;
}

const char *value_path(const struct value *value)
{
    return value->path;
}

const char *value_type_name(const struct value *value)
{
    return value->shape->name;
}

const char *value_error_message(struct value *value)
{
    const struct shape_member *variant;
    return value->shape->kind == TYPE_ENUM && value_variant(value, &variant, NULL)
               ? variant->error_message
               : NULL;
}

bool value_is_known(const struct value *value)
{
    return value->place.kind != PLACE_UNKNOWN;
}

bool value_is_assignable(const struct value *value)
{
    return value_is_known(value) && !value_is_computed(value);
}

bool value_address(const struct value *value, uint64_t *address)
{
    if (value->place.kind == PLACE_MEMORY)
        *address = value->place.address;
    return value->place.kind == PLACE_MEMORY;
}

static bool storage_extent(const struct value *value, struct value_extent *extent, GError **error)
{
    const struct storage_place *place = value->place.storage;
    if (value->shape->role == ROLE_STORAGE_MAP)
        return error_fail(error, "cannot watch a whole map: watch an entry, as in `%s[KEY]`",
                          value->path);
    // A collection's own slot holds its length.
    bool is_collection = value->shape->size == 0;
    uint64_t start = is_collection ? 0 : value->place.address;
    uint64_t size = is_collection ? WORD_SIZE : value->shape->size;
    *extent = (struct value_extent){
        .in_storage = true,
        .address = start % WIDE_SIZE,
        .size = size,
        .slot_count = (uint32_t)((start % WIDE_SIZE + size + WIDE_SIZE - 1) / WIDE_SIZE),
    };
    memcpy(extent->contract, place->home.contract, VALUE_ID_SIZE);
    storage_slot_after(is_collection ? place->field_id : place->slot, start / WIDE_SIZE,
                       extent->first_slot);
    return true;
}

bool value_extent(struct value *value, struct value_extent *extent, GError **error)
{
    if (value->place.kind == PLACE_STORAGE)
        return storage_extent(value, extent, error);
    if (value->place.kind != PLACE_MEMORY)
        return fail_no_place(value, "watch", error);
    if (value->shape->size == 0)
        return error_fail(error, "cannot watch `%s`: it takes no memory", value->path);
    *extent = (struct value_extent){
        .address = value->place.address,
        .size = value->shape->size,
        .in_frame = value->place.in_frame,
    };
    return true;
}
