// .debug_line. Instructions with no position are gaps between sequences, because gdb takes a row
// of line 0 as more of the row before it.
#include <nettle/md5.h>
#include <string.h>

#include "host/object/dwarf_writer.h"

enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = DW_LNS_set_isa + 1 };

// The registers of the line-number machine.
struct line_state {
    uint32_t index; // of the instruction
    uint32_t file, line, column;
    bool is_statement;
};

struct line_writer {
    GString *out;
    const struct model *model;
    uint32_t *waiting_lines; // by scope: a statement that has no row of its own yet, or 0
};

// Returns each file's folder, as an index. Folder 0 stands for the compilation's, which is unknown.
static uint32_t *put_folders(GString *out, const struct model *model)
{
    uint32_t *folders = g_new(uint32_t, model->file_count);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    put_string(names, "");
    for (uint32_t i = 0; i < model->file_count; i++) {
        const char *path = model->files[i].path, *slash = strrchr(path, '/');
        g_autofree char *name = g_strndup(path, slash ? MAX(slash - path, 1) : 0);
        folders[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
        if (slash && !folders[i]) {
            folders[i] = g_hash_table_size(numbers) + 1;
            put_string(names, name);
            g_hash_table_insert(numbers, g_steal_pointer(&name), GUINT_TO_POINTER(folders[i]));
        }
    }
    put_u8(out, 1);
    put_uleb(out, DW_LNCT_path);
    put_uleb(out, DW_FORM_string);
    put_uleb(out, g_hash_table_size(numbers) + 1);
    g_string_append_len(out, names->str, (gssize)names->len);
    return folders;
}

void dwarf_source_digest(const char *text, size_t size, uint8_t digest_ret[SOURCE_DIGEST_SIZE])
{
    struct md5_ctx hash;
    md5_init(&hash);
    md5_update(&hash, size, (const uint8_t *)text);
    md5_digest(&hash, SOURCE_DIGEST_SIZE, digest_ret);
}

static void put_file(GString *out, const char *name, uint32_t folder, const char *text, size_t size)
{
    uint8_t digest[SOURCE_DIGEST_SIZE] = {0};
    if (text)
        dwarf_source_digest(text, size, digest);
    put_string(out, name);
    put_uleb(out, folder);
    g_string_append_len(out, (const char *)digest, sizeof digest);
}

static void put_files(GString *out, const struct model *model)
{
    static const uint8_t format[] = {DW_LNCT_path,  DW_FORM_string, DW_LNCT_directory_index,
                                     DW_FORM_udata, DW_LNCT_MD5,    DW_FORM_data16};
    g_autofree uint32_t *folders = put_folders(out, model);
    put_u8(out, sizeof format / 2);
    g_string_append_len(out, (const char *)format, sizeof format);
    put_uleb(out, model->file_count + 1);
    put_file(out, dwarf_unit_name(model), 0, NULL, 0);
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct model_file *file = &model->files[i];
        const char *slash = strrchr(file->path, '/');
        put_file(out, slash ? slash + 1 : file->path, folders[i], file->text, file->size);
    }
}

static void put_header(GString *out, const struct model *model)
{
    static const char operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    put_integer(out, DWARF_VERSION, 2);
    put_u8(out, DWARF_ADDRESS_SIZE);
    put_u8(out, 0); // segment selector size
    size_t length = begin_length(out);
    put_u8(out, MODEL_INSTRUCTION_SIZE);
    put_u8(out, 1);    // operations per instruction
    put_u8(out, true); // default is_stmt
    put_u8(out, (uint8_t)LINE_BASE);
    put_u8(out, LINE_RANGE);
    put_u8(out, OPCODE_BASE);
    g_string_append_len(out, operand_counts, sizeof operand_counts);
    put_files(out, model);
    end_length(out, length);
}

static void put_extended(GString *out, unsigned opcode, unsigned operand_size)
{
    put_u8(out, 0);
    put_uleb(out, operand_size + 1);
    put_u8(out, opcode);
}

static void put_standard(GString *out, unsigned opcode, uint64_t operand)
{
    put_u8(out, opcode);
    put_uleb(out, operand);
}

