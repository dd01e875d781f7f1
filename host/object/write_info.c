// .debug_info and its companions: the unit, its functions, and their compiled and inlined copies.
#include "common/version.h"
#include "host/model/code.h"
#include "host/model/tree.h"
#include "host/object/variables_dwarf.h"

// An entry's abbreviation is its kind's first code plus the bits of what it has.
enum trait {
    HAS_POSITION = 1 << 0,
    HAS_CHILDREN = 1 << 1,
    HAS_RANGES = 1 << 2,        // in place of one low and high address
    HAS_DISCRIMINATOR = 1 << 3, // only in inlined copies
    TRAIT_COMBINATIONS = 1 << 4,
};

enum abbrev {
    ABBREV_UNIT = 1,
    ABBREV_EMPTY_UNIT, // of a plain line table
    ABBREV_ABSTRACT,
    ABBREV_COMPILED = ABBREV_ABSTRACT + HAS_POSITION + 1,
    ABBREV_INLINED = ABBREV_COMPILED + HAS_DISCRIMINATOR,
    ABBREV_END = ABBREV_INLINED + TRAIT_COMBINATIONS,
};

_Static_assert((int)ABBREV_END <= (int)DWARF_FIRST_VARIABLE_ABBREV, "abbreviations overlap");

struct attribute {
    uint16_t name, form;
    uint8_t with, without; // the traits that it needs, and that it excludes
};

static const struct attribute unit_attributes[] = {
    {DW_AT_producer, DW_FORM_strp, 0, 0},
    {DW_AT_language, DW_FORM_data2, 0, 0},
    {DW_AT_name, DW_FORM_strp, 0, 0},
    {DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0},
    {DW_AT_low_pc, DW_FORM_addr, 0, 0},
    {DW_AT_high_pc, DW_FORM_udata, 0, 0},
    {0},
};

static const struct attribute abstract_attributes[] = {
    {DW_AT_name, DW_FORM_strp, 0, 0},
    {DW_AT_decl_file, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_decl_line, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_decl_column, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_inline, DW_FORM_data1, 0, 0},
    {0},
};

static const struct attribute compiled_attributes[] = {
    {DW_AT_name, DW_FORM_strp, 0, 0},
    {DW_AT_decl_file, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_decl_line, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_decl_column, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_external, DW_FORM_flag_present, 0, 0},
    {DW_AT_frame_base, DW_FORM_exprloc, 0, 0},
    {DW_AT_low_pc, DW_FORM_addr, 0, HAS_RANGES},
    {DW_AT_high_pc, DW_FORM_udata, 0, HAS_RANGES},
    {DW_AT_ranges, DW_FORM_sec_offset, HAS_RANGES, 0},
    {0},
};

static const struct attribute inlined_attributes[] = {
    {DW_AT_abstract_origin, DW_FORM_ref4, 0, 0},
    {DW_AT_call_file, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_call_line, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_call_column, DW_FORM_udata, HAS_POSITION, 0},
    {DW_AT_GNU_discriminator, DW_FORM_udata, HAS_DISCRIMINATOR, 0},
    {DW_AT_low_pc, DW_FORM_addr, 0, HAS_RANGES},
    {DW_AT_high_pc, DW_FORM_udata, 0, HAS_RANGES},
    {DW_AT_ranges, DW_FORM_sec_offset, HAS_RANGES, 0},
    {0},
};

struct info_writer {
    struct dwarf_writer *dwarf;
    const struct model *model;
    const struct model_tree *tree;
    GString *out;
    uint32_t *abstract_entries; // by function; 0 for one that is never inlined
    struct variable_writer *variables;
};

static void put_variant(struct dwarf_writer *writer, unsigned code, unsigned tag,
                        const struct attribute *attributes, unsigned traits)
{
    uint16_t pairs[2 * G_N_ELEMENTS(compiled_attributes)] = {0};
    for (uint16_t *next = pairs; attributes->name; attributes++) {
        if ((traits & attributes->with) == attributes->with && !(traits & attributes->without)) {
            *next++ = attributes->name;
            *next++ = attributes->form;
        }
    }
    put_abbrev(writer, code, tag, traits & HAS_CHILDREN, pairs);
}

