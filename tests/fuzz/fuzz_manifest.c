// Forc.toml, and what forc writes on standard error.
#include "host/build/diagnostics.h"
#include "host/build/toml.h"
#include "host/system/compiler.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) entries = toml_parse((const char *)data, size, &error);
    g_assert((entries == NULL) == (error != NULL));

    g_autofree char *text = compiler_strip_colour((const char *)data, size);
    g_autoptr(arena) arena = arena_create();
    g_free(diagnostics_summarize(diagnostics_split(arena, text)));
    return 0;
}
