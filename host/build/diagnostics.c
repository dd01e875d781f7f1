#include "host/build/diagnostics.h"

#include <string.h>

// Each ends with a rule, and those of a package with `Compiled contract "vault" with 2 warnings.`
GPtrArray *diagnostics_split(struct arena *arena, const char *text)
{
    GPtrArray *diagnostics = arena_pointer_array(arena);
    // A package's text is followed by the two groups.
    g_auto(GStrv) parts =
        g_regex_split_simple("^ *Compiled (\\w+) \"(.*)\" with \\d+ warnings?\\.$", text,
                             G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    for (guint i = 0, count = g_strv_length(parts); i < count; i += 3) {
        bool is_counted = i + 2 < count;
        g_auto(GStrv) texts =
            g_regex_split_simple("^____$", parts[i], G_REGEX_MULTILINE | G_REGEX_RAW, 0);
        for (char **one = texts; *one; one++) {
            struct diagnostic diagnostic = {
                .text = arena_strdup(arena, g_strstrip(*one)),
                .package = is_counted ? arena_strdup(arena, parts[i + 2]) : NULL,
                .is_of_contract = is_counted && g_str_equal(parts[i + 1], "contract"),
            };
            g_ptr_array_add(diagnostics, arena_copy(arena, &diagnostic, sizeof diagnostic));
        }
    }
    return diagnostics;
}

bool diagnostic_is_warning(const char *text)
{
    return (g_str_has_prefix(text, "warning") || g_str_has_prefix(text, "info")) &&
           !strstr(text, "\nerror");
}

bool diagnostic_is_unused_item(const char *text)
{
    return g_regex_match_simple(
        "^ *\\|.*(is never (called|constructed|accessed)|(struct|enum) is never used)", text,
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

char *diagnostics_summarize(const GPtrArray *diagnostics)
{
    for (guint i = 0; i < diagnostics->len; i++) {
        const struct diagnostic *diagnostic = diagnostics->pdata[i];
        g_auto(GStrv) lines = g_strsplit(diagnostic->text, "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_str_equal(*line, "error") || g_str_has_prefix(*line, "error:"))
                return summarize_error(line);
    }
    return NULL;
}