static void put_abbrevs(struct dwarf_writer *writer)
{
    put_variant(writer, ABBREV_UNIT, DW_TAG_compile_unit, unit_attributes, HAS_CHILDREN);
    put_variant(writer, ABBREV_EMPTY_UNIT, DW_TAG_compile_unit, unit_attributes, 0);
    for (unsigned it = 0; it <= HAS_POSITION; it++)
        put_variant(writer, ABBREV_ABSTRACT + it, DW_TAG_subprogram, abstract_attributes, it);
    for (unsigned it = 0; it < HAS_DISCRIMINATOR; it++)
        put_variant(writer, ABBREV_COMPILED + it, DW_TAG_subprogram, compiled_attributes, it);
    for (unsigned it = 0; it < TRAIT_COMBINATIONS; it++)
        put_variant(writer, ABBREV_INLINED + it, DW_TAG_inlined_subroutine, inlined_attributes, it);
}

static unsigned position_trait(const struct model_position *position)
{
    return position->line ? HAS_POSITION : 0;
}

static void put_position(GString *out, const struct model_position *position)
{
    if (position->line) {
        put_uleb(out, dwarf_file_number(position->file));
        put_uleb(out, position->line);
        put_uleb(out, position->column);
    }
}

static void put_abstract_entries(struct info_writer *writer)
{
    for (uint32_t i = 0; i < writer->tree->order_count; i++) {
        const struct model_scope *scope = &writer->model->scopes[writer->tree->order[i]];
        if (scope->parent == MODEL_NONE || writer->abstract_entries[scope->function])
            continue;
        const struct model_function *function = &writer->model->functions[scope->function];
        writer->abstract_entries[scope->function] = (uint32_t)writer->out->len;
        put_uleb(writer->out, ABBREV_ABSTRACT + position_trait(&function->declaration));
        put_strp(writer->dwarf, function->name);
        put_position(writer->out, &function->declaration);
        put_u8(writer->out, DW_INL_inlined);
    }
}

static void put_addresses(struct info_writer *writer, const struct model_node *node)
{
    if (node->range_count == 1) {
        put_integer(writer->out, node->ranges[0].low, DWARF_ADDRESS_SIZE);
        put_uleb(writer->out, node->ranges[0].high - node->ranges[0].low);
        return;
    }
    GString *lists = writer->dwarf->sections[DEBUG_RNGLISTS];
    if (lists->len == 0) // readelf warns of a table with no list
        begin_list_table(lists);
    put_integer(writer->out, lists->len, 4);
    for (uint32_t i = 0; i < node->range_count; i++) {
        put_u8(lists, DW_RLE_offset_pair);
        put_uleb(lists, node->ranges[i].low);
        put_uleb(lists, node->ranges[i].high);
    }
    put_u8(lists, DW_RLE_end_of_list);
}

static void put_compiled(struct info_writer *writer, const struct model_scope *scope,
                         unsigned traits)
{
    uint8_t locals = writer->model->conventions->registers->locals;
    const char frame_base[] = {3, (char)DW_OP_bregx, (char)locals, 0};
    const struct model_function *function = &writer->model->functions[scope->function];
    traits |= position_trait(&function->declaration);
    put_uleb(writer->out, ABBREV_COMPILED + traits);
    put_strp(writer->dwarf, function->name);
    put_position(writer->out, &function->declaration);
    g_string_append_len(writer->out, frame_base, sizeof frame_base);
}

static void put_inlined(struct info_writer *writer, const struct model_scope *scope,
                        unsigned traits)
{
    traits |= position_trait(&scope->call) | (scope->discriminator ? HAS_DISCRIMINATOR : 0);
    put_uleb(writer->out, ABBREV_INLINED + traits);
    put_integer(writer->out, writer->abstract_entries[scope->function], 4);
    put_position(writer->out, &scope->call);
    if (scope->discriminator)
        put_uleb(writer->out, scope->discriminator);
}

