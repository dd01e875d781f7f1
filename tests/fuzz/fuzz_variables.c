// Any table of variables that passes validation, as one read from an object must, is safe to show.
#include "common/bytes.h"
#include "host/object/variables_section.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/value_world.h"

static void show(struct value *value, unsigned depth)
{
    g_autoptr(GString) out = g_string_new(NULL);
    value_format(value, &(struct value_style){.max_length = 200}, out);
    for (uint64_t i = 0; depth > 0 && i < MIN(value_children(value).count, 3); i++)
        show(value_child(value, i), depth - 1);
}

// The input is a list of changes to a sound table: two bytes of offset, then the byte to put there.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(world) world = world_create();
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(variables_section_encode(world->table));
    for (struct cursor changes = {.data = data, .size = size}; cursor_left(&changes) >= 3;) {
        uint64_t offset = cursor_be(&changes, 2) % bytes->len;
        bytes->data[offset] = (uint8_t)cursor_be(&changes, 1);
    }
    g_autoptr(variable_table) table =
        variables_section_decode((struct index_bytes){bytes->data, bytes->len}, NULL);
    world->frame.site.table = table;
    g_autoptr(value_context) context = value_context_create(&world->frame);
    for (enum value_group group = VALUE_PARAMETERS; group <= VALUE_CONSTANTS; group++) {
        size_t count;
        struct value *const *values = value_list(context, group, &count);
        for (size_t i = 0; i < count; i++)
            show(values[i], 3);
    }
    return 0;
}
