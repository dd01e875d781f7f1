#include "host/forc/listing/ir.h"
#include "tests/unit/unit.h"

static const char MODULE[] =
    "script {\n"
    "    global LIMIT : u64 = const u64 50\n"
    "    pub entry fn main(mut to !1: u64) -> u64, !1 {\n"
    "        local u64 fixed = const u64 7\n"
    "        local mut bool flag\n"
    "        local { u8, ( () | bool | b256 ) } pair\n"
    "\n"
    "        entry(mut to: u64):\n"
    "        v1v1 = get_local __ptr { u8, ( () | bool | b256 ) }, pair, !4\n"
    "        v2v1 = const u64 1\n"
    "        v3v1 = get_elem_ptr v1v1, __ptr bool, v2v1, v2v1\n"
    "        v4v1 = load v3v1\n"
    "        cbr v4v1, done(to), done(v5v1)\n"
    "\n"
    "        done(mut v6v1: u64):\n"
    "        v5v1 = asm(r, x: v6v1) -> u64 r {\n"
    "            addi   r x i1, !1\n"
    "        }\n"
    "        ret u64 v5v1\n"
    "    }\n"
    "}\n"
    "!0 = inline \"a\\n\\\"\\u{e9}\"\n"
    "!1 = span !0 0 1\n"
    "!2 = fn_call_path_span !0 1 2\n"
    "!3 = inline \"never\"\n"
    "!4 = (!1 !2 !3)\n";

static const struct ir_type *parse_type(struct arena *arena, const char *text)
{
    return ir_type_parse(ir_types_create(arena, TYPES_EMPTY_UNITS), &text);
}

static void assert_refused(const char *old, const char *replacement, const char *message)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new(MODULE);
    assert_int_equal(g_string_replace(text, old, replacement, 1), 1);
    REQUIRE(!ir_module_parse(arena, TYPES_EMPTY_UNITS, text->str, text->len, 1, &error));
    assert_contains(error->message, message);
}

TEST(types_have_the_compilers_sizes)
{
    static const struct {
        const char *text;
        uint64_t size;
    } cases[] = {{"()", 0},
                 {"u8", 1},
                 {"u32", 8},
                 {"{ bool, u8 }", 16},
                 {"[u8; 3]", 3},
                 {"string<9>", 16},
                 {"( () | { u64, u256 } )", 40},
                 {"__ptr [b256; 9]", 8},
                 {"__slice[u8]", 16},
                 {"{  }", 0}};
    g_autoptr(arena) arena = arena_create();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct ir_type *type = parse_type(arena, cases[i].text);
        REQUIRE(type);
        assert_string_equal(type->text, cases[i].text);
        assert_int_equal(type->size, cases[i].size);
    }
    assert_null(parse_type(arena, "[[b256; 4294967296]; 4294967296]"));
}

TEST(types_nest_up_to_a_limit)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GString) text = g_string_new("u8");
    for (int depth = 1; depth < IR_TYPE_DEPTH_LIMIT; depth++)
        g_string_prepend(text, "__ptr ");
    assert_non_null(parse_type(arena, text->str));
    assert_null(parse_type(arena, g_string_prepend(text, "__ptr ")->str));
}

TEST(a_module_is_linked_and_laid_out)
{
    g_autoptr(arena) arena = arena_create();
    const struct ir_module *module =
        ir_module_parse(arena, TYPES_EMPTY_UNITS, MODULE, strlen(MODULE), 1, NULL);
    REQUIRE(module);
    assert_true(module->functions[0].is_entry);
    assert_false(module->locals[0].has_slot);
    assert_int_equal(module->locals[2].offset, 8);

    const struct ir_instruction *instructions = module->instructions;
    assert_int_equal(instructions[1].chain.count, 2);
    assert_int_equal(instructions[3].number, 8 + 31); // a payload lies at the end of its union
    assert_string_equal(instructions[4].type->text, "bool");
    const struct ir_instruction *branch = ir_terminator(module, 0);
    assert_int_equal(branch->else_target, 1);
    assert_int_equal(ir_operand(module, branch, 1), 0);
    assert_int_equal(instructions[ir_operand(module, branch, 2)].op, IR_ASM);
    assert_string_equal(module->asm_lines[0].text, "addi   r x i1");

    assert_int_equal(module->file_count, 1);
    assert_string_equal(module->files[0].text, "a\n\"é");
}

TEST(what_is_not_understood_is_named)
{
    assert_refused("load v3v1", "fetch v3v1", "line 12 is not understood: v4v1 = fetch v3v1");
    assert_refused("pair, !4", "pair, !5", "line 9 ");
    assert_refused("done(to)", "lost(to)", "line 20 ");
    assert_refused("    }\n}\n", "    }\n", "has no end");
}

TEST(a_chain_has_a_limit)
{
    g_autoptr(GString) list = g_string_new("(!1");
    for (int i = 0; i < IR_CHAIN_LIMIT; i++)
        g_string_append(list, " !1");
    assert_refused("(!1 !2 !3", list->str, "a chain has more than 1024 spans");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_have_the_compilers_sizes),
        cmocka_unit_test(types_nest_up_to_a_limit),
        cmocka_unit_test(a_module_is_linked_and_laid_out),
        cmocka_unit_test(what_is_not_understood_is_named),
        cmocka_unit_test(a_chain_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
