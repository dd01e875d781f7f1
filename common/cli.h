// Programs made of subcommands. Parsing, --help, man pages and completions derive from one table.
#pragma once

#include <stdint.h>

#include "common/error.h"

// `--name`, or `-name` as gdb spells its own. A list ends with an entry that has no name.
struct cli_option {
    const char *name;
    char letter;       // the short form, or 0
    const char *value; // what it takes, as in "FILE"; NULL for a flag
    const char *help;
};

struct cli_given {
    const struct cli_option *option;
    const char *value;
    size_t operands_before; // on the command line
};

struct cli_args {
    const struct cli_given *given; // in the order of the command line
    size_t given_count;
    char **operands; // a NULL follows the last
    size_t operand_count;
    int argc; // the words from the command's name on
    char **argv;
};

// An option that names a file to write. Any other that takes a FILE or an OBJECT names an input.
struct cli_output {
    const char *option;
    const char *renews; // the option that may name the same file, to read its older edition
};

enum { CLI_MAX_OPTION_GROUPS = 10, CLI_MAX_OUTPUTS = 4, CLI_ANY_NUMBER = 1 << 30 };

struct cli_command {
    const char *name;
    const char *summary;     // one line
    const char *operands;    // for the usage line: "OBJECT [FUNCTION]"
    const char *description; // paragraphs, wrapped at 80 columns; may be NULL
    const char *example;     // whole command lines, one a line
    const struct cli_option *options[CLI_MAX_OPTION_GROUPS];
    struct cli_output outputs[CLI_MAX_OUTPUTS]; // checked before `run`; see file_guard.h
    size_t min_operands, max_operands;
    bool parses_itself; // `options` only documents; `run` gets just argc and argv
    // Returns the exit status. With `*error` set that is ignored: the message is printed, and the
    // status is 2 for ERROR_USAGE and 1 otherwise.
    int (*run)(const struct cli_args *args, GError **error);
};

struct cli_program {
    const char *name;
    const char *summary;
    const struct cli_command *const *commands; // a NULL follows the last
    void (*print_version)(void);               // lines to follow the first; may be NULL
};

int cli_main(const struct cli_program *program, int argc, char **argv);

bool cli_flag(const struct cli_args *args, const char *name);
// The last value given, or NULL.
const char *cli_value(const struct cli_args *args, const char *name);
// The same, with a usage error if there is none.
const char *cli_need(const struct cli_args *args, const char *name, GError **error);
// Every value given, followed by NULL. Free the array alone, with g_free.
const char **cli_values(const struct cli_args *args, const char *name);
// Leaves `*value_ret` alone if the option was not given.
bool cli_number(const struct cli_args *args, const char *name, uint64_t *value_ret, GError **error);
// The operand at `index`, or NULL.
const char *cli_operand(const struct cli_args *args, size_t index);

// All of a command's options, followed by NULL. Free the array alone, with g_free.
const struct cli_option **cli_options_of(const struct cli_command *command);
