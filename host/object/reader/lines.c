// A line table, ours or forc's, as a model's files and rows.
#include <string.h>
#include <sys/stat.h>

#include "common/file.h"
#include "host/model/code.h"
#include "host/model/validate.h"
#include "host/object/dwarf_writer.h"
#include "host/object/reader/reader.h"

struct dwarf_line_row {
    Dwarf_Addr address;
    struct model_row row;
    bool ends_sequence, ends_prologue;
};

static void read_source(struct model *model, struct model_file *file, const void *digest)
{
    // The files of /proc have no size, and reading some of them waits or takes their data away.
    struct stat status;
    if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return;
    size_t size = 0;
    g_autofree char *text = file_read(file->path, SOURCE_SIZE_LIMIT, &size, NULL);
    uint8_t actual[SOURCE_DIGEST_SIZE];
    if (text)
        dwarf_source_digest(text, size, actual);
    if (text && memcmp(actual, digest, sizeof actual) == 0) {
        file->text = arena_copy(model->arena, text, size);
        file->size = (uint32_t)size;
    }
}

static void read_file(Dwarf_Line_Context table, uint32_t index, bool with_sources,
                      struct model *model)
{
    const char *name = "", *folder = "";
    Dwarf_Unsigned folder_number = 0, time, size;
    Dwarf_Form_Data16 *digest = NULL;
    dwarf_srclines_files_data_b(table, index + 1, &name, &folder_number, &time, &size, &digest,
                                NULL);
    if (folder_number > 0 && !g_path_is_absolute(name))
        dwarf_srclines_include_dir_data(table, (Dwarf_Signed)folder_number, &folder, NULL);
    struct model_file *file = &model->files[index];
    file->path = arena_adopt(model->arena, g_build_filename(folder, name, NULL), g_free);
    const char *in_package = g_strrstr(file->path, "/src/");
    file->short_path = in_package ? in_package + 1 : file->path;
    file->origin = g_str_has_prefix(file->path, "<generated>") ? ORIGIN_GENERATED : ORIGIN_USER;
    if (with_sources && digest)
        read_source(model, file, digest);
}

static struct dwarf_line_row read_row(Dwarf_Line line)
{
    Dwarf_Addr address = 0;
    Dwarf_Unsigned file = 0, number = 0, column = 0, isa, discriminator = 0;
    Dwarf_Bool ends_sequence = false, is_statement = false, ends_prologue = false, epilogue = false;
    dwarf_lineaddr(line, &address, NULL);
    dwarf_line_srcfileno(line, &file, NULL);
    dwarf_lineno(line, &number, NULL);
    dwarf_lineoff_b(line, &column, NULL);
    dwarf_lineendsequence(line, &ends_sequence, NULL);
    dwarf_linebeginstatement(line, &is_statement, NULL);
    dwarf_prologue_end_etc(line, &ends_prologue, &epilogue, &isa, &discriminator, NULL);
    // Until a table sets its file, that is file 1, for which old libdwarf says 0.
    struct model_position position = {.file = file ? (uint32_t)file - 1 : 0,
                                      .line = (uint32_t)number,
                                      .column = (uint32_t)column};
    struct model_row row = {.scope = MODEL_NONE,
                            .position = position,
                            .statement_scope = MODEL_NONE,
                            .discriminator = (uint16_t)discriminator,
                            .kind = epilogue ? ROW_EPILOGUE : ROW_CODE,
                            .flags = is_statement ? ROW_STATEMENT : 0};
    return (struct dwarf_line_row){address, row, ends_sequence, ends_prologue};
}

static void make_rows(struct model *model, uint32_t count)
{
    model->row_count = count;
    model->rows = ARENA_NEW(model->arena, struct model_row, count);
    for (uint32_t i = 0; i < count; i++)
        model->rows[i] = (struct model_row){.scope = MODEL_NONE,
                                            .position.file = MODEL_NONE,
                                            .statement_scope = MODEL_NONE,
                                            .kind = ROW_NO_MAP};
}

// Of a prologue this marks only the last instruction, since the table does not say where it starts.
static bool spread_row(struct model *model, const struct dwarf_line_row *from, Dwarf_Addr end,
                       GError **error)
{
    if ((from->address | end) % MODEL_INSTRUCTION_SIZE != 0 || from->address > end ||
        end / MODEL_INSTRUCTION_SIZE > model->row_count)
        return error_fail(error,
                          "a row of its line table, 0x%llx to 0x%llx, is not on instructions",
                          from->address, end);
    for (Dwarf_Addr at = from->address; at < end; at += MODEL_INSTRUCTION_SIZE) {
        struct model_row *row = &model->rows[at / MODEL_INSTRUCTION_SIZE];
        if (row->position.line)
            return error_fail(error, "its line table has two rows for 0x%llx", at);
        *row = from->row;
        row->flags =
            (at == from->address ? row->flags : 0) | (model_is_call(model, at) ? ROW_CALL : 0);
        if (from->ends_prologue && at == from->address && at > 0)
            row[-1].kind = ROW_PROLOGUE;
    }
    return true;
}

static bool read_rows(Dwarf_Line *lines, Dwarf_Signed count, struct model *model, GError **error)
{
    struct dwarf_line_row last = {.ends_sequence = true};
    for (Dwarf_Signed i = 0; i < count; i++) {
        struct dwarf_line_row next = read_row(lines[i]);
        if (!last.ends_sequence && !spread_row(model, &last, next.address, error))
            return false;
        last = next;
    }
    return last.ends_sequence || error_fail(error, "its line table is cut short");
}

// forc writes a row for each instruction that it maps, which says nothing of those that follow.
// Its first row is no position, and the last that it maps is missing.
static bool read_forc_rows(Dwarf_Line *lines, Dwarf_Signed count, struct model *model,
                           GError **error)
{
    Dwarf_Addr last = count > 0 ? read_row(lines[count - 1]).address : 0;
    if (last >= MODEL_INSTRUCTION_LIMIT)
        return error_fail(error, "its line table has more instructions than the limit of %d",
                          MODEL_INSTRUCTION_LIMIT);
    make_rows(model, (uint32_t)last + 1);
    for (Dwarf_Signed i = 1; i < count; i++) {
        struct dwarf_line_row it = read_row(lines[i]);
        if (it.address > last)
            return error_fail(error, "the rows of its line table are out of order");
        if (!it.ends_sequence)
            model->rows[it.address] = it.row;
    }
    return true;
}

bool read_lines(Dwarf_Die unit, bool with_sources, struct model *model, GError **error)
{
    Dwarf_Unsigned version = 0;
    Dwarf_Small table_count = 0;
    Dwarf_Line_Context table = NULL;
    if (dwarf_srclines_b(unit, &version, &table_count, &table, NULL) != DW_DLV_OK)
        return error_fail(error, "it has no line table");

    Dwarf_Signed first_file = 0, file_count = 0, end_file = 0;
    dwarf_srclines_files_indexes(table, &first_file, &file_count, &end_file, NULL);
    model->file_count = end_file > 0 ? (uint32_t)end_file - 1 : 0;
    model->files = ARENA_NEW(model->arena, struct model_file, model->file_count);
    for (uint32_t i = 0; i < model->file_count; i++)
        read_file(table, i, with_sources, model);

    Dwarf_Line *lines = NULL;
    Dwarf_Signed count = 0;
    dwarf_srclines_from_linecontext(table, &lines, &count, NULL);
    if (!model->bytecode)
        return read_forc_rows(lines, count, model, error);
    make_rows(model, model->row_count);
    return read_rows(lines, count, model, error);
}
