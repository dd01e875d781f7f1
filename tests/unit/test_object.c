#include <glib/gstdio.h>

#include "common/file.h"
#include "host/model/tree.h"
#include "host/model/validate.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/store.h"
#include "tests/unit/sample_model.h"
#include "tests/unit/unit.h"

enum { RANDOM_MODELS = 40, DAMAGED_COPIES = 400 };

static GBytes *encode(struct model *unfinished)
{
    g_autoptr(model) model = sample_model_finish(unfinished);
    GBytes *object = object_encode(model, NULL);
    REQUIRE(object);
    return object;
}

// NULL if the object loads and is sound.
static char *fault_of(GBytes *object)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(model) model = object_decode(object, "sample.debug", &error);
    bool sound = model && object_verify(model, &error);
    REQUIRE(sound == !error);
    return sound ? NULL : g_strdup(error->message);
}

static void assert_sound(GBytes *object)
{
    g_autofree char *fault = fault_of(object);
    if (fault)
        fail_msg("%s", fault);
}

static void assert_fault(GBytes *object, const char *message)
{
    g_autofree char *fault = fault_of(object);
    assert_contains(fault, message);
}

// The sample's object, in memory that a test may change.
static GBytes *small_object(struct index_view *index_ret)
{
    g_autoptr(GBytes) object = encode(sample_model_small());
    GBytes *copy = g_bytes_new(g_bytes_get_data(object, NULL), g_bytes_get_size(object));
    REQUIRE(fueldbg_index_find(index_bytes_of(copy), index_ret) == FUELDBG_LOOKUP_OK);
    return copy;
}

TEST(a_model_comes_back_as_it_was_written)
{
    g_autoptr(GBytes) object = encode(sample_model_small());
    g_autoptr(model) model = object_decode(object, "sample.debug", NULL);
    REQUIRE(model);
    assert_string_equal(model->name, "sample");
    assert_string_equal(model->abi, "{}");
    assert_int_equal(model->kind, PROGRAM_SCRIPT);
    assert_int_equal(model->bytecode_size, 48);
    assert_string_equal(model->files[0].short_path, "src/main.sw");
    assert_contains(model->files[0].text, "twice(1) + twice(2)");
    assert_int_equal(model->tests[0].revert_code, UINT64_MAX);
    assert_null(model->scopes[SAMPLE_ADD].linkage_name);
}

TEST(any_model_agrees_with_its_dwarf_and_is_written_the_same_again)
{
    for (uint32_t seed = 0; seed < RANDOM_MODELS; seed++) {
        g_autoptr(GBytes) object = encode(sample_model_random(seed));
        assert_sound(object);
        g_autoptr(model) model = object_decode(object, "sample.debug", NULL);
        g_autoptr(GBytes) again = object_encode(model, NULL);
        assert_true(g_bytes_equal(object, again));
    }
    g_autoptr(GBytes) deepest = encode(sample_model_nested(MODEL_DEPTH_LIMIT));
    assert_sound(deepest);
}

static void check_lookup(const struct fueldbg_lookup *lookup, const struct model *model,
                         uint32_t address)
{
    const struct model_row *row = model_row_at(model, address);
    struct fueldbg_frame frame;
    enum fueldbg_lookup_status status = fueldbg_lookup_address(lookup, address, &frame);
    for (uint32_t scope = row->scope; scope != MODEL_NONE; scope = model->scopes[scope].parent) {
        const struct model_position *position = model_position_in(model, row, scope);
        REQUIRE(status == FUELDBG_LOOKUP_OK);
        assert_string_equal(frame.function.data, model_function_of(model, scope)->name);
        assert_string_equal(frame.file.data,
                            position->line ? model->files[position->file].path : "");
        assert_int_equal(frame.line, position->line);
        assert_int_equal(frame.column, position->column);
        status = fueldbg_lookup_caller(lookup, &frame);
    }
    bool has_only_a_line = row->scope == MODEL_NONE && row->position.line;
    assert_int_equal(status, has_only_a_line ? FUELDBG_LOOKUP_OK : FUELDBG_LOOKUP_NOT_FOUND);
}

TEST(the_lookup_gives_the_models_frames)
{
    for (uint32_t seed = 0; seed < RANDOM_MODELS; seed++) {
        g_autoptr(model) model = sample_model_finish(sample_model_random(seed));
        g_autoptr(GBytes) object = object_encode(model, NULL);
        struct index_bytes file = index_bytes_of(object);
        struct fueldbg_lookup *lookup = NULL;
        REQUIRE(fueldbg_lookup_open_memory(file.data, file.size, &lookup) == FUELDBG_LOOKUP_OK);
        for (uint32_t address = 0; model_row_at(model, address); address += 3)
            check_lookup(lookup, model, address);
        struct fueldbg_frame frame;
        assert_int_equal(fueldbg_lookup_address(lookup, UINT64_MAX, &frame),
                         FUELDBG_LOOKUP_NOT_FOUND);
        fueldbg_lookup_close(lookup);
    }
}

