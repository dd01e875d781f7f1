#include "host/object/variables_dwarf.h"

#include "common/opcode.h"

enum abbreviation {
    ABBREV_WORD = DWARF_FIRST_VARIABLE_ABBREV,
    ABBREV_BASE,
    ABBREV_POINTER,
    ABBREV_STRING,
    ABBREV_ARRAY,
    ABBREV_SUBRANGE,
    ABBREV_STRUCTURE,
    ABBREV_EMPTY_STRUCTURE,
    ABBREV_MEMBER,
    ABBREV_ARGUMENT,
    ABBREV_VARIANT_PART,
    ABBREV_VARIANT,
    ABBREV_PARAMETER,
    ABBREV_VARIABLE,
    ABBREV_STORAGE,
};

enum { REFERENCE_SIZE = 4 };

#define NAME DW_AT_name, DW_FORM_strp
#define TYPE DW_AT_type, DW_FORM_ref4
#define KIND SWAY_AT_KIND, DW_FORM_data1
#define SIZE DW_AT_byte_size, DW_FORM_udata
#define ENCODING DW_AT_encoding, DW_FORM_data1, DW_AT_endianity, DW_FORM_data1
#define EVERY_TYPE NAME, SIZE, KIND, SWAY_AT_COUNT, DW_FORM_udata
#define EVERY_VARIABLE                                                                             \
    NAME, TYPE, KIND, DW_AT_decl_file, DW_FORM_udata, DW_AT_decl_line, DW_FORM_udata

static const struct {
    enum abbreviation code;
    unsigned tag;
    bool has_children;
    uint16_t attributes[14];
} abbreviations[] = {
    {ABBREV_WORD, DW_TAG_base_type, false, {NAME, SIZE, ENCODING}},
    {ABBREV_BASE, DW_TAG_base_type, false, {EVERY_TYPE, ENCODING}},
    {ABBREV_POINTER, DW_TAG_pointer_type, false, {EVERY_TYPE, TYPE}},
    {ABBREV_STRING, DW_TAG_string_type, false, {EVERY_TYPE}},
    {ABBREV_ARRAY, DW_TAG_array_type, true, {EVERY_TYPE, TYPE}},
    {ABBREV_SUBRANGE, DW_TAG_subrange_type, false, {DW_AT_count, DW_FORM_udata}},
    {ABBREV_STRUCTURE, DW_TAG_structure_type, true, {EVERY_TYPE}},
    {ABBREV_EMPTY_STRUCTURE, DW_TAG_structure_type, false, {EVERY_TYPE}},
    {ABBREV_MEMBER, DW_TAG_member, false, {NAME, TYPE, DW_AT_data_member_location, DW_FORM_udata}},
    {ABBREV_ARGUMENT, DW_TAG_template_type_parameter, false, {NAME, TYPE}},
    {ABBREV_VARIANT_PART, DW_TAG_variant_part, true, {DW_AT_discr, DW_FORM_ref4}},
    {ABBREV_VARIANT, DW_TAG_variant, true, {DW_AT_discr_value, DW_FORM_udata}},
    {ABBREV_PARAMETER,
     DW_TAG_formal_parameter,
     false,
     {EVERY_VARIABLE, DW_AT_location, DW_FORM_sec_offset}},
    {ABBREV_VARIABLE, DW_TAG_variable, false, {EVERY_VARIABLE, DW_AT_location, DW_FORM_sec_offset}},
    {ABBREV_STORAGE, DW_TAG_variable, false, {EVERY_VARIABLE, SWAY_AT_STORAGE_KEY, DW_FORM_block1}},
};

struct variable_writer {
    struct dwarf_writer *dwarf;
    const struct variable_table *table;
    GString *info, *lists, *expression;
    size_t lists_header;
    uint32_t word_type; // the entry for an enum's tag and a slice's two words
    uint32_t *type_entries;
};

static void put_name(struct variable_writer *writer, uint32_t name)
{
    put_strp(writer->dwarf, variable_table_name(writer->table, name));
}

static void put_type_reference(struct variable_writer *writer, uint32_t type)
{
    put_integer(writer->info, writer->type_entries[type], REFERENCE_SIZE);
}

static void put_encoding(struct variable_writer *writer, unsigned encoding)
{
    put_u8(writer->info, encoding);
    put_u8(writer->info, DW_END_big);
}

static void put_word_member(struct variable_writer *writer, const char *name, uint32_t offset)
{
    put_uleb(writer->info, ABBREV_MEMBER);
    put_strp(writer->dwarf, name);
    put_integer(writer->info, writer->word_type, REFERENCE_SIZE);
    put_uleb(writer->info, offset);
}

