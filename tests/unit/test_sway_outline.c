#include "host/forc/source/outline.h"
#include "tests/unit/unit.h"

struct parsed {
    const char *text;
    struct sway_tokens tokens;
    struct sway_outline outline;
};

static struct parsed parse(struct arena *arena, const char *text)
{
    GStringChunk *names =
        arena_adopt(arena, g_string_chunk_new(64), (GDestroyNotify)g_string_chunk_free);
    struct parsed parsed = {.text = text, .tokens = sway_tokenize(arena, text, strlen(text))};
    parsed.outline = sway_outline_read(arena, names, &parsed.tokens);
    return parsed;
}

static void assert_tokens(const char *text, const char *expected)
{
    g_autoptr(arena) arena = arena_create();
    struct sway_tokens tokens = sway_tokenize(arena, text, strlen(text));
    g_autoptr(GString) found = g_string_new(NULL);
    for (const struct sway_token *token = tokens.at; token->kind != SWAY_END; token++)
        g_string_append_printf(found, "%.*s|", (int)(token->end - token->start),
                               text + token->start);
    assert_string_equal(found->str, expected);
}

// Each statement is told by its first word, with a dot for each statement around it.
static void assert_statements(const char *body, const char *expected)
{
    g_autoptr(arena) arena = arena_create();
    struct parsed parsed = parse(arena, arena_printf(arena, "fn f() { %s }", body));
    const struct sway_statement *statements = parsed.outline.statements;
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < parsed.outline.functions[0].statement_count; i++) {
        for (uint32_t outer = statements[i].parent; outer != SWAY_NONE;
             outer = statements[outer].parent)
            g_string_append_c(found, '.');
        const struct sway_token *first =
            &parsed.tokens.at[sway_token_at(&parsed.tokens, statements[i].start)];
        g_string_append_printf(found, "%.*s ", (int)(first->end - first->start),
                               parsed.text + first->start);
    }
    assert_string_equal(g_strchomp(found->str), expected);
}

static void assert_calls(const char *body, const char *expected)
{
    g_autoptr(arena) arena = arena_create();
    struct parsed parsed = parse(arena, arena_printf(arena, "fn f() { %s }", body));
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < parsed.outline.functions[0].call_count; i++)
        g_string_append_printf(found, "%s ", parsed.outline.calls[i].callee);
    assert_string_equal(g_strchomp(found->str), expected);
}

TEST(comments_and_strings_hide_brackets)
{
    assert_tokens("a /* { /* nested */ } */ \"}\\\"\" // (\r\nb", "a|\"}\\\"\"|b|");
    assert_tokens("\xef\xbb\xbfx.0+=größe>>r#in", "x|.|0|+=|größe|>|>|r#in|");
    assert_tokens("\"never closed", "\"never closed|");
}

