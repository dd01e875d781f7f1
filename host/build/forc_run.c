#include "host/build/forc_run.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/file.h"
#include "common/json.h"
#include "common/os/descriptor.h"
#include "host/build/diagnostics.h"
#include "host/build/profile.h"
#include "host/build/toolchain.h"

enum { SMALL_READ_SIZE = 16 << 10, PAUSE_US = 1000, LAST_WORDS_SIZE = 256 };

// A run while forc is at work.
struct forc_process {
    struct forc_tool *tool;
    const struct forc_order *order;
    struct forc_run *run;
    const char *map; // the path that forc is to write it to
    int turn;        // from toolchain_take_turn, until the compiler itself runs; then -1
    struct child *child;
    struct forc_unit *unit; // the one that the child's collected output belongs to, or NULL
    size_t scanned;         // bytes of that output that have been read as lines
    size_t searched;        // bytes that have been searched for the end of a line
};

static void process_clear(struct forc_process *process)
{
    child_destroy(process->child);
    file_close(&process->turn);
    forc_run_destroy(process->run);
}

void forc_run_destroy(struct forc_run *run)
{
    if (run)
        arena_destroy(run->arena);
}

void forc_tool_report_once(struct forc_tool *tool, enum launch_message kind, const char *text)
{
    if (*text && g_hash_table_add(tool->reported, g_strdup(text)))
        launch_report(tool->context, kind, "%s", text);
}

static GStrv command_line(const struct forc_process *process)
{
    const struct forc_tool *tool = process->tool;
    const struct forc_order *order = process->order;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool->path, "build", "--path", order->directory,
                            "--output-directory", order->folder, "-g", process->map, NULL);
    if (g_str_equal(tool->profile, PROFILE_RELEASE))
        g_strv_builder_add(words, "--release");
    else if (!g_str_equal(tool->profile, PROFILE_DEBUG))
        g_strv_builder_add_many(words, "--build-profile", tool->profile, NULL);
    if (order->tests)
        g_strv_builder_add(words, "--tests");
    if (order->hold)
        g_strv_builder_add_many(words, "--metrics-outfile", order->hold->gate, NULL);
    if (order->prints_bytecode && process->run->has_listing)
        g_strv_builder_add(words, "--bytecode");
    if (process->run->has_listing) {
        g_strv_builder_add_many(words, "--asm", "final", "--ir", "final", NULL);
        // Earlier ones print the metadata unasked, and do not know the word.
        if (compiler_is_at_least(tool->version, 72))
            g_strv_builder_add(words, "print-md");
    }
    return g_strv_builder_end(words);
}

static bool spawn(struct forc_process *process, GError **error)
{
    const struct forc_tool *tool = process->tool;
    // forc writes each member's map over the one before. Through this link they follow the listing.
    if (process->order->is_workspace && symlink("/dev/stdout", process->map) != 0)
        return error_fail(error, "cannot create %s: %s", process->map, g_strerror(errno));
    g_auto(GStrv) arguments = command_line(process);
    // RUST_LOG can hide the lines that name the packages, or bury the listing.
    g_auto(GStrv) environment = g_environ_unsetenv(launch_environment(tool->context), "RUST_LOG");
    struct child_command command = {
        .arguments = (const char *const *)arguments,
        .directory = tool->directory,
        .environment = environment,
    };
    if (toolchain_take_turn(tool->path, tool->directory, tool->context, &process->turn, error))
        process->child = child_start(&command, error);
    if (process->child)
        os_widen_pipe(process->child->output.fd);
    return process->child != NULL;
}

// Moves the first `size` bytes of the output to the unit's file, so that memory and the limit on a
// child's output need to suffice for one package only.
static bool close_unit(struct forc_process *process, size_t size, GError **error)
{
    const struct forc_unit *unit = g_steal_pointer(&process->unit);
    GString *output = process->child->output.text;
    if (unit && !file_write_cache(unit->listing, output->str, size, error))
        return false;
    g_string_erase(output, 0, (gssize)size);
    process->searched = process->scanned -= size;
    return true;
}

