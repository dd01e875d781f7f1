#include "host/report/dump_context.h"

#include <string.h>

#include "common/text.h"

// Calls `visit` with each end of the path that starts at a name, shortest first, until it agrees.
static const char *first_path_end(const char *path, bool (*visit)(GHashTable *, const char *),
                                  GHashTable *counts)
{
    for (const char *end = path + strlen(path); end-- > path;) {
        if (*end == '/' && visit(counts, end + 1))
            return end + 1;
    }
    visit(counts, path);
    return path;
}

static bool count_path_end(GHashTable *counts, const char *end)
{
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, end));
    g_hash_table_insert(counts, (void *)end, GUINT_TO_POINTER(count + 1));
    return false;
}

static bool is_unique_path_end(GHashTable *counts, const char *end)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, end)) == 1;
}

static char **name_files(const struct model *model)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < model->file_count; i++)
        first_path_end(model->files[i].path, count_path_end, counts);
    char **names = g_new0(char *, model->file_count + 1);
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct model_file *file = &model->files[i];
        bool whole = file->origin == ORIGIN_GENERATED;
        names[i] =
            g_strdup(whole ? file->path : first_path_end(file->path, is_unique_path_end, counts));
    }
    return names;
}

static bool is_standard(const struct model *model, uint32_t scope)
{
    uint32_t file = model_function_of(model, scope)->declaration.file;
    return file != MODEL_NONE && model->files[file].origin == ORIGIN_STANDARD_LIBRARY;
}

// By its whole name, the compiler's, or the name after the type: push for Vec<T>::push.
static bool is_named(const struct model *model, uint32_t scope, const char *name)
{
    const char *whole = model_function_of(model, scope)->name, *method = g_strrstr(whole, "::");
    return strcmp(whole, name) == 0 || g_strcmp0(model->scopes[scope].linkage_name, name) == 0 ||
           (method && strcmp(method + 2, name) == 0);
}

static bool select_scopes(struct dump *dump, GError **error)
{
    const struct model *model = dump->model;
    const char *wanted = dump->options->function, *nearest = NULL;
    uint32_t holder = MODEL_NONE;
    bool found = !wanted;
    for (uint32_t i = 0; i < dump->tree->count_with_twins; i++) {
        uint32_t scope = dump->tree->order[i], parent = model->scopes[scope].parent;
        bool named = !wanted || is_named(model, scope, wanted);
        dump->selected[scope] = parent == MODEL_NONE ? named : dump->selected[parent];
        found = found || dump->selected[scope];
        if (wanted && parent == MODEL_NONE)
            text_keep_nearest(wanted, model_function_of(model, scope)->name, &nearest);
        holder = named && holder == MODEL_NONE ? scope : holder;
    }
    if (found)
        return true;
    if (holder != MODEL_NONE)
        return error_fail(error, "%s is always inlined; one function that holds it is %s", wanted,
                          dump_function_name(dump, model_root_of(model, holder)));
    if (nearest)
        return error_fail(error, "no function is named '%s'; did you mean %s?", wanted, nearest);
    return error_fail(error, "no function is named '%s'", wanted);
}

// A call into the standard library is shown. One inside it is not, unless it leads back out.
static void fold_scopes(struct dump *dump)
{
    const struct model *model = dump->model;
    for (uint32_t i = dump->tree->count_with_twins; i-- > 0;) {
        uint32_t scope = dump->tree->order[i], parent = model->scopes[scope].parent;
        bool kept = dump->options->library || parent == MODEL_NONE || !is_standard(model, scope) ||
                    !is_standard(model, parent);
        dump->shown[scope] |= dump->selected[scope] && kept;
        if (parent != MODEL_NONE)
            dump->shown[parent] |= dump->shown[scope];
    }
}

struct dump *dump_create(const struct model *model, const struct dump_options *options, FILE *out,
                         GError **error)
{
    g_autoptr(dump) dump = g_new(struct dump, 1);
    *dump = (struct dump){
        .model = model,
        .tree = model_tree(model),
        .options = options,
        .file_names = name_files(model),
        .selected = g_new0(bool, model->scope_count),
        .shown = g_new0(bool, model->scope_count),
        .line = g_string_new(NULL),
        .visible = g_string_new(NULL),
        .out = out,
    };
    if (!select_scopes(dump, error))
        return NULL;
    fold_scopes(dump);
    return g_steal_pointer(&dump);
}

void dump_destroy(struct dump *dump)
{
    if (!dump)
        return;
    g_strfreev(dump->file_names);
    g_free(dump->selected);
    g_free(dump->shown);
    g_string_free(dump->line, true);
    g_string_free(dump->visible, true);
    g_free(dump);
}

struct dump *dump_create_for_frames(const struct model *model, const struct dump_options *options,
                                    FILE *out, GError **error)
{
    if (!model->has_frames)
        return error_null(error, "the object has only a line table: inlined calls are known only "
                                 "from the listing of forc 0.71 or later");
    return dump_create(model, options, out, error);
}

