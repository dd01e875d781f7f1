#include "host/object/variables_section.h"

#include "common/bytes.h"

// A change to one of these needs a new version of the index.
_Static_assert(sizeof(struct type) == 32 && sizeof(struct type_member) == 12 &&
                   sizeof(struct variable) == 36 && sizeof(struct location) == 32,
               "the records of a variable_table are part of the object format");

enum { ARRAY_COUNT = 4 };
#define ARRAYS_OF(table)                                                                           \
    {                                                                                              \
        (table)->types, (table)->members, (table)->variables, (table)->locations                   \
    }

GBytes *variables_section_encode(const struct variable_table *table)
{
    GArray *arrays[ARRAY_COUNT] = ARRAYS_OF(table);
    GByteArray *section = g_byte_array_new();
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        uint32_t count = arrays[i]->len;
        g_byte_array_append(section, (const uint8_t *)&count, sizeof count);
        g_byte_array_append(section, (const uint8_t *)arrays[i]->data,
                            count * g_array_get_element_size(arrays[i]));
    }
    g_byte_array_append(section, table->pool->data, table->pool->len);
    return g_byte_array_free_to_bytes(section);
}

struct variable_table *variables_section_decode(struct index_bytes section, GError **error)
{
    struct cursor cursor = {.data = section.data, .size = section.size};
    g_autoptr(variable_table) table = variable_table_create();
    GArray *arrays[ARRAY_COUNT] = ARRAYS_OF(table);
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        uint32_t swapped = (uint32_t)cursor_be(&cursor, sizeof swapped);
        uint32_t count = GUINT32_SWAP_LE_BE(swapped);
        const uint8_t *records =
            cursor_take(&cursor, (uint64_t)count * g_array_get_element_size(arrays[i]));
        if (!records)
            return error_null(error, "the table of variables is cut short");
        g_array_append_vals(arrays[i], records, count);
    }
    g_byte_array_set_size(table->pool, 0);
    g_byte_array_append(table->pool, cursor.data + cursor.offset, (guint)cursor_left(&cursor));
    return variable_table_validate(table, error) ? g_steal_pointer(&table) : NULL;
}