// Appends the row, with one special opcode where the steps are small. An epilogue's gets none,
// since libdwarf 20210528 would take that row for the end of its sequence.
static void put_advance(GString *out, uint32_t instructions, int64_t lines, bool is_epilogue)
{
    if (is_epilogue || lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        put_u8(out, DW_LNS_advance_line);
        put_sleb(out, lines);
        lines = 0;
    }
    unsigned opcode = (unsigned)(lines - LINE_BASE) + OPCODE_BASE;
    if (is_epilogue || instructions > (UINT8_MAX - opcode) / LINE_RANGE) {
        put_standard(out, DW_LNS_advance_pc, instructions);
        instructions = 0;
    }
    put_u8(out, is_epilogue ? DW_LNS_copy : opcode + instructions * LINE_RANGE);
}

// A statement that opens with an inlined call starts at a row of the callee. So that gdb can break
// on its line, the first row that is on that line counts as a statement too.
static bool marks_statement(struct line_writer *writer, const struct model_row *row)
{
    bool starts = row->flags & ROW_STATEMENT;
    if (row->scope == MODEL_NONE)
        return starts;
    for (uint32_t it = row->scope; starts && it != row->statement_scope;) {
        const struct model_scope *copy = &writer->model->scopes[it];
        it = copy->parent;
        writer->waiting_lines[it] = copy->call.line;
    }
    if (!starts && writer->waiting_lines[row->scope] != row->position.line)
        return false;
    writer->waiting_lines[row->scope] = 0;
    return true;
}

static void put_row(struct line_writer *writer, struct line_state *state, uint32_t index)
{
    GString *out = writer->out;
    const struct model_row *row = &writer->model->rows[index];
    struct line_state next = {index, dwarf_file_number(row->position.file), row->position.line,
                              row->position.column, marks_statement(writer, row)};
    if (next.file != state->file)
        put_standard(out, DW_LNS_set_file, next.file);
    if (next.column != state->column)
        put_standard(out, DW_LNS_set_column, next.column);
    if (next.is_statement != state->is_statement)
        put_u8(out, DW_LNS_negate_stmt);
    if (index > 0 && row[-1].kind == ROW_PROLOGUE && row->kind != ROW_PROLOGUE)
        put_u8(out, DW_LNS_set_prologue_end);
    if (row->kind == ROW_EPILOGUE)
        put_u8(out, DW_LNS_set_epilogue_begin);
    if (row->discriminator) {
        put_extended(out, DW_LNE_set_discriminator, (g_bit_storage(row->discriminator) + 6) / 7);
        put_uleb(out, row->discriminator);
    }
    put_advance(out, next.index - state->index, (int64_t)next.line - state->line,
                row->kind == ROW_EPILOGUE);
    *state = next;
}

// A statement's row is one instruction long, so that the table says which instruction starts it.
static bool continues(const struct model_row *last, const struct model_row *row)
{
    return model_rows_match(last, row) && !((row->flags | last->flags) & ROW_STATEMENT);
}

// Returns the index after the sequence.
static uint32_t put_sequence(struct line_writer *writer, uint32_t first)
{
    GString *out = writer->out;
    const struct model *model = writer->model;
    // Readers disagree on which file a sequence starts with, so it is always set.
    struct line_state state = {.index = first, .file = MODEL_NONE, .line = 1, .is_statement = true};
    put_extended(out, DW_LNE_set_address, DWARF_ADDRESS_SIZE);
    put_integer(out, (uint64_t)first * MODEL_INSTRUCTION_SIZE, DWARF_ADDRESS_SIZE);
    uint32_t index = first;
    for (; index < model->row_count && model->rows[index].position.line; index++) {
        if (index == first || !continues(&model->rows[index - 1], &model->rows[index]))
            put_row(writer, &state, index);
    }
    put_standard(out, DW_LNS_advance_pc, index - state.index);
    put_extended(out, DW_LNE_end_sequence, 0);
    return index;
}

void dwarf_write_lines(struct dwarf_writer *writer)
{
    const struct model *model = writer->model;
    GString *out = writer->sections[DEBUG_LINE];
    size_t length = begin_length(out);
    put_header(out, model);
    g_autofree uint32_t *waiting_lines = g_new0(uint32_t, model->scope_count);
    struct line_writer lines = {out, model, waiting_lines};
    for (uint32_t index = 0; index < model->row_count;)
        index = model->rows[index].position.line ? put_sequence(&lines, index) : index + 1;
    end_length(out, length);
}
