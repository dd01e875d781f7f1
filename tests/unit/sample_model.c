#include "tests/unit/sample_model.h"

#include "common/bytes.h"
#include "common/opcode.h"
#include "tests/unit/unit.h"

static const char source[] = "fn add(a: u64) -> u64 { a + 1 } // \u00e9\n"
                             "fn twice(a: u64) -> u64 { add(a) }\r\n"
                             "fn main() -> u64 {\n"
                             "    twice(1) + twice(2)\n"
                             "}\n";

static const struct model_position nowhere = {.file = MODEL_NONE};

static struct model *make_model(uint32_t files, uint32_t functions, uint32_t scopes, uint32_t rows)
{
    enum { DATA_SIZE = 16 };
    struct model *model = model_create();
    model->name = "sample";
    model->kind = PROGRAM_SCRIPT;
    model->has_frames = scopes > 0;
    model->files = ARENA_NEW(model->arena, struct model_file, model->file_count = files);
    model->functions =
        ARENA_NEW(model->arena, struct model_function, model->function_count = functions);
    model->scopes = ARENA_NEW(model->arena, struct model_scope, model->scope_count = scopes);
    model->rows = ARENA_NEW(model->arena, struct model_row, model->row_count = rows);
    model->bytecode_size = rows * INSTRUCTION_SIZE + DATA_SIZE;
    uint8_t *bytecode = ARENA_NEW(model->arena, uint8_t, model->bytecode_size);
    model->bytecode = bytecode;
    for (uint32_t i = 0; i < rows; i++) {
        bytecode[i * INSTRUCTION_SIZE] = OP_NOOP;
        model->rows[i].position = nowhere;
    }
    for (uint32_t i = 0; i < files; i++)
        model->files[i] = (struct model_file){"/sample/src/main.sw", "src/main.sw", source,
                                              sizeof source - 1, ORIGIN_USER};
    for (uint32_t i = 0; i < functions; i++)
        model->functions[i] = (struct model_function){"main", nowhere, 0};
    for (uint32_t i = 0; i < scopes; i++)
        model->scopes[i] = (struct model_scope){.parent = i - 1, .call = nowhere};
    return model;
}

static struct model_position position_at(const struct model *model, uint32_t file, uint32_t start,
                                         uint32_t length)
{
    struct model_position position = {.file = file, .start = start, .end = start + length};
    position.line = position.column = 1;
    for (uint32_t i = 0; i < start; i++) {
        bool ends_line = model->files[0].text[i] == '\n';
        position.line += ends_line;
        position.column = ends_line ? 1 : position.column + 1;
    }
    return position;
}

static struct model_position position_of(const struct model *model, const char *text)
{
    return position_at(model, 0, (uint32_t)(strstr(source, text) - source), (uint32_t)strlen(text));
}

struct model *sample_model_small(void)
{
    enum { ADD, TWICE, MAIN };
    struct model *model = make_model(1, 3, 4, 8);
    model->functions[ADD] = (struct model_function){"add", position_of(model, "fn add"), 1};
    model->functions[TWICE] = (struct model_function){"twice", position_of(model, "fn twice"), 2};
    model->functions[MAIN] = (struct model_function){"main", position_of(model, "fn main"), 5};
    const struct model_scope scopes[] = {
        {.function = MAIN, .parent = MODEL_NONE, .linkage_name = "main_0", .call = nowhere},
        {.function = TWICE, .parent = SAMPLE_MAIN, .call = position_of(model, "twice(1)")},
        {.function = TWICE, .parent = SAMPLE_MAIN, .call = position_of(model, "twice(2)")},
        {.function = ADD, .parent = SAMPLE_FIRST_TWICE, .call = position_of(model, "add(a)")},
    };
    memcpy(model->scopes, scopes, sizeof scopes);
    const struct model_row rows[] = {
        {MODEL_NONE, nowhere, MODEL_NONE, 0, ROW_NO_MAP, 0},
        {SAMPLE_MAIN, position_of(model, "fn main"), 0, 0, ROW_PROLOGUE, 0},
        {SAMPLE_FIRST_TWICE, position_of(model, "add(a)"), SAMPLE_MAIN, 0, ROW_CODE, ROW_STATEMENT},
        {SAMPLE_ADD, position_of(model, "a + 1"), 0, 0, ROW_CODE, 0},
        {SAMPLE_SECOND_TWICE, position_of(model, "add(a)"), 0, 0, ROW_CODE, 0},
        {SAMPLE_FIRST_TWICE, position_of(model, "add(a)"), 0, 0, ROW_CODE, 0},
        {SAMPLE_MAIN, position_of(model, "+ twice"), 0, 0, ROW_CODE, 0},
        {SAMPLE_MAIN, position_of(model, "fn main"), 0, 0, ROW_EPILOGUE, 0},
    };
    memcpy(model->rows, rows, sizeof rows);
    model->abi = "{}";
    model->tests = ARENA_NEW(model->arena, struct model_test, model->test_count = 1);
    model->tests[0] =
        (struct model_test){"main", SAMPLE_MAIN, 4, TEST_REVERTS_WITH_CODE, UINT64_MAX};
    return model;
}

