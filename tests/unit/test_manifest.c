#include "host/build/toml.h"
#include "tests/unit/unit.h"

// The entries as `key=value` lines, or the error.
static char *flatten(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) entries = toml_parse(text, strlen(text), &error);
    if (!entries)
        return g_strdup(error->message);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++) {
        const struct toml_entry *entry = &g_array_index(entries, struct toml_entry, i);
        if (entry->value)
            g_string_append_printf(out, "%s=%s\n", entry->key, entry->value);
    }
    return g_string_free(out, FALSE);
}

TEST(manifests_as_people_write_them)
{
    static const char *const cases[][2] = {
        {"\xef\xbb\xbf[project] # x\r\n\tname\t= 'a' # \"\r\nflag = true \r\n",
         "project.name=a\nproject.flag=true\n"},
        {"[workspace]\nmembers = [\n \"a b\", # one\n 'c\\d',\n]",
         "workspace.members=a b\nworkspace.members=c\\d\n"},
        {"[deps]\nv = { path = \"../v\", salt = \"0x1\" }", "deps.v.path=../v\ndeps.v.salt=0x1\n"},
        {"[ deps . \"v\" ]\nsalt = \"0x1\"\n[[bin]]\na.b = 1", "deps.v.salt=0x1\nbin.a.b=1\n"},
        {"a = \"\\u00e9\\t\\\"#\"", "a=\xc3\xa9\t\"#\n"},
        {"a = \"\"\"\n[not]\nx \\\n  \"y\"\"\"\"\nb = ''", "a=[not]\nx \"y\"\nb=\n"},
        {"a = 1\nb = \"open\n", "line 2: the string does not end"},
        {"[project\n", "line 1: expected `]`"},
        {"name\n", "line 1: expected `=`"},
        {"a = [\"x\" \"y\"]", "line 1: expected a comma"},
        {"a = \"x\" b", "line 1: expected the end of the line"},
        {"a = \"\\q\"", "line 1: unknown escape"},
        {"a = \"\xff\"", "it is not UTF-8 text"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *flat = flatten(cases[i][0]);
        assert_string_equal(flat, cases[i][1]);
    }
}

static void assert_refused(const char *start, char repeated, size_t count, const char *message)
{
    g_autofree char *rest = g_strnfill(count, repeated);
    g_autofree char *text = g_strconcat(start, rest, NULL);
    g_autofree char *flat = flatten(text);
    assert_contains(flat, message);
}

TEST(limits)
{
    assert_refused("a = ", '[', TOML_MAX_DEPTH + 1, "nested too deeply");
    assert_refused("", 'a', TOML_MAX_KEY_LENGTH + 1, "the key is too long");
    assert_refused("", '\n', TOML_MAX_SIZE + 1, "larger than the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(manifests_as_people_write_them),
        cmocka_unit_test(limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
