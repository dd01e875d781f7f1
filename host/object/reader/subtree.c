#include "host/object/reader/subtree.h"

#include "common/bytes.h"
#include "host/object/dwarf_writer.h"

enum { CODE_LIMIT = 0x80, FORM_LIMIT = 16 }; // a code below that takes one byte

struct entry_layout {
    bool is_met, is_known, has_children;
    Dwarf_Half forms[FORM_LIMIT]; // up to a 0
};

struct subtrees {
    Dwarf_Debug debug;
    struct index_bytes info;
    struct entry_layout by_code[CODE_LIMIT];
};

// One unit as we write it, and not compressed.
static bool is_ours(struct index_bytes info)
{
    static const uint8_t rest[] = {DWARF_VERSION, 0, DW_UT_compile, DWARF_ADDRESS_SIZE};
    uint32_t length = GUINT32_TO_LE((uint32_t)(info.size - sizeof length));
    return info.size > sizeof length + sizeof rest &&
           memcmp(info.data, &length, sizeof length) == 0 &&
           memcmp(info.data + sizeof length, rest, sizeof rest) == 0;
}

struct subtrees *subtrees_create(Dwarf_Debug debug, struct index_bytes info)
{
    struct subtrees *subtrees = g_new0(struct subtrees, 1);
    subtrees->debug = debug;
    if (is_ours(info))
        subtrees->info = info;
    return subtrees;
}

// From the first entry that has it.
static void learn(Dwarf_Debug debug, Dwarf_Off offset, struct entry_layout *layout)
{
    Dwarf_Die die = NULL;
    Dwarf_Attribute *attributes = NULL;
    Dwarf_Signed count = 0;
    Dwarf_Half has_children = false;
    layout->is_met = true;
    if (dwarf_offdie_b(debug, offset, true, &die, NULL) != DW_DLV_OK ||
        dwarf_attrlist(die, &attributes, &count, NULL) != DW_DLV_OK || count >= FORM_LIMIT)
        return;
    for (Dwarf_Signed i = 0; i < count; i++)
        dwarf_whatform_direct(attributes[i], &layout->forms[i], NULL);
    dwarf_die_abbrev_children_flag(die, &has_children);
    layout->has_children = has_children;
    layout->is_known = true;
}

static bool skip_value(struct cursor *cursor, Dwarf_Half form)
{
    uint64_t size = 0;
    switch (form) {
    case DW_FORM_flag_present:
        return true;
    case DW_FORM_udata:
        while (cursor_be(cursor, 1) & 0x80)
            continue;
        return true;
    case DW_FORM_data1:
        return cursor_take(cursor, 1);
    case DW_FORM_ref4:
    case DW_FORM_strp:
    case DW_FORM_sec_offset:
        return cursor_take(cursor, 4);
    case DW_FORM_addr:
        return cursor_take(cursor, DWARF_ADDRESS_SIZE);
    case DW_FORM_block1:
    case DW_FORM_exprloc: // whose size is one byte too, if it is short
        size = cursor_be(cursor, 1);
        return size < 0x80 && cursor_take(cursor, size);
    default:
        return false;
    }
}

bool subtree_skip(struct subtrees *subtrees, Dwarf_Off entry, Dwarf_Off *sibling_ret)
{
    struct cursor cursor = {.data = subtrees->info.data, .size = subtrees->info.size};
    if (entry >= cursor.size)
        return false;
    cursor.offset = entry;
    size_t open = 0;
    do {
        Dwarf_Off offset = cursor.offset;
        uint64_t code = cursor_be(&cursor, 1);
        if (code >= CODE_LIMIT || cursor.overrun)
            return false;
        if (code == 0) {
            open--;
            continue;
        }
        struct entry_layout *layout = &subtrees->by_code[code];
        if (!layout->is_met)
            learn(subtrees->debug, offset, layout);
        if (!layout->is_known)
            return false;
        for (const Dwarf_Half *form = layout->forms; *form; form++)
            if (!skip_value(&cursor, *form))
                return false;
        open += layout->has_children;
    } while (open > 0);
    Dwarf_Off next = cursor.offset;
    *sibling_ret = cursor_be(&cursor, 1) ? next : 0;
    return !cursor.overrun;
}
