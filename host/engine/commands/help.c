// Commands about the session itself: help, command files, and leaving.
#include "host/engine/commands/command.h"

static void print_summaries(const struct console *console, const struct command *commands)
{
    for (const struct command *command = commands; command->name; command++) {
        const char *forms = command->short_forms ?: "";
        g_autofree char *names = g_strdup_printf("%s%s%.*s", command->name, forms[0] ? ", " : "",
                                                 (int)strcspn(forms, " "), forms);
        console_print(console, "  %-22s %.*s", names, (int)strcspn(command->help, "\n"),
                      command->help);
    }
}

static COMMAND(run_help)
{
    if (!argument[0]) {
        for (const struct command_group *group = command_groups; group->title; group++) {
            console_print(console, "%s", group->title);
            print_summaries(console, group->commands);
        }
        console_print(console,
                      "`help COMMAND` says more. Any unambiguous start of a name will do.");
        return true;
    }
    const struct command *command = command_find(NULL, take_word(&argument), error);
    if (!command)
        return false;
    console_print(console, "%s%s%s", command->name, command->usage ? " " : "",
                  command->usage ?: "");
    console_print_lines(console, "", command->help);
    if (command->short_forms)
        console_print(console, "Also: %s", command->short_forms);
    if (command->subcommands)
        print_summaries(console, command->subcommands);
    return true;
}

static COMMAND(run_source)
{
    return console_execute_file(console, argument, error);
}

static COMMAND(run_echo)
{
    // gdb's scripts end the text with `\n`.
    g_auto(GStrv) lines = g_strsplit(argument, "\\n", -1);
    for (size_t i = 0; lines[i] && (lines[i][0] || lines[i + 1]); i++)
        console_print(console, "%s", lines[i]);
    return true;
}

static COMMAND(run_detach)
{
    console->is_done = true;
    if (!session_detach(console->session, error))
        return false;
    console_print(console, "Detached.");
    return true;
}

static COMMAND(run_quit)
{
    console->is_done = true;
    return true;
}

const struct command console_commands[] = {
    {"info", "i", "TOPIC", "Show variables, storage, breakpoints and more", .takes = TAKES_WORD,
     .subcommands = info_commands},
    {"help", "h ?", "[COMMAND]", "List the commands, or explain one", .run = run_help,
     .takes = TAKES_COMMAND},
    {"source", NULL, "FILE", "Run the commands in a file, up to the first that fails",
     .run = run_source},
    {"echo", NULL, "[TEXT]", "Print a line of text", .run = run_echo},
    {"detach", NULL, NULL, "Let the program run on alone, and leave", .run = run_detach},
    {"quit", "q exit", NULL,
     "Leave\nA program that fueldbg started is ended. One that it attached to runs on.",
     .run = run_quit},
    {0},
};
