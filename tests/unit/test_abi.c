#include "common/file.h"
#include "common/text.h"
#include "host/abi/abi.h"
#include "tests/unit/unit.h"

// JSON with single quotes, which C reads more easily.
static struct abi *parse(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return abi_parse(json, strlen(json), error);
}

static const char *const scalar_types[] = {
    "()", "bool", "u8", "u16", "u32", "u64", "u256", "b256", "str", "str[3]", "raw untyped slice"};

// Each type has a function named as its id, which takes one value of it.
static struct abi *sample_abi(void)
{
    static const char *const composite_ids[] = {"pair",  "maybe",  "result",  "vec", "units",
                                                "bytes", "string", "address", "own"};
    g_autoptr(GString) json = g_string_new(
        "{'encodingVersion': '1', 'metadataTypes': ["
        "{'metadataTypeId': 0, 'type': 'generic T'}, {'metadataTypeId': 1, 'type': 'generic E'},"
        "{'metadataTypeId': 2, 'type': 'enum std::option::Option', 'typeParameters': [0],"
        " 'components': [{'name': 'None', 'typeId': '()'}, {'name': 'Some', 'typeId': 0}]},"
        "{'metadataTypeId': 3, 'type': 'enum std::result::Result', 'typeParameters': [0, 1],"
        " 'components': [{'name': 'Ok', 'typeId': 0}, {'name': 'Err', 'typeId': 1}]},"
        "{'metadataTypeId': 4, 'type': 'struct std::vec::Vec', 'typeParameters': [0]},"
        "{'metadataTypeId': 5, 'type': '[_; 2]', 'components': [{'typeId': 0}]},"
        "{'metadataTypeId': 6, 'type': '(_, _)', 'components': [{'typeId': 5}, {'typeId': "
        "'bool'}]},"
        "{'metadataTypeId': 7, 'type': 'struct a::Pair', 'typeParameters': [0], 'components': ["
        " {'name': 'both', 'typeId': 6}, {'name': 'more', 'typeId': 2, 'typeArguments': "
        "[{'typeId': 0}]}]},"
        "{'metadataTypeId': 8, 'type': 'enum Fault', 'components': [{'name': 'Empty', 'typeId': "
        "'()'},"
        " {'name': 'Code', 'typeId': 'u8', 'errorMessage': 'It has a code.'}]},"
        "{'metadataTypeId': 9, 'type': 'struct std::address::Address', 'components': [{'name': "
        "'bits', 'typeId': 'b256'}]},"
        "{'metadataTypeId': 10, 'type': 'struct Vec', 'components': [{'name': 'x', 'typeId': "
        "'u8'}]}],"
        "'loggedTypes': [{'logId': '18446744073709551615', 'concreteTypeId': 'fault'}],"
        "'concreteTypes': ["
        "{'concreteTypeId': 'pair', 'type': '', 'metadataTypeId': 7, 'typeArguments': ['u16']},"
        "{'concreteTypeId': 'maybe', 'type': '', 'metadataTypeId': 2, 'typeArguments': ['pair']},"
        "{'concreteTypeId': 'fault', 'type': '', 'metadataTypeId': 8},"
        "{'concreteTypeId': 'result', 'type': '', 'metadataTypeId': 3, 'typeArguments': ['()', "
        "'fault']},"
        "{'concreteTypeId': 'vec', 'type': '', 'metadataTypeId': 4, 'typeArguments': ['maybe']},"
        "{'concreteTypeId': 'units', 'type': '', 'metadataTypeId': 4, 'typeArguments': ['()']},"
        "{'concreteTypeId': 'address', 'type': '', 'metadataTypeId': 9},"
        "{'concreteTypeId': 'own', 'type': '', 'metadataTypeId': 10},"
        "{'concreteTypeId': 'bytes', 'type': 'struct std::bytes::Bytes'},"
        "{'concreteTypeId': 'string', 'type': 'struct std::string::String'}");
    g_autoptr(GString) functions = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(scalar_types) + G_N_ELEMENTS(composite_ids); i++) {
        bool is_scalar = i < G_N_ELEMENTS(scalar_types);
        const char *id =
            is_scalar ? scalar_types[i] : composite_ids[i - G_N_ELEMENTS(scalar_types)];
        if (is_scalar)
            g_string_append_printf(json, ", {'concreteTypeId': '%s', 'type': '%s'}", id, id);
        g_string_append_printf(
            functions,
            "%s{'name': '%s', 'output': '()', 'inputs': [{'name': 'x', 'concreteTypeId': '%s'}]}",
            i ? ", " : "", id, id);
    }
    g_string_append_printf(json, "], 'functions': [%s]}", functions->str);
    struct abi *abi = parse(json->str, NULL);
    REQUIRE(abi);
    return abi;
}

