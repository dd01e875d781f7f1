// A field has a slot that the object knows. A map's entry lies at the hash of its key and the map's
// id, and the elements of a list start at the hash of its id.
#include "host/value/slot_owner.h"

#include "common/bytes.h"
#include "host/value/encoding.h"
#include "host/value/storage.h"

enum {
    MAX_NESTING = 8,       // of collections in collections, and of structs around one
    MAX_FIELD_PARTS = 256, // of one field, that are searched for a collection
};

enum { LAST_WORD = WIDE_SIZE - WORD_SIZE };

// Two hashes never differ in their last word alone, and the slots that follow one do, but for a
// carry that all but never comes.
static guint hash_start(gconstpointer slot)
{
    return load_be32(slot);
}

static gboolean have_same_start(gconstpointer one, gconstpointer other)
{
    return memcmp(one, other, LAST_WORD) == 0;
}

GHashTable *slot_preimages_create(void)
{
    return g_hash_table_new_full(hash_start, have_same_start, g_free,
                                 (GDestroyNotify)g_bytes_unref);
}

// Whether `slot` is one of the `count` that start at `first`. A count fits a word, so they differ
// in their last word and at most by a carry.
static bool is_among(const struct b256 *slot, const uint8_t *first, uint64_t count)
{
    uint64_t distance = load_be64(slot->bytes + LAST_WORD) - load_be64(first + LAST_WORD);
    struct b256 there;
    storage_slot_after(first, distance, there.bytes);
    return distance < count && b256_equal(&there, slot);
}

static uint64_t slots_taken(const struct shape *shape)
{
    return (shape->size + WIDE_SIZE - 1) / WIDE_SIZE;
}

// The part of a field that has the slot: the field itself, or a collection in it.
static struct value *find_in_field(struct value *part, const struct b256 *slot, unsigned *budget)
{
    const struct shape *shape = part->shape;
    if (part->place.kind != PLACE_STORAGE || *budget == 0)
        return NULL;
    --*budget;
    const uint8_t *id = part->place.storage->field_id;
    if (shape->size == 0 && is_among(slot, id, 1))
        return part;
    if (shape->size == 0 && shape_has_elements(shape) &&
        is_among(slot, b256_sha256(id, WIDE_SIZE).bytes, UINT32_MAX))
        return part;
    struct value *found = NULL;
    for (uint32_t i = 0; !found && shape->kind == TYPE_STRUCT && i < shape->member_count; i++) {
        if (shape->members[i].shape->kind == TYPE_STRUCT)
            found = find_in_field(value_member(part, &shape->members[i]), slot, budget);
    }
    return found;
}

static struct slot_owner *find_field(struct value_context *context, const struct b256 *slot)
{
    size_t count;
    struct value *const *fields = value_list(context, VALUE_STORAGE, &count);
    for (size_t i = 0; i < count && value_is_known(fields[i]); i++) {
        struct value *field = fields[i];
        struct value *found = is_among(slot, field->place.storage->slot, slots_taken(field->shape))
                                  ? field
                                  : find_in_field(field, slot, &(unsigned){MAX_FIELD_PARTS});
        if (found) {
            struct slot_owner owner = {.field = found->path, .value = found};
            return arena_copy(context->arena, &owner, sizeof owner);
        }
    }
    return NULL;
}

static void add_key(struct slot_owner *owner, struct value *key)
{
    struct value **keys = ARENA_NEW(key->context->arena, struct value *, owner->key_count + 1);
    for (size_t i = 0; i < owner->key_count; i++)
        keys[i] = owner->keys[i];
    keys[owner->key_count++] = key;
    owner->keys = keys;
}

// Steps from a collection to its entry at `first`, whose key was hashed as these bytes.
static void enter(struct slot_owner *owner, const struct b256 *first, const uint8_t *key,
                  size_t size)
{
    struct value_context *context = owner->value->context;
    const struct shape *shape = owner->value->shape;
    bool is_map = shape->role == ROLE_STORAGE_MAP, is_vec = shape->role == ROLE_STORAGE_VEC;
    add_key(owner, is_map ? storage_map_key(owner->value, key, size)
                          : value_decode_or_bytes(context, is_vec ? &shape_u64 : NULL, key, size));
    owner->value = is_map || is_vec
                       ? value_at_slot(context, shape->element, &owner->value->place.storage->home,
                                       first->bytes)
                       : value_of_unknown_type(context, "part of a custom storage collection");
}

