#include "tests/unit/unit.h"

#include <inttypes.h>

#include "common/json_writer.h"
#include "host/object/index.h"
#include "host/object/variables_section.h"
#include "host/value/slot_owner.h"
#include "tests/unit/value_world.h"

// The value's text, or `error: ` and the message.
static char *print(struct world *world, const char *text, struct value_style style)
{
    g_autoptr(value_context) context = value_context_create(&world->frame);
    g_autoptr(GError) error = NULL;
    g_autoptr(expression) expression = expression_parse(text, &error);
    struct value *value = expression ? expression_evaluate(expression, context, &error) : NULL;
    if (!value)
        return g_strconcat("error: ", error->message, NULL);
    GString *out = g_string_new(NULL);
    value_format(value, &style, out);
    return g_string_free(out, false);
}

static void assert_prints(struct world *world, const char *text, const char *expected)
{
    g_autofree char *printed = print(world, text, (struct value_style){0});
    if (g_str_has_prefix(expected, "error: "))
        assert_contains(printed, expected);
    else
        assert_string_equal(printed, expected);
}

// Evaluates the first of each pair in turn, in one world.
static void assert_session(const char *const (*pairs)[2], size_t count)
{
    g_autoptr(world) world = world_create();
    for (size_t i = 0; i < count; i++)
        assert_prints(world, pairs[i][0], pairs[i][1]);
}

#define ASSERT_SESSION(...)                                                                        \
    do {                                                                                           \
        static const char *const pairs[][2] = {__VA_ARGS__};                                       \
        assert_session(pairs, G_N_ELEMENTS(pairs));                                                \
    } while (0)

TEST(values_print_wherever_they_are)
{
    ASSERT_SESSION({"point", "Point { count: 7, on: true }"}, {"maybe", "Some(9)"},
                   {"link", "&Point { count: 7, on: true }"}, {"link.count", "7"}, {"held", "200"},
                   {"fixed", "12"}, {"items[59]", "3481"}, {"$r20", "200"}, {"&point.on", "0x88"},
                   {"text", "\"a\\x1b[2J\\\"\""}, {"(1, [true, false])", "(1, [true, false])"},
                   {"this_balance(5)", "1005"}, {"raw", "[97, 27]"}, {"raw == 0x611b", "true"},
                   {"raw == [97, 27]", "true"}, {"[held; 3]", "[200, 200, 200]"}, {"(1,)", "(1,)"});
}

TEST(what_cannot_be_known_says_why)
{
    ASSERT_SESSION({"gone", "<optimized out>"}, {"gone.count * 2 > 1", "<optimized out>"},
                   {"false && gone.on", "false"}, {"msg_asset_id()", "<not in a contract>"},
                   {"broken", "<invalid tag 5>"}, {"dangling", "[<not allocated>]"},
                   {"endless", "<invalid length 18446744073709551615>"});
    g_autoptr(world) world = world_create();
    world->frame.known_registers &= ~(UINT64_C(1) << WORLD_REGISTER);
    world->frame.in_contract = false;
    assert_prints(world, "held", "<optimized out>");
    assert_prints(world, "storage.wide", "<not in the contract>");
}

TEST(operators_follow_sway)
{
    ASSERT_SESSION({"1 + 2 * 3 ** 2", "19"}, {"1 << 4 + 1", "32"}, {"6 & 3 == 2", "true"},
                   {"held + held", "400"}, {"!held", "55"}, {"held << 1", "144"},
                   {"!(held & 15)", "247"}, {"(1 + held) << 1", "146"},
                   {"held * 256 << 1", "102400"}, {"1 << 64", "0"},
                   {"1u256 << 64", "18446744073709551616"}, {"0b11 + 0o7 + 0x_f + 1_0", "35"},
                   {"point == Point { on: true, count: 7 }", "true"}, {"None == maybe", "false"},
                   {"maybe == Option::Some(9)", "true"}, {"maybe.unwrap_or(1)", "9"},
                   {"items.len() > 1 && !items.is_empty()", "true"}, {"text == \"a\"", "false"},
                   {"\"\\x41\\u{e9}\\0\"", "\"A\xc3\xa9\\0\""}, {"u8::max()", "255"});
}

