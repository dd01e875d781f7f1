#include "host/calls/slot_name.h"

#include "common/literal.h"
#include "common/opcode.h"
#include "common/text.h"
#include "host/value/expression.h"
#include "host/value/storage.h"

enum { MAX_NESTING = 4, MAX_VALUE_SLOTS = 64 };

static void decrement(struct b256 *slot)
{
    for (size_t i = WIDE_SIZE; i-- > 0 && slot->bytes[i]-- == 0;) {
    }
}

// The field at `path` if it has that id, or else a member of it that has.
static char *find_id(const struct slot_namer *namer, const char *path, uint32_t type_index,
                     const struct b256 *wanted, unsigned nesting)
{
    const struct type *type = variable_table_type(namer->table, type_index);
    // Collections keep nothing in the field's own slots, so their types have no size.
    if (type->size == 0) {
        struct b256 id;
        library_field_id(namer->hashing, path, id.bytes);
        if (b256_equal(&id, wanted))
            return g_strdup(path);
    }
    if (type->kind != TYPE_STRUCT || nesting == MAX_NESTING)
        return NULL;
    char *found = NULL;
    for (uint32_t i = 0; !found && i < type->member_count; i++) {
        const struct type_member *member = type_member_at(namer->table, type, i);
        g_autofree char *inner =
            g_strconcat(path, ".", variable_table_name(namer->table, member->name), NULL);
        found = find_id(namer, inner, member->type, wanted, nesting + 1);
    }
    return found;
}

// The field that starts at `first` and reaches `distance` slots further, or whose id `first` is.
static char *name_field(const struct slot_namer *namer, const struct b256 *first, unsigned distance)
{
    size_t count = 0;
    const struct variable *variables = variable_table_in_scope(namer->table, MODEL_NONE, &count);
    for (const struct variable *field = variables; field < variables + count; field++) {
        if (field->kind != VARIABLE_STORAGE)
            continue;
        const char *name = variable_table_name(namer->table, field->name);
        if (memcmp(namer->table->pool->data + field->key, first, WIDE_SIZE) == 0 &&
            (distance == 0 ||
             distance * WIDE_SIZE < variable_table_type(namer->table, field->type)->size))
            return library_field_path(name);
        if (distance > 0)
            continue;
        g_autofree char *path = library_field_path(name);
        char *collection = find_id(namer, path, field->type, first, 0);
        if (collection)
            return collection;
    }
    return NULL;
}

static void append_key(GString *out, const uint8_t *key, size_t size)
{
    bool is_identity = size == 1 + WIDE_SIZE && key[0] <= 1;
    if (is_identity) {
        g_string_append(out, key[0] ? "Identity::ContractId(ContractId(0x"
                                    : "Identity::Address(Address(0x");
        text_append_hex(out, key + 1, WIDE_SIZE);
        g_string_append(out, "))");
    } else if (size <= sizeof(uint64_t)) {
        literal_append_decimal(out, key, size);
    } else {
        text_append_hex(g_string_append(out, "0x"), key, size);
    }
}

// The key's type is guessed from its size, and shown as bytes unless the map takes the guess.
static char *name_entry(const struct slot_namer *namer, const char *map, const uint8_t *key,
                        size_t size)
{
    g_autoptr(GString) guess = g_string_new(NULL);
    append_key(guess, key, size);
    g_autofree char *name = g_strdup_printf("%s[%s]", map, guess->str);
    if (value_evaluate(namer->values, name, NULL))
        return g_steal_pointer(&name);
    g_autofree char *digits = text_hex(key, size);
    return g_strdup_printf("%s[0x%s]", map, digits);
}

// A map's entry lies at the hash of its key and the map's id, in newer standard libraries after
// STORAGE_MAP_DOMAIN. The elements of a vector or string lie at the hash of its id.
static char *name_start(const struct slot_namer *namer, const struct b256 *first, unsigned distance,
                        unsigned nesting)
{
    GBytes *preimage = g_hash_table_lookup(namer->preimages, first);
    if (!preimage || nesting == MAX_NESTING)
        return name_field(namer, first, distance);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(preimage, &size);
    size_t key_size = size - WIDE_SIZE;
    struct b256 owner = b256_load(bytes + key_size);
    g_autofree char *container = name_start(namer, &owner, 0, nesting + 1);
    if (!container || key_size == 0)
        return g_steal_pointer(&container);
    size_t skipped = !namer->hashing.no_domains && key_size > 1 && bytes[0] == STORAGE_MAP_DOMAIN;
    return name_entry(namer, container, bytes + skipped, key_size - skipped);
}

char *slot_name(const struct slot_namer *namer, const struct b256 *slot)
{
    struct b256 first = *slot;
    for (unsigned distance = 0; distance < MAX_VALUE_SLOTS; distance++, decrement(&first)) {
        char *name = name_start(namer, &first, distance, 0);
        if (name)
            return name;
    }
    return NULL;
}
