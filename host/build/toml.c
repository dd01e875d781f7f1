#include "host/build/toml.h"

#include <stdbool.h>
#include <string.h>

#include "common/error.h"
#include "common/file.h"
#include "common/text.h"

struct toml_reader {
    const char *start; // ends with a NUL, and has no other
    const char *at;
    GArray *entries;
    GError **error;
};

static bool refuse(const struct toml_reader *reader, const char *reason)
{
    unsigned line = 1;
    for (const char *c = reader->start; c < reader->at; c++)
        line += *c == '\n';
    return error_fail(reader->error, "line %u: %s", line, reason);
}

static bool accept(struct toml_reader *reader, const char *text)
{
    size_t length = strlen(text);
    if (strncmp(reader->at, text, length) != 0)
        return false;
    reader->at += length;
    return true;
}

// Skips blanks and a comment, but stays on the line.
static void skip_blanks(struct toml_reader *reader)
{
    reader->at += strspn(reader->at, " \t\r");
    if (*reader->at == '#')
        reader->at += strcspn(reader->at, "\n");
}

static void skip_lines(struct toml_reader *reader)
{
    do {
        skip_blanks(reader);
    } while (accept(reader, "\n"));
}

static bool read_unicode_escape(struct toml_reader *reader, int digits, GString *out)
{
    gunichar character = 0;
    for (int i = 0; i < digits; i++, reader->at++) {
        if (!g_ascii_isxdigit(*reader->at))
            return refuse(reader, "expected a hexadecimal digit");
        character = character << 4 | (gunichar)g_ascii_xdigit_value(*reader->at);
    }
    if (character == 0 || !g_unichar_validate(character))
        return refuse(reader, "the escape is not a character");
    g_string_append_unichar(out, character);
    return true;
}

static bool read_escape(struct toml_reader *reader, GString *out)
{
    static const char letters[] = "btnfre\"\\";
    static const char meanings[] = "\b\t\n\f\r\033\"\\";
    const char *letter = *reader->at ? strchr(letters, *reader->at) : NULL;
    if (letter) {
        g_string_append_c(out, meanings[letter - letters]);
        reader->at++;
        return true;
    }
    if (g_ascii_isspace(*reader->at)) {
        reader->at += strspn(reader->at, " \t\r\n");
        return true;
    }
    if (accept(reader, "u"))
        return read_unicode_escape(reader, 4, out);
    return accept(reader, "U") ? read_unicode_escape(reader, 8, out)
                               : refuse(reader, "unknown escape");
}

static bool at_string(const struct toml_reader *reader)
{
    return *reader->at == '"' || *reader->at == '\'';
}

static bool read_string(struct toml_reader *reader, GString *out)
{
    char quote = *reader->at;
    const char *triple = quote == '"' ? "\"\"\"" : "'''";
    bool multiline = accept(reader, triple);
    const char *closer = multiline ? triple : triple + 2;
    if (multiline)
        (void)(accept(reader, "\n") || accept(reader, "\r\n"));
    else
        reader->at++;
    while (!accept(reader, closer)) {
        if (!*reader->at || (*reader->at == '\n' && !multiline))
            return refuse(reader, "the string does not end");
        char c = *reader->at++;
        if (c != '\\' || quote == '\'')
            g_string_append_c(out, c);
        else if (!read_escape(reader, out))
            return false;
    }
    for (; multiline && *reader->at == quote; reader->at++)
        g_string_append_c(out, quote);
    return true;
}