TEST(an_object_with_no_index_is_read_from_its_dwarf)
{
    struct index_view index;
    g_autoptr(GBytes) object = small_object(&index);
    struct index_bytes file = index_bytes_of(object);
    char *name = memmem(file.data, file.size, INDEX_SECTION, sizeof INDEX_SECTION);
    REQUIRE(name);
    name[1] = 'x';
    assert_sound(object);
    g_autoptr(model) model = object_decode(object, "sample.debug", NULL);
    assert_memory_equal(model->code_hash, index.header->code_hash, MODEL_HASH_SIZE);
    assert_string_equal(model_function_of(model, model_row_at(model, 12)->scope)->name, "add");
    assert_int_equal(model_row_at(model, 4)->kind, ROW_PROLOGUE);
    assert_int_equal(model_row_at(model, 8)->flags, ROW_STATEMENT);
    assert_int_equal(model_row_at(model, 28)->kind, ROW_EPILOGUE);
}

#define ASSERT_FAULT(type, place, change, message)                                                 \
    do {                                                                                           \
        struct index_view index;                                                                   \
        g_autoptr(GBytes) object = small_object(&index);                                           \
        ((struct type *)index.place)->change;                                                      \
        assert_fault(object, message);                                                             \
    } while (0)

TEST(verify_says_where_the_index_and_the_dwarf_differ)
{
    ASSERT_FAULT(index_row, rows + 3, position.column = 2,
                 "sample.debug: instruction 0xc: its column is 2 in the index and 25 in the DWARF");
    ASSERT_FAULT(index_scope, scopes + 3, function = 2,
                 "its name is 'main' in the index and 'add'");
    ASSERT_FAULT(index_scope, scopes + 2, discriminator = 0, "its discriminator is 0 in the index");
    ASSERT_FAULT(index_test, tests, revert_code = 1, "its checksum does not match");
}

TEST(a_damaged_or_newer_index_is_refused)
{
    ASSERT_FAULT(index_header, header, version++, "a later release");
    ASSERT_FAULT(index_header, header, rows.count = 1 << 20, "damaged or cut short");
    ASSERT_FAULT(index_file, files, text.length = 1 << 20, "lies outside it");
    ASSERT_FAULT(index_scope, scopes, parent = 0, "damaged index: scope 0: its parent");
}

TEST(verify_notices_any_changed_byte)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < DAMAGED_COPIES; i++) {
        struct index_view index;
        g_autoptr(GBytes) object = small_object(&index);
        struct index_bytes file = index_bytes_of(object);
        int32_t at = g_rand_int_range(random, 0, (int32_t)file.size);
        ((uint8_t *)file.data)[at] ^= (uint8_t)g_rand_int_range(random, 1, 256);
        bool has_lost_index = fueldbg_index_find(file, &index) == FUELDBG_LOOKUP_NO_INDEX;
        g_autofree char *fault = fault_of(object);
        assert_true(fault || has_lost_index);
    }
}

TEST(the_store_finds_by_hash_and_keeps_the_richer_object)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autoptr(model) rich = sample_model_finish(sample_model_small());
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) none = store_find(folder, rich->code_hash, &error);
    REQUIRE(none && none->len == 0);

    g_autofree char *path = store_add(folder, rich, NULL);
    g_autoptr(model) plain = sample_model_finish(sample_model_small());
    plain->has_frames = false;
    g_autofree char *same_path = store_add(folder, plain, NULL);
    assert_string_equal(path, same_path);
    g_autoptr(GPtrArray) found = store_find(folder, rich->code_hash, NULL);
    REQUIRE(found && found->len == 1 && ((struct model *)found->pdata[0])->has_frames);

    const uint8_t other_hash[MODEL_HASH_SIZE] = {0};
    g_autofree char *other = g_strdup_printf("%s/%064d.debug", folder, 0);
    assert_int_equal(g_rename(path, other), 0);
    REQUIRE(!store_find(folder, other_hash, &error) && error);
    assert_contains(error->message, "other code");
    assert_int_equal(g_remove(other) | g_rmdir(folder), 0);
}

TEST(the_store_is_in_the_users_cache)
{
    g_autofree char *given = store_folder((char *[]){"XDG_CACHE_HOME=/cache", "HOME=/me", NULL});
    g_autofree char *usual = store_folder((char *[]){"XDG_CACHE_HOME=", "HOME=/me", NULL});
    assert_string_equal(given, "/cache/fueldbg/objects");
    assert_string_equal(usual, "/me/.cache/fueldbg/objects");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_comes_back_as_it_was_written),
        cmocka_unit_test(any_model_agrees_with_its_dwarf_and_is_written_the_same_again),
        cmocka_unit_test(the_lookup_gives_the_models_frames),
        cmocka_unit_test(an_object_with_no_index_is_read_from_its_dwarf),
        cmocka_unit_test(verify_says_where_the_index_and_the_dwarf_differ),
        cmocka_unit_test(a_damaged_or_newer_index_is_refused),
        cmocka_unit_test(verify_notices_any_changed_byte),
        cmocka_unit_test(the_store_finds_by_hash_and_keeps_the_richer_object),
        cmocka_unit_test(the_store_is_in_the_users_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
