// Commands that show and change values.
#include "host/engine/commands/command.h"

// Of each variable in a list. `print` shows more.
enum { LISTED_TEXT_LIMIT = 400 };

static void print_value(const struct console *console, const char *label, struct value *value,
                        const struct value_style *style)
{
    g_autoptr(GString) line = g_string_new(NULL);
    console_paint(console, line, COLOUR_PLAIN, label);
    g_string_append(line, " = ");
    value_format(value, style, line);
    console_write(console, line);
}

static size_t print_group(const struct console *console, struct value_context *context,
                          enum value_group group, const char *indent)
{
    size_t count;
    struct value *const *values = value_list(context, group, &count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *label = g_strconcat(indent, value_name(values[i]), NULL);
        print_value(console, label, values[i],
                    &(struct value_style){.max_length = LISTED_TEXT_LIMIT});
    }
    return count;
}

void print_frame_variables(struct console *console, size_t frame, const char *title,
                           const char *indent)
{
    struct value_context *context = session_values(console->session, frame, NULL);
    size_t parameters, locals;
    if (!context)
        return;
    value_list(context, VALUE_PARAMETERS, &parameters);
    value_list(context, VALUE_LOCALS, &locals);
    if (title && parameters + locals > 0)
        console_print(console, "%s", title);
    print_group(console, context, VALUE_PARAMETERS, indent);
    print_group(console, context, VALUE_LOCALS, indent);
}

COMMAND(info_variables)
{
    struct value_context *context = console_values(console, error);
    if (context && print_group(console, context, self->variant, "") == 0)
        console_print(console, "No %s.",
                      self->variant == VALUE_PARAMETERS ? "arguments" : self->name);
    return context;
}

// Reads a leading `/x` and the like, and returns the expression after it.
static const char *parse_style(const char *argument, struct value_style *style, GError **error)
{
    if (argument[0] != '/')
        return argument;
    for (argument++; g_ascii_isalpha(*argument); argument++) {
        if (*argument == 'r')
            style->raw = true;
        else if (strchr("xtdu", *argument))
            style->radix = *argument == 'x'   ? VALUE_HEXADECIMAL
                           : *argument == 't' ? VALUE_BINARY
                                              : VALUE_DECIMAL;
        else
            return error_null(error, "unknown format /%c; there are /x, /t, /d and /r", *argument);
    }
    return argument + strspn(argument, " \t");
}

static struct value *evaluate(struct console *console, const char *text, GError **error)
{
    struct value_context *context = console_values(console, error);
    return context ? value_evaluate(context, text, error) : NULL;
}

static COMMAND(run_print)
{
    struct value_style style = {0};
    const char *text = parse_style(argument, &style, error);
    struct value_context *context = text ? console_values(console, error) : NULL;
    g_autoptr(expression) expression = context ? expression_parse(text, error) : NULL;
    struct value *value = expression ? expression_evaluate(expression, context, error) : NULL;
    if (value)
        print_value(console, text, value, &style);
    return value;
}

enum { TYPE_BY_NAME, TYPE_IN_FULL };

static COMMAND(run_whatis)
{
    struct value_context *context = console_values(console, error);
    struct value *value =
        context ? value_of_type(context, argument) ?: value_evaluate(context, argument, error)
                : NULL;
    if (!value)
        return false;
    g_autoptr(GString) type = g_string_new(NULL);
    if (self->variant == TYPE_IN_FULL)
        value_append_declaration(value, type);
    else
        g_string_append(type, value_type_name(value));
    console_print(console, "type = %s", type->str);
    return true;
}

static bool set_library(struct console *console, const char *word, GError **error)
{
    if (strcmp(word, "on") != 0 && strcmp(word, "off") != 0)
        return error_fail(error, "usage: set library on|off");
    session_settings(console->session)->library_depth = strcmp(word, "on") == 0;
    console_select_frame(console, SIZE_MAX);
    return true;
}

