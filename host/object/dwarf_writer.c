#include "host/object/dwarf_writer.h"

#include <string.h>

struct dwarf_writer *dwarf_writer_create(const struct model *model)
{
    struct dwarf_writer *writer = g_new0(struct dwarf_writer, 1);
    writer->model = model;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        writer->sections[i] = g_string_new(NULL);
    writer->string_offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return writer;
}

void dwarf_writer_destroy(struct dwarf_writer *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        g_string_free(writer->sections[i], true);
    g_hash_table_unref(writer->string_offsets);
    g_free(writer);
}

void put_sleb(GString *out, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        put_u8(out, (value & 0x7f) | 0x80);
    put_u8(out, value & 0x7f);
}

void put_string(GString *out, const char *text)
{
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

void put_strp(struct dwarf_writer *writer, const char *text)
{
    void *offset = NULL;
    if (!g_hash_table_lookup_extended(writer->string_offsets, text, NULL, &offset)) {
        offset = GSIZE_TO_POINTER(writer->sections[DEBUG_STR]->len);
        g_hash_table_insert(writer->string_offsets, g_strdup(text), offset);
        put_string(writer->sections[DEBUG_STR], text);
    }
    put_integer(writer->sections[DEBUG_INFO], GPOINTER_TO_SIZE(offset), 4);
}

void patch_u32(GString *out, size_t at, uint32_t value)
{
    value = GUINT32_TO_LE(value);
    memcpy(out->str + at, &value, sizeof value);
}

size_t begin_length(GString *out)
{
    put_integer(out, 0, 4);
    return out->len - 4;
}

void end_length(GString *out, size_t at)
{
    patch_u32(out, at, (uint32_t)(out->len - at - 4));
}

size_t begin_list_table(GString *out)
{
    size_t length = begin_length(out);
    put_integer(out, DWARF_VERSION, 2);
    put_u8(out, DWARF_ADDRESS_SIZE);
    put_u8(out, 0);         // segment selector size
    put_integer(out, 0, 4); // offset entries
    return length;
}

void put_abbrev(struct dwarf_writer *writer, unsigned code, unsigned tag, bool has_children,
                const uint16_t *attributes)
{
    GString *out = writer->sections[DEBUG_ABBREV];
    put_uleb(out, code);
    put_uleb(out, tag);
    put_u8(out, has_children ? DW_CHILDREN_yes : DW_CHILDREN_no);
    for (; *attributes; attributes++)
        put_uleb(out, *attributes);
    put_integer(out, 0, 2);
}
