#include "host/report/folded.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *before = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    bool compared = folded_append_comparison(out, before, "main;share 7\nmain 3\n", 10, &error);
    g_assert(compared == (error == NULL));
    g_assert(g_utf8_validate_len(out->str, out->len, NULL));
    return 0;
}
