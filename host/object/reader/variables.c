// The entries of types and variables, as a table.
#include "common/opcode.h"
#include "host/model/validate.h"
#include "host/object/reader/reader.h"
#include "host/object/variables_dwarf.h"

enum { MAX_OPERATIONS = 3 };

// Checks little, since whoever started us validates the table.
struct variable_reader {
    struct dwarf dwarf;
    struct variable_table *table;
    GHashTable *types; // from an entry's offset to its index plus 1
    GHashTable *names; // from libdwarf's pointer to the offset in the pool
    uint32_t scopes_seen;
};

static uint32_t read_name(struct variable_reader *reader, Dwarf_Die die)
{
    const char *name = die_string(die, DW_AT_name);
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(reader->names, name));
    if (name && !offset) {
        offset = variable_table_add_name(reader->table, name);
        g_hash_table_insert(reader->names, (void *)name, GUINT_TO_POINTER(offset));
    }
    return offset;
}

static uint32_t read_type_reference(struct variable_reader *reader, Dwarf_Die die)
{
    void *key = GSIZE_TO_POINTER(die_reference(die, DW_AT_type));
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->types, key)) - 1;
}

static void add_member(struct variable_reader *reader, Dwarf_Die die)
{
    struct type_member member = {read_name(reader, die), read_type_reference(reader, die),
                                 (uint32_t)die_number(die, DW_AT_data_member_location, 0)};
    g_array_append_val(reader->table->members, member);
}

static void read_variants(struct variable_reader *reader, Dwarf_Die part, struct type *type)
{
    for (Dwarf_Die die = die_first_child(part); die; die = die_next_sibling(reader->dwarf, die)) {
        Dwarf_Die payload = die_tag(die) == DW_TAG_variant ? die_first_child(die) : NULL;
        if (payload) {
            add_member(reader, payload);
            type->member_count++;
        }
    }
}

static void read_type(struct variable_reader *reader, Dwarf_Die entry)
{
    struct type type = {
        .kind = (enum type_kind)die_number(entry, SWAY_AT_KIND, 0),
        .name = read_name(reader, entry),
        .size = (uint32_t)die_number(entry, DW_AT_byte_size, 0),
        .count = (uint32_t)die_number(entry, SWAY_AT_COUNT, 0),
        .element = read_type_reference(reader, entry),
        .first_member = reader->table->members->len,
    };
    bool has_fields = type.kind == TYPE_STRUCT || type.kind == TYPE_TUPLE;
    for (Dwarf_Die die = die_first_child(entry); die; die = die_next_sibling(reader->dwarf, die)) {
        Dwarf_Half tag = die_tag(die);
        bool is_argument = tag == DW_TAG_template_type_parameter;
        if (tag == DW_TAG_variant_part) {
            read_variants(reader, die, &type);
        } else if (is_argument && type.kind == TYPE_SLICE) {
            type.element = read_type_reference(reader, die);
        } else if (is_argument || (tag == DW_TAG_member && has_fields)) {
            add_member(reader, die);
            *(is_argument ? &type.argument_count : &type.member_count) += 1;
        }
    }
    g_array_append_val(reader->table->types, type);
    g_hash_table_insert(reader->types, GSIZE_TO_POINTER(die_offset(entry)),
                        GUINT_TO_POINTER(reader->table->types->len));
}

struct dwarf_operation {
    Dwarf_Small code;
    Dwarf_Unsigned first, second;
};

// An expression of any other form than those that we write leaves the value unknown.
static void decode_location(struct variable_reader *reader, Dwarf_Locdesc_c description,
                            uint64_t count, uint32_t size, struct location *location)
{
    struct dwarf_operation ops[MAX_OPERATIONS] = {0};
    for (uint64_t i = 0; i < count && count <= MAX_OPERATIONS; i++) {
        Dwarf_Unsigned third, branch;
        dwarf_get_location_op_value_c(description, i, &ops[i].code, &ops[i].first, &ops[i].second,
                                      &third, &branch, NULL);
    }
    bool is_indirect = ops[1].code == DW_OP_deref && ops[2].code == DW_OP_plus_uconst;
    if (ops[0].code == DW_OP_bregx && (count == 1 || is_indirect)) {
        location->kind = is_indirect ? LOCATION_INDIRECT : LOCATION_MEMORY;
        location->base_register = (uint32_t)ops[0].first;
        location->offset = ops[0].second;
        location->operand = ops[2].first;
    } else if (ops[0].code == DW_OP_entry_value && ops[0].first == 2 && count == 2) {
        const uint8_t *inner = (const uint8_t *)(uintptr_t)ops[0].second;
        bool is_word = ops[1].code == DW_OP_stack_value;
        if (inner[0] != DW_OP_regx || !(is_word || ops[1].code == DW_OP_plus_uconst))
            return;
        location->kind = is_word ? LOCATION_PASSED_WORD : LOCATION_PASSED;
        location->base_register = inner[1];
        location->offset = is_word ? 0 : ops[1].first;
    } else if (ops[0].code == DW_OP_regx && count == 1) {
        location->kind = LOCATION_REGISTER;
        location->base_register = (uint32_t)ops[0].first;
    } else if (ops[0].code == DW_OP_constu && ops[1].code == DW_OP_stack_value) {
        location->kind = LOCATION_CONSTANT;
        location->operand = ops[0].first;
    } else if (ops[0].code == DW_OP_implicit_value && ops[0].first == size) {
        location->kind = LOCATION_BYTES;
        location->operand =
            variable_table_add_bytes(reader->table, (const void *)(uintptr_t)ops[0].second, size);
    }
}

