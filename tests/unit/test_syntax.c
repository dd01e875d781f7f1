#include "tests/unit/unit.h"

#include "host/forc/syntax/outline.h"

static struct module *read_module(struct arena *arena, const char *text)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(64);
    struct module *module = module_read(arena, sway_tokenize(arena, text, strlen(text)));
    sway_outline_read(arena, names, "encode_allow_alias", module);
    return module;
}

static const struct syntax_function *read_function(struct arena *arena, const char *text)
{
    struct module *module = read_module(arena, text);
    REQUIRE(module->items && module->items->kind == ITEM_FUNCTION);
    return module->items->signature;
}

// The variables in scope where the text says `here`.
static void assert_scope(const char *text, const char *expected)
{
    g_autoptr(arena) arena = arena_create();
    const struct syntax_function *function = read_function(arena, text);
    uint32_t here = (uint32_t)(g_strrstr(text, "here") - text);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < function->variables->len; i++) {
        const struct syntax_variable *variable = syntax_variable(function, i);
        if (variable->scope_start <= here && here < variable->scope_end)
            g_string_append_printf(names, " %s%s", variable->name, variable->escapes ? "&" : "");
    }
    assert_false(function->is_partial);
    assert_string_equal(names->str, expected);
}

TEST(scopes_follow_blocks_and_patterns)
{
    assert_scope("fn f(ref mut self, a: Vec<Vec<u8>>) { let b = here; let c = 1; }", " self a");
    assert_scope("fn f() { { let a = 1; } let (b, _, mut c) = x; here }", " b c");
    assert_scope("fn f() { let P { x, y: Q { z, .. } } = p; here }", " x z");
    assert_scope("fn f() { match e { A(a) => 1, E::B(b) | E::C(b) => here, None => 2 } }", " b");
    assert_scope("fn f() { if let Some(a) = x { 1 } else if let Ok(b) = y { here } }", " b");
    assert_scope("fn f() { for (i, n) in v.iter() { while i < n { here; } } }", " i n");
    assert_scope("fn f() { let r#in: Vec<u8>= v; const N = 1 << 2; here }", " in N");
}

TEST(other_syntax_is_read_past)
{
    assert_scope("fn f<T>() -> [T; 2] where T: A + B { let a = <T as A>::m::<u8>(&&1); here }",
                 " a");
    assert_scope("fn f() { let a = abi(V, 1).go { coins: 1 }(t.0.1); if a { } *a = 1; here }",
                 " a");
    assert_scope("fn f() { let a = c.go {}(); c.go { gas }(); match a { _ => 1 }.len(); here }",
                 " a");
    assert_scope("fn f() { let a: <S as T>::U = 2 ** 3; while b { if break { } } here }", " a");
    assert_scope("fn f() { use x::{y}; struct S { a: u8 } let a = S { a: 1 }; here }", " a");
}

TEST(a_value_that_is_not_understood_is_not_taken_for_a_part_of_it)
{
    static const char *const values[] = {"a as u8", "a?", "-a", "(a as u8)", "a..b"};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autoptr(arena) arena = arena_create();
        const struct syntax_function *function =
            read_function(arena, arena_printf(arena, "fn f(a: u64) { let b = %s; }", values[i]));
        assert_true(function->is_partial);
        assert_int_equal(function->body->child->child->kind, SYNTAX_OTHER);
        assert_null(function->body->child->next);
    }
}

TEST(a_variable_whose_address_is_taken_is_marked)
{
    assert_scope("fn f(a: u8, b: u8, c: u8, d: u8) { g(&mut a.x, &b, __addr_of(c)); "
                 "asm(r: d, b) { mcpi r b i8; r: u64 }; here }",
                 " a& b c& d&");
}

TEST(nesting_past_the_limit_is_given_up)
{
    static const char *const pieces[] = {"(", "{", "!", "1 + ", "if x {} else ", "[", "match "};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autoptr(arena) arena = arena_create();
        g_autoptr(GString) text = g_string_new("fn f() { ");
        for (int n = 0; n < 100 * SYNTAX_DEPTH_LIMIT; n++)
            g_string_append(text, pieces[i]);
        const struct syntax_function *function =
            read_function(arena, g_string_append(text, "1 }")->str);
        assert_true(function->is_partial);
        assert_true(function->body->height <= SYNTAX_DEPTH_LIMIT + 1);
    }
}

TEST(items_have_their_names)
{
    g_autoptr(arena) arena = arena_create();
    const struct module *module = read_module(
        arena,
        "contract; use a::{b::{self, C as D}, *}; #[x] pub struct S<T, const N: u64> { pub a: T }\n"
        "storage { f in 0x1: M<A, B> = M {}, n { g: u8 = 1 } } configurable { K: u8 = 1, }\n"
        "#[cfg(experimental_dynamic_storage = true)] struct Off {} fn h() { enum E { V: () } }");
    g_autoptr(GString) names = g_string_new(NULL);
    ITEM_FOR_EACH (import, module->imports)
        g_string_append_printf(names, "%s=%s::%s ", import->name, import->type->qualifier,
                               import->type->name);
    ITEM_FOR_EACH (item, module->items)
        g_string_append_printf(names, "%s%s,", item->name,
                               item_find_child(item, "E", NULL) ? ".E" : "");
    assert_string_equal(names->str, "b=a::b D=b::C *=a::* S,f,n::g,K,,h.E,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scopes_follow_blocks_and_patterns),
        cmocka_unit_test(other_syntax_is_read_past),
        cmocka_unit_test(a_value_that_is_not_understood_is_not_taken_for_a_part_of_it),
        cmocka_unit_test(a_variable_whose_address_is_taken_is_marked),
        cmocka_unit_test(nesting_past_the_limit_is_given_up),
        cmocka_unit_test(items_have_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