void toml_append_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (; *text; text++) {
        if (g_ascii_iscntrl(*text) || *text == '"' || *text == '\\')
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
        else
            g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

static size_t bare_key_length(const char *text)
{
    return strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
}

static bool read_key_part(struct toml_reader *reader, GString *key)
{
    size_t length = bare_key_length(reader->at);
    g_autoptr(GString) part = g_string_new_len(reader->at, (gssize)length);
    reader->at += length;
    if (length == 0 &&
        !(at_string(reader) ? read_string(reader, part) : refuse(reader, "expected a key")))
        return false;
    if (part->len > 0 && bare_key_length(part->str) == part->len)
        g_string_append(key, part->str);
    else
        toml_append_string(key, part->str);
    return true;
}

// Extends `key` by a dotted key.
static bool read_key(struct toml_reader *reader, GString *key)
{
    do {
        skip_blanks(reader);
        if (key->len)
            g_string_append_c(key, '.');
        if (!read_key_part(reader, key))
            return false;
        skip_blanks(reader);
    } while (accept(reader, "."));
    return key->len <= TOML_MAX_KEY_LENGTH || refuse(reader, "the key is too long");
}

// The elements of an array share one copy of their key.
static void add_entry(struct toml_reader *reader, const char *key, const char *value,
                      bool is_string)
{
    guint count = reader->entries->len;
    char *last = count ? g_array_index(reader->entries, struct toml_entry, count - 1).key : NULL;
    bool repeats = g_strcmp0(last, key) == 0;
    struct toml_entry entry = {repeats ? g_ref_string_acquire(last) : g_ref_string_new(key),
                               g_strdup(value), is_string};
    g_array_append_val(reader->entries, entry);
}

static bool read_value(struct toml_reader *reader, const char *key, unsigned depth);

static bool read_pair(struct toml_reader *reader, const char *table, unsigned depth)
{
    g_autoptr(GString) key = g_string_new(table);
    if (!read_key(reader, key))
        return false;
    if (!accept(reader, "="))
        return refuse(reader, "expected `=`");
    skip_blanks(reader);
    return read_value(reader, key->str, depth);
}

// The rest of an array or an inline table.
static bool read_list(struct toml_reader *reader, const char *key, const char *closer,
                      unsigned depth,
                      bool (*read_item)(struct toml_reader *, const char *, unsigned))
{
    if (depth >= TOML_MAX_DEPTH)
        return refuse(reader, "values are nested too deeply");
    for (skip_lines(reader); !accept(reader, closer); skip_lines(reader)) {
        if (!read_item(reader, key, depth + 1))
            return false;
        skip_lines(reader);
        if (!accept(reader, ",") && *reader->at != *closer)
            return refuse(reader, "expected a comma");
    }
    return true;
}

static bool read_value(struct toml_reader *reader, const char *key, unsigned depth)
{
    if (accept(reader, "["))
        return read_list(reader, key, "]", depth, read_value);
    if (accept(reader, "{")) {
        add_entry(reader, key, NULL, false);
        return read_list(reader, key, "}", depth, read_pair);
    }
    g_autoptr(GString) value = g_string_new(NULL);
    bool is_string = at_string(reader);
    if (!is_string) {
        size_t length = strcspn(reader->at, ",]}#\r\n");
        if (length == 0)
            return refuse(reader, "expected a value");
        g_strchomp(g_string_append_len(value, reader->at, (gssize)length)->str);
        reader->at += length;
    } else if (!read_string(reader, value)) {
        return false;
    }
    add_entry(reader, key, value->str, is_string);
    return true;
}

// The rest of `[table]` or `[[table]]`.
static bool read_header(struct toml_reader *reader, GString *table)
{
    const char *closer = accept(reader, "[") ? "]]" : "]";
    if (!read_key(reader, g_string_truncate(table, 0)))
        return false;
    add_entry(reader, table->str, NULL, false);
    return accept(reader, closer) || refuse(reader, "expected `]`");
}

static bool read_document(struct toml_reader *reader)
{
    g_autoptr(GString) table = g_string_new(NULL);
    reader->at += text_byte_order_mark(reader->at, strlen(reader->at));
    for (skip_lines(reader); *reader->at; skip_lines(reader)) {
        if (!(accept(reader, "[") ? read_header(reader, table) : read_pair(reader, table->str, 0)))
            return false;
        skip_blanks(reader);
        if (*reader->at && *reader->at != '\n')
            return refuse(reader, "expected the end of the line");
    }
    return true;
}

static void clear_entry(void *pointer)
{
    struct toml_entry *entry = pointer;
    g_ref_string_release(entry->key);
    g_free(entry->value);
}

GArray *toml_parse(const char *text, size_t size, GError **error)
{
    if (size > TOML_MAX_SIZE)
        return error_null(error, "it is larger than the limit of %d bytes", TOML_MAX_SIZE);
    if (!g_utf8_validate_len(text, size, NULL))
        return error_null(error, "it is not UTF-8 text");
    g_autofree char *copy = g_strndup(size ? text : "", size);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct toml_entry));
    g_array_set_clear_func(entries, clear_entry);
    struct toml_reader reader = {.start = copy, .at = copy, .entries = entries, .error = error};
    return read_document(&reader) ? g_steal_pointer(&entries) : NULL;
}

const char *toml_get(const GArray *entries, const char *key)
{
    for (guint i = 0; i < entries->len; i++) {
        const struct toml_entry *entry = &g_array_index(entries, struct toml_entry, i);
        if (g_str_equal(entry->key, key))
            return entry->value;
    }
    return NULL;
}

GArray *toml_read(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = file_read(path, TOML_MAX_SIZE, &size, error);
    if (!text)
        return NULL;
    GArray *entries = toml_parse(text, size, error);
    if (!entries)
        g_prefix_error(error, "%s: ", path);
    return entries;
}

void toml_append(GString *out, const struct toml_entry *entry)
{
    g_string_append_printf(out, "%s = ", entry->key);
    if (entry->is_string)
        toml_append_string(out, entry->value);
    else
        g_string_append(out, entry->value);
    g_string_append_c(out, '\n');
}
