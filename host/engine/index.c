#include "host/engine/index.h"

#include "common/path.h"
#include "common/search.h"
#include "host/engine/scope.h"
#include "host/model/memo.h"
#include "host/model/twins.h"

static int compare_lines(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

// Each file's code lies in few blocks of rows, and only those are searched for its lines.
enum { BLOCK_ROWS = 256 };

static void note_block(const struct model *model, GArray **blocks, uint32_t file, uint32_t block)
{
    if (file == MODEL_NONE)
        return;
    GArray *own = blocks[file] = blocks[file] ?: arena_array(model->arena, sizeof block);
    if (own->len == 0 || g_array_index(own, uint32_t, own->len - 1) != block)
        g_array_append_val(own, block);
}

// For each file, the numbers of its blocks, or NULL.
static const void *find_blocks(const struct model *model, uint32_t number G_GNUC_UNUSED)
{
    GArray **blocks = ARENA_NEW(model->arena, GArray *, model->file_count);
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        const struct model_row *row = &model->rows[i];
        if (i % BLOCK_ROWS != 0 && row->scope == row[-1].scope &&
            row->position.file == row[-1].position.file)
            continue;
        note_block(model, blocks, row->position.file, i / BLOCK_ROWS);
        for (uint32_t scope = row->scope; scope_parent(model, scope) != MODEL_NONE;
             scope = scope_parent(model, scope))
            note_block(model, blocks, model->scopes[scope].call.file, i / BLOCK_ROWS);
    }
    return blocks;
}

static void add_spots(const struct model *model, uint32_t file, uint32_t block, GArray *spots)
{
    for (uint32_t i = block * BLOCK_ROWS; i < MIN((block + 1) * BLOCK_ROWS, model_all_rows(model));
         i++) {
        const struct model_row *row = &model->rows[i];
        const struct model_position *position = &row->position;
        if (row->kind != ROW_CODE && !(row->flags & ROW_STATEMENT))
            continue;
        FOR_EACH_SCOPE (scope, model, row) {
            if (position->file == file && position->line > 0)
                g_array_append_vals(spots, &(struct spot){position->line, i, scope}, 1);
            if (scope != MODEL_NONE)
                position = &model->scopes[scope].call;
        }
    }
}

static const void *find_spots(const struct model *model, uint32_t file)
{
    GArray *spots = arena_array(model->arena, sizeof(struct spot));
    const GArray *blocks = ((GArray *const *)model_memo(model, find_blocks, 0))[file];
    for (guint i = 0; blocks && i < blocks->len; i++)
        add_spots(model, file, g_array_index(blocks, uint32_t, i), spots);
    g_array_sort(spots, compare_lines); // it is stable
    return spots;
}

// How many lie on the lines up to this one.
static uint32_t count_up_to(const GArray *spots, uint32_t line)
{
    return FIRST_ABOVE((const struct spot *)spots->data, spots->len, line, line);
}

struct spots index_spots_on(const struct model *model, uint32_t file, uint32_t line)
{
    static const struct spot none;
    const GArray *spots = model_memo(model, find_spots, file);
    uint32_t first = line ? count_up_to(spots, line - 1) : 0, end = count_up_to(spots, line);
    return (struct spots){end > first ? &g_array_index(spots, struct spot, first) : &none,
                          end - first};
}

uint32_t index_line_from(const struct model *model, uint32_t file, uint32_t line)
{
    const GArray *spots = model_memo(model, find_spots, file);
    uint32_t first = line ? count_up_to(spots, line - 1) : 0;
    return first < spots->len ? g_array_index(spots, struct spot, first).line : 0;
}

uint32_t index_line_before(const struct model *model, uint32_t file, uint32_t line)
{
    const GArray *spots = model_memo(model, find_spots, file);
    uint32_t end = line ? count_up_to(spots, line - 1) : 0;
    return end > 0 ? g_array_index(spots, struct spot, end - 1).line : 0;
}

const char *index_last_name(const char *name)
{
    const char *separator = g_strrstr(name, "::");
    return separator ? separator + 2 : name;
}

static void add_named(const struct model *model, GHashTable *by_name, const char *name,
                      uint32_t number)
{
    GArray *numbers = g_hash_table_lookup(by_name, name);
    if (!numbers) {
        numbers = arena_array(model->arena, sizeof number);
        g_hash_table_insert(by_name, arena_strdup(model->arena, name), numbers);
    }
    if (numbers->len == 0 || g_array_index(numbers, uint32_t, numbers->len - 1) != number)
        g_array_append_val(numbers, number);
}

static const void *find_file_names(const struct model *model, uint32_t number G_GNUC_UNUSED)
{
    GHashTable *by_name = arena_table(model->arena, g_str_hash, g_str_equal);
    for (uint32_t file = 0; file < model->file_count; file++) {
        add_named(model, by_name, path_last_part(model->files[file].path), file);
        add_named(model, by_name, path_last_part(model->files[file].short_path), file);
    }
    return by_name;
}

const GArray *index_files_named(const struct model *model, const char *path)
{
    static const GArray none;
    GHashTable *by_name = (GHashTable *)model_memo(model, find_file_names, 0);
    return g_hash_table_lookup(by_name, path_last_part(path)) ?: &none;
}

static const void *find_names(const struct model *model, uint32_t number G_GNUC_UNUSED)
{
    GHashTable *by_name = arena_table(model->arena, g_str_hash, g_str_equal);
    for (uint32_t scope = 0; scope < model->scope_count; scope++) {
        const char *name = model_function_of(model, scope)->name;
        // A copy that may be of several functions goes by each of their names.
        g_auto(GStrv) choices =
            strstr(name, MODEL_NAME_CHOICE) ? g_strsplit(name, MODEL_NAME_CHOICE, -1) : NULL;
        for (size_t i = 0; choices && choices[i]; i++)
            add_named(model, by_name, index_last_name(choices[i]), scope);
        if (!choices)
            add_named(model, by_name, index_last_name(name), scope);
    }
    return by_name;
}

const GArray *index_scopes_named(const struct model *model, const char *last_name)
{
    return g_hash_table_lookup((GHashTable *)model_memo(model, find_names, 0), last_name);
}