// `Compiling contract vault (/path/to/vault)`; the kind is left out when the package does not
// parse.
static void open_unit(struct forc_process *process, const char *status)
{
    struct forc_run *run = process->run;
    const char *source = strstr(status, " (");
    if (!source || !g_str_has_suffix(source, ")"))
        return;
    const char *name = source;
    while (name > status && name[-1] != ' ')
        name--;
    const char *location = source + strlen(" (");
    process->unit = ARENA_NEW(run->arena, struct forc_unit, 1);
    *process->unit = (struct forc_unit){
        .status = arena_strdup(run->arena, status),
        .name = arena_copy(run->arena, name, (size_t)(source - name)),
        .directory =
            *location == '/' ? arena_copy(run->arena, location, strlen(location) - 1) : NULL,
        .is_contract =
            g_str_has_prefix(status, "Compiling contract ") && name != strchr(status, ' ') + 1,
        .listing = arena_printf(run->arena, "%s/%u.txt", process->order->folder, run->units->len),
    };
    g_ptr_array_add(run->units, process->unit);
}

// The line ends where the scan has come to.
static bool read_line(struct forc_process *process, size_t start, GError **error)
{
    const char *line = process->child->output.text->str + start;
    // Status lines start with a capital or a colour, as next to none of the listing's do.
    char first = line[strspn(line, " ")];
    if (first != '\033' && first != '\\' && !g_ascii_isupper(first))
        return true;
    g_autofree char *status = g_strstrip(compiler_strip_colour(line, process->scanned - start));
    bool starts_unit = g_str_has_prefix(status, "Compiling ");
    if (starts_unit || g_str_has_prefix(status, "Building "))
        file_close(&process->turn);
    if (starts_unit || g_str_has_prefix(status, "Fetching "))
        forc_tool_report_once(process->tool, LAUNCH_PROGRESS, status);
    if (!starts_unit && !g_str_has_prefix(status, "Finished "))
        return true;
    if (!close_unit(process, start, error))
        return false;
    if (starts_unit)
        open_unit(process, status);
    struct forc_hold *hold = process->order->hold;
    return !process->unit || !forc_hold_is_on(hold) ||
           forc_hold_see_package(hold, process->unit->name, error);
}

// While there is output to read, forc may have begun the package already.
static void release_if_due(const struct forc_process *process)
{
    struct forc_hold *hold = process->order->hold;
    if (!forc_hold_is_on(hold) || !hold->is_due)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (poll(&(struct pollfd){.fd = process->child->output.fd, .events = POLLIN}, 1, 0) == 0)
        forc_hold_release(hold, now);
}

// After its last error, forc may take seconds to free its memory.
static bool has_given_up(const struct child *child)
{
    const GString *errors = child->errors.text;
    size_t size = MIN(errors->len, LAST_WORDS_SIZE);
    g_autofree char *end = compiler_strip_colour(errors->str + errors->len - size, size);
    return strstr(end, "\n____\n\n  Aborting due to ") != NULL;
}

static bool follow(struct forc_process *process, GError **error)
{
    const GString *output = process->child->output.text;
    while (!process->child->ended && !has_given_up(process->child)) {
        if (!child_poll(&process->child, 1, process->tool->context, error))
            return false;
        // forc writes line by line, and would spend much of its time waking us for each.
        if (!process->child->ended && output->len - process->searched < SMALL_READ_SIZE)
            g_usleep(PAUSE_US);
        for (const char *end; (end = memchr(output->str + process->searched, '\n',
                                            output->len - process->searched));) {
            size_t start = process->scanned;
            process->searched = process->scanned = (size_t)(end + 1 - output->str);
            if (!read_line(process, start, error))
                return false;
        }
        process->searched = output->len;
        release_if_due(process);
    }
    if (forc_hold_is_on(process->order->hold))
        return error_fail(error, "forc has ended before it could be held");
    return !child_succeeded(process->child) || !process->unit ||
           close_unit(process, process->scanned, error);
}

// forc compiles a contract without its tests and then with them, and warns each time. What only one
// of the two leaves unused is in use.
static bool is_false_alarm(const GPtrArray *all, const struct diagnostic *diagnostic)
{
    if (!diagnostic->is_of_contract || !diagnostic_is_unused_item(diagnostic->text))
        return false;
    unsigned count = 0;
    for (guint i = 0; i < all->len; i++)
        count += g_str_equal(((const struct diagnostic *)all->pdata[i])->text, diagnostic->text);
    return count < 2;
}

