#include "host/forc/syntax/outline.h"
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
    struct module *module = module_read(arena, sway_tokenize(arena, text, strlen(text)));
    struct parsed parsed = {text, module->tokens,
                            sway_outline_read(arena, names, "encode_allow_alias", module)};
    return parsed;
}

static uint32_t offset_of(const char *text, const char *part)
{
    return (uint32_t)(strstr(text, part) - text);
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
    const struct sway_statement *statements = parsed.outline.functions[0].statements;
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < parsed.outline.functions[0].statement_count; i++) {
        for (const struct sway_statement *outer = &statements[i];
             (outer = sway_statement_parent(outer));)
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
        g_string_append_printf(found, "%s ", parsed.outline.functions[0].calls[i].callee);
    assert_string_equal(g_strchomp(found->str), expected);
}

TEST(comments_and_strings_hide_brackets)
{
    assert_tokens("a /* { /* nested */ } */ \"}\\\"\" // (\r\nb", "a|\"}\\\"\"|b|");
    assert_tokens("\xef\xbb\xbfx.0+=größe>>r#in", "x|.|0|+=|größe|>|>|in|");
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

TEST(a_function_may_lie_in_another)
{
    g_autoptr(arena) arena = arena_create();
    const char *text = "fn outer() { a; impl S { fn inner() { b } } c }";
    struct sway_outline outline = parse(arena, text).outline;
    assert_string_equal(sway_function_at(&outline, offset_of(text, "a;"))->full_name, "outer");
    assert_string_equal(sway_function_at(&outline, offset_of(text, "b }"))->full_name, "S::inner");
    assert_string_equal(sway_function_at(&outline, offset_of(text, "c }"))->full_name, "outer");

    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i < 10000; i++)
        g_string_append(deep, "fn f() { ");
    assert_int_equal(parse(arena, deep->str).outline.function_count, SWAY_FUNCTION_DEPTH_LIMIT + 1);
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
    assert_int_equal(functions[0].item->test, ITEM_TEST);
    assert_int_equal(functions[1].item->test, ITEM_NO_TEST);
    assert_int_equal(functions[2].item->test, ITEM_TEST_REVERTS);
    assert_int_equal(functions[3].item->test, ITEM_TEST_REVERTS_WITH);
    assert_int_equal(functions[3].item->revert_code, UINT64_MAX);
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
    assert_statements("use a::{b, c}; enum E { V: () } let d = 1; impl S { fn g() { h } } e",
                      "let e");
    assert_statements("match { a; b } { _ => c } while { d } { e }", "match .a .b .c while .d .e");
}

TEST(calls_come_in_the_order_in_which_they_run)
{
    assert_calls("a(b(), Some(1)).c::<Vec<u8>>(d())", "b a d c");
    assert_calls("let v: Vec<u8> = f(x) + y * z << 1 == *w;", "f multiply add lsh eq");
    assert_calls("for x in v.iter() { __log(x); __add(1, 2) }",
                 "iter next is_none unwrap encode_allow_alias");
    assert_calls("c.pay { coins: fee() }(1); match s { \"a\" => 1, 2 => 3 }", "fee pay eq");
    assert_calls("<u8 as From<Vec<u8>>>::from(a) == size::<u8>() + b ** 2", "from size pow add eq");
    assert_calls("if a { } *b = c + if d < e { f() } else { 0 }; g.pay {}()", "lt f add pay");
}

TEST(unknown_syntax_hides_no_function_statement_or_call)
{
    assert_statements("let a = b as u8 + -c?; d = |x| { e; f }; g", "let d .e .f g");
    assert_statements("if a is b { c } match d { e if f => g, h => i } j", "if .c match .g .i j");
    assert_calls("a(b() as u8, ~c()); loop { d(); } let e @ f = g()?.h();", "b c a d g h");

    g_autoptr(arena) arena = arena_create();
    struct sway_outline outline =
        parse(arena, "#[test] pub(crate) const fn a<T = u8>() {} macro m {}\n"
                     "unsafe impl<T> X for *const T where T: Y { async fn b() {} }")
            .outline;
    assert_int_equal(outline.function_count, 2);
    assert_int_equal(outline.functions[0].item->test, ITEM_TEST);
    assert_string_equal(outline.functions[1].name, "b");
}

// The first byte of the statement that follows the test, or a space if none is known.
static char chosen(const char *body, const char *test, bool is_true)
{
    g_autoptr(arena) arena = arena_create();
    const char *text = arena_printf(arena, "fn f() { %s }", body);
    uint32_t start = offset_of(text, test);
    const struct sway_statement *statement = sway_statement_chosen(
        parse(arena, text).outline.functions, start, start + (uint32_t)strlen(test), is_true);
    return *(statement ? text + statement->start : " ");
}

TEST(a_test_leads_to_the_first_statement_of_a_branch)
{
    const char *chain = "if A && B { x } else if C { y } else { z }";
    assert_int_equal(chosen(chain, "B", true), 'x');
    assert_int_equal(chosen(chain, "B", false), ' ');
    assert_int_equal(chosen(chain, "A", true), ' ');
    assert_int_equal(chosen(chain, "C", false), 'z');
    const char *arms = "match m { A(a) => x, B(b) => { y } _ => z }";
    assert_int_equal(chosen(arms, "A(a) => x", true), 'x');
    assert_int_equal(chosen(arms, "A(a) => x", false), ' ');
    assert_int_equal(chosen(arms, "B(b) => { y }", true), 'y');
    assert_int_equal(chosen(arms, "B(b) => { y }", false), 'z');
}

TEST(a_chain_of_any_length_keeps_its_statements_and_calls)
{
    enum { LENGTH = 10 * SYNTAX_DEPTH_LIMIT };
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GString) text = g_string_new("fn f() { ");
    for (int i = 0; i < LENGTH; i++)
        g_string_append(text, "if a { b } else ");
    g_string_append(text, "{ } c");
    for (int i = 0; i < LENGTH; i++)
        g_string_append(text, ".d()");
    const struct sway_function *function = parse(arena, text->str).outline.functions;
    assert_int_equal(function->statement_count, 2 * LENGTH + 1);
    assert_int_equal(function->call_count, LENGTH);
}

TEST(nesting_past_the_limit_is_one_statement)
{
    g_autoptr(arena) arena = arena_create();
    g_autofree char *braces = g_strnfill(1000000, '{');
    struct parsed parsed = parse(arena, arena_printf(arena, "fn f() %s", braces));
    assert_int_equal(parsed.outline.functions[0].statement_count, SYNTAX_DEPTH_LIMIT / 2 + 1);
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
            for (const struct sway_statement *statement =
                     function ? sway_statement_at(function, offset) : NULL;
                 statement; statement = sway_statement_parent(statement))
                assert_in_range(offset, statement->start, statement->end - 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_strings_hide_brackets),
        cmocka_unit_test(functions_are_named_after_their_types),
        cmocka_unit_test(a_function_may_lie_in_another),
        cmocka_unit_test(attributes_tell_what_a_test_expects),
        cmocka_unit_test(statements_follow_the_blocks),
        cmocka_unit_test(calls_come_in_the_order_in_which_they_run),
        cmocka_unit_test(unknown_syntax_hides_no_function_statement_or_call),
        cmocka_unit_test(a_test_leads_to_the_first_statement_of_a_branch),
        cmocka_unit_test(a_chain_of_any_length_keeps_its_statements_and_calls),
        cmocka_unit_test(nesting_past_the_limit_is_one_statement),
        cmocka_unit_test(any_text_gives_statements_that_nest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
