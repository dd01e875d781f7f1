// Any text is an expression or an error, to evaluate, print, compile and complete.
#include "tests/fuzz/fuzz.h"
#include "tests/unit/value_world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(world) world = world_create();
    g_autoptr(value_context) context = value_context_create(&world->frame);
    g_autoptr(GError) error = NULL;
    size_t start;
    g_ptr_array_unref(expression_complete(context, text ? text : "", &start));
    g_autoptr(expression) expression = expression_parse(text ? text : "", &error);
    struct value *value = expression ? expression_evaluate(expression, context, &error) : NULL;
    g_assert((value == NULL) != (error == NULL));

    g_autoptr(GString) out = g_string_new(error ? error->message : "");
    if (value) {
        value_format(value, NULL, out);
        value_anchor_destroy(value_anchor_create(value, NULL));
    }
    g_assert(!strchr(out->str, '\x1b'));
    if (expression)
        g_bytes_unref(expression_compile_pinned(expression, &world->frame, NULL));
    return 0;
}
