#include "host/object/index.h"

#include <nettle/sha2.h>
#include <stddef.h>
#include <string.h>

#include "host/model/tree.h"
#include "host/model/twins.h"
#include "host/model/validate.h"

// A loaded model uses the rows where they lie.
#define SAME_FIELD(field) (offsetof(struct index_row, field) == offsetof(struct model_row, field))
_Static_assert(sizeof(struct index_row) == sizeof(struct model_row) && SAME_FIELD(scope) &&
                   SAME_FIELD(position.file) && SAME_FIELD(position.line) &&
                   SAME_FIELD(position.column) && SAME_FIELD(position.start) &&
                   SAME_FIELD(position.end) && SAME_FIELD(statement_scope) &&
                   SAME_FIELD(discriminator) && SAME_FIELD(kind) && SAME_FIELD(flags),
               "struct model_row is part of the object format");
_Static_assert(sizeof(struct index_twin) == sizeof(struct model_twin) &&
                   sizeof(struct index_twin_call) == sizeof(struct model_twin_call),
               "so are the tables of twins");

enum { TABLE_ALIGNMENT = 32 }; // so that no row straddles two cache lines

// The tables are laid out first, and the texts are then appended as the tables are filled.
struct index_encoder {
    uint8_t *tables;
    size_t tables_size;
    GString *texts;
};

static struct index_table lay_out(struct index_encoder *encoder, uint32_t count, size_t size)
{
    size_t offset =
        (encoder->tables_size + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT * TABLE_ALIGNMENT;
    encoder->tables_size = offset + count * size;
    return (struct index_table){(uint32_t)offset, count};
}

static struct index_text add_text(struct index_encoder *encoder, const char *text, size_t length)
{
    if (!text)
        return (struct index_text){0};
    struct index_text added = {(uint32_t)(encoder->tables_size + encoder->texts->len),
                               (uint32_t)length};
    g_string_append_len(encoder->texts, text, (gssize)length);
    g_string_append_c(encoder->texts, '\0');
    return added;
}

static struct index_text add_string(struct index_encoder *encoder, const char *text)
{
    return add_text(encoder, text, text ? strlen(text) : 0);
}

static struct index_position encode_position(struct model_position it)
{
    return (struct index_position){it.file, it.line, it.column, it.start, it.end};
}

static void encode_code(struct index_encoder *encoder, const struct index_header *header,
                        const struct model *model)
{
    struct index_function *functions = (void *)(encoder->tables + header->functions.offset);
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *it = &model->functions[i];
        functions[i] = (struct index_function){add_string(encoder, it->name),
                                               encode_position(it->declaration), it->last_line};
    }
    const struct model_node *nodes = model_tree(model)->nodes;
    struct index_scope *scopes = (void *)(encoder->tables + header->scopes.offset);
    for (uint32_t i = 0; i < model->scope_count; i++) {
        const struct model_scope *it = &model->scopes[i];
        scopes[i] = (struct index_scope){
            .function = it->function,
            .parent = it->parent,
            .linkage_name = add_string(encoder, it->linkage_name),
            .call = encode_position(it->call),
            .discriminator = it->discriminator,
            .low = it->low,
            .high = it->high,
            .range_count = nodes[i].range_count,
        };
    }
    if (model->row_count)
        memcpy(encoder->tables + header->rows.offset, model->rows,
               model_all_rows(model) * sizeof *model->rows);
    if (model->twin_count)
        memcpy(encoder->tables + header->twins.offset, model->twins,
               model->twin_count * sizeof *model->twins);
    if (model->twin_call_count)
        memcpy(encoder->tables + header->twin_calls.offset, model->twin_calls,
               model->twin_call_count * sizeof *model->twin_calls);
    struct index_test *tests = (void *)(encoder->tables + header->tests.offset);
    for (uint32_t i = 0; i < model->test_count; i++) {
        const struct model_test *it = &model->tests[i];
        tests[i] = (struct index_test){add_string(encoder, it->name),
                                       it->scope,
                                       it->entry,
                                       it->expectation,
                                       0,
                                       it->revert_code};
    }
}

// The sources come last, apart from the names, so that a lookup touches few pages.
static void encode_files(struct index_encoder *encoder, const struct index_header *header,
                         const struct model *model)
{
    struct index_file *files = (void *)(encoder->tables + header->files.offset);
    for (uint32_t i = 0; i < model->file_count; i++) {
        files[i].path = add_string(encoder, model->files[i].path);
        files[i].short_path = add_string(encoder, model->files[i].short_path);
        files[i].origin = model->files[i].origin;
    }
    for (uint32_t i = 0; i < model->file_count; i++)
        files[i].text = add_text(encoder, model->files[i].text, model->files[i].size);
}

