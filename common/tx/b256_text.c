#include "common/tx/b256_text.h"

#include "common/text.h"

const char *b256_text(const struct b256 *id, char text_ret[B256_TEXT_SIZE])
{
    g_autofree char *digits = text_hex(id, sizeof *id);
    g_snprintf(text_ret, B256_TEXT_SIZE, "0x%s", digits);
    return text_ret;
}