static void read_locations(struct variable_reader *reader, Dwarf_Attribute attribute,
                           struct variable *variable)
{
    struct variable_table *table = reader->table;
    uint32_t size =
        variable->type < table->types->len ? variable_table_type(table, variable->type)->size : 0;
    Dwarf_Loc_Head_c list;
    Dwarf_Unsigned entry_count;
    if (dwarf_get_loclist_c(attribute, &list, &entry_count, NULL) != DW_DLV_OK)
        return;
    for (Dwarf_Unsigned i = 0; i < entry_count; i++) {
        Dwarf_Small kind, source;
        Dwarf_Unsigned raw_start, raw_end, count, expression_offset, offset;
        Dwarf_Addr start, end;
        Dwarf_Bool lacks_address;
        Dwarf_Locdesc_c description;
        if (dwarf_get_locdesc_entry_d(list, i, &kind, &raw_start, &raw_end, &lacks_address, &start,
                                      &end, &count, &description, &source, &expression_offset,
                                      &offset, NULL) != DW_DLV_OK ||
            kind != DW_LLE_offset_pair)
            continue;
        struct location location = {.start = (uint32_t)raw_start, .end = (uint32_t)raw_end};
        decode_location(reader, description, count, size, &location);
        g_array_append_val(table->locations, location);
        variable->location_count++;
    }
#ifdef DW_LIBDWARF_VERSION_MAJOR
    dwarf_dealloc_loc_head_c(list);
#else
    dwarf_loc_head_c_dealloc(list);
#endif
}

static void read_variable(struct variable_reader *reader, Dwarf_Die die, uint32_t scope)
{
    struct variable variable = {
        .kind = (enum variable_kind)die_number(die, SWAY_AT_KIND, 0),
        .name = read_name(reader, die),
        .type = read_type_reference(reader, die),
        .scope = scope,
        .file = (uint32_t)die_number(die, DW_AT_decl_file, 0) - dwarf_file_number(0),
        .line = (uint32_t)die_number(die, DW_AT_decl_line, 0),
        .first_location = reader->table->locations->len,
    };
    Dwarf_Attribute attribute;
    Dwarf_Block *key;
    if (dwarf_attr(die, DW_AT_location, &attribute, NULL) == DW_DLV_OK) {
        read_locations(reader, attribute, &variable);
        dwarf_dealloc_attribute(attribute);
    } else if (dwarf_attr(die, SWAY_AT_STORAGE_KEY, &attribute, NULL) == DW_DLV_OK &&
               dwarf_formblock(attribute, &key, NULL) == DW_DLV_OK && key->bl_len == WIDE_SIZE) {
        variable.key = variable_table_add_bytes(reader->table, key->bl_data, WIDE_SIZE);
    }
    g_array_append_val(reader->table->variables, variable);
}

static bool read_children(struct variable_reader *reader, Dwarf_Die parent, uint32_t scope,
                          unsigned depth)
{
    if (depth > MODEL_DEPTH_LIMIT + 1)
        return false;
    for (Dwarf_Die die = die_first_child(parent); die; die = die_next_sibling(reader->dwarf, die)) {
        Dwarf_Half tag = die_tag(die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            read_variable(reader, die, scope);
        } else if (die_is_scope(die)) {
            if (!read_children(reader, die, reader->scopes_seen++, depth + 1))
                return false;
        } else if (die_has(die, SWAY_AT_KIND)) {
            read_type(reader, die);
        }
    }
    return true;
}

struct variable_table *read_variables(struct dwarf dwarf, Dwarf_Die unit, GError **error)
{
    struct variable_reader reader = {
        .dwarf = dwarf,
        .table = variable_table_create(),
        .types = g_hash_table_new(NULL, NULL),
        .names = g_hash_table_new(NULL, NULL),
    };
    if (!read_children(&reader, unit, MODEL_NONE, 0))
        return error_null(error, "inlined calls nest deeper than the limit of %d",
                          MODEL_DEPTH_LIMIT);
    variable_table_sort(reader.table);
    return reader.table;
}