// The owner whose first slot, or whose id, is the result of a hash.
static struct slot_owner *find_hashed(struct value_context *context, GHashTable *preimages,
                                      const struct b256 *first, unsigned nesting)
{
    void *hash, *preimage;
    if (!g_hash_table_lookup_extended(preimages, first, &hash, &preimage) ||
        !b256_equal(hash, first))
        return NULL;
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(preimage, &size);
    if (size < WIDE_SIZE || nesting == MAX_NESTING)
        return NULL;
    size_t key_size = size - WIDE_SIZE;
    struct b256 id = b256_load(bytes + key_size);
    struct slot_owner *owner =
        find_hashed(context, preimages, &id, nesting + 1) ?: find_field(context, &id);
    if (owner && key_size > 0)
        enter(owner, first, bytes, key_size);
    return owner;
}

struct slot_owner *slot_owner_find(struct value_context *context, GHashTable *preimages,
                                   const struct b256 *slot)
{
    struct slot_owner *owner =
        find_hashed(context, preimages, slot, 0) ?: find_field(context, slot);
    void *first;
    if (owner || !g_hash_table_lookup_extended(preimages, slot, &first, NULL))
        return owner;
    owner = find_hashed(context, preimages, first, 0);
    const struct shape *shape = owner ? owner->value->shape : NULL;
    return shape && is_among(slot, first, shape->size ? slots_taken(shape) : UINT32_MAX) ? owner
                                                                                         : NULL;
}

bool slot_owner_is_long_vector(const struct slot_owner *owner)
{
    struct elements elements;
    return value_is_known(owner->value) && owner->value->shape->role == ROLE_STORAGE_VEC &&
           storage_elements(owner->value, &elements, NULL) &&
           elements.count >= SLOT_OWNER_MAX_ELEMENTS;
}

struct slot_owner *slot_owner_part(const struct slot_owner *vector, const struct b256 *slot,
                                   unsigned word)
{
    struct value_context *context = vector->value->context;
    const struct storage_place *place = vector->value->place.storage;
    struct slot_owner *part = arena_copy(context->arena, vector, sizeof *vector);
    if (is_among(slot, place->field_id, 1)) {
        part->is_length = true;
        part->value = value_at_slot(context, &shape_u64, &place->home, place->field_id);
        return word == 0 ? part : NULL;
    }
    struct elements elements;
    struct b256 first = b256_sha256(place->field_id, WIDE_SIZE);
    if (!storage_elements(vector->value, &elements, NULL) || elements.stride == 0 ||
        !is_among(slot, first.bytes, UINT32_MAX))
        return NULL;
    uint64_t distance = load_be64(slot->bytes + LAST_WORD) - load_be64(first.bytes + LAST_WORD);
    uint64_t index = (distance * WIDE_SIZE + (uint64_t)word * WORD_SIZE) / elements.stride;
    uint8_t key[WORD_SIZE];
    store_be64(key, index);
    add_key(part, value_decode_or_bytes(context, &shape_u64, key, sizeof key));
    part->is_next = index == elements.count;
    elements.kept = index + 1; // an element is written before the length counts it
    part->value = value_element(vector->value, &elements, index);
    return part;
}

struct slot_owner *slot_owner_copy(struct value_context *keeper, const struct slot_owner *owner)
{
    struct slot_owner copy = {
        .field = arena_strdup(keeper->arena, owner->field),
        .keys = ARENA_NEW(keeper->arena, struct value *, owner->key_count),
        .key_count = owner->key_count,
        .is_length = owner->is_length,
        .is_next = owner->is_next,
        .value = value_copy_start(keeper, owner->value, SLOT_OWNER_MAX_ELEMENTS),
    };
    for (size_t i = 0; i < owner->key_count; i++)
        copy.keys[i] = value_copy(keeper, owner->keys[i]);
    return arena_copy(keeper->arena, &copy, sizeof copy);
}

void slot_owner_format(const struct slot_owner *owner, const struct value_style *style,
                       GString *out)
{
    g_string_append(out, owner->field);
    for (size_t i = 0; i < owner->key_count; i++) {
        value_format(owner->keys[i], style, g_string_append_c(out, '['));
        g_string_append_c(out, ']');
    }
    if (owner->is_length)
        g_string_append(out, ".len()");
}