static void report_diagnostics(const struct forc_process *process, const GPtrArray *diagnostics)
{
    for (guint i = 0; i < diagnostics->len; i++) {
        const struct diagnostic *diagnostic = diagnostics->pdata[i];
        bool is_old = diagnostic->package &&
                      g_hash_table_contains(process->order->settled, diagnostic->package);
        if (!is_old && !(process->tool->tests && is_false_alarm(diagnostics, diagnostic)))
            forc_tool_report_once(process->tool, LAUNCH_COMPILER, diagnostic->text);
    }
}

// The maps are JSON objects, with nothing or a line of forc's between them.
static void split_maps(struct forc_run *run, const char *text)
{
    for (const char *start; (start = strstr(text, "{\""));) {
        unsigned depth = 1;
        bool is_quoted = false;
        for (text = start + 1; *text && depth > 0; text++) {
            if (*text == '\\' && text[1])
                text++;
            else if (*text == '"')
                is_quoted = !is_quoted;
            else if (!is_quoted)
                depth += (*text == '{') - (*text == '}');
        }
        g_ptr_array_add(run->maps, arena_copy(run->arena, start, (size_t)(text - start)));
    }
}

static bool read_maps(const struct forc_process *process)
{
    struct forc_run *run = process->run;
    if (process->order->is_workspace) {
        split_maps(run, process->child->output.text->str);
        return run->units->len > 0;
    }
    char *map = file_read(process->map, JSON_SIZE_LIMIT, &(size_t){0}, NULL);
    if (map)
        g_ptr_array_add(run->maps, arena_adopt(run->arena, map, g_free));
    return map != NULL;
}

static bool finish(const struct forc_process *process, GError **error)
{
    const struct child *child = process->child;
    g_autofree char *text = compiler_strip_colour(child->errors.text->str, child->errors.text->len);
    const GPtrArray *diagnostics = diagnostics_split(process->run->arena, text);
    bool claims_success = child_succeeded(child);
    g_autofree char *first_error = diagnostics_summarize(diagnostics);
    if (!claims_success && process->order->is_attempt && !g_str_has_prefix(first_error ?: "", "/"))
        return true;
    report_diagnostics(process, diagnostics);
    if (claims_success && read_maps(process))
        return true;
    g_autofree char *summary = claims_success ? compiler_last_words(child) : g_strdup(first_error);
    g_autofree char *end = child_describe_end(child);
    return summary ? error_fail(error, "forc failed: %s", summary)
                   : error_fail(error, "forc %s", end);
}

// Whether it may have failed only because it was asked for a listing.
static bool was_refused(const struct forc_process *process)
{
    return process->run->has_listing && compiler_is_unknown(process->tool->version) &&
           !child_succeeded(process->child) && process->run->units->len == 0;
}

struct forc_run *forc_run_build(struct forc_tool *tool, const struct forc_order *order,
                                GError **error)
{
    struct arena *arena = arena_create();
    __attribute__((cleanup(process_clear))) struct forc_process process = {
        .tool = tool,
        .order = order,
        .run = ARENA_NEW(arena, struct forc_run, 1),
        .map = arena_printf(arena, "%s/map.json", order->folder),
        .turn = -1,
    };
    *process.run = (struct forc_run){
        .arena = arena,
        .has_listing = compiler_has_listing(tool->version) && !tool->refuses_listing,
        .units = arena_pointer_array(arena),
        .maps = arena_pointer_array(arena),
    };
    if (!spawn(&process, error) || !follow(&process, error))
        return NULL;
    file_close(&process.turn);
    if (!was_refused(&process))
        return finish(&process, error) ? g_steal_pointer(&process.run) : NULL;
    tool->refuses_listing = true;
    unlink(process.map);
    return forc_run_build(tool, order, error);
}

struct package *forc_unit_load(const struct forc_unit *unit, GError **error)
{
    if (unit->directory)
        return package_load(unit->directory, error);
    static const char path_mark[] = " = \"/";
    g_autofree char *listing = file_read(unit->listing, CHILD_MAX_OUTPUT, &(size_t){0}, NULL);
    for (const char *at = listing; at && (at = strstr(at, path_mark));) {
        at += strlen(path_mark) - 1;
        g_autofree char *source = g_strndup(at, strcspn(at, "\"\n"));
        g_autofree char *root = package_find_root(source, NULL);
        g_autoptr(package) found = root ? package_load(root, NULL) : NULL;
        if (found && g_str_equal(found->name, unit->name))
            return g_steal_pointer(&found);
    }
    return error_null(error, "cannot tell where forc keeps the contract %s", unit->name);
}
