#include "host/run/junit.h"

#include <inttypes.h>

#include "common/file.h"
#include "common/text.h"
#include "host/run/text.h"

struct group {
    GString *body;
    size_t tests, failures;
    double seconds;
};

struct junit {
    struct group all, package;
    char *name; // of the package
};

struct junit *junit_create(void)
{
    struct junit junit = {.all.body = g_string_new(NULL), .package.body = g_string_new(NULL)};
    return g_memdup2(&junit, sizeof junit);
}

void junit_destroy(struct junit *junit)
{
    if (!junit)
        return;
    g_string_free(junit->all.body, true);
    g_string_free(junit->package.body, true);
    g_free(junit->name);
    g_free(junit);
}

// XML cannot hold control characters, U+FFFE or U+FFFF, not even as references.
static void append_text(GString *out, const char *text)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    text_append_visible(visible, text, -1);
    g_string_replace(visible, "\xef\xbf\xbe", "\\u{fffe}", 0);
    g_string_replace(visible, "\xef\xbf\xbf", "\\u{ffff}", 0);
    g_autofree char *escaped = g_markup_escape_text(visible->str, (gssize)visible->len);
    g_string_append(out, escaped);
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    append_text(out, value);
    g_string_append_c(out, '"');
}

static void append_seconds(GString *out, double seconds)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    append_attribute(out, "time", g_ascii_formatd(text, sizeof text, "%.3f", seconds));
}

static void append_group(GString *out, const char *element, const char *name,
                         const struct group *group)
{
    g_string_append_printf(out, "<%s", element);
    append_attribute(out, "name", name);
    g_string_append_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"0\"", group->tests,
                           group->failures);
    append_seconds(out, group->seconds);
    g_string_append_printf(out, ">\n%s</%s>\n", group->body->str, element);
}

static void end_package(struct junit *junit)
{
    if (junit->package.tests == 0)
        return;
    append_group(junit->all.body, "testsuite", junit->name, &junit->package);
    junit->all.tests += junit->package.tests;
    junit->all.failures += junit->package.failures;
    junit->all.seconds += junit->package.seconds;
    junit->package = (struct group){.body = g_string_truncate(junit->package.body, 0)};
}

static void append_failure(GString *out, const struct run_record *test)
{
    const struct run_failure *failure = run_record_failure(test);
    g_autofree char *remark = verdict_remark(test->run, &test->verdict);
    g_autoptr(GString) report = g_string_new(NULL);
    if (failure)
        run_append_failure(report, failure, false);
    g_string_append(out, "    <failure");
    append_attribute(out, "message", remark ?: failure ? failure->reason.summary : test->outcome);
    append_attribute(out, "type", failure && failure->reason.id ? failure->reason.id : "verdict");
    append_text(g_string_append_c(out, '>'), report->str);
    g_string_append(out, "</failure>\n");
}

static void append_output(GString *out, const struct run_record *test)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < test->output->len; i++)
        run_append_output(text, &g_array_index(test->output, struct run_output, i), false);
    if (text->len == 0)
        return;
    append_text(g_string_append(out, "    <system-out>"), text->str);
    g_string_append(out, "</system-out>\n");
}

void junit_add(struct junit *junit, const struct run_record *test)
{
    const struct launch_run *run = test->run;
    const char *package = run->package ?: "program";
    if (g_strcmp0(junit->name, package) != 0) {
        end_package(junit);
        g_free(junit->name);
        junit->name = g_strdup(package);
    }
    bool has_failed = test->verdict.kind != VERDICT_PASSED;
    junit->package.tests++;
    junit->package.failures += has_failed;
    junit->package.seconds += test->seconds;

    GString *out = g_string_append(junit->package.body, "  <testcase");
    append_attribute(out, "name", run->name);
    append_attribute(out, "classname", package);
    append_attribute(out, "file", run->file);
    g_string_append_printf(out, " line=\"%u\"", run->line);
    append_seconds(out, test->seconds);
    g_string_append_printf(
        out, ">\n    <properties><property name=\"gas\" value=\"%" PRIu64 "\"/></properties>\n",
        test->verdict.outcome.gas_used);
    if (has_failed)
        append_failure(out, test);
    append_output(out, test);
    g_string_append(out, "  </testcase>\n");
}

bool junit_write(struct junit *junit, const char *path, GError **error)
{
    end_package(junit);
    g_autoptr(GString) out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    append_group(out, "testsuites", "fueldbg test", &junit->all);
    return file_write(path, out->str, out->len, error);
}