// Recurses no deeper than MODEL_DEPTH_LIMIT.
static void put_scopes(struct info_writer *writer, uint32_t first)
{
    for (uint32_t it = first; it != MODEL_NONE; it = writer->tree->nodes[it].next_sibling) {
        const struct model_scope *scope = &writer->model->scopes[it];
        const struct model_node *node = &writer->tree->nodes[it];
        bool has_children =
            node->first_child != MODEL_NONE || variable_writer_has_scope(writer->variables, it);
        unsigned traits =
            (has_children ? HAS_CHILDREN : 0) | (node->range_count > 1 ? HAS_RANGES : 0);
        if (scope->parent == MODEL_NONE)
            put_compiled(writer, scope, traits);
        else
            put_inlined(writer, scope, traits);
        put_addresses(writer, node);
        variable_writer_put_scope(writer->variables, it);
        put_scopes(writer, node->first_child);
        if (has_children)
            put_u8(writer->out, 0);
    }
}

static void put_children(struct info_writer *writer)
{
    put_abstract_entries(writer);
    writer->variables = variable_writer_begin(writer->dwarf, model_variables(writer->model, NULL));
    put_scopes(writer, writer->tree->first_root);
    variable_writer_end(writer->variables);
    put_u8(writer->out, 0);
}

static void put_unit(struct info_writer *writer, uint32_t code_size)
{
    GString *out = writer->out;
    size_t length = begin_length(out);
    put_integer(out, DWARF_VERSION, 2);
    put_u8(out, DW_UT_compile);
    put_u8(out, DWARF_ADDRESS_SIZE);
    put_integer(out, 0, 4); // offset of the abbreviations

    bool has_children = writer->tree->first_root != MODEL_NONE;
    put_uleb(out, has_children ? ABBREV_UNIT : ABBREV_EMPTY_UNIT);
    put_strp(writer->dwarf, "fueldbg " FUELDBG_VERSION);
    // Sway has no number. Given Rust's, GNU addr2line misnames inlined frames.
    put_integer(out, DW_LANG_C99, 2);
    put_strp(writer->dwarf, dwarf_unit_name(writer->model));
    put_integer(out, 0, 4); // offset of the line table
    put_integer(out, 0, DWARF_ADDRESS_SIZE);
    put_uleb(out, code_size);

    if (has_children)
        put_children(writer);
    end_length(out, length);
}

static void put_address_table(GString *out, uint32_t code_size)
{
    enum { ARANGES_VERSION = 2 };
    size_t length = begin_length(out);
    put_integer(out, ARANGES_VERSION, 2);
    put_integer(out, 0, 4); // offset of the unit
    put_u8(out, DWARF_ADDRESS_SIZE);
    put_u8(out, 0);         // segment selector size
    put_integer(out, 0, 4); // pads to the size of a pair
    const uint64_t pairs[] = {0, code_size, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        put_integer(out, pairs[i], DWARF_ADDRESS_SIZE);
    end_length(out, length);
}

void dwarf_write_info(struct dwarf_writer *writer)
{
    const struct model *model = writer->model;
    g_autofree uint32_t *abstract_entries = g_new0(uint32_t, model->function_count);
    struct info_writer info = {
        writer, model, model_tree(model), writer->sections[DEBUG_INFO], abstract_entries, NULL};
    uint32_t code_size = model->row_count * MODEL_INSTRUCTION_SIZE;

    put_abbrevs(writer);

    put_unit(&info, code_size);
    if (writer->sections[DEBUG_RNGLISTS]->len)
        end_length(writer->sections[DEBUG_RNGLISTS], 0);
    put_u8(writer->sections[DEBUG_ABBREV], 0);
    put_address_table(writer->sections[DEBUG_ARANGES], code_size);
}