static uint32_t below(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

static struct model_position random_position(GRand *random, const struct model *model)
{
    uint32_t file = below(random, model->file_count), start = below(random, sizeof source - 1);
    if (below(random, 12) == 0 || (source[start] & 0xc0) == 0x80)
        return nowhere;
    if (!model->files[file].text)
        return (struct model_position){file, 1 + below(random, 100000), below(random, 300), 0, 0};
    return position_at(model, file, start, 0);
}

static void make_random_files(struct model *model)
{
    static const char *const folders[] = {"/sample/src", "/other dir/\u00fc/src", "<generated>",
                                          ""};
    for (uint32_t i = 1; i < model->file_count; i++) {
        struct model_file *file = &model->files[i];
        file->path = file->short_path = arena_printf(model->arena, "%s/%u.sw", folders[i % 4], i);
        if (i % 3 == 0) {
            file->text = NULL;
            file->size = 0;
        }
    }
}

// Each compiled function gets a run of rows, spread over its scopes.
static void make_random_rows(GRand *random, struct model *model)
{
    for (uint32_t i = 0; i < model->row_count; i++) {
        struct model_row *row = &model->rows[i];
        uint32_t near = (uint32_t)((uint64_t)i * model->scope_count / model->row_count);
        uint32_t root = model->scope_count ? model_root_of(model, near) : MODEL_NONE;
        *row = (struct model_row){
            .scope = root == MODEL_NONE ? root : root + below(random, near - root + 1),
            .position = random_position(random, model),
            .kind = (uint8_t)(below(random, 4) ? ROW_CODE : below(random, 4)),
            .flags = below(random, 3) ? 0 : ROW_STATEMENT};
        row->statement_scope = row->scope;
        if (i > 0 && below(random, 2) && model_root_of(model, row[-1].scope) == root)
            *row = row[-1];
    }
}

struct model *sample_model_random(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint32_t files = 1 + below(random, 6), functions = 1 + below(random, 9);
    uint32_t scopes = seed % 10 ? below(random, 300) : 0;
    struct model *model = make_model(files, functions, scopes, 1 + below(random, 900));
    make_random_files(model);
    for (uint32_t i = 0; i < functions; i++)
        model->functions[i] =
            (struct model_function){arena_printf(model->arena, "Pair<A, B>::f%u", i % 7),
                                    random_position(random, model), 0};
    for (uint32_t i = 0, root = 0; i < scopes; i++) {
        struct model_scope *scope = &model->scopes[i];
        root = below(random, 25) ? root : i;
        scope->function = below(random, functions);
        scope->parent = i == root ? MODEL_NONE : root + below(random, i - root);
        if (i != root)
            scope->call = below(random, 3) ? random_position(random, model) : scope[-1].call;
        else if (below(random, 4))
            scope->linkage_name = arena_printf(model->arena, "f_%u", i);
    }
    make_random_rows(random, model);
    return model;
}

struct model *sample_model_of_code(const uint32_t *words, uint32_t count)
{
    struct model *model = make_model(0, 1, 1, count);
    for (uint32_t i = 0; i < count; i++)
        store_be32((uint8_t *)model->bytecode + i * INSTRUCTION_SIZE, words[i]);
    return model;
}

struct model *sample_model_nested(uint32_t depth)
{
    struct model *model = make_model(0, 1, depth + 1, 1);
    model->rows[0].scope = depth;
    return model;
}

struct model *sample_model_finish(struct model *model)
{
    g_autoptr(GError) error = NULL;
    if (!model_finish(model, &error))
        fail_msg("%s", error->message);
    return model;
}
