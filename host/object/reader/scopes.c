// The entries of functions and inlined copies, as a model's scopes.
#include "host/model/code.h"
#include "host/model/tree.h"
#include "host/model/validate.h"
#include "host/object/reader/reader.h"

struct scope_reader {
    struct dwarf dwarf;
    struct model *model;
    GArray *functions, *scopes;
    GHashTable *function_numbers; // by name and declaration, counted from 1
    GHashTable *origin_numbers;   // by the offset of an abstract entry, counted from 1
};

static struct model_position read_position(Dwarf_Die die, Dwarf_Half file, Dwarf_Half line,
                                           Dwarf_Half column)
{
    return (struct model_position){.file = (uint32_t)die_number(die, file, 0) - 1,
                                   .line = (uint32_t)die_number(die, line, 0),
                                   .column = (uint32_t)die_number(die, column, 0)};
}

static uint32_t read_function(struct scope_reader *reader, Dwarf_Die die)
{
    const char *name = die_string(die, DW_AT_name);
    struct model_position at =
        read_position(die, DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column);
    struct model_function function = {name ? name : "", at, at.line};
    g_autofree char *key =
        g_strdup_printf("%u:%u:%u:%s", at.file, at.line, at.column, function.name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->function_numbers, key));
    if (!number) {
        number = g_array_append_val(reader->functions, function)->len;
        g_hash_table_insert(reader->function_numbers, g_steal_pointer(&key),
                            GUINT_TO_POINTER(number));
    }
    return number - 1;
}

// MODEL_NONE if the entry refers to nothing.
static uint32_t function_of(struct scope_reader *reader, Dwarf_Die die)
{
    Dwarf_Off offset = die_reference(die, DW_AT_abstract_origin);
    if (!offset)
        return read_function(reader, die);
    void *key = GSIZE_TO_POINTER(offset);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->origin_numbers, key));
    Dwarf_Die origin = NULL;
    if (!number && dwarf_offdie_b(reader->dwarf.debug, offset, true, &origin, NULL) == DW_DLV_OK) {
        number = read_function(reader, origin) + 1;
        g_hash_table_insert(reader->origin_numbers, key, GUINT_TO_POINTER(number));
        dwarf_dealloc_die(origin);
    }
    return number - 1;
}

// Takes instructions from the parent for the latest scope. Any that the parent does not have lie
// outside it or belong to a sibling.
static bool claim(struct scope_reader *reader, uint64_t low, uint64_t high, GError **error)
{
    uint32_t scope = reader->scopes->len - 1;
    uint32_t parent = g_array_index(reader->scopes, struct model_scope, scope).parent;
    if ((low | high) % MODEL_INSTRUCTION_SIZE != 0 || low >= high ||
        high / MODEL_INSTRUCTION_SIZE > reader->model->row_count)
        return error_fail(error,
                          "0x%" G_GINT64_MODIFIER "x to 0x%" G_GINT64_MODIFIER
                          "x is not a range of instructions",
                          low, high);
    for (uint32_t at = (uint32_t)low; at < high; at += MODEL_INSTRUCTION_SIZE) {
        struct model_row *row = &reader->model->rows[at / MODEL_INSTRUCTION_SIZE];
        if (row->scope != parent)
            return error_fail(error, "its ranges do not nest at 0x%x", at);
        row->scope = row->statement_scope = scope;
    }
    return true;
}

static bool claim_list(struct scope_reader *reader, Dwarf_Attribute list, GError **error)
{
    Dwarf_Off offset = 0;
    Dwarf_Half form = 0;
    Dwarf_Rnglists_Head head = NULL;
    Dwarf_Unsigned count = 0, start = 0;
    dwarf_whatform(list, &form, NULL);
    dwarf_global_formref(list, &offset, NULL);
    if (dwarf_rnglists_get_rle_head(list, form, offset, &head, &count, &start, NULL) != DW_DLV_OK)
        return error_fail(error, "its list of ranges is missing");
    bool sound = true;
    for (Dwarf_Unsigned i = 0; sound && i < count; i++) {
        unsigned size = 0, kind = DW_RLE_end_of_list;
        Dwarf_Unsigned raw_low, raw_high, low = 0, high = 0;
        Dwarf_Bool unavailable;
        dwarf_get_rnglists_entry_fields_a(head, i, &size, &kind, &raw_low, &raw_high, &unavailable,
                                          &low, &high, NULL);
        if (kind != DW_RLE_end_of_list && kind != DW_RLE_base_address)
            sound = claim(reader, low, high, error);
    }
    dwarf_dealloc_rnglists_head(head);
    return sound;
}

