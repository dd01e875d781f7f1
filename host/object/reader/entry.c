#include "host/object/reader/entry.h"

#include "host/object/reader/subtree.h"

Dwarf_Die die_next_unit(Dwarf_Debug debug)
{
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Half version, address_size, offset_size, extension_size, type;
    Dwarf_Off abbreviations;
    Dwarf_Sig8 signature;
    Dwarf_Die unit = NULL;
    if (dwarf_next_cu_header_d(debug, true, &length, &version, &abbreviations, &address_size,
                               &offset_size, &extension_size, &signature, &type_offset, &next,
                               &type, NULL) != DW_DLV_OK)
        return NULL;
    return dwarf_siblingof_b(debug, NULL, true, &unit, NULL) == DW_DLV_OK ? unit : NULL;
}

Dwarf_Die die_first_child(Dwarf_Die die)
{
    Dwarf_Die child = NULL;
    return dwarf_child(die, &child, NULL) == DW_DLV_OK ? child : NULL;
}

Dwarf_Die die_next_sibling(struct dwarf dwarf, Dwarf_Die die)
{
    Dwarf_Die next = NULL;
    Dwarf_Off offset = 0;
    int status = DW_DLV_NO_ENTRY;
    if (!subtree_skip(dwarf.subtrees, die_offset(die), &offset))
        status = dwarf_siblingof_b(dwarf.debug, die, true, &next, NULL);
    else if (offset)
        status = dwarf_offdie_b(dwarf.debug, offset, true, &next, NULL);
    dwarf_dealloc_die(die);
    return status == DW_DLV_OK ? next : NULL;
}

Dwarf_Half die_tag(Dwarf_Die die)
{
    Dwarf_Half tag = 0;
    dwarf_tag(die, &tag, NULL);
    return tag;
}

Dwarf_Off die_offset(Dwarf_Die die)
{
    Dwarf_Off offset = 0;
    dwarf_dieoffset(die, &offset, NULL);
    return offset;
}

bool die_has(Dwarf_Die die, Dwarf_Half attribute)
{
    Dwarf_Bool present = false;
    return dwarf_hasattr(die, attribute, &present, NULL) == DW_DLV_OK && present;
}

uint64_t die_number(Dwarf_Die die, Dwarf_Half attribute, uint64_t absent)
{
    Dwarf_Attribute found;
    Dwarf_Unsigned value = absent;
    if (dwarf_attr(die, attribute, &found, NULL) == DW_DLV_OK) {
        dwarf_formudata(found, &value, NULL);
        dwarf_dealloc_attribute(found);
    }
    return value;
}

Dwarf_Off die_reference(Dwarf_Die die, Dwarf_Half attribute)
{
    Dwarf_Attribute found;
    Dwarf_Off offset = 0;
    if (dwarf_attr(die, attribute, &found, NULL) == DW_DLV_OK) {
        dwarf_global_formref(found, &offset, NULL);
        dwarf_dealloc_attribute(found);
    }
    return offset;
}

const char *die_string(Dwarf_Die die, Dwarf_Half attribute)
{
    char *text = NULL;
    return dwarf_die_text(die, attribute, &text, NULL) == DW_DLV_OK ? text : NULL;
}

bool die_is_scope(Dwarf_Die die)
{
    Dwarf_Half tag = die_tag(die);
    return tag == DW_TAG_inlined_subroutine ||
           (tag == DW_TAG_subprogram && (die_has(die, DW_AT_low_pc) || die_has(die, DW_AT_ranges)));
}
