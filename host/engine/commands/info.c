// The topics of `info`.
#include "common/text.h"
#include "host/engine/commands/command.h"
#include "host/engine/scope.h"
#include "host/run/run.h"
#include "host/run/text.h"

static void print_facts(const struct console *console, const GArray *facts)
{
    for (size_t i = 0; i < facts->len; i++) {
        const struct fact *fact = &g_array_index(facts, struct fact, i);
        console_print(console, "%s: %s", fact->name, fact->value);
    }
}

static COMMAND(info_context)
{
    size_t frame;
    if (!console_frame(console, &frame, error))
        return false;
    g_autoptr(GArray) facts = session_context_facts(console->session, frame, error);
    if (facts)
        print_facts(console, facts);
    return facts;
}

static COMMAND(info_receipts)
{
    g_autoptr(GArray) facts =
        session_receipt_facts(console->session, 0, session_receipt_count(console->session));
    print_facts(console, facts);
    if (facts->len == 0)
        console_print(console, "No receipts yet.");
    return true;
}

static COMMAND(info_calls)
{
    g_autoptr(run_record) record = run_record_so_far(console->session, console->options.plan,
                                                     console->options.run, RUN_TRACE, error);
    g_autoptr(GString) lines = g_string_new(NULL);
    if (record)
        run_append_trace(lines, record);
    console_write_lines(console, lines);
    return record;
}

static COMMAND(info_session)
{
    console_print(console, "instructions run: %" PRIu64,
                  session_instruction_count(console->session));
    console_print(console, "round trips: %" PRIu64, session_round_trips(console->session));
    console_print(console, "can run backwards: %s",
                  session_can_reverse(console->session) ? "yes" : "no");
    return true;
}

static COMMAND(info_failure)
{
    if (!session_failure(console->session))
        return error_fail(error, "the program is not stopped at a failure");
    print_failure(console);
    return true;
}

static COMMAND(info_objects)
{
    size_t count;
    const struct model *const *models = session_models(console->session, &count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *hash = text_hex(models[i]->code_hash, 8);
        console_print(console, "%s  code 0x%s  %u instructions%s%s", models[i]->name ?: "??", hash,
                      models[i]->row_count, models[i]->test_count ? "  with tests" : "",
                      models[i]->has_frames ? "" : "  lines only");
    }
    if (count == 0)
        console_print(console, "No debug objects.");
    return true;
}

static void print_distinct(const struct console *console, GPtrArray *lines)
{
    sort_distinct(lines);
    for (size_t i = 0; i < lines->len; i++)
        console_print(console, "%s", (const char *)lines->pdata[i]);
    if (lines->len == 0)
        console_print(console, "None.");
}

static void add_sources(const struct model *model, const char *part, bool all, GPtrArray *lines)
{
    for (uint32_t i = 0; i < model->file_count; i++) {
        if ((all || model->files[i].origin == ORIGIN_USER) && strstr(model->files[i].path, part))
            g_ptr_array_add(lines, g_strdup(model->files[i].path));
    }
}

static void add_functions(const struct session *session, const struct model *model,
                          const char *part, bool all, GPtrArray *lines)
{
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *function = &model->functions[i];
        struct model_position at = function->declaration;
        if (at.file != MODEL_NONE && (all || !model_file_is_library(model, at.file)) &&
            strstr(function->name, part))
            g_ptr_array_add(lines,
                            g_strdup_printf("%s at %s:%u", function->name,
                                            session_file_label(session, &model->files[at.file]),
                                            at.line));
    }
}

enum { LISTS_SOURCES, LISTS_FUNCTIONS };

static COMMAND(info_names)
{
    size_t count;
    const struct model *const *models = session_models(console->session, &count);
    bool all = argument[0] || session_settings(console->session)->library_depth;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        if (self->variant == LISTS_SOURCES)
            add_sources(models[i], argument, all, lines);
        else
            add_functions(console->session, models[i], argument, all, lines);
    }
    print_distinct(console, lines);
    return true;
}

const struct command info_commands[] = {
    {"locals", NULL, NULL, "The frame's local variables", .run = info_variables,
     .variant = VALUE_LOCALS},
    {"args", NULL, NULL, "Its parameters", .run = info_variables, .variant = VALUE_PARAMETERS},
    {"storage", NULL, NULL, "Its contract's storage fields", .run = info_variables,
     .variant = VALUE_STORAGE},
    {"configurables", NULL, NULL, "Its program's configurables", .run = info_variables,
     .variant = VALUE_CONFIGURABLES},
    {"constants", NULL, NULL, "Its program's constants", .run = info_variables,
     .variant = VALUE_CONSTANTS},
    {"context", "gas balances", NULL, "Gas, contract, caller, coins and balances",
     .run = info_context},
    {"calls", "trace", NULL, "The call tree so far, with logs and changes to storage and balances",
     .run = info_calls},
    {"receipts", "logs", NULL, "The receipts so far, with logs decoded", .run = info_receipts},
    {"failure", NULL, NULL, "Why the program fails here", .run = info_failure},
    {"frame", "f line", NULL, "The frame's code, address and call site", .run = info_frame},
    {"breakpoints", "b watchpoints", NULL, "Breakpoints and watchpoints", .run = info_breakpoints},
    {"skip", NULL, NULL, "What `step` passes over", .run = info_skip},
    {"display", NULL, NULL, "What is printed at each stop", .run = info_display},
    {"registers", "r all-registers", "[REGISTER]...", "The frame's registers",
     .run = info_registers},
    {"functions", NULL, "[TEXT]", "Your functions, or all whose name holds TEXT", .run = info_names,
     .variant = LISTS_FUNCTIONS},
    {"sources", NULL, "[TEXT]", "Your files, or all whose path holds TEXT", .run = info_names,
     .variant = LISTS_SOURCES},
    {"session", "program", NULL, "How far the program is, and what its VM can do",
     .run = info_session},
    {"objects", NULL, NULL, "The debug objects in use", .run = info_objects},
    {0},
};
