// The name of the Rust test that a thread runs. The thread bears it too, but Linux keeps only its
// first 15 bytes, so the rest comes from the symbol of the test's function.
#pragma once

#include "common/error.h"
#include "host/preload/note.h"

struct rust_tests;

struct rust_tests *rust_tests_create(void);
void rust_tests_destroy(struct rust_tests *tests);
AUTOPTR(rust_tests, rust_tests_destroy)

// `functions::deposit::succeeds`, or NULL. It lasts as long as `tests`. Any thread may ask.
const char *rust_tests_name(struct rust_tests *tests, const struct note_caller *caller);

// `crate::module::function` for a mangled name of such a function or of a closure in it, or NULL.
char *rust_function_path(const char *symbol);
