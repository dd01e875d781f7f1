// What to type here in place of a command of forc-debug or gdb.
#include "host/engine/commands/command.h"

static const struct {
    const char *pattern; // of the line's start
    const char *advice;
} foreign_commands[] = {
    {"start_tx|new_tx|tx|n \\S+\\.json",
     "a transaction is opened from the shell: fueldbg run TX.json --abi ABI.json"},
    {"reset", "`run` and `start` begin again, and `delete` removes the breakpoints"},
    {"breakpoint|bp",
     "`break FILE:LINE` stops at a line, and `break *OFFSET` at instruction OFFSET / 4"},
    {"r \\S+", "`r` is `run`, which takes no argument; `registers` shows registers"},
    {"(s|step) (on|off|yes|no|enable|disable)",
     "there is no stepping mode to switch on: `stepi` runs an instruction, `step` a statement, "
     "`continue` the rest"},
    {"record|rec", "nothing needs recording: `reverse-next` and `reverse-continue` always work"},
    {"commands|printf",
     "`logpoint LOCATION, \"x is {x}\"` prints at a place, and `display` at each stop"},
    {"rwatch|awatch", "only changes can be watched, with `watch`"},
    {"hbreak|thbreak|rbreak", "use `break` or `tbreak`; `info functions TEXT` finds names"},
    {"jump|return",
     "code cannot be skipped; `set` changes a value, and `until LOCATION` runs there"},
    {"kill", "`quit` ends the program, and `run` starts it again"},
    {"thread|i(nfo)? (threads|stack)", "there is one thread, and `backtrace` shows its stack"},
    {"i(nfo)? (variables|scope)",
     "`info locals`, `args`, `storage`, `configurables` and `constants` list the variables"},
    {"layout|tui",
     "there is no split screen: `list` shows source, and `fueldbg dap` serves editors"},
};

const char *find_advice(const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_commands); i++) {
        g_autofree char *pattern = g_strdup_printf("^\\s*(%s)(\\s|$)", foreign_commands[i].pattern);
        if (g_regex_match_simple(pattern, line, G_REGEX_RAW, 0))
            return foreign_commands[i].advice;
    }
    return NULL;
}
