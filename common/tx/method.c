#include "common/tx/method.h"

#include <glib.h>

#include "common/bytes.h"

char *method_read_name(const void *bytes, size_t size)
{
    struct cursor cursor = {.data = bytes, .size = size};
    uint64_t length = cursor_be(&cursor, sizeof length);
    const char *name = (const char *)cursor_take(&cursor, length);
    if (!name || length == 0 || length > METHOD_MAX_LENGTH ||
        !g_utf8_validate_len(name, length, NULL))
        return NULL;
    for (const char *c = name; c < name + length; c = g_utf8_next_char(c)) {
        if (*c != '_' && !g_unichar_isalnum(g_utf8_get_char(c)))
            return NULL;
    }
    return g_strndup(name, length);
}
