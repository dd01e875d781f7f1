#include "common/cli_help.h"

#include <stdio.h>
#include <string.h>

#include "common/version.h"

#define FOR_EACH_COMMAND(command, program)                                                         \
    for (const struct cli_command *const *at = (program)->commands, *(command); ((command) = *at); \
         at++)

static char *spelling(const struct cli_option *option)
{
    GString *out = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(out, "-%c, ", option->letter);
    g_string_append_printf(out, "--%s", option->name);
    if (option->value)
        g_string_append_printf(out, " %s", option->value);
    return g_string_free(out, false);
}

static const char *operands_of(const struct cli_command *command)
{
    return command->operands ? command->operands : "";
}

void cli_print_command_help(const struct cli_program *program, const struct cli_command *command)
{
    printf("%s\n\nUsage: %s %s [OPTION]... %s\n\n", command->summary, program->name, command->name,
           operands_of(command));
    if (command->description) {
        g_autofree char *description = g_strchomp(g_strdup(command->description));
        printf("%s\n\n", description);
    }
    puts("Options:");
    g_autofree const struct cli_option **options = cli_options_of(command);
    for (size_t i = 0; options[i]; i++) {
        g_autofree char *name = spelling(options[i]);
        printf("  %-26s %s\n", name, options[i]->help);
    }
    puts("\nExample:");
    g_auto(GStrv) lines = g_strsplit(command->example, "\n", -1);
    for (size_t i = 0; lines[i] && *lines[i]; i++)
        printf("  %s\n", lines[i]);
}

static void print_overview(const struct cli_program *program)
{
    printf("%s\n\nUsage: %s COMMAND [ARGUMENT]...\n\nCommands:\n", program->summary, program->name);
    FOR_EACH_COMMAND (command, program)
        printf("  %-11s %s\n", command->name, command->summary);
    printf("\n'%s COMMAND --help' shows a command's options and an example.\n", program->name);
}

static void print_roff(const char *request, const char *text)
{
    g_autoptr(GString) out = g_string_new(text);
    g_string_replace(out, "\\", "\\e", 0);
    g_string_replace(out, "-", "\\-", 0);
    g_string_replace(out, "'", "\\(aq", 0);
    g_string_replace(out, "\n.", "\n\\&.", 0);
    printf("%s\\&%s\n", request, g_strchomp(out->str));
}

static void print_man_page(const struct cli_program *program)
{
    g_autofree char *title = g_ascii_strup(program->name, -1);
    printf(".TH %s 1 \"\" \"fueldbg %s\"\n.SH NAME\n%s \\- %s\n", title, FUELDBG_VERSION,
           program->name, program->summary);
    printf(".SH SYNOPSIS\n.B %s\nCOMMAND [ARGUMENT]...\n.SH COMMANDS\n", program->name);
    FOR_EACH_COMMAND (command, program) {
        printf(".SS \"%s %s %s\"\n", program->name, command->name, operands_of(command));
        print_roff("", command->summary);
        if (command->description)
            print_roff(".PP\n", command->description);
        g_autofree const struct cli_option **options = cli_options_of(command);
        for (size_t i = 0; options[i]; i++) {
            g_autofree char *name = spelling(options[i]);
            print_roff(".TP\n.B ", name);
            print_roff("", options[i]->help);
        }
        print_roff(".PP\nExample:\n.RS\n.EX\n", command->example);
        puts(".EE\n.RE");
    }
    puts(".SH EXIT STATUS\n0 on success, 1 on a failure, 2 on bad usage.");
}

static void print_option_words(const struct cli_command *command)
{
    g_autofree const struct cli_option **options = cli_options_of(command);
    for (size_t i = 0; options[i]; i++)
        printf(" --%s", options[i]->name);
}

static void print_bash_completions(const struct cli_program *program)
{
    printf("_%s() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n", program->name);
    printf("    if ((COMP_CWORD == 1)); then\n        words='help");
    FOR_EACH_COMMAND (command, program)
        printf(" %s", command->name);
    printf("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in\n");
    FOR_EACH_COMMAND (command, program) {
        printf("        %s) words='", command->name);
        print_option_words(command);
        puts("' ;;");
    }
    puts("        esac\n    fi\n    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}");
    printf("complete -o default -F _%s %s\n", program->name, program->name);
}

static void print_zsh_completions(const struct cli_program *program)
{
    printf("#compdef %s\nif ((CURRENT == 2)); then\n    local -a commands=(\n", program->name);
    FOR_EACH_COMMAND (command, program) {
        g_autofree char *summary = g_shell_quote(command->summary);
        printf("        %s:%s\n", command->name, summary);
    }
    puts("    )\n    _describe command commands\nelif [[ $PREFIX == -* ]]; then");
    puts("    case $words[2] in");
    FOR_EACH_COMMAND (command, program) {
        printf("    %s) compadd --", command->name);
        print_option_words(command);
        puts(" ;;");
    }
    puts("    esac\nelse\n    _files\nfi");
}

static void print_fish_completions(const struct cli_program *program)
{
    FOR_EACH_COMMAND (command, program) {
        g_autofree char *summary = g_shell_quote(command->summary);
        printf("complete -c %s -f -n __fish_use_subcommand -a %s -d %s\n", program->name,
               command->name, summary);
        g_autofree const struct cli_option **options = cli_options_of(command);
        for (size_t i = 0; options[i]; i++) {
            g_autofree char *help = g_shell_quote(options[i]->help);
            printf("complete -c %s -n '__fish_seen_subcommand_from %s' -l %s%s -d %s\n",
                   program->name, command->name, options[i]->name, options[i]->value ? " -r" : "",
                   help);
        }
    }
}

bool cli_print_help(const struct cli_program *program, const char *topic)
{
    static const struct {
        const char *name;
        void (*print)(const struct cli_program *);
    } topics[] = {
        {NULL, print_overview},
        {"--man", print_man_page},
        {"--completions=bash", print_bash_completions},
        {"--completions=zsh", print_zsh_completions},
        {"--completions=fish", print_fish_completions},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (g_strcmp0(topics[i].name, topic) == 0) {
            topics[i].print(program);
            return true;
        }
    }
    FOR_EACH_COMMAND (command, program) {
        if (g_strcmp0(command->name, topic) == 0) {
            cli_print_command_help(program, command);
            return true;
        }
    }
    return false;
}
