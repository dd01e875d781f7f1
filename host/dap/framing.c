#include "host/dap/framing.h"

#include <string.h>

static bool read_content_length(const char *header, size_t size, size_t *length_ret, GError **error)
{
    g_autofree char *text = g_strndup(header, size);
    g_auto(GStrv) fields = g_strsplit(text, "\r\n", -1);
    for (char **field = fields; *field; field++) {
        static const char name[] = "Content-Length:";
        if (g_ascii_strncasecmp(*field, name, strlen(name)) != 0)
            continue;
        char *digits = g_strstrip(*field + strlen(name));
        if (!*digits || digits[strspn(digits, "0123456789")])
            return error_fail(error, "Content-Length is '%s', which is not a number of bytes",
                              digits);
        guint64 length = g_ascii_strtoull(digits, NULL, 10);
        if (length > DAP_MESSAGE_LIMIT)
            return error_fail(error, "a message of %s bytes is over the limit of %d", digits,
                              DAP_MESSAGE_LIMIT);
        *length_ret = length;
        return true;
    }
    return error_fail(error, "a message's header has no Content-Length");
}

bool dap_frame_parse(const char *input, size_t size, struct dap_frame *frame_ret, GError **error)
{
    static const char blank_line[] = "\r\n\r\n";
    *frame_ret = (struct dap_frame){0};
    const char *end = memmem(input, MIN(size, DAP_HEADER_LIMIT), blank_line, strlen(blank_line));
    if (!end)
        return size < DAP_HEADER_LIMIT ||
               error_fail(error, "a message's header is over the limit of %d bytes",
                          DAP_HEADER_LIMIT);

    size_t header_size = (size_t)(end - input) + strlen(blank_line);
    size_t length = 0;
    if (!read_content_length(input, header_size, &length, error))
        return false;
    if (size - header_size >= length)
        *frame_ret = (struct dap_frame){input + header_size, length, header_size + length};
    return true;
}

void dap_frame_append(GString *out, const GString *body)
{
    g_string_append_printf(out, "Content-Length: %zu\r\n\r\n", body->len);
    g_string_append_len(out, body->str, (gssize)body->len);
}