TEST(lookups_unwrap_as_in_sway)
{
    ASSERT_SESSION({"items.get(3)", "9"}, {"items.get(3).unwrap()", "9"},
                   {"items.get(60).unwrap_or(7)", "7"}, {"items.get(60).is_none()", "true"},
                   {"items.get(60).unwrap()", "error: `items.get(60)` is None"},
                   {"items.last()", "3481"}, {"items.first().unwrap() = 5", "5"}, {"items[0]", "5"},
                   {"endless.last().is_some()", "<invalid length 18446744073709551615>"},
                   {"storage.list.first()", "error: `storage.list` is empty"},
                   {"storage.list.last().is_none()", "true"}, {"storage.list.load_vec()", "[]"},
                   {"[maybe].get(0).unwrap()", "9"});
}

TEST(ids_and_assets)
{
    // The SHA-256 of 64 zero bytes.
    ASSERT_SESSION({"AssetId::default()",
                    "AssetId(0xf5a5fd42d16a20302798ef6ed309979b43003d2320d9f0e8ea9831a92759fb4b)"},
                   {"AssetId::new(CONTRACT_ID, b256::zero()) == AssetId::default()", "true"},
                   {"AssetId::new(ContractId::this(), 1) == AssetId::default()", "false"},
                   {"this_balance(AssetId::from(7))", "1007"},
                   {"this_balance(AssetId::base())", "1000"}, {"u256::from(held) << 8", "51200"},
                   {"Address::zero() == 0", "true"}, {"u16::max()", "65535"},
                   {"balance_of()", "error: `balance_of` takes a contract id"});
}

TEST(u128_is_a_number)
{
    ASSERT_SESSION(
        {"U128::from(u64::max()) * 4", "73786976294838206460"},
        {"U128::from((1, 2))", "U128 { upper: 1, lower: 2 }"},
        {"U128 { upper: 1, lower: 0 } / U128::from(2) + held", "9223372036854776008"},
        {"(U128::from(1) << 65).upper()", "2"}, {"U128::from((1, 0)) > u64::max()", "true"},
        {"U128::from(6) / 2 == U128 { upper: 0, lower: 3 }", "true"},
        {"U128::from(7).as_u64().unwrap()", "7"}, {"U128::max().as_u64().unwrap_or(1)", "1"},
        {"U128::max().as_u256() + 1", "340282366920938463463374607431768211456"},
        {"U128::max() + 1", "error: the result overflows U128"});
}

TEST(hashes_follow_the_library)
{
    // The published digests of "abc" and of no bytes.
    g_autoptr(world) world = world_create();
    world->frame.site.hashing.style = KEYS_PLAIN;
    assert_prints(world, "sha256(\"abc\")",
                  "0xba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_prints(world, "std::hash::keccak256(())",
                  "0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470");
    assert_prints(world, "sha256(raw) == sha256(0x611bu16)", "true");
    world->frame.site.hashing.style = KEYS_COUNTED;
    assert_prints(world, "sha256(raw) == sha256((2, 0x611bu16))", "true");
    assert_prints(world, "sha256(maybe) == sha256((true, 9u8))", "true");
    assert_prints(world, "sha256(point)", "error: hashing this Point needs the program's own Hash");
    assert_prints(world, "sha256(gone.count)", "<optimized out>");
}