static void put_member(struct variable_writer *writer, const struct type_member *member)
{
    put_uleb(writer->info, ABBREV_MEMBER);
    put_name(writer, member->name);
    put_type_reference(writer, member->type);
    put_uleb(writer->info, member->offset);
}

static void put_argument(struct variable_writer *writer, uint32_t name, uint32_t type)
{
    put_uleb(writer->info, ABBREV_ARGUMENT);
    put_name(writer, name);
    put_type_reference(writer, type);
}

static void put_variants(struct variable_writer *writer, const struct type *type)
{
    put_uleb(writer->info, ABBREV_VARIANT_PART);
    put_integer(writer->info, writer->info->len + REFERENCE_SIZE, REFERENCE_SIZE);
    put_word_member(writer, "tag", 0);
    for (uint32_t i = 0; i < type->member_count; i++) {
        put_uleb(writer->info, ABBREV_VARIANT);
        put_uleb(writer->info, i);
        put_member(writer, type_member_at(writer->table, type, i));
        put_u8(writer->info, 0);
    }
    put_u8(writer->info, 0);
}

static void put_structure_children(struct variable_writer *writer, const struct type *type)
{
    if (type->kind == TYPE_ENUM) {
        put_variants(writer, type);
    } else if (type->kind == TYPE_STRING || type->kind == TYPE_SLICE) {
        put_word_member(writer, "ptr", 0);
        put_word_member(writer, "len", WORD_SIZE);
        if (type->element != MODEL_NONE)
            put_argument(writer, 0, type->element);
    } else {
        for (uint32_t i = 0; i < type->member_count; i++)
            put_member(writer, type_member_at(writer->table, type, i));
    }
    for (uint32_t i = 0; i < type->argument_count; i++) {
        const struct type_member *argument =
            type_member_at(writer->table, type, type->member_count + i);
        put_argument(writer, argument->name, argument->type);
    }
    put_u8(writer->info, 0);
}

static enum abbreviation abbreviation_of(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOL:
    case TYPE_UNSIGNED:
    case TYPE_B256:
    case TYPE_RAW_POINTER:
        return ABBREV_BASE;
    case TYPE_REFERENCE:
        return ABBREV_POINTER;
    case TYPE_STRING_ARRAY:
        return ABBREV_STRING;
    case TYPE_ARRAY:
        return ABBREV_ARRAY;
    case TYPE_TUPLE:
    case TYPE_STRUCT:
    case TYPE_OPAQUE:
        return type->member_count + type->argument_count > 0 ? ABBREV_STRUCTURE
                                                             : ABBREV_EMPTY_STRUCTURE;
    default:
        return ABBREV_STRUCTURE;
    }
}

static void put_type(struct variable_writer *writer, const struct type *type)
{
    enum abbreviation code = abbreviation_of(type);
    put_uleb(writer->info, code);
    put_name(writer, type->name);
    put_uleb(writer->info, type->size);
    put_u8(writer->info, type->kind);
    put_uleb(writer->info, type->count);
    if (code == ABBREV_BASE)
        put_encoding(writer, type->kind == TYPE_BOOL ? DW_ATE_boolean : DW_ATE_unsigned);
    if (code == ABBREV_POINTER || code == ABBREV_ARRAY)
        put_type_reference(writer, type->element);
    if (code == ABBREV_ARRAY) {
        put_uleb(writer->info, ABBREV_SUBRANGE);
        put_uleb(writer->info, type->count);
        put_u8(writer->info, 0);
    }
    if (code == ABBREV_STRUCTURE)
        put_structure_children(writer, type);
}

static void encode_location(const struct variable_writer *writer, const struct location *location,
                            uint32_t size, GString *out)
{
    switch (location->kind) {
    case LOCATION_NONE:
    case LOCATION_PIECES: // DWARF cannot speak of earlier moments
    case LOCATION_NAMED:
        break;
    case LOCATION_MEMORY:
    case LOCATION_INDIRECT:
        put_u8(out, DW_OP_bregx);
        put_uleb(out, location->base_register);
        put_sleb(out, (int64_t)location->offset);
        if (location->kind == LOCATION_INDIRECT) {
            put_u8(out, DW_OP_deref);
            put_u8(out, DW_OP_plus_uconst);
            put_uleb(out, location->operand);
        }
        break;
    case LOCATION_PASSED:
    case LOCATION_PASSED_WORD:
        put_u8(out, DW_OP_entry_value);
        put_uleb(out, 2);
        put_u8(out, DW_OP_regx);
        put_uleb(out, location->base_register);
        put_u8(out, location->kind == LOCATION_PASSED ? DW_OP_plus_uconst : DW_OP_stack_value);
        if (location->kind == LOCATION_PASSED)
            put_uleb(out, location->offset);
        break;
    case LOCATION_REGISTER:
        put_u8(out, DW_OP_regx);
        put_uleb(out, location->base_register);
        break;
    case LOCATION_CONSTANT:
        put_u8(out, DW_OP_constu);
        put_uleb(out, location->operand);
        put_u8(out, DW_OP_stack_value);
        break;
    case LOCATION_BYTES:
        put_u8(out, DW_OP_implicit_value);
        put_uleb(out, size);
        g_string_append_len(out, (const char *)writer->table->pool->data + location->operand, size);
        break;
    }
}