static GBytes *encode(const struct abi *abi, const char *type, const char *text, GError **error)
{
    return abi_encode_arguments(abi_find_function(abi, type), &text, 1, error);
}

// NULL if the bytes are not a value of the type.
static char *decode(const struct abi *abi, const char *type, const void *bytes, size_t size)
{
    GString *text = g_string_new(NULL);
    bool ok =
        abi_format_value(abi_find_function(abi, type)->inputs[0].type, bytes, size, NULL, text);
    assert_true(ok || text->len == 0);
    return g_string_free(text, !ok);
}

#define WORD(digits) "00000000000000" digits
#define ID "0102030405060708091011121314151617181920212223242526272829303132"
#define ONES "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"

TEST(values_encode_and_decode)
{
    static const struct {
        const char *type, *hex, *text, *also;
    } cases[] = {
        {"()", "", "()", "( )"},
        {"bool", "01", "true", " true "},
        {"u8", "ff", "255", "0b1111_1111u8"},
        {"u16", "0102", "258", "0x102"},
        {"u32", "00000008", "8", "0o10"},
        {"u64", "ffffffffffffffff", "18446744073709551615", "0xffff_ffff_ffff_ffff_u64"},
        {"u256", ONES,
         "115792089237316195423570985008687907853269984665640564039457584007913129639935",
         "0x" ONES "u256"},
        {"b256", ID, "0x" ID, NULL},
        {"str", WORD("04") "c3a9220a", "\"\xc3\xa9\\\"\\n\"", "\"\\u{e9}\\x22\\n\""},
        {"str[3]", "616263", "\"abc\"", "abc"},
        {"string", WORD("01") "1b", "\"\\x1b\"", NULL},
        {"bytes", WORD("02") "0102", "0x0102", "[1, 2]"},
        {"raw untyped slice", WORD("00"), "0x", "[]"},
        {"pair", "0007000700" WORD("01") "0009", "Pair { both: ([7, 7], false), more: Some(9) }",
         "{more:Option::Some(9),both:([7;2],false,),}"},
        {"result", WORD("00"), "Ok(())", "Ok"},
        {"result", WORD("01") WORD("00"), "Err(Fault::Empty)", "Result::Err(Empty)"},
        {"vec", WORD("02") WORD("00") WORD("00"), "[None, None]", "[None; 2]"},
        {"address", ID, "Address(0x" ID ")", "Address::from(0x" ID ")"},
        {"address", ID, "Address(0x" ID ")", "0x" ID},
        {"own", "05", "Vec { x: 5 }", NULL},
    };
    g_autoptr(abi) abi = sample_abi();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) bytes = text_parse_hex(cases[i].hex, strlen(cases[i].hex));
        g_autofree char *text = decode(abi, cases[i].type, bytes->data, bytes->len);
        REQUIRE(text);
        assert_string_equal(text, cases[i].text);
        const char *spellings[] = {cases[i].text, cases[i].also, NULL};
        for (const char **spelling = spellings; *spelling; spelling++) {
            g_autoptr(GBytes) encoded = encode(abi, cases[i].type, *spelling, NULL);
            REQUIRE(encoded);
            g_autofree char *hex =
                text_hex(g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded));
            assert_string_equal(hex, cases[i].hex);
        }
    }
}