// g_string_append_printf would allocate twice for each call.
void dump_printf(struct dump *dump, const char *format, ...)
{
    GString *line = dump->line;
    for (size_t start = line->len, room = 0, length = 0; length >= room;) {
        room = MAX(length + 1, line->allocated_len - start - 1);
        g_string_set_size(line, start + room);
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)g_vsnprintf(line->str + start, room, format, arguments);
        va_end(arguments);
        g_string_truncate(line, start + length);
    }
}

void dump_text(struct dump *dump, const char *before, const char *text, int width)
{
    size_t length = strlen(text), gap = MAX(length, (size_t)ABS(width)) - length;
    size_t start = dump->line->len;
    g_string_set_size(dump->line, start + strlen(before) + gap + length);
    char *field = stpcpy(dump->line->str + start, before);
    if (width < 0) {
        memset(stpcpy(field, text), ' ', gap);
    } else {
        memset(field, ' ', gap);
        stpcpy(field + gap, text);
    }
}

void dump_number(struct dump *dump, const char *before, uint32_t number, int width)
{
    char room[TEXT_DIGITS_SIZE];
    dump_text(dump, before, text_digits(room, number, 10, 1), width);
}

void dump_address(struct dump *dump, const char *before, uint32_t address, unsigned digits)
{
    char room[TEXT_DIGITS_SIZE];
    g_string_append(dump->line, before);
    dump_text(dump, "0x", text_digits(room, address, 16, digits), 0);
}

void dump_pad(struct dump *dump, size_t width)
{
    size_t used = 0;
    for (size_t i = 0; i < dump->line->len; i++)
        used += (dump->line->str[i] & 0xc0) != 0x80;
    do
        g_string_append_c(dump->line, ' ');
    while (++used < width);
}

void dump_end_line(struct dump *dump)
{
    text_append_one_line(g_string_truncate(dump->visible, 0), dump->line->str,
                         (gssize)dump->line->len);
    g_string_append_c(dump->visible, '\n');
    fwrite(dump->visible->str, 1, dump->visible->len, dump->out);
    g_string_truncate(dump->line, 0);
}

const char *dump_file_name(const struct dump *dump, const struct model_position *position)
{
    return position->line ? dump->file_names[position->file] : "??";
}

const char *dump_function_name(const struct dump *dump, uint32_t scope)
{
    return scope == MODEL_NONE ? "??" : model_function_of(dump->model, scope)->name;
}

void dump_position(struct dump *dump, const struct model_position *position)
{
    g_string_append(dump->line, dump_file_name(dump, position));
    if (position->line) {
        dump_number(dump, ":", position->line, 0);
        dump_number(dump, ":", position->column, 0);
    }
}

const char *dump_row_kind(const struct model_row *row)
{
    static const char *const names[] = {
        [ROW_PROLOGUE] = "PROLOG", [ROW_EPILOGUE] = "EPILOG", [ROW_NO_MAP] = "NO_MAP"};
    return names[row->kind == ROW_CODE && !row->position.line ? ROW_NO_MAP : row->kind];
}

bool dump_starts_statement(const struct dump *dump, const struct model_row *row, uint32_t scope)
{
    return (row->flags & ROW_STATEMENT) &&
           (scope == row->statement_scope ||
            model_scope_holds(dump->model, row->statement_scope, scope));
}

static bool is_plain_in_yaml(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    return g_unichar_isgraph(code) || code == ' ';
}

// LLVM's own reader of remarks knows single quotes alone, so double ones are kept for escapes.
void dump_yaml_string(struct dump *dump, const char *text)
{
    const char *end = text;
    while (g_ascii_isprint(*end) && *end != '\'')
        end++;
    if (!*end) {
        dump_text(dump, "'", text, 0);
        g_string_append_c(dump->line, '\'');
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char quote = '\'';
    for (const char *it = valid; *it && quote == '\''; it = g_utf8_next_char(it)) {
        if (!is_plain_in_yaml(it))
            quote = '"';
    }
    g_string_append_c(dump->line, quote);
    for (const char *it = valid; *it; it = g_utf8_next_char(it)) {
        if (quote == '"' && (!is_plain_in_yaml(it) || *it == '"' || *it == '\\'))
            dump_printf(dump, "\\U%08x", g_utf8_get_char(it));
        else if (*it == quote)
            g_string_append(dump->line, "''");
        else
            g_string_append_len(dump->line, it, g_utf8_next_char(it) - it);
    }
    g_string_append_c(dump->line, quote);
}

void dump_yaml_position(struct dump *dump, const struct model_position *position)
{
    g_string_append(dump->line, "{ File: ");
    dump_yaml_string(dump, position->line ? dump->model->files[position->file].path : "??");
    dump_number(dump, ", Line: ", position->line, 0);
    dump_number(dump, ", Column: ", position->column, 0);
    g_string_append(dump->line, " }");
}
