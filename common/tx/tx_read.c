// Reads a transaction in any of its forms.
#include "common/file.h"
#include "common/text.h"
#include "common/tx/tx.h"
#include "common/tx/tx_json.h"
#include "common/tx/tx_request.h"

struct tx *tx_parse(const uint8_t *bytes, size_t size, GError **error)
{
    // Canonical bytes start with the kind as a big-endian word.
    if (size > 0 && bytes[0] == 0)
        return tx_decode(bytes, size, error);

    if (memchr(bytes, '{', size)) {
        g_autoptr(arena) arena = arena_create();
        const struct json *json = json_parse(arena, (const char *)bytes, size, error);
        if (!json)
            return NULL;
        return tx_is_request(json) ? tx_from_request(json, error) : tx_from_json(json, error);
    }
    g_autofree char *copy = g_strndup((const char *)bytes, size);
    const char *text = g_strstrip(copy + text_byte_order_mark(copy, strlen(copy)));
    g_autoptr(GByteArray) decoded = text_parse_hex(text, strlen(text));
    if (!decoded || decoded->len == 0)
        return error_null(error, "not a transaction in JSON, hexadecimal or canonical bytes");
    return tx_decode(decoded->data, decoded->len, error);
}

struct tx *tx_load(const char *path, GError **error)
{
    size_t size;
    g_autofree char *bytes = file_read(path, JSON_SIZE_LIMIT, &size, error);
    if (!bytes)
        return NULL;
    struct tx *tx = tx_parse((const uint8_t *)bytes, size, error);
    if (!tx)
        g_prefix_error(error, "%s: ", path);
    return tx;
}