TEST(mistakes_are_pointed_at)
{
    ASSERT_SESSION(
        {"1 + poimt",
         "error: no variable `poimt` here; did you mean `point`?\n  1 + poimt\n      ^"},
        {"point.cuont", "error: Point has no field `cuont`; did you mean `count`?"},
        {"wide", "error: no variable `wide` here; did you mean `storage.wide`?"},
        {"items.lem()", "error: Vec<u64> has no method `lem`"}, {"$spp", "error: no register"},
        {"maybe == Somme(1)", "error: Option<u8> has no variant `Somme`; did you mean `Some`?"},
        {"items[60]", "error: index 60 is out of bounds"},
        {"1 / (2 - 2)", "error: division by zero"}, {"1 - 2", "error: the result is negative"},
        {"point == 1", "error: cannot compare"}, {"256u8", "error: the number is too large"},
        {"(1", "error: expected `)`"}, {"1 2", "error: expected an operator"},
        {"\"a", "error: the string has no closing quote"},
        {"\x1b", "error: expected a value\n  \\x1b\n  ^"});
}

TEST(assignments_change_only_their_place)
{
    ASSERT_SESSION({"point.on = false", "false"}, {"point.count += 3", "10"},
                   {"*link", "Point { count: 10, on: false }"}, {"maybe = None", "None"},
                   {"maybe = Some(held)", "Some(200)"}, {"held = 3", "3"}, {"$r20", "3"},
                   {"held = 256", "error: the value does not fit in u8"},
                   {"point = Point { count: 1 }", "error: the field `on` is missing"},
                   {"point = gone", "error: the new value is <optimized out>"},
                   {"items = [1]",
                    "error: the new value is <a new Vec<u64>, which would need memory of its own>"},
                   {"storage.list = [1]", "error: expected StorageVec<u8>"},
                   {"fixed = 1", "error: cannot change `fixed`"}, {"point.count", "10"});
}

static void set_slot(struct world *world, struct b256 key, const char *bytes, size_t size)
{
    uint8_t slot[32] = {0};
    memcpy(slot, bytes, size);
    g_autoptr(GBytes) content = g_bytes_new(slot, sizeof slot);
    world_write_slot(world, NULL, key.bytes, content, NULL);
}

static struct b256 field_key(uint8_t fill)
{
    struct b256 key;
    memset(key.bytes, fill, sizeof key);
    key.bytes[31] = 0xff;
    return key;
}

TEST(a_stored_value_runs_on_into_the_next_slot)
{
    g_autoptr(world) world = world_create();
    assert_prints(world, "storage.wide", "<unset>");
    assert_prints(world, "storage.wide = [1, 2, 3, 4, 5]", "[1, 2, 3, 4, 5]");
    struct b256 next = field_key(1);
    next.bytes[30] = 2;
    next.bytes[31] = 0;
    GBytes *last = g_hash_table_lookup(world->slots, &next);
    REQUIRE(last);
    assert_int_equal(load_be64(g_bytes_get_data(last, NULL)), 5);
}

TEST(a_map_entry_is_found_only_as_its_library_hashes_the_key)
{
    static const struct {
        struct key_hashing hashing;
        const char *key; // Some(4), as it is hashed
        size_t key_size;
    } cases[] = {
        {{KEYS_COUNTED, false}, "\1\1\4", 3},
        {{KEYS_PLAIN, true}, "\1\4", 2},
        {{KEYS_ENCODED, false}, "\1\0\0\0\0\0\0\0\1\4", 10},
    };
    for (size_t stored = 0; stored < G_N_ELEMENTS(cases); stored++) {
        g_autoptr(world) world = world_create();
        struct b256 id = cases[stored].hashing.no_domains ? b256_sha256("storage.map", 11)
                                                          : b256_sha256("\0storage.map", 12);
        set_slot(world, b256_sha256_pair(cases[stored].key, cases[stored].key_size, &id, 32),
                 "\0\0\0\0\0\0\0\4\1", 9);
        for (size_t read = 0; read < G_N_ELEMENTS(cases); read++) {
            world->frame.site.hashing = cases[read].hashing;
            assert_prints(world, "storage.map[Some(4)]",
                          read == stored ? "Point { count: 4, on: true }" : "<unset>");
            assert_prints(world, "storage.map.get(Some(4)).count + 1", read == stored ? "5" : "1");
            assert_prints(world, "storage.map[None]", "<unset>");
        }
    }
}

