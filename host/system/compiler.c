#include "host/system/compiler.h"

#include <stdio.h>
#include <string.h>

enum { LAST_WORDS_SIZE = 1000 };

static bool is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

char *compiler_find(const struct launch_context *context, GError **error)
{
    const char *chosen = launch_getenv(context, "FUELDBG_FORC");
    if (chosen) {
        g_autofree char *path = launch_absolute_path(context, chosen);
        if (!is_program(path))
            return error_null(error, "FUELDBG_FORC is %s, which is not a program", chosen);
        return g_steal_pointer(&path);
    }
    const char *search_path = launch_getenv(context, "PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *relative = g_build_filename(*folder, "forc", NULL);
        g_autofree char *path = launch_absolute_path(context, relative);
        if (is_program(path))
            return g_steal_pointer(&path);
    }
    return error_null(error, "forc is not on PATH: install it with fuelup, or set FUELDBG_FORC");
}

static bool parse_version(const char *text, struct compiler_version *version)
{
    if (!g_str_has_prefix(text, "forc "))
        return false;
    unsigned *parts[] = {&version->major, &version->minor, &version->patch};
    const char *at = text + strlen("forc");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (*at != (i ? '.' : ' ') || !g_ascii_isdigit(at[1]))
            return false;
        *parts[i] = (unsigned)g_ascii_strtoull(at + 1, (char **)&at, 10);
    }
    return true;
}

char *compiler_strip_colour(const char *text, size_t size)
{
    GString *plain = g_string_sized_new(size);
    for (size_t i = 0; i < size; i++) {
        // Some builds of forc 0.70 spell out the escape.
        bool is_spelled =
            size - i > strlen("\\x1b[") && memcmp(text + i, "\\x1b[", strlen("\\x1b[")) == 0;
        i += is_spelled ? strlen("\\x1b") : 0;
        if (is_spelled || (text[i] == '\033' && i + 1 < size && text[i + 1] == '['))
            while (i < size && !g_ascii_isalpha(text[i]))
                i++;
        else if (text[i] != '\r' && text[i] != '\0')
            g_string_append_c(plain, text[i]);
    }
    return g_string_free(plain, FALSE);
}

// fuelup first downloads a pinned version that it lacks, which can take minutes.
static bool await_version(struct child *asked, const struct launch_context *context, GError **error)
{
    for (bool has_told = false; !asked->ended;) {
        if (!child_poll(&asked, 1, context, error))
            return false;
        const char *news = has_told ? NULL : strstr(asked->output.text->str, "Adding component ");
        has_told |= news && strchr(news, '\n');
        if (news && has_told)
            launch_report(context, LAUNCH_PROGRESS, "%.*s", (int)strcspn(news, "\r\n\033"), news);
    }
    return true;
}

bool compiler_read_version(const char *forc, const char *directory,
                           const struct launch_context *context, struct compiler_version *version,
                           GError **error)
{
    g_auto(GStrv) environment = launch_environment(context);
    struct child_command command = {
        .arguments = (const char *[]){forc, "--version", NULL},
        .directory = directory,
        .environment = environment,
    };
    g_autoptr(child) asked = child_start(&command, error);
    if (!asked || !await_version(asked, context, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(asked->output.text->str, "\n", -1);
    for (char **line = lines; child_succeeded(asked) && *line; line++)
        if (parse_version(*line, version))
            return true;
    g_autofree char *words = compiler_last_words(asked);
    return error_fail(error, "`%s --version` gave no version: %s", forc, words);
}

char *compiler_last_words(const struct child *child)
{
    g_autofree char *both =
        g_strconcat(child->output.text->str, "\n", child->errors.text->str, NULL);
    g_autofree char *plain = compiler_strip_colour(both, strlen(both));
    size_t length = strlen(g_strstrip(plain));
    g_autoptr(GRegex) breaks = g_regex_new("\\s*\\n\\s*", G_REGEX_RAW, 0, NULL);
    if (length > 0)
        return g_regex_replace_literal(breaks, plain + length - MIN(length, LAST_WORDS_SIZE), -1, 0,
                                       "; ", 0, NULL);
    g_autofree char *end = child_describe_end(child);
    return g_strconcat("it printed nothing, and ", end, NULL);
}

bool compiler_is_at_least(struct compiler_version version, unsigned minor)
{
    return version.major > 0 || version.minor >= minor;
}

bool compiler_has_listing(struct compiler_version version)
{
    return compiler_is_at_least(version, 61);
}

bool compiler_is_unknown(struct compiler_version version)
{
    struct compiler_version known = {0};
    parse_version("forc " COMPILER_NEWEST_KNOWN, &known);
    return compiler_is_at_least(version, known.minor + 1) ||
           (version.minor == known.minor && version.patch > known.patch);
}