TEST(functions_are_named_after_their_types)
{
    g_autoptr(arena) arena = arena_create();
    struct parsed parsed =
        parse(arena, "pub fn free<T>(x: [T; 2]) -> [T; 2] where T: Eq { x }\n"
                     "impl<T> Vec< T > { fn push(self) {} }\n"
                     "impl<A, B> From<Vec<A>> for (A,B) where A: Eq { fn from() {} }\n"
                     "trait Ord { fn lt(self); } { fn ge(self) {} }\n"
                     "impl Vault for Contract { #[storage(read)] fn totals() {} }\n"
                     "impl<> Debug for Line<> { fn fmt(self) {} }\n"
                     "abi Vault { fn totals(); }");
    const char *const names[] = {"free",    "Vec<T>::push", "(A, B)::from",
                                 "Ord::ge", "totals",       "Line::fmt"};
    assert_int_equal(parsed.outline.function_count, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(parsed.outline.functions[i].full_name, names[i]);
    assert_ptr_equal(sway_function_at(&parsed.outline, 0), &parsed.outline.functions[0]);
    assert_null(sway_function_at(&parsed.outline, (uint32_t)strlen(parsed.text) - 5));
}

TEST(attributes_tell_what_a_test_expects)
{
    g_autoptr(arena) arena = arena_create();
    const struct sway_function *functions =
        parse(arena,
              "#[test] fn a() {} fn b() {}\n"
              "#[allow(dead_code), test(should_revert)] /// doc\n#[inline(never)] fn c() {}\n"
              "#[ test ( should_revert = \"18446744073709551615\" ) ] pub fn d() {}")
            .outline.functions;
    assert_int_equal(functions[0].test, SWAY_TEST);
    assert_int_equal(functions[1].test, SWAY_NOT_A_TEST);
    assert_int_equal(functions[2].test, SWAY_TEST_REVERTS);
    assert_int_equal(functions[3].test, SWAY_TEST_REVERTS_WITH);
    assert_int_equal(functions[3].revert_code, UINT64_MAX);
}

TEST(statements_follow_the_blocks)
{
    assert_statements("let p = P { x: 1 }; if a { b; } else if c { d } else { e } f",
                      "let if .b .if ..d .e f");
    assert_statements("match m { A(x) => g::<B, C>(x, 1), P { x } => { h; i } _ => j }",
                      "match .g .h .i .j");
    assert_statements("if let P { x } = p { a } while v.f { coins: 1 }(2) { b }", "if .a while .b");
    assert_statements("let v = if a { b } else { c }; match v { _ => w }.len(); z",
                      "let .b .c match .w z");
    assert_statements("asm(r: 1) { add r r r; r: u64 }", "asm .add .r");
}

TEST(calls_come_in_the_order_in_which_they_run)
{
    assert_calls("a(b(), Some(1)).c::<Vec<u8>>(d())", "b a d c");
    assert_calls("let v: Vec<u8> = f(x) + y * z << 1 == *w;", "f multiply add lsh eq");
    assert_calls("for x in v.iter() { __log(x); __add(1, 2) }",
                 "iter next is_none unwrap encode_allow_alias");
    assert_calls("c.pay { coins: fee() }(1); match s { \"a\" => 1, 2 => 3 }", "fee pay eq");
}

TEST(nesting_past_the_limit_is_one_statement)
{
    g_autoptr(arena) arena = arena_create();
    g_autofree char *braces = g_strnfill(1000000, '{');
    struct parsed parsed = parse(arena, arena_printf(arena, "fn f() %s", braces));
    assert_int_equal(parsed.outline.functions[0].statement_count, SWAY_NESTING_LIMIT + 1);
}

TEST(any_text_gives_statements_that_nest)
{
    static const char *const words[] = {
        "fn f()", "{", "{",   "}",  "(", ")",  ";", ",", "if",   "else", "match", "=>",
        "let",    "=", "for", "in", "x", "::", "<", ">", "impl", "!",    "panic", "#["};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(arena) arena = arena_create();
        g_autoptr(GString) text = g_string_new("fn f() {");
        for (int i = 0; i < 40; i++)
            g_string_append_printf(text, " %s",
                                   words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
        struct sway_outline outline = parse(arena, text->str).outline;
        for (uint32_t offset = 0; offset < text->len; offset++) {
            const struct sway_function *function = sway_function_at(&outline, offset);
            uint32_t index = function ? sway_statement_at(&outline, function, offset) : SWAY_NONE;
            for (; index != SWAY_NONE; index = outline.statements[index].parent)
                assert_in_range(offset, outline.statements[index].start,
                                outline.statements[index].end - 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_strings_hide_brackets),
        cmocka_unit_test(functions_are_named_after_their_types),
        cmocka_unit_test(attributes_tell_what_a_test_expects),
        cmocka_unit_test(statements_follow_the_blocks),
        cmocka_unit_test(calls_come_in_the_order_in_which_they_run),
        cmocka_unit_test(nesting_past_the_limit_is_one_statement),
        cmocka_unit_test(any_text_gives_statements_that_nest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
