#include "host/value/storage.h"

#include "common/bytes.h"
#include "common/tx/b256.h"
#include "host/value/encoding.h"

enum { SLOT_SIZE = 32 };

static void hash(const void *first, size_t first_size, const void *second, size_t second_size,
                 uint8_t *digest)
{
    memcpy(digest, b256_sha256_pair(first, first_size, second, second_size).bytes, SLOT_SIZE);
}

void storage_slot_after(const uint8_t *first, uint64_t index, uint8_t *key)
{
    for (int at = SLOT_SIZE - WORD_SIZE; at >= 0; at -= WORD_SIZE) {
        uint64_t word = load_be64(first + at) + index;
        index = word < index;
        store_be64(key + at, word);
    }
}

static struct storage_place *own_place(struct value *value)
{
    struct storage_place *place =
        arena_copy(value->context->arena, value->place.storage, sizeof *place);
    value->place.storage = place;
    return place;
}

struct value *value_at_slot(struct value_context *context, const struct shape *shape,
                            const struct storage_home *home, const uint8_t *slot)
{
    struct storage_place *place = ARENA_NEW(context->arena, struct storage_place, 1);
    place->home = *home;
    memcpy(place->slot, slot, SLOT_SIZE);
    memcpy(place->field_id, slot, SLOT_SIZE);
    return value_create(context, shape, (struct place){.kind = PLACE_STORAGE, .storage = place});
}

static void name_field(struct storage_place *place, const char *path)
{
    place->field = path;
    library_field_id(place->home.hashing, path, place->field_id);
}

struct value *storage_field(struct value_context *context, const struct storage_home *home,
                            const struct variable *field)
{
    const struct variable_table *table = home->table;
    struct shape_cache foreign = {.arena = context->arena, .table = table};
    const struct shape *shape =
        shape_of_type(table == context->shapes.table ? &context->shapes : &foreign, field->type);
    struct value *value = value_at_slot(context, shape, home, table->pool->data + field->key);
    value->name = variable_table_name(table, field->name);
    value->path = arena_adopt(context->arena, library_field_path(value->name), g_free);
    name_field(own_place(value), value->path);
    return value;
}

struct value *storage_own_field(struct value_context *context, const struct variable *field)
{
    struct storage_home home = context_storage_home(context);
    struct value *value = storage_field(context, &home, field);
    if (context->has_target && !context->frame.in_contract)
        value->place = (struct place){.reason = "not in the contract"};
    return value;
}

void storage_enter_field(struct value *member, const char *name)
{
    struct storage_place *place = own_place(member);
    struct value_context *context = member->context;
    if (place->field)
        name_field(place, arena_printf(context->arena, "%s.%s", place->field, name));
}

void storage_enter_element(struct value *element, uint64_t index)
{
    struct storage_place *place = own_place(element);
    uint8_t word[WORD_SIZE];
    store_be64(word, index);
    hash(word, sizeof word, place->slot, SLOT_SIZE, place->field_id);
}

struct value *storage_follow_key(struct value *key)
{
    struct value_context *context = key->context;
    g_autoptr(GError) error = NULL;
    uint8_t bytes[STORAGE_KEY_SIZE];
    if (!value_read(key, 0, sizeof bytes, bytes, &error))
        return value_unknown(context, key->shape->element, error->message);
    if (!context->frame.in_contract)
        return value_unknown(context, key->shape->element, "not in the contract");
    struct storage_home home = context_storage_home(context);
    struct value *value = value_at_slot(context, key->shape->element, &home, bytes);
    value->place.address = load_be64(bytes + STORAGE_KEY_WORD_OFFSET) * WORD_SIZE;
    memcpy(own_place(value)->field_id, bytes + STORAGE_KEY_FIELD_ID_OFFSET, SLOT_SIZE);
    return value;
}

