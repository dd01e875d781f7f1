#include "host/dap/debug_console.h"

#include <string.h>

#include "host/dap/breakpoints.h"
#include "host/dap/columns.h"
#include "host/dap/console.h"
#include "host/dap/frames.h"
#include "host/dap/message.h"
#include "host/dap/run.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"
#include "host/dap/variables.h"
#include "host/engine/commands/console.h"
#include "host/engine/inspect.h"
#include "host/value/expression.h"

static const char NAME_CHARACTERS[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";

// NULL unless the program is stopped.
static struct value_context *select_frame(struct dap_adapter *adapter, const struct json *arguments)
{
    size_t frame = 0;
    if (!dap_read_frame(adapter, arguments, &frame, NULL))
        return NULL;
    console_select_frame(adapter->console, frame);
    return session_values(adapter->session, frame, NULL);
}

bool dap_is_command(struct dap_adapter *adapter, const struct json *arguments)
{
    const char *line = dap_text(arguments, "expression");
    if (!line || !console_is_command(line))
        return false;
    line += strspn(line, " \t");
    g_autofree char *word = g_strndup(line, strspn(line, NAME_CHARACTERS));
    g_autoptr(expression) expression = expression_parse(line, NULL);
    struct value_context *context = expression ? select_frame(adapter, arguments) : NULL;
    return !context || !value_evaluate(context, word, NULL);
}

DAP_HANDLER(dap_run_command)
{
    struct session *session = dap_need_session(adapter, error);
    if (!session)
        return false;
    bool was_stopped = select_frame(adapter, arguments) != NULL;
    g_autofree char *result = dap_console_result(adapter, dap_text(arguments, "expression"), error);
    dap_adopt_console_changes(adapter);

    if (console_is_done(adapter->console)) {
        dap_end(adapter);
    } else if (adapter->target->has_new_call) {
        dap_report_continued(adapter);
        dap_next_call(adapter);
    } else if (was_stopped && session_state(session) == SESSION_RUNNING) {
        adapter->target->phase = PHASE_DEBUGGING;
        dap_forget_variables(adapter);
        dap_report_continued(adapter);
    } else if (was_stopped && result) {
        dap_invalidate_variables(adapter);
    }
    json_put_string(body, "result", result);
    json_put_u64(body, "variablesReference", 0);
    return result != NULL;
}

void dap_suggest_command(const struct json *arguments, GError **error)
{
    const char *line = dap_text(arguments, "expression");
    if (!line || console_is_command(line) || strstr((*error)->message, "did you mean"))
        return;
    // A word alone, or one that a second follows, is no expression gone wrong.
    const char *after = line + strspn(line, G_CSET_a_2_z "-_");
    if (after == line || (*after && !(*after == ' ' && g_ascii_isalnum(after[1]))))
        return;
    g_autofree char *suggestion = console_suggest(line);
    if (suggestion) {
        g_clear_error(error);
        error_set(error, ERROR_FAILED, "%s", suggestion);
    }
}

// The text of the request's line up to its column.
static char *read_typed(const struct dap_adapter *adapter, const struct json *arguments,
                        const char *text)
{
    for (uint32_t line = dap_read_line(adapter, arguments, "line"); line > 1 && strchr(text, '\n');
         line--)
        text = strchr(text, '\n') + 1;
    uint32_t column = dap_read_column(adapter, arguments, "column");
    return g_strndup(text, dap_bytes_in(text, strlen(text), MAX(column, 1) - 1));
}

// Editors disagree on what `start` counts from, but all replace the name before the cursor. So
// each item is the rest of a candidate from that name on, and gives no range.
static void put_candidate(struct json_writer *json, const char *typed, size_t start,
                          const char *candidate, const char *type)
{
    size_t name = strlen(typed);
    while (name > start && strchr(NAME_CHARACTERS, typed[name - 1]))
        name--;
    json_begin_object(json, NULL);
    json_put_string(json, "label", candidate);
    if (name > start && strncmp(candidate, typed + start, name - start) == 0)
        json_put_string(json, "text", candidate + (name - start));
    json_put_string(json, "type", type);
    json_end_object(json);
}

DAP_HANDLER(dap_completions)
{
    const char *text = json_need_string(arguments, "text", error);
    if (!text || !dap_need_session(adapter, error))
        return false;
    g_autofree char *typed = read_typed(adapter, arguments, text);
    struct value_context *context = select_frame(adapter, arguments);
    bool has_arguments = strchr(typed, ' ') && console_is_command(typed);
    size_t start = 0;

    json_begin_array(body, "targets");
    g_autoptr(GPtrArray) names =
        context && !has_arguments ? expression_complete(context, typed, &start) : NULL;
    for (guint i = 0; names && i < names->len; i++)
        put_candidate(body, typed, start, names->pdata[i], "variable");
    g_auto(GStrv) words = console_complete(adapter->console, typed, &start);
    for (char **word = words; *word; word++)
        put_candidate(body, typed, start, *word, has_arguments ? "value" : "keyword");
    json_end_array(body);
    return true;
}
