#include "host/build/diagnostics.h"

#include <string.h>

GStrv diagnostics_split(const char *text)
{
    GStrv diagnostics = g_regex_split_simple("^____$|^ *Compiled .* with \\d+ warnings?\\.$", text,
                                             G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    for (char **diagnostic = diagnostics; *diagnostic; diagnostic++)
        g_strstrip(*diagnostic);
    return diagnostics;
}

bool diagnostic_is_unused_item(const char *diagnostic)
{
    return g_regex_match_simple(
        "^ *\\|.*(is never (called|constructed|accessed)|(struct|enum) is never used)", diagnostic,
        G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

// The text after the carets that underline the mistake.
static const char *find_label(char *const *lines)
{
    for (; *lines; lines++) {
        const char *gutter = *lines + strspn(*lines, " ");
        const char *marks = *gutter == '|' ? gutter + strspn(gutter, " |_-") : "";
        if (*marks == '^' && marks[strspn(marks, "^ ")])
            return marks + strspn(marks, "^ ");
    }
    return NULL;
}

// `lines` start with `error` or `error: TITLE`.
static char *summarize_error(char *const *lines)
{
    const char *title = lines[0] + strlen("error");
    title += strspn(title, ": ");
    const char *arrow = lines[1] ? strstr(lines[1], "--> ") : NULL;
    const char *label = find_label(lines + 1);
    const char *message = label ? label : title;
    return arrow ? g_strdup_printf("%s: %s", arrow + strlen("--> "), message) : g_strdup(message);
}

char *diagnostics_summarize(char *const *diagnostics)
{
    for (; *diagnostics; diagnostics++) {
        g_auto(GStrv) lines = g_strsplit(*diagnostics, "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_str_equal(*line, "error") || g_str_has_prefix(*line, "error:"))
                return summarize_error(line);
    }
    return NULL;
}
