// What a program's table of commands says about itself, on standard output.
#pragma once

#include "common/cli.h"

void cli_print_command_help(const struct cli_program *program, const struct cli_command *command);

// `PROGRAM help [COMMAND | --man | --completions=SHELL]`, with `topic` NULL for no argument.
// Returns false if the topic is none of these.
bool cli_print_help(const struct cli_program *program, const char *topic);
