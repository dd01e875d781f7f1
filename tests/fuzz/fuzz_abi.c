// An ABI file, then after a NUL some bytes to decode as each of its types, and to encode as text.
#include <string.h>

#include "common/json_writer.h"
#include "host/value/encoding.h"
#include "tests/fuzz/fuzz.h"

static void try_function(const struct abi_function *function, const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new(NULL);
    abi_format_signature(function, text);
    g_autoptr(value_context) context = value_context_create_empty();
    struct value *inputs = value_decode(context, function->inputs, data, size, &(size_t){0});
    if (inputs)
        value_format(value_copy(context, inputs), NULL, text);
    g_autoptr(json_writer) json = json_writer_create(text);
    value_put_json(json, NULL, value_decode_or_bytes(context, function->output, data, size));

    g_autofree char *typed = g_strndup((const char *)data, size);
    g_auto(GStrv) arguments = g_strsplit(typed, "\n", -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) encoded = encode_arguments(function, (const char *const *)arguments,
                                                 g_strv_length(arguments), NULL, &error);
    g_assert((encoded == NULL) == (error != NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t json_size = strnlen((const char *)data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(abi) parsed = abi_parse((const char *)data, json_size, &error);
    g_assert((parsed == NULL) == (error != NULL));
    if (!parsed)
        return 0;
    size_t start = MIN(json_size + 1, size);
    g_autoptr(arena) scratch = arena_create();
    JSON_FOR_EACH (
        entry, json_get(json_parse(scratch, (const char *)data, json_size, NULL), "functions")) {
        const struct abi_function *function =
            abi_find_function(parsed, json_string(json_get(entry, "name")));
        if (function)
            try_function(function, data + start, size - start);
    }
    uint64_t code = 0;
    memcpy(&code, data + start, MIN(sizeof code, size - start));
    abi_find_panic(parsed, code, &(struct abi_panic){0});
    return 0;
}