TEST(a_storage_vec_keeps_its_elements_a_word_apart)
{
    g_autoptr(world) world = world_create();
    // The field is declared `in` a slot, which a collection does not use.
    struct b256 field = b256_sha256("\0storage.list", 13);
    assert_prints(world, "storage.list", "[]");
    set_slot(world, field, "\0\0\0\0\0\0\0\2", 8);
    set_slot(world, b256_sha256(&field, 32), "\7\0\0\0\0\0\0\0\10", 9);
    assert_prints(world, "storage.list", "[7, 8]");
}

static void add_preimage(GHashTable *preimages, struct b256 *id, const char *key, size_t size)
{
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const uint8_t *)key, (guint)size);
    g_byte_array_append(bytes, id->bytes, sizeof *id);
    *id = b256_sha256(bytes->data, bytes->len);
    g_hash_table_insert(preimages, g_memdup2(id, sizeof *id), g_byte_array_free_to_bytes(bytes));
}

static void assert_owner(struct world *world, GHashTable *preimages, struct b256 slot,
                         const char *expected)
{
    g_autoptr(value_context) keeper = value_context_create_empty();
    struct value_context *context = value_context_create(&world->frame);
    struct slot_owner *owner = slot_owner_find(context, preimages, &slot);
    owner = owner ? slot_owner_copy(keeper, owner) : NULL;
    value_context_destroy(context);
    g_autoptr(GString) text = g_string_new(NULL);
    if (owner) {
        slot_owner_format(owner, NULL, text);
        value_format(owner->value, NULL, g_string_append(text, " = "));
    }
    assert_string_equal(text->str, expected);
}

