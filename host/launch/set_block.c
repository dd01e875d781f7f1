#include "host/launch/set_block.h"

#include <inttypes.h>

#include "common/text.h"

// Reads `+N` or `-N`, where N is a number times `unit`.
static bool take_step(const char *text, uint64_t unit, uint64_t *value)
{
    uint64_t step = 0;
    return (*text == '+' || *text == '-') && text_parse_u64(text + 1, &step) &&
           !__builtin_mul_overflow(step, unit, &step) &&
           !(*text == '+' ? __builtin_add_overflow(*value, step, value)
                          : __builtin_sub_overflow(*value, step, value));
}

static bool take_time_step(const char *text, uint64_t *time)
{
    static const char units[] = "smhd";
    static const uint64_t seconds[] = {1, 60, 3600, 86400};
    size_t length = strlen(text);
    const char *unit = length > 0 ? strchr(units, text[length - 1]) : NULL;
    g_autofree char *step = g_strndup(text, length - (unit != NULL));
    return take_step(step, unit ? seconds[unit - units] : 1, time);
}

static bool read_date(const char *text, uint64_t *time)
{
    g_autofree char *full = g_strconcat(text, strchr(text, ':') ? "" : "T00:00:00", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(full, utc);
    if (date)
        *time = TAI64_UNIX_EPOCH + (uint64_t)g_date_time_to_unix(date);
    return date != NULL;
}

static void append_time(GString *out, uint64_t time)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)(time - TAI64_UNIX_EPOCH));
    g_autofree char *text = date ? g_date_time_format_iso8601(date) : NULL;
    g_string_append_printf(out, "%" PRIu64, time);
    if (text)
        g_string_append_printf(out, " (%s)", text);
}

bool block_set_time(struct block_context *block, const char *text, GString *account, GError **error)
{
    uint64_t time = block->time;
    if (text_parse_u64(text, &time))
        time += time < TAI64_UNIX_EPOCH / 2 ? TAI64_UNIX_EPOCH : 0;
    else if (!take_time_step(text, &time) && !read_date(text, &time))
        return error_usage(error,
                           "--time takes seconds since 1970, a timestamp, a date such as "
                           "2026-03-01T12:00:00Z or a step such as +2h, not '%s'",
                           text);
    g_string_append(account, "The time is ");
    append_time(account, time);
    g_string_append(account, ", not ");
    append_time(account, block->time);
    g_string_append(account, ".\n");
    block->time = time;
    return true;
}

bool block_set_height(struct block_context *block, const char *text, GString *account,
                      GError **error)
{
    uint64_t height = block->height;
    if ((!text_parse_u64(text, &height) && !take_step(text, 1, &height)) || height > UINT32_MAX)
        return error_usage(
            error, "--height takes a number of up to 32 bits or a step such as +100, not '%s'",
            text);
    g_string_append_printf(account, "The height is %" PRIu64 ", not %" PRIu64 ".\n", height,
                           block->height);
    block->height = height;
    return true;
}
