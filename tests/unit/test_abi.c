#include "common/file.h"
#include "common/json_writer.h"
#include "common/text.h"
#include "host/value/encoding.h"
#include "host/value/id_names.h"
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
                                                "bytes", "string", "address", "own", "who"};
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
        "{'metadataTypeId': 11, 'type': 'enum std::identity::Identity', 'components': ["
        " {'name': 'Address', 'typeId': 9}, {'name': 'ContractId', 'typeId': 12}]},"
        "{'metadataTypeId': 12, 'type': 'struct std::contract_id::ContractId', 'components': ["
        " {'name': 'bits', 'typeId': 'b256'}]},"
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
        "{'concreteTypeId': 'who', 'type': '', 'metadataTypeId': 11},"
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
    return encode_arguments(abi_find_function(abi, type), &text, 1, NULL, error);
}

static const struct shape *type_named(const struct abi *abi, const char *type)
{
    return abi_find_function(abi, type)->inputs->members[0].shape;
}

// NULL if the bytes are not a value of the type.
static char *decode_as(const struct shape *shape, const void *bytes, size_t size, size_t *used)
{
    g_autoptr(value_context) context = value_context_create_empty();
    struct value *value = value_decode(context, shape, bytes, size, used);
    return value ? value_text(value, NULL) : NULL;
}

static char *decode(const struct abi *abi, const char *type, const void *bytes, size_t size)
{
    return decode_as(type_named(abi, type), bytes, size, NULL);
}

#define WORD(digits) "00000000000000" digits
#define ID "0102030405060708091011121314151617181920212223242526272829303132"
#define EIGHT "255, 255, 255, 255, 255, 255, 255, 255, "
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
        {"bytes", WORD("02") "0102", "[1, 2]", "0x01_02"},
        {"raw untyped slice", WORD("00"), "[]", "0x"},
        {"pair", "0007000700" WORD("01") "0009", "Pair { both: ([7, 7], false), more: Some(9) }",
         "{more:Option::Some(9),both:([7;2],false,),}"},
        {"result", WORD("00"), "Ok(())", "Ok"},
        {"result", WORD("01") WORD("00"), "Err(Fault::Empty)", "Result::Err(Empty)"},
        {"vec", WORD("02") WORD("00") WORD("00"), "[None, None]", "[None; 2]"},
        {"address", ID, "Address(0x" ID ")", "Address::from(0x" ID ")"},
        {"address", ID, "Address(0x" ID ")", "0x" ID},
        {"address", ID, "Address(0x" ID ")", "Address { bits: 0x" ID " }"},
        {"who", WORD("00") ID, "Identity::Address(Address(0x" ID "))", "0x" ID},
        {"who", WORD("01") ID, "Identity::ContractId(ContractId(0x" ID "))",
         "ContractId(0x" ID ")"},
        {"who", WORD("01") ID, "Identity::ContractId(ContractId(0x" ID "))",
         "ContractId::from(0x" ID ")"},
        {"bytes", WORD("21") ONES "01", "[" EIGHT EIGHT EIGHT EIGHT "1]", "0x" ONES "01"},
        {"u32", "000003e8", "1000", "10 ** 3"},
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
        {"u8", "256", "does not fit in u8"},
        {"u8", "1u16", "expected u8, not u16"},
        {"u8", "-1", "no negative numbers"},
        {"u8", "1 2", "expected an operator or the end\n  1 2\n    ^"},
        {"bool", "yes", "`yes` is not a value or a known label"},
        {"bool", "1", "expected bool, not u64"},
        {"b256", "0x01", "expected b256, which has 64 hexadecimal digits"},
        {"who", "0x0" ID, "hexadecimal digits"},
        {"address", "ContractId(0x" ID ")", "expected Address, not ContractId"},
        {"bytes", "0x123", "an even number"},
        {"str[3]", "abcd", "expected str[3], not str[4]"},
        {"str", "\"open", "the string has no closing quote"},
        {"pair", "Pair { more: None }", "the field `both` is missing"},
        {"pair", "{ more: None, more: None }", "`more` is given twice"},
        {"pair", "{ both: ([1], true) }", "expected [u16; 2], not [u16; 1]"},
        {"vec", "[Sum(1)]",
         "vec(x: Vec<Option<Pair<u16>>>): Option<Pair<u16>> has no variant `Sum`"},
        {"vec", "[None; 4194305]", "longer than the limit"},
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
        g_autofree char *text =
            decode_as(function->inputs->members[0].shape, bytes, sizeof bytes, &used);
        if (!text)
            continue;
        decoded++;
        g_autoptr(GBytes) again = encode(abi, function->name, text, NULL);
        g_autoptr(GBytes) original = g_bytes_new_static(bytes, used);
        if (!again || !g_bytes_equal(again, original))
            fail_msg("%s", text);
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
    g_autofree char *many = decode(abi, "units", "\0\0\0\0\0\0\4\0", 8);
    assert_contains(many, "(), ... 24 more]");
}

