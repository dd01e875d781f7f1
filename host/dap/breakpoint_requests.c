// The requests that set breakpoints, or ask where one can be set.
#include <string.h>

#include "common/text.h"
#include "host/dap/breakpoints.h"
#include "host/dap/frames.h"
#include "host/dap/memory.h"
#include "host/dap/requests.h"
#include "host/dap/sources.h"
#include "host/dap/variables.h"
#include "host/model/call_site.h"

static void read_line(const struct dap_adapter *adapter, const struct json *item,
                      struct dap_wish *wish)
{
    wish->kind = BREAK_AT_LINE;
    wish->line = dap_read_line(adapter, item, "line");
    wish->column = dap_read_column(adapter, item, "column");
    // Old clients send a list of numbers.
    uint64_t line = 0;
    if (json_u64(item, &line) && line < G_MAXINT32)
        wish->line = (uint32_t)line + 1 - adapter->client.first_line;
    if (wish->line == 0)
        wish->fault = "the breakpoint has no line";
}

static void read_function(const struct json *item, struct dap_wish *wish)
{
    wish->name = dap_text(item, "name");
    if (!wish->name)
        wish->fault = "the breakpoint names no function";
    else
        wish->kind = call_site_is_one(wish->name) ? BREAK_AT_CALL_SITE : BREAK_AT_FUNCTION;
}

static void read_data(const struct json *item, struct dap_wish *wish)
{
    const char *id = dap_text(item, "dataId");
    const char *access = dap_text(item, "accessType");
    uint64_t number = 0;
    if (!id || !text_parse_u64(id, &number) || number > G_MAXUINT)
        wish->fault = "`dataId` is not one that `dataBreakpointInfo` gave";
    else if (access && strcmp(access, "write") != 0)
        wish->fault = "only writes can be watched";
    else
        wish->number = (int64_t)number;
}

static struct dap_wish read_wish(const struct dap_adapter *adapter, const struct json *item,
                                 enum dap_group group, const char *path)
{
    struct dap_wish wish = {
        .group = group,
        .name = path,
        .condition = dap_text(item, "condition"),
        .hit_condition = dap_text(item, "hitCondition"),
        .log_message = dap_text(item, "logMessage"),
    };
    if (group == GROUP_SOURCE)
        read_line(adapter, item, &wish);
    else if (group == GROUP_FUNCTION)
        read_function(item, &wish);
    else if (group == GROUP_DATA)
        read_data(item, &wish);
    else if (!dap_read_address(item, "instructionReference", &wish.number, NULL))
        wish.fault = "`instructionReference` is not an address";
    return wish;
}

static bool set_group(struct dap_adapter *adapter, const struct json *arguments,
                      enum dap_group group, const char *path, struct json_writer *body,
                      GError **error)
{
    const struct json *list = json_get(arguments, "breakpoints") ?: json_get(arguments, "lines");
    if (!json_is_absent(list) && list->type != JSON_ARRAY &&
        (list->type != JSON_OBJECT || json_count(list) > 0))
        return error_fail(error, "`breakpoints` must be a list");
    if (json_count(list) > BREAKPOINT_LIMIT)
        return error_fail(error, "%zu breakpoints are over the limit of %d", json_count(list),
                          BREAKPOINT_LIMIT);
    g_autoptr(GArray) wishes = g_array_new(false, false, sizeof(struct dap_wish));
    JSON_FOR_EACH (item, list) {
        struct dap_wish wish = read_wish(adapter, item, group, path);
        g_array_append_val(wishes, wish);
    }
    dap_replace_breakpoints(adapter, group, path, wishes, body);
    return true;
}

DAP_HANDLER(dap_set_breakpoints)
{
    g_autofree char *path = dap_source_path(adapter, json_get(arguments, "source"), error);
    return path && set_group(adapter, arguments, GROUP_SOURCE, path, body, error);
}

DAP_HANDLER(dap_set_function_breakpoints)
{
    return set_group(adapter, arguments, GROUP_FUNCTION, NULL, body, error);
}

DAP_HANDLER(dap_set_instruction_breakpoints)
{
    return set_group(adapter, arguments, GROUP_INSTRUCTION, NULL, body, error);
}

DAP_HANDLER(dap_set_data_breakpoints)
{
    return set_group(adapter, arguments, GROUP_DATA, NULL, body, error);
}

static const char *find_expression(struct dap_adapter *adapter, const struct json *arguments,
                                   size_t *frame_ret, GError **error)
{
    if (dap_integer(arguments, "variablesReference", 0) == 0)
        return dap_read_frame(adapter, arguments, frame_ret, error)
                   ? json_need_string(arguments, "name", error)
                   : NULL;
    struct value *value = dap_find_variable(adapter, arguments, frame_ret, error);
    return value ? value_path(value) : NULL;
}

DAP_HANDLER(dap_data_breakpoint_info)
{
    g_autoptr(GError) refusal = NULL;
    size_t frame = 0;
    const char *expression = find_expression(adapter, arguments, &frame, &refusal);
    unsigned id = expression ? dap_offer_watchpoint(adapter, frame, expression, &refusal) : 0;
    if (id == 0) {
        json_put_null(body, "dataId");
        json_put_string(body, "description", refusal ? refusal->message : "it has no name");
        return true;
    }
    json_put_printf(body, "dataId", "%u", id);
    json_put_string(body, "description", expression);
    json_begin_array(body, "accessTypes");
    json_put_string(body, NULL, "write");
    json_end_array(body);
    json_put_bool(body, "canPersist", false);
    return true;
}

static void put_locations(struct dap_adapter *adapter, const struct json *arguments,
                          const char *editor_path, struct json_writer *body)
{
    g_autofree char *path = dap_compiled_path(adapter, editor_path);
    const struct model_file *file = dap_find_file(adapter, path);
    uint32_t first = dap_read_line(adapter, arguments, "line");
    uint32_t last = dap_read_line(adapter, arguments, "endLine") ?: first;
    uint32_t from =
        dap_byte_column(adapter, file, first, dap_read_column(adapter, arguments, "column"));
    uint32_t to =
        dap_byte_column(adapter, file, last, dap_read_column(adapter, arguments, "endColumn"));

    g_autoptr(GArray) positions = breakpoint_positions(adapter->session, path, first, last);
    for (guint i = 0; i < positions->len; i++) {
        const struct model_position *position = &g_array_index(positions, struct model_position, i);
        if ((position->line == first && position->column < from) ||
            (position->line == last && to && position->column > to))
            continue;
        json_begin_object(body, NULL);
        dap_put_position(adapter, body, file, position->line, position->column);
        json_end_object(body);
    }
}

DAP_HANDLER(dap_breakpoint_locations)
{
    g_autofree char *path = dap_source_path(adapter, json_get(arguments, "source"), error);
    if (!path)
        return false;
    json_begin_array(body, "breakpoints");
    if (adapter->session)
        put_locations(adapter, arguments, path, body);
    json_end_array(body);
    return true;
}