TEST(mistakes_in_arguments_are_named)
{
    static const char *const cases[][3] = {
        {"u8", "256", "too large for a u8"},
        {"u8", "1u16", "expected a u8"},
        {"u8", "-1", "expected a u8"},
        {"u8", "1 2", "expected the value to end\n    1 2\n      ^"},
        {"bool", "yes", "expected `true` or `false`"},
        {"b256", "0x01", "a b256 has 32 bytes, not 1"},
        {"str[3]", "abcd", "a str[3] has 3 bytes, not 4"},
        {"str", "\"open", "the string has no closing quote"},
        {"pair", "Pair { more: None }", "the field `both` is missing"},
        {"pair", "{ more: None, more: None }", "`more` is given twice"},
        {"pair", "{ both: ([1], true) }", "expected 2 elements, not 1"},
        {"vec", "[Sum(1)]",
         "vec(x: Vec<Option<Pair<u16>>>): expected a variant of Option<Pair<u16>>: None, Some"},
        {"vec", "[None; 4194305]", "larger than the limit"},
    };
    g_autoptr(abi) abi = sample_abi();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(encode(abi, cases[i][0], cases[i][1], &error));
        REQUIRE(error);
        assert_contains(error->message, cases[i][2]);
    }
}

TEST(whatever_decodes_encodes_to_the_same_bytes)
{
    static const char *const types[] = {"pair",   "maybe",  "result", "vec",
                                        "string", "str[3]", "bytes",  "u256"};
    g_autoptr(abi) abi = sample_abi();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned decoded = 0;
    for (unsigned round = 0; round < 20000; round++) {
        const struct abi_function *function =
            abi_find_function(abi, types[round % G_N_ELEMENTS(types)]);
        uint8_t bytes[128] = {0};
        for (int i = g_rand_int_range(random, 0, 12); i > 0; i--)
            bytes[g_rand_int_range(random, 0, 48)] =
                (uint8_t)g_rand_int_range(random, 0, i % 2 ? 3 : 256);
        size_t used = 0;
        g_autoptr(GString) text = g_string_new(NULL);
        if (!abi_format_value(function->inputs[0].type, bytes, sizeof bytes, &used, text))
            continue;
        decoded++;
        g_autoptr(GBytes) again = encode(abi, function->name, text->str, NULL);
        g_autoptr(GBytes) original = g_bytes_new_static(bytes, used);
        if (!again || !g_bytes_equal(again, original))
            fail_msg("%s", text->str);
    }
    assert_true(decoded > 5000);
}

TEST(bytes_of_another_type_are_not_guessed_at)
{
    g_autoptr(abi) abi = sample_abi();
    assert_null(decode(abi, "bool", "\2", 1));
    assert_null(decode(abi, "u8", "\1\1", 2));
    assert_null(decode(abi, "u16", "\1", 1));
    assert_null(decode(abi, "result", "\0\0\0\0\0\0\0\2", 8));
    assert_null(decode(abi, "str", "\xff\xff\xff\xff\xff\xff\xff\xff", 8));
    assert_null(decode(abi, "units", "\xff\xff\xff\xff\xff\xff\xff\xff", 8));
    g_autofree char *many = decode(abi, "units", "\0\0\0\0\0\0\1\0", 8);
    assert_contains(many, "(), ... 56 more]");
}

TEST(logs)
{
    static const uint8_t data[] = {0, 0, 0, 0, 0, 0, 0, 1, 9};
    g_autoptr(abi) abi = sample_abi();
    g_autoptr(GString) text = g_string_new(NULL);
    assert_true(abi_format_log(abi, UINT64_MAX, data, sizeof data, text));
    assert_false(abi_format_log(abi, 1, data + 7, 2, g_string_append_c(text, ' ')));
    assert_false(abi_format_log(NULL, UINT64_MAX, data + 8, 1, g_string_append_c(text, ' ')));
    assert_string_equal(text->str, "Fault::Code(9) 0x0109 0x09");
    assert_string_equal(abi_log_error_message(abi, UINT64_MAX, data, sizeof data),
                        "It has a code.");
}

