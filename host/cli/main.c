// fueldbg-host: every command of fueldbg. Each lives in a cmd_NAME.c, which the build lists.
#include "common/cli.h"
#include "host/cli/doctor.h"

#define COMMAND(name) extern const struct cli_command cmd_##name;
#include "commands.inc"
#undef COMMAND

static const struct cli_command *const commands[] = {
#define COMMAND(name) &cmd_##name,
#include "commands.inc"
    NULL,
};

int main(int argc, char **argv)
{
    static const struct cli_program program = {
        .name = "fueldbg",
        .summary = "A source-level debugger for Sway on the Fuel VM",
        .commands = commands,
        .print_version = doctor_print_companions,
    };
    return cli_main(&program, argc, argv);
}
