#include "host/build/forc_run.h"

#include "common/file.h"
#include "host/build/diagnostics.h"
#include "host/build/profile.h"
#include "host/build/stand_in.h"
#include "host/build/toolchain.h"

static void clear_unit(void *pointer)
{
    struct forc_unit *unit = pointer;
    g_free(unit->name);
    g_free(unit->directory);
}

static GStrv command_line(const struct forc_run *run, bool tests, const char *folder)
{
    const struct forc_tool *tool = run->tool;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool->path, "build", "--path", run->directory,
                            "--output-directory", folder, "-g", run->map, NULL);
    if (g_str_equal(tool->profile, PROFILE_RELEASE))
        g_strv_builder_add(words, "--release");
    else if (!g_str_equal(tool->profile, PROFILE_DEBUG))
        g_strv_builder_add_many(words, "--build-profile", tool->profile, NULL);
    if (tests)
        g_strv_builder_add(words, "--tests");
    if (run->has_listing) {
        g_strv_builder_add_many(words, "--asm", "final", "--ir", "final", NULL);
        // Earlier ones print the metadata unasked, and do not know the word.
        if (compiler_is_at_least(tool->version, 72))
            g_strv_builder_add(words, "print-md");
    }
    return g_strv_builder_end(words);
}

static bool spawn(struct forc_run *run, bool tests, const char *folder, GError **error)
{
    const struct forc_tool *tool = run->tool;
    g_auto(GStrv) arguments = command_line(run, tests, folder);
    // RUST_LOG can hide the lines that name the packages, or bury the listing.
    g_auto(GStrv) environment = g_environ_unsetenv(launch_environment(tool->context), "RUST_LOG");
    struct child_command command = {
        .arguments = (const char *const *)arguments,
        .directory = tool->directory,
        .environment = environment,
    };
    if (toolchain_take_turn(tool->path, tool->directory, tool->context, &run->turn, error))
        run->child = child_start(&command, error);
    return run->child != NULL;
}

struct forc_run *forc_run_start(struct forc_tool *tool, const struct package *package, bool tests,
                                const char *profile, const char *folder, GError **error)
{
    struct forc_run *run = g_new(struct forc_run, 1);
    *run = (struct forc_run){
        .tool = tool,
        .is_contract = package->kind == PROGRAM_CONTRACT,
        .has_listing = compiler_has_listing(tool->version) && !tool->refuses_listing,
        .directory = profile ? stand_in_write(package, profile, folder, error)
                             : g_strdup(package->directory),
        .map = g_build_filename(folder, "map.json", NULL),
        .turn = -1,
        .units = g_array_new(false, false, sizeof(struct forc_unit)),
    };
    g_array_set_clear_func(run->units, clear_unit);
    if (!run->directory || !spawn(run, tests, folder, error))
        g_clear_pointer(&run, forc_run_destroy);
    return run;
}

void forc_run_destroy(struct forc_run *run)
{
    if (!run)
        return;
    child_destroy(run->child);
    file_close(&run->turn);
    g_array_unref(run->units);
    g_free(run->directory);
    g_free(run->map);
    g_free(run);
}

void forc_tool_report_once(struct forc_tool *tool, enum launch_message kind, const char *text)
{
    if (*text && g_hash_table_add(tool->reported, g_strdup(text)))
        launch_report(tool->context, kind, "%s", text);
}

// `contract vault (/path/to/vault)`; the kind is left out when the package does not parse.
static void add_unit(struct forc_run *run, const char *description)
{
    const char *source = strstr(description, " (");
    if (!source || !g_str_has_suffix(source, ")"))
        return;
    const char *name = source;
    while (name > description && name[-1] != ' ')
        name--;
    const char *location = source + strlen(" (");
    struct forc_unit unit = {
        .name = g_strndup(name, (size_t)(source - name)),
        .directory = *location == '/' ? g_strndup(location, strlen(location) - 1) : NULL,
        .is_contract = g_str_has_prefix(description, "contract ") && name != description,
        .listing_offset = run->scanned,
    };
    g_array_append_val(run->units, unit);
}

static void read_line(struct forc_run *run, const char *line, size_t length)
{
    // Status lines start with a capital or a colour, as next to none of the listing's do.
    char first = line[strspn(line, " ")];
    if (first != '\033' && first != '\\' && !g_ascii_isupper(first))
        return;
    g_autofree char *status = g_strstrip(compiler_strip_colour(line, length));
    if (g_str_has_prefix(status, "Building ") || g_str_has_prefix(status, "Compiling "))
        file_close(&run->turn);
    if (g_str_has_prefix(status, "Compiling "))
        add_unit(run, status + strlen("Compiling "));
    else if (!g_str_has_prefix(status, "Fetching "))
        return;
    forc_tool_report_once(run->tool, LAUNCH_PROGRESS, status);
}

void forc_run_follow(struct forc_run *run)
{
    const GString *listing = run->child->output.text;
    const char *end = NULL;
    while ((end = memchr(listing->str + run->searched, '\n', listing->len - run->searched))) {
        size_t length = (size_t)(end - listing->str) - run->scanned;
        read_line(run, listing->str + run->scanned, length);
        run->searched = run->scanned += length + 1;
    }
    run->searched = listing->len;
    if (run->child->ended)
        file_close(&run->turn);
}

// forc compiles a contract without its tests and then with them, and warns each time. What only one
// of the two leaves unused is in use.
static bool is_false_alarm(const struct forc_run *run, char *const *all, const char *diagnostic)
{
    if (!run->tool->tests || !run->is_contract || !diagnostic_is_unused_item(diagnostic))
        return false;
    unsigned count = 0;
    for (; *all; all++)
        count += g_str_equal(*all, diagnostic);
    return count < 2;
}

bool forc_run_was_refused(const struct forc_run *run)
{
    return run->has_listing && compiler_is_unknown(run->tool->version) &&
           !child_succeeded(run->child) && run->units->len == 0;
}

bool forc_run_finish(struct forc_run *run, GError **error)
{
    const GString *errors = run->child->errors.text;
    g_autofree char *text = compiler_strip_colour(errors->str, errors->len);
    g_auto(GStrv) diagnostics = diagnostics_split(text);
    for (char **diagnostic = diagnostics; *diagnostic; diagnostic++) {
        if (!is_false_alarm(run, diagnostics, *diagnostic))
            forc_tool_report_once(run->tool, LAUNCH_COMPILER, *diagnostic);
    }
    bool claims_success = child_succeeded(run->child);
    if (claims_success && g_file_test(run->map, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *summary =
        claims_success ? compiler_last_words(run->child) : diagnostics_summarize(diagnostics);
    g_autofree char *end = child_describe_end(run->child);
    return summary ? error_fail(error, "forc failed: %s", summary)
                   : error_fail(error, "forc %s", end);
}

struct package *forc_run_load_unit(const struct forc_run *run, const struct forc_unit *unit,
                                   GError **error)
{
    if (unit->directory)
        return package_load(unit->directory, error);
    static const char path_mark[] = " = \"/";
    const char *at = run->child->output.text->str + unit->listing_offset;
    while ((at = strstr(at, path_mark))) {
        at += strlen(path_mark) - 1;
        g_autofree char *source = g_strndup(at, strcspn(at, "\"\n"));
        g_autofree char *root = package_find_root(source, NULL);
        g_autoptr(package) found = root ? package_load(root, NULL) : NULL;
        if (found && g_str_equal(found->name, unit->name))
            return g_steal_pointer(&found);
    }
    return error_null(error, "cannot tell where forc keeps the contract %s", unit->name);
}
