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

GPtrArray *command_list(const struct command *commands)
{
    GPtrArray *all = g_ptr_array_new();
    if (commands)
        add_commands(all, commands);
    for (const struct command_group *group = command_groups; !commands && group->title; group++)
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

const struct command *command_find(const struct command *commands, const char *word, GError **error)
{
    g_autoptr(GPtrArray) all = command_list(commands);
    g_autoptr(GString) begun = g_string_new(NULL);
    const struct command *found = NULL;
    const char *nearest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < all->len; i++) {
        if (is_named(all->pdata[i], word))
            return all->pdata[i];
    }
    for (size_t i = 0; i < all->len; i++) {
        const struct command *command = all->pdata[i];
        text_keep_nearest(word, command->name, &nearest);
        if (g_str_has_prefix(command->name, word)) {
            g_string_append_printf(begun, "%s%s", count++ ? ", " : "", command->name);
            found = command;
        }
    }
    if (count == 1)
        return found;
    if (!word[0])
        return error_null(error, "say which: %s", begun->str);
    if (count > 1)
        return error_null(error, "`%s` could be any of: %s", word, begun->str);
    if (nearest)
        return error_null(error, "unknown command `%s`; did you mean `%s`?", word, nearest);
    return error_null(error, "unknown command `%s`; `help` lists them", word);
}

bool console_is_command(const char *line)
{
    line += strspn(line, " \t");
    g_autofree char *word = g_strndup(line, command_name_length(line));
    g_autoptr(GPtrArray) all = command_list(NULL);
    for (size_t i = 0; i < all->len; i++) {
        if (is_named(all->pdata[i], word))
            return true;
    }
    return false;
}
