#include "host/addr2line/spool.h"

#include <errno.h>
#include <unistd.h>

#include "common/retry.h"

#define NOT_UTF8 UINT32_MAX

enum { BYTE_ESCAPE_LENGTH = 4 };

static const char hex_digits[] = "0123456789abcdef";

void spool_flush(struct spool *out)
{
    for (size_t done = 0; done < out->used && !out->cause;) {
        ssize_t written =
            RETRY_IF_INTERRUPTED(write(out->fd, out->buffer + done, out->used - done));
        if (written < 0)
            out->cause = errno;
        else
            done += (size_t)written;
    }
    out->used = 0;
}

void spool_put_long(struct spool *out, const char *data, size_t length)
{
    for (size_t done = 0; done < length; done += out->used) {
        spool_flush(out);
        out->used = length - done < SPOOL_SIZE ? length - done : SPOOL_SIZE;
        memcpy(out->buffer, data + done, out->used);
    }
}

void spool_repeat(struct spool *out, char character, size_t count)
{
    for (size_t i = 0; i < count; i++)
        spool_put(out, &character, 1);
}

// Takes room for a number of that length, and returns its end.
static char *take_digits(struct spool *out, size_t length)
{
    if (SPOOL_SIZE - out->used < SPOOL_NUMBER_SIZE)
        spool_flush(out);
    out->used += length;
    return out->buffer + out->used;
}

void spool_decimal(struct spool *out, uint64_t value)
{
    size_t length = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        length++;
    for (char *digit = take_digits(out, length); length-- > 0; value /= 10)
        *--digit = (char)('0' + value % 10);
}

void spool_hex(struct spool *out, uint64_t value, unsigned digits)
{
    unsigned needed = (unsigned)(64 - __builtin_clzll(value | 1) + 3) / 4;
    size_t length = 2 + (needed > digits ? needed : digits);
    char *digit = take_digits(out, length);
    memcpy(digit - length, "0x0000000000000000", 18); // NOLINT(bugprone-not-null-terminated-result)
    for (; value; value >>= 4)
        *--digit = hex_digits[value & 0xf];
}

// The character at the start of the text, which is not empty. NOT_UTF8 takes one byte.
static uint32_t next_character(const uint8_t *text, size_t left, size_t *length_ret)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *length_ret = 1;
    if (text[0] < 0x80)
        return text[0];
    size_t length = (size_t)__builtin_clz(~((uint32_t)text[0] << 24));
    if (length < 2 || length > 4 || length > left)
        return NOT_UTF8;
    uint32_t character = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return NOT_UTF8;
        character = character << 6 | (text[i] & 0x3f);
    }
    if (character < least[length] || character > 0x10ffff || character >> 11 == 0xd800 >> 11)
        return NOT_UTF8;
    *length_ret = length;
    return character;
}

static bool needs_escape(uint32_t character, enum spool_escapes escapes)
{
    if (escapes == ESCAPE_JSON && (character == '"' || character == '\\' || character == '\t'))
        return true;
    return (character < ' ' && character != '\t') || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069) || character == NOT_UTF8;
}

static void put_code(struct spool *out, const char *prefix, uint32_t code, unsigned digits)
{
    spool_string(out, prefix);
    while (digits-- > 0)
        spool_put(out, &hex_digits[code >> 4 * digits & 0xf], 1);
}

static void put_json_escape(struct spool *out, uint32_t character)
{
    static const char characters[] = "\"\\\t\n\r", letters[] = "\"\\tnr";
    const char *known = character && character < 0x80 ? strchr(characters, (int)character) : NULL;
    if (known)
        spool_put(out, (char[]){'\\', letters[known - characters]}, 2);
    else if (character == NOT_UTF8)
        spool_string(out, "\ufffd");
    else
        put_code(out, "\\u", character, 4);
}

bool spool_escaped(struct spool *out, struct fueldbg_text text, enum spool_escapes escapes)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t written = 0;
    for (size_t at = 0, length; at < text.length; at += length) {
        uint32_t character = next_character(bytes + at, text.length - at, &length);
        if (!needs_escape(character, escapes))
            continue;
        spool_put(out, text.data + written, at - written);
        written = at + length;
        if (escapes == ESCAPE_JSON)
            put_json_escape(out, character);
        for (size_t i = at; escapes == ESCAPE_VISIBLE && i < written; i++)
            put_code(out, "\\x", bytes[i], 2);
    }
    spool_put(out, text.data + written, text.length - written);
    return written == 0;
}

size_t spool_width(struct fueldbg_text text)
{
    size_t width = 0;
    for (size_t at = 0, length; at < text.length; at += length) {
        uint32_t character =
            next_character((const uint8_t *)text.data + at, text.length - at, &length);
        width += needs_escape(character, ESCAPE_VISIBLE) ? BYTE_ESCAPE_LENGTH * length : 1;
    }
    return width;
}