static COMMAND(run_set)
{
    // gdb's scripts often begin with these, and what they turn off does not exist here.
    static const char *const harmless[] = {"pagination", "confirm", "width", "height", NULL};
    g_autofree char *copy = g_strdup(argument);
    char *rest = copy;
    const char *word = take_word(&rest);
    bool is_setting = !strchr(argument, '=');
    if (is_setting && strcmp(word, "library") == 0)
        return set_library(console, rest, error);
    if (is_setting && g_strv_contains(harmless, word))
        return true;
    bool has_keyword =
        (strcmp(word, "var") == 0 || strcmp(word, "variable") == 0) && rest[0] != '=';
    g_autoptr(expression) assignment =
        is_setting ? NULL : expression_parse(has_keyword ? rest : argument, error);
    if (!is_setting && !assignment)
        return false;
    if (is_setting || !expression_assigns(assignment))
        return error_fail(error, "usage: set %s", self->usage);
    struct value_context *context = console_values(console, error);
    return context && expression_evaluate(assignment, context, error);
}

// Says nothing where the expression has no meaning, as in another function.
static void print_display(struct console *console, const struct display *display)
{
    struct value_style style = {0};
    const char *text = parse_style(display->argument, &style, NULL);
    struct value *value = evaluate(console, text, NULL);
    g_autofree char *label = g_strdup_printf("%u: %s", display->id, text);
    if (value)
        print_value(console, label, value, &style);
}

void print_displays(struct console *console)
{
    for (size_t i = 0; i < console->displays->len; i++)
        print_display(console, &g_array_index(console->displays, struct display, i));
}

static COMMAND(run_display)
{
    if (!argument[0]) {
        print_displays(console);
        return true;
    }
    struct value_style style = {0};
    const char *text = parse_style(argument, &style, error);
    if (!text || !evaluate(console, text, error))
        return false;
    struct display display = {++console->last_display, g_strdup(argument)};
    g_array_append_val(console->displays, display);
    print_display(console, &display);
    return true;
}

static COMMAND(run_undisplay)
{
    uint64_t id = 0;
    size_t before = console->displays->len;
    if (!parse_number(argument, "the number of a display", &id, error))
        return false;
    for (size_t i = before; i-- > 0;) {
        if (!argument[0] || g_array_index(console->displays, struct display, i).id == id)
            g_array_remove_index(console->displays, i);
    }
    return !argument[0] || console->displays->len < before ||
           error_fail(error, "there is no display %s", argument);
}

COMMAND(info_display)
{
    for (size_t i = 0; i < console->displays->len; i++) {
        const struct display *display = &g_array_index(console->displays, struct display, i);
        console_print(console, "%u: %s", display->id, display->argument);
    }
    if (console->displays->len == 0)
        console_print(console, "No displays.");
    return true;
}

const struct command data_commands[] = {
    {"print", "p output inspect", "EXPRESSION",
     "Show a value: `print lines[2].discount`, `print storage.balances[7]`\n"
     "print/x is hexadecimal, print/t binary, and print/r shows a Vec or String as its struct.",
     .run = run_print, .takes = TAKES_EXPRESSION},
    {"whatis", NULL, "EXPRESSION", "Show a value's type", .run = run_whatis,
     .takes = TAKES_EXPRESSION, .variant = TYPE_BY_NAME},
    {"ptype", NULL, "EXPRESSION | TYPE", "Show a type with its fields or variants",
     .run = run_whatis, .takes = TAKES_EXPRESSION, .variant = TYPE_IN_FULL},
    {"set", NULL, "PLACE = VALUE | library on|off",
     "Change a variable, a storage field or a register\n"
     "`set library on` steps into the standard library and generated code, and shows their frames.",
     .run = run_set, .takes = TAKES_EXPRESSION},
    {"display", NULL, "[EXPRESSION]", "Print a value at each stop", .run = run_display,
     .takes = TAKES_EXPRESSION},
    {"undisplay", NULL, "[N]", "Stop printing one, or all", .run = run_undisplay},
    {0},
};