TEST(the_old_form_is_read_and_its_padded_types_are_left_alone)
{
    g_autoptr(abi) abi =
        parse("{'types': [{'typeId': 0, 'type': 'u64'}, {'typeId': 1, 'type': 'bool'}],"
              "'functions': [{'name': 'main', 'inputs': [{'name': 'n', 'type': 0}], 'output': "
              "{'type': 1}}],"
              "'loggedTypes': [{'logId': 0, 'loggedType': {'type': 0}}, {'logId': 1, 'loggedType': "
              "{'type': 1}}],"
              "'configurables': [{'name': 'N', 'configurableType': {'type': 0}, 'offset': 16}]}",
              NULL);
    REQUIRE(abi);
    g_autoptr(GString) text = g_string_new(NULL);
    abi_format_signature(abi_find_function(abi, "main"), text);
    assert_true(abi_format_log(abi, 0, (const uint8_t *)"\0\0\0\0\0\0\0\7", 8,
                               g_string_append_c(text, ' ')));
    assert_string_equal(text->str, "main(n: u64) -> bool 7");
    assert_false(abi_format_log(abi, 1, (const uint8_t *)"\1", 1, text));
}

TEST(panics_and_their_calls)
{
    size_t size = 0;
    g_autofree char *json =
        file_read("examples/recorded/vault/debug/abi.json", ABI_MAX_SIZE, &size, NULL);
    g_autoptr(abi) abi = abi_parse(json, size, NULL);
    struct abi_panic panic;
    REQUIRE(abi_find_panic(abi, 1ULL << 63 | 1ULL << 55 | 4 << 22 | 3 << 11 | 2, &panic));
    assert_string_equal(panic.position.function, "vault::check_limit");
    assert_true(panic.has_log && !panic.message);
    assert_int_equal(panic.call_count, 3);
    assert_int_equal(panic.calls[0].line, 93);
    assert_int_equal(panic.calls[1].line, 110);
    assert_false(abi_find_panic(abi, 0, &panic));
    assert_false(abi_find_panic(abi, 1ULL << 63 | 99, &panic));
    assert_false(abi_find_panic(abi, 0xffffffffffff0000, &panic));

    struct abi *older = parse(
        "{'types': [], 'errorCodes': {'18446744069414584321': {'msg': 'No.', 'pos': {'line': 4}}}}",
        NULL);
    REQUIRE(abi_find_panic(older, 0xffffffff00000001, &panic));
    assert_string_equal(panic.message, "No.");
    abi_destroy(older);
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(parse(text, &error));
    REQUIRE(error);
    assert_contains(error->message, message);
}

TEST(malformed_files_and_limits)
{
    assert_refused("[]", "not a Sway ABI");
    assert_refused("{'types': [], 'functions': [{'name': 'f', 'output': 3}]}",
                   "function f: a type is used but not declared");
    assert_refused("{'types': [{'typeId': 0, 'type': '(_)', 'components': [{'type': 0}]}], "
                   "'functions': [{'name': 'f', 'output': 0}]}",
                   "nested deeper than the limit of 64");

    g_autoptr(GString) wide = g_string_new(
        "{'types': [{'typeId': 0, 'type': 'u64'}], 'functions': [{'name': 'f', 'inputs': [0");
    for (int i = 0; i < ABI_MAX_TYPE_USES; i++)
        g_string_append(wide, ",0");
    assert_refused(g_string_append(wide, "]}]}")->str, "used more than the limit");

    g_autofree char *huge = g_strnfill(ABI_MAX_SIZE + 1, ' ');
    assert_refused(huge, "larger than the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_encode_and_decode),
        cmocka_unit_test(mistakes_in_arguments_are_named),
        cmocka_unit_test(whatever_decodes_encodes_to_the_same_bytes),
        cmocka_unit_test(bytes_of_another_type_are_not_guessed_at),
        cmocka_unit_test(logs),
        cmocka_unit_test(the_old_form_is_read_and_its_padded_types_are_left_alone),
        cmocka_unit_test(panics_and_their_calls),
        cmocka_unit_test(malformed_files_and_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