struct value *storage_map_entry(struct value *map, struct value *key)
{
    if (map->place.kind != PLACE_STORAGE)
        return value_unknown(map->context, map->shape->element,
                             map->place.reason ? map->place.reason : "not in storage");
    const struct storage_place *place = map->place.storage;
    struct key_hashing hashing = place->home.hashing;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    bool is_guessed = place->is_guessed;
    if (!hashing.no_domains)
        g_byte_array_append(bytes, &(uint8_t){STORAGE_MAP_DOMAIN}, 1);
    if (!value_encode_for_hash(key, hashing.style, bytes, &is_guessed, &error))
        return value_unknown(map->context, map->shape->element, error->message);
    g_byte_array_append(bytes, place->field_id, SLOT_SIZE);

    uint8_t slot[SLOT_SIZE];
    hash(bytes->data, bytes->len, "", 0, slot);
    struct value *entry = value_at_slot(map->context, map->shape->element, &place->home, slot);
    own_place(entry)->is_guessed = is_guessed;
    return entry;
}

struct value *storage_map_key(struct value *map, const uint8_t *hashed, size_t size)
{
    struct key_hashing hashing = map->place.storage->home.hashing;
    size_t skipped = !hashing.no_domains && size > 0 && hashed[0] == STORAGE_MAP_DOMAIN;
    return value_decode_hashed(map->context, map->shape->key, hashing.style, hashed + skipped,
                               size - skipped)
               ?: value_decode_or_bytes(map->context, NULL, hashed + skipped, size - skipped);
}

struct touched_entry storage_touched_entry(struct value *map, size_t index)
{
    GBytes *hashed = map->entries->hashed[index];
    const struct storage_place *place = map->place.storage;
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(hashed, &size);
    uint8_t slot[SLOT_SIZE];
    hash(bytes, size, place->field_id, SLOT_SIZE, slot);
    struct touched_entry entry = {
        storage_map_key(map, bytes, size),
        value_at_slot(map->context, map->shape->element, &place->home, slot)};
    g_autofree char *key = value_text(entry.key, NULL);
    entry.value->name = arena_printf(map->context->arena, "[%s]", key);
    entry.value->path = arena_printf(map->context->arena, "%s[%s]", map->path, key);
    return entry;
}

struct touched_entries storage_map_entries(struct value *map)
{
    const struct value_frame *frame = &map->context->frame;
    if (map->place.kind != PLACE_STORAGE || !frame->target.surroundings || map->context->inputs)
        return (struct touched_entries){0};
    if (map->entries)
        return *map->entries;
    const struct storage_place *place = map->place.storage;
    GPtrArray *hashed = arena_pointer_array(map->context->arena);
    g_ptr_array_set_free_func(hashed, (GDestroyNotify)g_bytes_unref);
    bool is_partial = !frame->target.surroundings->list_hashed(
        frame->target.data, place->home.contract, place->field_id, hashed);
    struct touched_entries entries = {(GBytes **)hashed->pdata, hashed->len, is_partial};
    map->entries = arena_copy(map->context->arena, &entries, sizeof entries);
    return *map->entries;
}

// Sets `*content` to NULL for a slot that is not set.
static bool read_slot(struct value *value, uint64_t index, GBytes **content, GError **error)
{
    const struct value_target *target = &value->context->frame.target;
    const struct storage_place *place = value->place.storage;
    uint8_t key[SLOT_SIZE];
    storage_slot_after(place->slot, index, key);
    context_note_slot(value->context, place->home.contract, key);
    return target->read_slot(target->data, place->home.contract, key, content, error);
}

// With the compiler's dynamic storage a value has one slot of its own size.
static bool is_dynamic(GBytes *first_slot)
{
    return first_slot && g_bytes_get_size(first_slot) != SLOT_SIZE;
}

static bool fail_unset(const struct value *value, GError **error)
{
    if (value->place.storage->is_guessed)
        g_set_error_literal(error, value_unknown_domain(), VALUE_UNAVAILABLE,
                            "unset, or the key's Hash does not take its fields in order");
    else
        g_set_error_literal(error, value_unknown_domain(), VALUE_UNSET, "unset");
    return false;
}