static void put_location_list(struct variable_writer *writer, const struct variable *variable)
{
    uint32_t size = variable_table_type(writer->table, variable->type)->size;
    put_integer(writer->info, writer->lists->len, REFERENCE_SIZE);
    for (uint32_t i = 0; i < variable->location_count; i++) {
        const struct location *location = variable_location(writer->table, variable, i);
        g_string_truncate(writer->expression, 0);
        encode_location(writer, location, size, writer->expression);
        put_u8(writer->lists, DW_LLE_offset_pair);
        put_uleb(writer->lists, location->start);
        put_uleb(writer->lists, location->end);
        put_uleb(writer->lists, writer->expression->len);
        g_string_append_len(writer->lists, writer->expression->str,
                            (gssize)writer->expression->len);
    }
    put_u8(writer->lists, DW_LLE_end_of_list);
}

static void put_variable(struct variable_writer *writer, const struct variable *variable)
{
    bool is_stored = variable->kind == VARIABLE_STORAGE;
    enum abbreviation in_memory =
        variable->kind == VARIABLE_PARAMETER ? ABBREV_PARAMETER : ABBREV_VARIABLE;
    put_uleb(writer->info, is_stored ? ABBREV_STORAGE : in_memory);
    put_name(writer, variable->name);
    put_type_reference(writer, variable->type);
    put_u8(writer->info, variable->kind);
    put_uleb(writer->info, dwarf_file_number(variable->file));
    put_uleb(writer->info, variable->line);
    if (!is_stored) {
        put_location_list(writer, variable);
        return;
    }
    put_u8(writer->info, WIDE_SIZE);
    g_string_append_len(writer->info, (const char *)writer->table->pool->data + variable->key,
                        WIDE_SIZE);
}

struct variable_writer *variable_writer_begin(struct dwarf_writer *dwarf,
                                              const struct variable_table *table)
{
    if (!table || table->variables->len == 0)
        return NULL;
    struct variable_writer *writer = g_new(struct variable_writer, 1);
    *writer = (struct variable_writer){
        .dwarf = dwarf,
        .table = table,
        .info = dwarf->sections[DEBUG_INFO],
        .lists = dwarf->sections[DEBUG_LOCLISTS],
        .expression = g_string_new(NULL),
        .lists_header = begin_list_table(dwarf->sections[DEBUG_LOCLISTS]),
        .word_type = (uint32_t)dwarf->sections[DEBUG_INFO]->len,
        .type_entries = g_new(uint32_t, table->types->len),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(abbreviations); i++)
        put_abbrev(dwarf, abbreviations[i].code, abbreviations[i].tag,
                   abbreviations[i].has_children, abbreviations[i].attributes);

    put_uleb(writer->info, ABBREV_WORD);
    put_strp(dwarf, "word");
    put_uleb(writer->info, WORD_SIZE);
    put_encoding(writer, DW_ATE_unsigned);
    for (uint32_t i = 0; i < table->types->len; i++) {
        writer->type_entries[i] = (uint32_t)writer->info->len;
        put_type(writer, variable_table_type(table, i));
    }
    variable_writer_put_scope(writer, MODEL_NONE);
    return writer;
}

bool variable_writer_has_scope(const struct variable_writer *writer, uint32_t scope)
{
    size_t count;
    return writer && variable_table_in_scope(writer->table, scope, &count);
}

void variable_writer_put_scope(struct variable_writer *writer, uint32_t scope)
{
    size_t count = 0;
    const struct variable *variables =
        writer ? variable_table_in_scope(writer->table, scope, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        put_variable(writer, &variables[i]);
}

void variable_writer_end(struct variable_writer *writer)
{
    if (!writer)
        return;
    end_length(writer->lists, writer->lists_header);
    g_string_free(writer->expression, true);
    g_free(writer->type_entries);
    g_free(writer);
}
