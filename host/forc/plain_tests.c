// A test is a function that nothing calls. forc emits the program's own entry first, if it has one,
// and then the tests in the order of the source, a module's after those of its submodules.
#include "host/forc/plain_tests.h"

#include "host/forc/files/modules.h"
#include "host/model/code.h"

struct written_test {
    const struct model_file *file;
    const struct sway_function *function;
    struct model_position position; // but for its file
};

// Rows of the model.
struct compiled_function {
    uint32_t first, end;
    bool is_entry;
    const struct written_test *test;
};

static bool is_submodule(const struct model *package, uint32_t inner, uint32_t outer)
{
    const char *path = package->files[inner].path, *parent = package->files[outer].path;
    size_t stem = strlen(parent) - strlen(".sw");
    return outer == 0 || (strncmp(path, parent, stem) == 0 && path[stem] == '/');
}

// A package's files come before their submodules. Returns the next file that is none of this one's.
static uint32_t list_tests(struct sources *sources, const struct model *package, uint32_t file,
                           GArray *tests)
{
    uint32_t next = file + 1;
    while (next < package->file_count && is_submodule(package, next, file))
        next = list_tests(sources, package, next, tests);
    const struct source *source = sources_add(sources, package->files[file]);
    for (uint32_t i = 0; i < source->outline.function_count; i++) {
        const struct sway_function *function = &source->outline.functions[i];
        struct written_test test = {
            &package->files[file], function,
            source_position(source, function->start, function->start, function->end)};
        if (function->item->test != ITEM_NO_TEST)
            g_array_append_val(tests, test);
    }
    return next;
}

static struct instruction instruction_of_row(const struct model *model, uint32_t row)
{
    struct instruction it;
    return model_instruction_at(model, (uint64_t)row * INSTRUCTION_SIZE, &it)
               ? it
               : (struct instruction){0};
}

static bool is_push(struct instruction it)
{
    return it.opcode == OP_PSHL || it.opcode == OP_PSHH;
}

// A function starts where it is called, or where it pushes registers and sets that of its locals.
static GArray *find_functions(const struct model *model)
{
    g_autofree bool *is_called = g_new0(bool, model->row_count);
    for (uint32_t row = 0, target; row < model->row_count; row++)
        if (model_call_target(model, row * INSTRUCTION_SIZE, &target))
            is_called[target / INSTRUCTION_SIZE] = true;
    GArray *functions = g_array_new(false, false, sizeof(struct compiled_function));
    for (uint32_t row = 1; row < model->row_count; row++) {
        struct instruction it = instruction_of_row(model, row);
        bool sets_locals =
            it.opcode == OP_MOVE && it.b == REG_SP && it.a == model->conventions->registers->locals;
        if (!is_called[row] && (!sets_locals || is_push(instruction_of_row(model, row - 1))))
            continue;
        if (functions->len > 0)
            g_array_index(functions, struct compiled_function, functions->len - 1).end = row;
        struct compiled_function function = {row, model->row_count, !is_called[row], NULL};
        g_array_append_val(functions, function);
    }
    return functions;
}

static bool lies_in(const struct model *model, struct model_position inner, const char *path,
                    struct model_position outer)
{
    return inner.file != MODEL_NONE && outer.start <= inner.start && inner.end <= outer.end &&
           g_str_equal(model->files[inner.file].path, path);
}

// The test that the map names in the function, or NULL. A test that only calls has no entry there.
static const struct written_test *mapped_test(const struct model *model, const GArray *tests,
                                              const struct compiled_function *function)
{
    for (uint32_t row = function->first; row < function->end; row++) {
        struct model_position position = model->rows[row].position;
        for (guint i = 0; position.file != MODEL_NONE && i < tests->len; i++) {
            const struct written_test *test = &g_array_index(tests, struct written_test, i);
            if (lies_in(model, position, test->file->path, test->position))
                return test;
        }
    }
    return NULL;
}

// The order settles it, unless `cfg` has left tests out. The map must never disagree.
static bool pair_up(const struct model *model, const GArray *tests, const GPtrArray *entries)
{
    const struct written_test *previous = NULL;
    for (guint i = 0; i < entries->len; i++) {
        struct compiled_function *entry = entries->pdata[i];
        const struct written_test *mapped = mapped_test(model, tests, entry);
        entry->test =
            entries->len == tests->len ? &g_array_index(tests, struct written_test, i) : mapped;
        if (!entry->test || (mapped && mapped != entry->test) || entry->test == previous)
            return false;
        previous = entry->test;
    }
    // No entry at all is more likely a form of function that we do not know.
    return entries->len > 0 || tests->len == 0;
}

// A contract is compiled without its tests and then with them, into one map, which so keeps entries
// that belong to other code. The first push of a function spans all of it.
static void drop_strays(struct model *model, const struct compiled_function *function)
{
    struct model_position whole = model->rows[function->first].position;
    bool is_spanned =
        is_push(instruction_of_row(model, function->first)) && whole.file != MODEL_NONE;
    if (!function->test && !is_spanned)
        return;
    const char *path = function->test ? function->test->file->path : model->files[whole.file].path;
    whole = function->test ? function->test->position : whole;
    for (struct model_row *row = &model->rows[function->first]; row < &model->rows[function->end];
         row++) {
        if (lies_in(model, row->position, path, whole))
            continue;
        row->position = (struct model_position){.file = MODEL_NONE};
        row->kind = ROW_NO_MAP;
        row->flags &= ROW_CALL;
    }
}

// The row at its entry tells where a test is written.
static void add_test(struct model *model, const struct compiled_function *entry)
{
    const struct sway_function *function = entry->test->function;
    for (uint32_t file = 0; file < model->file_count; file++) {
        if (!g_str_equal(model->files[file].path, entry->test->file->path))
            continue;
        struct model_row *row = &model->rows[entry->first];
        row->position = entry->test->position;
        row->position.file = file;
        row->kind = ROW_PROLOGUE;
        row->flags = 0;
    }
    model->tests[model->test_count++] = (struct model_test){
        .name = arena_strdup(model->arena, function->name),
        .scope = MODEL_NONE,
        .entry = entry->first * INSTRUCTION_SIZE,
        .expectation = function->item->test == ITEM_TEST           ? TEST_RETURNS
                       : function->item->test == ITEM_TEST_REVERTS ? TEST_REVERTS
                                                                   : TEST_REVERTS_WITH_CODE,
        .revert_code = function->item->revert_code,
    };
}

bool plain_add_tests(struct model *model, const char *directory)
{
    g_autoptr(model) package = modules_read_package(directory);
    if (package->file_count == 0)
        return false;
    g_autoptr(arena) scratch = arena_create();
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(struct written_test));
    list_tests(sources_create(scratch, scratch, NULL), package, 0, tests);

    g_autoptr(GArray) functions = find_functions(model);
    struct compiled_function *all = (struct compiled_function *)functions->data;
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++)
        if (all[i].is_entry)
            g_ptr_array_add(entries, &all[i]);
    if (model->kind != PROGRAM_LIBRARY && entries->len > 0)
        g_ptr_array_remove_index(entries, 0);
    if (!pair_up(model, tests, entries))
        return false;

    for (guint i = 0; model->kind == PROGRAM_CONTRACT && i < functions->len; i++)
        drop_strays(model, &all[i]);
    model->tests = ARENA_NEW(model->arena, struct model_test, entries->len);
    for (guint i = 0; i < entries->len; i++)
        add_test(model, entries->pdata[i]);
    return true;
}
