// fuel-sim: the Fuel VM, with the debug agent inside.
#include "common/cli.h"

extern const struct cli_command cmd_run, cmd_apply, cmd_play, cmd_bench;

int main(int argc, char **argv)
{
    static const struct cli_command *const commands[] = {&cmd_run, &cmd_apply, &cmd_play,
                                                         &cmd_bench, NULL};
    static const struct cli_program program = {
        .name = "fuel-sim",
        .summary = "The Fuel VM, with a debug agent inside",
        .commands = commands,
    };
    return cli_main(&program, argc, argv);
}