TEST(a_slot_is_traced_back_to_its_field_and_keys)
{
    static const struct {
        enum key_style style;
        const char *key; // ("ab", 7), as it is hashed
        size_t key_size;
    } cases[] = {{KEYS_COUNTED, "\1\0\0\0\0\0\0\0\2ab\7", 12}, {KEYS_PLAIN, "\1ab\7", 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(world) world = world_create();
        world->frame.site.hashing.style = cases[i].style;
        g_autoptr(GHashTable) preimages = slot_preimages_create();
        struct b256 slot = b256_sha256("\0storage.nested", 15);
        add_preimage(preimages, &slot, cases[i].key, cases[i].key_size);
        add_preimage(preimages, &slot, "\1\1\4", 3);
        assert_prints(world, "storage.nested[(\"ab\", 7)][Some(4)].count = 5", "5");
        assert_owner(world, preimages, slot,
                     "storage.nested[(\"ab\", 7)][Some(4)] = Point { count: 5, on: false }");
        storage_slot_after(slot.bytes, 1, slot.bytes);
        assert_owner(world, preimages, slot, "");

        storage_slot_after(field_key(1).bytes, 1, slot.bytes);
        assert_owner(world, preimages, slot, "storage.wide = <unset>");
        slot = b256_sha256("\0storage.list", 13);
        storage_slot_after(b256_sha256(&slot, sizeof slot).bytes, 1000, slot.bytes);
        assert_owner(world, preimages, slot, "storage.list = []");

        slot = b256_sha256("\0storage.lists", 14);
        add_preimage(preimages, &slot, "\1\5", 2);
        add_preimage(preimages, &slot, "", 0);
        storage_slot_after(slot.bytes, 1000, slot.bytes);
        assert_owner(world, preimages, slot, "storage.lists[5] = []");
    }
}

TEST(a_copy_keeps_what_the_value_was)
{
    g_autoptr(world) world = world_create();
    g_autoptr(value_context) keeper = value_context_create_empty();
    struct value_context *context = value_context_create(&world->frame);
    struct value *kept = value_copy(keeper, value_evaluate(context, "(link, raw, dangling)", NULL));
    struct value *cut = value_copy(keeper, value_evaluate(context, "[true; 1030]", NULL));
    value_context_destroy(context);
    assert_prints(world, "point.count = 8", "8");
    g_autofree char *text = value_text(kept, NULL);
    assert_string_equal(text, "(&Point { count: 7, on: true }, [97, 27], [<not allocated>])");

    g_autoptr(GString) json = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(json);
    json_begin_array(writer, NULL);
    value_put_json(writer, NULL, kept);
    value_put_json(writer, NULL, cut);
    assert_contains(json->str, "[{\"count\":\"7\",\"on\":true},\"0x611b\","
                               "[{\"$unknown\":\"not allocated\"}]]");
    assert_contains(json->str, "true,{\"$more\":\"7\"}]");
}

TEST(long_values_are_cut_and_paged)
{
    g_autoptr(world) world = world_create();
    g_autofree char *cut =
        print(world, "items", (struct value_style){VALUE_HEXADECIMAL, .max_length = 14});
    assert_string_equal(cut, "[0x0, 0x1, 0x4, ... 57 more]");

    g_autoptr(value_context) context = value_context_create(&world->frame);
    struct value *items = value_evaluate(context, "items", NULL);
    REQUIRE(items);
    assert_true(value_children(items).indexed);
    assert_int_equal(value_children(items).count, 60);
    assert_null(value_child(items, 60));
    assert_string_equal(value_path(value_child(items, 9)), "items[9]");
    assert_true(value_assign(value_child(items, 9), "fixed + 1", NULL));
    assert_prints(world, "items[9]", "13");
}

TEST(an_anchor_outlives_its_frame)
{
    g_autoptr(world) world = world_create();
    struct value_context *context = value_context_create(&world->frame);
    g_autoptr(value_anchor) anchor =
        value_anchor_create(value_evaluate(context, "point", NULL), NULL);
    assert_null(value_anchor_create(value_evaluate(context, "held", NULL), NULL));
    value_context_destroy(context);
    assert_prints(world, "point.count = 8", "8");
    g_autoptr(GString) out = g_string_new(NULL);
    value_anchor_format(anchor, &world->frame.target, NULL, out);
    assert_string_equal(out->str, "Point { count: 8, on: true }");
}

TEST(names_complete)
{
    static const char *const cases[][2] = {{"1 + po", "point"},  {"link.", "count on"},
                                           {"storage.m", "map"}, {"(items.is", "is_empty"},
                                           {"$gg", "ggas"},      {"nothing.", ""}};
    g_autoptr(world) world = world_create();
    g_autoptr(value_context) context = value_context_create(&world->frame);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t start;
        g_autoptr(GPtrArray) names = expression_complete(context, cases[i][0], &start);
        g_ptr_array_add(names, NULL);
        g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
        assert_string_equal(joined, cases[i][1]);
    }
}

TEST(the_agent_gets_the_usual_conditions)
{
    static const char *const on_the_agent[] = {"held > 3 && link.on",
                                               "items[point.count] % 2 == fixed",
                                               "maybe.is_some()",
                                               "maybe == None",
                                               "maybe.unwrap() != 1",
                                               "storage.wide[4] > 1",
                                               "$sp - 8 > 1",
                                               "items.len() == 0",
                                               "items.get(held).unwrap() == 4"};
    static const char *const on_the_host[] = {"gone.on", "point.count = 1", "text == \"a\"",
                                              "storage.map[maybe].on"};
    g_autoptr(world) world = world_create();
    world->frame.site.storage_contract = world->frame.contract;
    for (size_t i = 0; i < G_N_ELEMENTS(on_the_agent) + G_N_ELEMENTS(on_the_host); i++) {
        bool compiles = i < G_N_ELEMENTS(on_the_agent);
        const char *text = compiles ? on_the_agent[i] : on_the_host[i - G_N_ELEMENTS(on_the_agent)];
        g_autoptr(expression) expression = expression_parse(text, NULL);
        g_autoptr(GBytes) code = expression_compile(expression, &world->frame.site, NULL);
        if ((code != NULL) != compiles)
            fail_msg("%s", text);
    }
    assert_prints(world, "point.count", "7");
}