GBytes *index_encode(const struct model *model)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    struct index_encoder encoder = {.tables_size = sizeof(struct index_header), .texts = texts};
    struct index_header header = {.magic = INDEX_MAGIC,
                                  .version = INDEX_VERSION,
                                  .kind = model->kind,
                                  .has_frames = model->has_frames};
    memcpy(header.code_hash, model->code_hash, sizeof header.code_hash);
    header.files = lay_out(&encoder, model->file_count, sizeof(struct index_file));
    header.tests = lay_out(&encoder, model->test_count, sizeof(struct index_test));
    header.functions = lay_out(&encoder, model->function_count, sizeof(struct index_function));
    header.scopes = lay_out(&encoder, model->scope_count, sizeof(struct index_scope));
    header.rows = lay_out(&encoder, model->row_count, sizeof(struct index_row));
    header.twin_rows = lay_out(&encoder, model->twin_row_count, sizeof(struct index_row));
    header.twins = lay_out(&encoder, model->twin_count, sizeof(struct index_twin));
    header.twin_calls = lay_out(&encoder, model->twin_call_count, sizeof(struct index_twin_call));

    encoder.tables = g_malloc0(encoder.tables_size);
    header.name = add_string(&encoder, model->name);
    encode_code(&encoder, &header, model);
    encode_files(&encoder, &header, model);
    header.abi = add_string(&encoder, model->abi);
    memcpy(encoder.tables, &header, sizeof header);

    uint8_t *section = g_realloc(encoder.tables, encoder.tables_size + texts->len);
    memcpy(section + encoder.tables_size, texts->str, texts->len);
    return g_bytes_new_take(section, encoder.tables_size + texts->len);
}

// A text out of bounds reads as empty and clears `sound`, which is checked once.
struct index_decoder {
    const struct index_view *index;
    bool sound;
};

static const char *decode_string(struct index_decoder *decoder, struct index_text text)
{
    struct fueldbg_text found;
    if (index_read_text(decoder->index, text, &found))
        return found.data;
    decoder->sound = false;
    return "";
}

static const char *decode_optional(struct index_decoder *decoder, struct index_text text)
{
    return text.offset ? decode_string(decoder, text) : NULL;
}

static struct model_position decode_position(struct index_position it)
{
    return (struct model_position){it.file, it.line, it.column, it.start, it.end};
}

static void decode_files(struct index_decoder *decoder, struct model *model)
{
    const struct index_view *index = decoder->index;
    model->file_count = index->header->files.count;
    model->files = ARENA_NEW(model->arena, struct model_file, model->file_count);
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct index_file *it = &index->files[i];
        model->files[i] = (struct model_file){
            decode_string(decoder, it->path), decode_string(decoder, it->short_path),
            decode_optional(decoder, it->text), it->text.offset ? it->text.length : 0, it->origin};
    }
}

static void decode_functions(struct index_decoder *decoder, struct model *model)
{
    const struct index_view *index = decoder->index;
    model->function_count = index->header->functions.count;
    model->functions = ARENA_NEW(model->arena, struct model_function, model->function_count);
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct index_function *it = &index->functions[i];
        model->functions[i] = (struct model_function){
            decode_string(decoder, it->name), decode_position(it->declaration), it->last_line};
    }
}

static void decode_code(struct index_decoder *decoder, struct model *model)
{
    const struct index_view *index = decoder->index;
    model->scope_count = index->header->scopes.count;
    model->scopes = ARENA_NEW(model->arena, struct model_scope, model->scope_count);
    for (uint32_t i = 0; i < model->scope_count; i++) {
        const struct index_scope *it = &index->scopes[i];
        model->scopes[i] = (struct model_scope){
            .function = it->function,
            .parent = it->parent,
            .linkage_name = decode_optional(decoder, it->linkage_name),
            .call = decode_position(it->call),
            .discriminator = it->discriminator,
            .low = it->low,
            .high = it->high,
        };
    }
    model->row_count = index->header->rows.count;
    model->rows = (struct model_row *)index->rows;
    model->twin_row_count = index->header->twin_rows.count;
    model->twin_count = index->header->twins.count;
    model->twins = (struct model_twin *)index->twins;
    model->twin_call_count = index->header->twin_calls.count;
    model->twin_calls = (struct model_twin_call *)index->twin_calls;
    model->test_count = index->header->tests.count;
    model->tests = ARENA_NEW(model->arena, struct model_test, model->test_count);
    for (uint32_t i = 0; i < model->test_count; i++) {
        const struct index_test *it = &index->tests[i];
        model->tests[i] = (struct model_test){decode_string(decoder, it->name), it->scope,
                                              it->entry, it->expectation, it->revert_code};
    }
}

static bool check_texts(const struct index_decoder *decoder, GError **error)
{
    return decoder->sound || error_fail(error, "damaged index: a name or a source lies outside it");
}

bool index_decode_files(const struct index_view *index, struct model *model, GError **error)
{
    struct index_decoder decoder = {index, true};
    model->name = decode_string(&decoder, index->header->name);
    model->abi = decode_optional(&decoder, index->header->abi);
    model->kind = index->header->kind;
    model->has_frames = index->header->has_frames;
    memcpy(model->code_hash, index->header->code_hash, sizeof model->code_hash);
    decode_files(&decoder, model);
    return check_texts(&decoder, error);
}

bool index_decode(const struct index_view *index, struct model *model, GError **error)
{
    struct index_decoder decoder = {index, true};
    decode_functions(&decoder, model);
    decode_code(&decoder, model);
    if (!index_decode_files(index, model, error) || !check_texts(&decoder, error))
        return false;
    return (model_link_twins(model, error) && model_check_references(model, error)) ||
           error_prefix(error, "damaged index: ");
}

void index_digest(struct index_bytes file, const struct index_view *index,
                  uint8_t digest_ret[INDEX_HASH_SIZE])
{
    size_t before = (size_t)(index->header->digest - file.data), after = before + INDEX_HASH_SIZE;
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, before, file.data);
    sha256_update(&hash, file.size - after, file.data + after);
    sha256_digest(&hash, INDEX_HASH_SIZE, digest_ret);
}
