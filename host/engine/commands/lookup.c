// Finds a command by what was typed.
#include "common/text.h"
#include "host/engine/commands/command.h"

const struct command_group command_groups[] = {
    {"Running", running_commands},     {"Breakpoints", breakpoint_commands},
    {"The stack", stack_commands},     {"Data", data_commands},
    {"Source", source_commands},       {"The machine", machine_commands},
    {"The session", console_commands}, {0},
};

static void add_commands(GPtrArray *all, const struct command *commands)
{
    for (const struct command *command = commands; command->name; command++)
        g_ptr_array_add(all, (void *)command);
}

GPtrArray *command_list(const struct command *parent)
{
    GPtrArray *all = g_ptr_array_new();
    if (parent)
        add_commands(all, parent->subcommands);
    for (const struct command_group *group = command_groups; !parent && group->title; group++)
        add_commands(all, group->commands);
    return all;
}

size_t command_name_length(const char *line)
{
    size_t length = 0;
    while (g_ascii_isalnum(line[length]) || line[length] == '-' || line[length] == '_')
        length++;
    return length > 0 ? length : strcspn(line, " \t");
}

static bool is_named(const struct command *command, const char *word)
{
    size_t length = strlen(word);
    for (const char *form = command->short_forms ?: ""; *form; form += *form == ' ') {
        size_t form_length = strcspn(form, " ");
        if (form_length == length && strncmp(form, word, length) == 0)
            return true;
        form += form_length;
    }
    return strcmp(command->name, word) == 0;
}

static const char *nearest_name(const GPtrArray *commands, const char *word)
{
    const char *nearest = NULL;
    for (size_t i = 0; i < commands->len; i++)
        text_keep_nearest(word, ((const struct command *)commands->pdata[i])->name, &nearest);
    return nearest;
}

const struct command *command_find(const struct command *parent, const char *word, GError **error)
{
    g_autoptr(GPtrArray) all = command_list(parent);
    g_autoptr(GString) begun = g_string_new(NULL);
    const struct command *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < all->len; i++) {
        const struct command *command = all->pdata[i];
        if (is_named(command, word))
            return command;
        if (g_str_has_prefix(command->name, word)) {
            g_string_append_printf(begun, "%s%s", count++ ? ", " : "", command->name);
            found = command;
        }
    }
    if (count == 1)
        return found;
    const char *nearest = nearest_name(all, word);
    if (!word[0])
        error_set(error, ERROR_FAILED, "say which: %s", begun->str);
    else if (count > 1)
        error_set(error, ERROR_FAILED, "`%s` could be any of: %s", word, begun->str);
    else if (nearest)
        error_set(error, ERROR_FAILED, "unknown command `%s`; did you mean `%s`?", word, nearest);
    else
        error_set(error, ERROR_FAILED, "unknown command `%s`; `help%s%s` lists them", word,
                  parent ? " " : "", parent ? parent->name : "");
    if (parent)
        g_prefix_error(error, "%s: ", parent->name);
    return NULL;
}

bool console_is_command(const char *line)
{
    line += strspn(line, " \t\r\n");
    size_t length = command_name_length(line);
    g_autofree char *word = g_strndup(line, length);
    const struct command *command = command_find(NULL, word, NULL);
    return command && (is_named(command, word) || strchr(" \t/", line[length]));
}

char *console_suggest(const char *line)
{
    if (find_advice(line))
        return g_strdup(find_advice(line));
    g_autofree char *word = g_strndup(line, command_name_length(line));
    g_autoptr(GPtrArray) all = command_list(NULL);
    g_autoptr(GError) error = NULL;
    if (nearest_name(all, word))
        command_find(NULL, word, &error);
    return error ? g_strdup(error->message) : NULL;
}