bool storage_elements(struct value *collection, struct elements *elements, GError **error)
{
    struct value_context *context = collection->context;
    const struct storage_place *place = collection->place.storage;
    const struct shape *element = collection->shape->element;

    // The length is in the slot of the field id, and the elements start at the hash of that.
    struct value *length = value_at_slot(context, &shape_u64, &place->home, place->field_id);
    g_autoptr(GBytes) header = NULL;
    if (!context->has_target)
        return error_fail(error, "not running");
    if (!read_slot(length, 0, &header, error))
        return false;
    if (is_dynamic(header))
        return error_fail(error, "collections in dynamic storage are not supported");
    if (!header && place->is_guessed)
        return fail_unset(collection, error);

    uint8_t slot[SLOT_SIZE];
    hash(place->field_id, SLOT_SIZE, "", 0, slot);
    bool is_vec = collection->shape->role == ROLE_STORAGE_VEC;
    *elements = (struct elements){
        .first = value_at_slot(context, element, &place->home, slot),
        .count = header ? load_be64(g_bytes_get_data(header, NULL)) : 0,
        .stride = is_vec ? padded_to_words(element->size) : 1,
    };
    elements->kept = elements->count;
    return true;
}

bool storage_read(struct value *value, uint64_t offset, size_t size, uint8_t *bytes, GError **error)
{
    g_autoptr(GBytes) first = NULL;
    if (!read_slot(value, 0, &first, error))
        return false;
    uint64_t at = value->place.address + offset;
    if (is_dynamic(first)) {
        size_t stored;
        const uint8_t *content = g_bytes_get_data(first, &stored);
        if (at > stored || size > stored - at)
            return error_fail(error, "past the end of its slot");
        memcpy(bytes, content + at, size);
        return true;
    }
    while (size > 0) {
        g_autoptr(GBytes) slot = NULL;
        if (at < SLOT_SIZE)
            slot = g_steal_pointer(&first);
        else if (!read_slot(value, at / SLOT_SIZE, &slot, error))
            return false;
        if (!slot || is_dynamic(slot))
            return fail_unset(value, error);
        size_t part = MIN(size, SLOT_SIZE - at % SLOT_SIZE);
        memcpy(bytes, (const uint8_t *)g_bytes_get_data(slot, NULL) + at % SLOT_SIZE, part);
        bytes += part;
        at += part;
        size -= part;
    }
    return true;
}

// Changes `size` bytes at `offset` in one slot, which is first filled with zeros if it is not set.
static bool patch_slot(struct value *value, uint64_t index, uint64_t offset, const uint8_t *bytes,
                       size_t size, GError **error)
{
    g_autoptr(GBytes) old = NULL;
    if (!read_slot(value, index, &old, error))
        return false;
    if (!old && value->place.storage->is_guessed)
        return error_fail(
            error,
            "cannot add this entry: its key type has its own Hash, so its slot is not certain");
    size_t slot_size = old ? g_bytes_get_size(old) : SLOT_SIZE;
    if (offset > slot_size || size > slot_size - offset)
        return error_fail(error, "the value lies past the end of its slot");
    uint8_t *content =
        old ? g_memdup2(g_bytes_get_data(old, NULL), slot_size) : g_malloc0(slot_size);
    memcpy(content + offset, bytes, size);
    g_autoptr(GBytes) patched = g_bytes_new_take(content, slot_size);

    const struct value_target *target = &value->context->frame.target;
    uint8_t key[SLOT_SIZE];
    storage_slot_after(value->place.storage->slot, index, key);
    return target->write_slot(target->data, value->place.storage->home.contract, key, patched,
                              error);
}

bool storage_write(struct value *value, const uint8_t *bytes, GError **error)
{
    g_autoptr(GBytes) first = NULL;
    if (!read_slot(value, 0, &first, error))
        return error_prefix(error, "the slot must be read before a part of it can be changed: ");
    uint64_t at = value->place.address;
    size_t size = value->shape->size;
    if (is_dynamic(first))
        return patch_slot(value, 0, at, bytes, size, error);
    while (size > 0) {
        size_t part = MIN(size, SLOT_SIZE - at % SLOT_SIZE);
        if (!patch_slot(value, at / SLOT_SIZE, at % SLOT_SIZE, bytes, part, error))
            return false;
        bytes += part;
        at += part;
        size -= part;
    }
    return true;
}
