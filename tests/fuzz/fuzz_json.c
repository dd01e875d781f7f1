// What parses can be written, and what was written parses.
#include "common/json_writer.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GError) error = NULL;
    const struct json *value = json_parse(arena, (const char *)data, size, &error);
    g_assert((value == NULL) != (error == NULL));
    if (value) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(json_writer) writer = json_writer_create(text);
        json_put_value(writer, NULL, value);
        g_assert(json_parse(arena, text->str, text->len, NULL));
    }
    return 0;
}
