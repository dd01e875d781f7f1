// An explanation of a failure in the making.
#include "common/text.h"
#include "host/engine/failure.h"

void inquiry_add_detail(struct inquiry *inquiry, const char *format, ...)
{
    if (inquiry->detail->len > 0)
        g_string_append_c(inquiry->detail, '\n');
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text_append_one_line(inquiry->detail, line, -1);
}
