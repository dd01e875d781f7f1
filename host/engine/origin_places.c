#include "host/engine/origin_places.h"

#include "host/engine/examine.h"
#include "host/forc/files/sources.h"

GArray *origin_find_births(const struct frame *frame, const struct variable *variable,
                           bool *is_exact_ret)
{
    const struct model *model = frame->code->model;
    const struct variable_table *table = model_variables(model, NULL);
    const struct written *written = written_function(model, frame->scope);
    g_autoptr(GArray) marks = marks_of_frame(frame);
    g_autoptr(GArray) exact = ranges_create(), outside = ranges_create();
    uint32_t nearest = 0;
    ranges_add(outside, model->scopes[frame->scope].low);
    for (guint i = 0; i < marks->len; i++) {
        struct mark mark = g_array_index(marks, struct mark, i);
        if (variable_location_at(table, variable, mark.offset))
            continue;
        ranges_add(outside, mark.offset);
        uint32_t line = mark.statement ? written_line(written, mark.statement->start) : 0;
        if (!line || line < nearest || line > variable->line ||
            written_line(written, mark.statement->end) < variable->line)
            continue;
        g_array_set_size(exact, line > nearest ? 0 : exact->len);
        ranges_add(exact, mark.offset);
        nearest = line;
    }
    *is_exact_ret = exact->len > 0;
    return g_array_ref(*is_exact_ret ? exact : outside);
}

// Whether the statement starts with a part of the place that ends at a field or an index, and goes
// on with `=`, `+=` or the like.
static bool assigns(const char *statement, const char *place)
{
    size_t length = 0;
    while (place[length] && statement[length] == place[length])
        length++;
    if (length == 0 || !strchr(".[", place[length]))
        return false;
    const char *sign = statement + length + strspn(statement + length, " \t\r\n");
    size_t operator_length = g_str_has_prefix(sign, "<<") || g_str_has_prefix(sign, ">>")
                                 ? 2
                                 : MIN(strspn(sign, "+-*/%&|^"), 1);
    return sign[operator_length] == '=' && sign[operator_length + 1] != '=';
}

GArray *origin_find_assignments(const struct frame *frame, const char *place)
{
    const struct written *written = written_function(frame->code->model, frame->scope);
    g_autoptr(GArray) marks = marks_of_frame(frame);
    GArray *ranges = ranges_create();
    for (guint i = 0; i < marks->len; i++) {
        struct mark mark = g_array_index(marks, struct mark, i);
        if (mark.statement && assigns(written->source->file.text + mark.statement->start, place))
            ranges_add(ranges, mark.offset);
    }
    return ranges;
}

bool origin_is_mutable(const struct frame *frame, const struct variable *variable, const char *name)
{
    const struct written *written = written_function(frame->code->model, frame->scope);
    const struct syntax_function *syntax = written ? written->function->item->signature : NULL;
    bool is_found = false;
    for (uint32_t i = 0; syntax && i < syntax->variables->len; i++) {
        const struct syntax_variable *declared = syntax_variable(syntax, i);
        if (!g_str_equal(declared->name, name) ||
            written_line(written, declared->name_start) != variable->line)
            continue;
        if (declared->is_mutable)
            return true;
        is_found = true;
    }
    return !is_found;
}

bool origin_is_mentioned(const struct frame *frame, const char *name)
{
    const struct written *written = written_function(frame->code->model, frame->scope);
    const struct sway_statement *statement = written_statement_at(written, frame->position);
    if (!statement)
        return true;
    g_autofree char *text =
        g_strndup(written->source->file.text + statement->start, statement->end - statement->start);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *word = g_strdup_printf("\\b%s\\b", escaped);
    return g_regex_match_simple(word, text, G_REGEX_RAW, 0);
}