static bool claim_ranges(struct scope_reader *reader, Dwarf_Die die, GError **error)
{
    Dwarf_Attribute list = NULL;
    if (dwarf_attr(die, DW_AT_ranges, &list, NULL) == DW_DLV_OK) {
        bool sound = claim_list(reader, list, error);
        dwarf_dealloc_attribute(list);
        return sound;
    }
    Dwarf_Addr low = 0;
    dwarf_lowpc(die, &low, NULL);
    return claim(reader, low, low + die_number(die, DW_AT_high_pc, 0), error);
}

static bool read_scope(struct scope_reader *reader, Dwarf_Die die, uint32_t parent, GError **error)
{
    if ((die_tag(die) == DW_TAG_inlined_subroutine) != (parent != MODEL_NONE))
        return error_fail(error, parent == MODEL_NONE ? "an inlined copy has no parent"
                                                      : "a function lies in another");
    struct model_scope scope = {
        .function = function_of(reader, die),
        .parent = parent,
        .linkage_name = parent == MODEL_NONE ? die_string(die, DW_AT_linkage_name) : NULL,
        .call = read_position(die, DW_AT_call_file, DW_AT_call_line, DW_AT_call_column),
        .discriminator = (uint32_t)die_number(die, DW_AT_GNU_discriminator, 0),
    };
    g_array_append_val(reader->scopes, scope);
    return claim_ranges(reader, die, error);
}

static bool read_children(struct scope_reader *reader, Dwarf_Die die, uint32_t parent,
                          unsigned depth, GError **error)
{
    if (depth > MODEL_DEPTH_LIMIT + 1)
        return error_fail(error, "inlined calls nest deeper than the limit of %d",
                          MODEL_DEPTH_LIMIT);
    for (Dwarf_Die it = die_first_child(die); it; it = die_next_sibling(reader->dwarf, it)) {
        if (!die_is_scope(it))
            continue;
        if (!read_scope(reader, it, parent, error))
            return error_prefix(error, "damaged DWARF: entry 0x%llx: ", die_offset(it));
        if (!read_children(reader, it, reader->scopes->len - 1, depth + 1, error))
            return false;
    }
    return true;
}

static void read_scopes_into_model(struct scope_reader *reader)
{
    struct model *model = reader->model;
    model->function_count = reader->functions->len;
    model->functions = arena_adopt_array(model->arena, reader->functions);
    model->scope_count = reader->scopes->len;
    model->scopes = arena_adopt_array(model->arena, reader->scopes);
    model->has_frames = model->scope_count > 0;
}

static void note_line(struct model *model, uint32_t scope, const struct model_position *position)
{
    struct model_function *function = &model->functions[model->scopes[scope].function];
    if (position->file == function->declaration.file)
        function->last_line = MAX(function->last_line, position->line);
}

// What DWARF leaves implicit: extents, the functions' last lines, and where prologues start.
static void infer_the_rest(struct model *model)
{
    const struct model_node *nodes = model_tree(model)->nodes;
    for (uint32_t i = 0; i < model->scope_count; i++) {
        struct model_scope *scope = &model->scopes[i];
        struct model_range extent = model_node_extent(&nodes[i]);
        scope->low = extent.low;
        scope->high = extent.high;
        if (scope->parent != MODEL_NONE)
            note_line(model, scope->parent, &scope->call);
    }
    for (uint32_t i = model->row_count; i-- > 0;) {
        struct model_row *row = &model->rows[i];
        if (row->scope == MODEL_NONE)
            continue;
        note_line(model, row->scope, &row->position);
        if (row->kind == ROW_PROLOGUE && i > 0 && row[-1].scope == row->scope &&
            row[-1].kind == ROW_CODE)
            row[-1].kind = ROW_PROLOGUE;
    }
    if (model->bytecode)
        code_hash(model->bytecode, model->bytecode_size, model->code_hash);
}

bool read_scopes(struct dwarf dwarf, Dwarf_Die unit, struct model *model, GError **error)
{
    struct scope_reader reader = {
        .dwarf = dwarf,
        .model = model,
        .functions = g_array_new(false, false, sizeof(struct model_function)),
        .scopes = g_array_new(false, false, sizeof(struct model_scope)),
        .function_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .origin_numbers = g_hash_table_new(NULL, NULL),
    };
    if (!read_children(&reader, unit, MODEL_NONE, 0, error))
        return false;
    read_scopes_into_model(&reader);
    if (!model_check_references(model, error))
        return error_prefix(error, "damaged DWARF: ");
    infer_the_rest(model);
    return true;
}