TEST(expressions_have_limits)
{
    g_autoptr(world) world = world_create();
    g_autofree char *nested = g_strnfill(EXPRESSION_MAX_LENGTH, '(');
    g_autofree char *long_one = g_strnfill(EXPRESSION_MAX_LENGTH + 1, '1');
    g_autoptr(GString) chain = g_string_new("1");
    for (int i = 0; i < EXPRESSION_MAX_DEPTH; i++)
        g_string_append(chain, "+1");
    assert_prints(world, nested, "error: the expression is nested too deeply");
    assert_prints(world, chain->str, "error: the expression is nested too deeply");
    assert_prints(world, chain->str + 2, "64");
    assert_prints(world, "([(); 4000000], [(); 4000000])", "error: the arrays are longer than");
    assert_prints(world, long_one, "error: an expression may have at most");
}

TEST(arithmetic_agrees_with_the_machine)
{
    g_autoptr(world) world = world_create();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        uint64_t a = g_rand_int(random), b = g_rand_int(random), c = g_rand_int(random) % 63 + 1;
        g_autofree char *text = g_strdup_printf("(%" PRIu64 " * %" PRIu64 " / %" PRIu64
                                                " ^ %" PRIu64 " << %" PRIu64 ") %% 1000003",
                                                a, b, c, a, c);
        g_autofree char *expected = g_strdup_printf("%" PRIu64, (a * b / c ^ a << c) % 1000003);
        assert_prints(world, text, expected);
    }
}

TEST(a_table_survives_packing_and_a_damaged_one_is_refused)
{
    g_autoptr(world) world = world_create();
    g_autoptr(GBytes) packed = variables_section_encode(world->table);
    g_autoptr(variable_table) copy = variables_section_decode(index_bytes_of(packed), NULL);
    world->frame.site.table = copy;
    assert_prints(world, "maybe", "Some(9)");
    g_autoptr(GBytes) cut = g_bytes_new_from_bytes(packed, 0, g_bytes_get_size(packed) / 2);
    assert_null(variables_section_decode(index_bytes_of(cut), NULL));

    uint32_t type = 0;
    for (int depth = 1; depth <= TYPE_MAX_DEPTH; depth++) {
        assert_true(variable_table_validate(world->table, NULL));
        type =
            world_type(world, "&", (struct type){TYPE_REFERENCE, .size = 8, .element = type}, NULL);
    }
    assert_false(variable_table_validate(world->table, NULL));
    g_array_index(copy->members, struct type_member, 0).offset = 9;
    assert_false(variable_table_validate(copy, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_print_wherever_they_are),
        cmocka_unit_test(what_cannot_be_known_says_why),
        cmocka_unit_test(operators_follow_sway),
        cmocka_unit_test(lookups_unwrap_as_in_sway),
        cmocka_unit_test(ids_and_assets),
        cmocka_unit_test(u128_is_a_number),
        cmocka_unit_test(hashes_follow_the_library),
        cmocka_unit_test(mistakes_are_pointed_at),
        cmocka_unit_test(assignments_change_only_their_place),
        cmocka_unit_test(a_stored_value_runs_on_into_the_next_slot),
        cmocka_unit_test(a_map_entry_is_found_only_as_its_library_hashes_the_key),
        cmocka_unit_test(a_storage_vec_keeps_its_elements_a_word_apart),
        cmocka_unit_test(a_slot_is_traced_back_to_its_field_and_keys),
        cmocka_unit_test(a_copy_keeps_what_the_value_was),
        cmocka_unit_test(long_values_are_cut_and_paged),
        cmocka_unit_test(an_anchor_outlives_its_frame),
        cmocka_unit_test(names_complete),
        cmocka_unit_test(the_agent_gets_the_usual_conditions),
        cmocka_unit_test(expressions_have_limits),
        cmocka_unit_test(arithmetic_agrees_with_the_machine),
        cmocka_unit_test(a_table_survives_packing_and_a_damaged_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