static struct value *value_of(struct value_context *context, const struct abi *abi,
                              const char *type, const char *text)
{
    g_autoptr(GBytes) bytes = encode(abi, type, text, NULL);
    REQUIRE(bytes);
    return value_decode(context, type_named(abi, type), g_bytes_get_data(bytes, NULL),
                        g_bytes_get_size(bytes), NULL);
}

TEST(json_keeps_wide_integers_as_strings)
{
    static const char *const cases[][3] = {
        {"u32", "4294967295", "4294967295"},
        {"u64", "9007199254740993", "'9007199254740993'"},
        {"u256", "1u256 << 64", "'18446744073709551616'"},
        {"bytes", "[1, 2]", "'0x0102'"},
        {"string", "a\tb", "'a\\tb'"},
        {"who", "0x" ID, "{'Address':'0x" ID "'}"},
        {"result", "Ok(())", "{'Ok':null}"},
        {"vec", "[None, Some({ both: ([1, 2], true), more: Some(3) })]",
         "[{'None':null},{'Some':{'both':[[1,2],true],'more':{'Some':3}}}]"},
    };
    g_autoptr(abi) abi = sample_abi();
    g_autoptr(value_context) context = value_context_create_empty();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(json_writer) writer = json_writer_create(text);
        value_put_json(writer, NULL, value_of(context, abi, cases[i][0], cases[i][1]));
        assert_string_equal(g_strdelimit(text->str, "\"", '\''), cases[i][2]);
    }
}

TEST(ids_are_shortened_or_named)
{
    g_autoptr(abi) abi = sample_abi();
    g_autoptr(value_context) context = value_context_create_empty();
    g_autoptr(id_names) names = id_names_create();
    struct value_style style = {.short_ids = true, .names = names};
    struct value *who = value_of(context, abi, "who", "0x" ID);
    struct b256 id;
    REQUIRE(text_parse_hex_exact(ID, &id, sizeof id));
    g_autofree char *unnamed = value_text(who, &style);
    assert_string_equal(unnamed, "Address(0x0102…3132)");
    assert_true(id_names_add(names, ID_ANY, &id, "alice"));
    g_autofree char *named = value_text(who, &style);
    assert_string_equal(named, "Address(alice)");
    g_autoptr(GBytes) again = encode_literal(type_named(abi, "who"), named, names, NULL);
    REQUIRE(again);
    assert_memory_equal((const char *)g_bytes_get_data(again, NULL) + 8, &id, sizeof id);
}

TEST(logs)
{
    static const uint8_t data[] = {0, 0, 0, 0, 0, 0, 0, 1, 9};
    g_autoptr(abi) abi = sample_abi();
    g_autoptr(value_context) context = value_context_create_empty();
    const struct shape *fault = abi_logged_type(abi, UINT64_MAX);
    struct value *whole = value_decode_or_bytes(context, fault, data, sizeof data);
    g_autoptr(GString) text = g_string_new(NULL);
    value_format(whole, NULL, text);
    value_format(value_decode_or_bytes(context, fault, data + 7, 2), NULL,
                 g_string_append_c(text, ' '));
    value_format(value_decode_or_bytes(context, abi_logged_type(NULL, 1), data + 8, 1), NULL,
                 g_string_append_c(text, ' '));
    assert_string_equal(text->str, "Fault::Code(9) 0x0109 0x09");
    assert_string_equal(value_error_message(whole), "It has a code.");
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
    assert_string_equal(text->str, "main(n: u64) -> bool");
    g_autofree char *word = decode_as(abi_logged_type(abi, 0), "\0\0\0\0\0\0\0\7", 8, NULL);
    assert_string_equal(word, "7");
    assert_null(decode_as(abi_logged_type(abi, 1), "\1", 1, NULL));
    size_t count;
    const struct abi_configurable *configurable = abi_configurables(abi, &count);
    assert_int_equal(count, 1);
    assert_string_equal(configurable->shape->name, "u64");
    assert_int_equal(configurable->offset, 16);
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
        cmocka_unit_test(json_keeps_wide_integers_as_strings),
        cmocka_unit_test(ids_are_shortened_or_named),
        cmocka_unit_test(logs),
        cmocka_unit_test(the_old_form_is_read_and_its_padded_types_are_left_alone),
        cmocka_unit_test(panics_and_their_calls),
        cmocka_unit_test(malformed_files_and_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
