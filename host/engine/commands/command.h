// What the commands share. Each file of this folder holds one group of them.
#pragma once

#include <inttypes.h>

#include "common/terminal.h"
#include "host/engine/breakpoint.h"
#include "host/engine/commands/console.h"
#include "host/engine/inspect.h"
#include "host/value/expression.h"

enum { COMMAND_FILE_LIMIT = 16 << 20 };

// An expression that is printed at each stop.
struct display {
    unsigned id;
    char *argument; // as given to `print`
};

// Where `list` goes on.
struct listed_lines {
    const struct model *model; // NULL if nothing was listed since the last stop
    uint32_t file;
    uint32_t first, last;
};

struct console {
    struct session *session;
    struct console_options options;
    size_t selected;   // an index into the stack, or SIZE_MAX for the user's innermost frame
    char *last_place;  // names the frame of the last stop, to tell when a step leaves it
    unsigned last_set; // the breakpoint that `$bpnum` stands for
    unsigned last_hit; // the breakpoint of the last stop, or 0
    unsigned hides_breakpoint; // the one that `until` set, which the user does not know of
    bool shows_instruction;
    bool is_quiet; // of the stops, only a failure is reported
    enum stop_reason last_reason;
    struct listed_lines listing;
    GArray *displays; // struct display
    unsigned last_display;
    char *repeat_line;
    unsigned source_depth;
    bool was_interrupted; // in the last command, unless that was to run until something stops it
    char *linked_path;    // what the path in the last location led to
    bool is_done;
};

// What may follow a command's name, for completion.
enum argument_kind { TAKES_OTHER, TAKES_LOCATION, TAKES_EXPRESSION, TAKES_COMMAND, TAKES_WORD };

struct command;

// What a command is given. `argument` has no space at either end, and may be changed.
#define COMMAND(name)                                                                              \
    bool name(struct console *console G_GNUC_UNUSED, const struct command *self G_GNUC_UNUSED,     \
              char *argument G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)

typedef COMMAND(command_function);

struct command {
    const char *name;
    const char *short_forms; // separated by spaces
    const char *usage;       // what follows the name; NULL if nothing may
    const char *help;        // a line, and then maybe more
    command_function *run;
    enum argument_kind takes;
    const struct command *subcommands; // with TAKES_WORD, and then `run` may be NULL
    int variant;                       // for commands that share a function
    bool repeats;                      // on an empty line
};

// A list of commands ends with one that has no name.
struct command_group {
    const char *title;
    const struct command *commands;
};

extern const struct command running_commands[], breakpoint_commands[], stack_commands[],
    data_commands[], source_commands[], machine_commands[], console_commands[];
extern const struct command info_commands[];
extern const struct command_group command_groups[];

// advice.c

// For a line that is meant for forc-debug or gdb, what to do here. Otherwise NULL.
const char *find_advice(const char *line);

// lookup.c

// By name, short form or unambiguous prefix, among the subcommands of `parent` or, if that is
// NULL, in every group.
const struct command *command_find(const struct command *parent, const char *word, GError **error);
// The same set, as an array of pointers.
GPtrArray *command_list(const struct command *parent);
// The length of the command's name at the start of a line.
size_t command_name_length(const char *line);

// output.c

// Appends text from outside, made safe for a terminal, in colour if the console has it.
void console_paint(const struct console *console, GString *out, enum colour colour,
                   const char *text);
// Writes a line that console_paint or the like has made safe.
void console_write(const struct console *console, const GString *line);
// The same for any number of lines, each with its line feed.
void console_write_lines(const struct console *console, const GString *lines);
// These make their text safe, and one line: a line feed in a name must not start another.
void console_print(const struct console *console, const char *format, ...) G_GNUC_PRINTF(2, 3);
void console_note(const struct console *console, const char *format, ...) G_GNUC_PRINTF(2, 3);
// For text whose line feeds are all our own.
void console_print_lines(const struct console *console, const char *indent, const char *text);

// arguments.c

char *console_path(const struct console *console, const char *path, GError **error);
// Leaves `*number_ret` alone if the text is empty.
bool parse_number(const char *text, const char *what, uint64_t *number_ret, GError **error);
// Ends the first word of `*text` and returns it. `*text` moves on to the next.
char *take_word(char **text);
bool evaluate_word(struct console *console, const char *text, uint64_t *word_ret, GError **error);

// selection.c

// The frame that commands work on, and its index. NULL unless the program is stopped.
const struct frame *console_frame(struct console *console, size_t *index_ret, GError **error);
struct value_context *console_values(struct console *console, GError **error);

// frames.c

// Appends `scale (amount = 5) at src/money.sw:13:19`.
void append_frame(struct console *console, size_t index, GString *out);
void print_backtrace(struct console *console);
// Its source line, or else its instruction.
void print_frame_place(struct console *console, const struct frame *frame);
command_function info_frame;

// data.c

// Its parameters and locals, under the title if that is not NULL and there are any.
void print_frame_variables(struct console *console, size_t frame, const char *title,
                           const char *indent);
void print_displays(struct console *console);
command_function info_variables, info_display;

// source.c

// False if the file has no such line.
bool print_source_line(const struct console *console, const struct model *model, uint32_t file,
                       uint32_t line);

struct source_place {
    const struct model *model;
    struct model_position position;
    uint32_t scope; // MODEL_NONE if it was given as a line
};

// The place that a location, as `break` takes it, stands for. The text is changed.
bool find_source(struct console *console, char *text, struct source_place *place_ret,
                 GError **error);

// machine.c

void print_current_instruction(struct console *console, const struct frame *frame);
command_function info_registers;

// breakpoints.c

void print_breakpoint_place(const struct console *console, const struct breakpoint *breakpoint);
command_function info_breakpoints;

// skips.c

command_function run_skip, info_skip;

// location.c

// Reads FILE:LINE[:COLUMN], LINE, +N, -N, FUNCTION[+N], *ADDRESS or a call site; nothing means
// here. The result points into `text`, which is changed.
bool parse_location(struct console *console, char *text, struct break_location *location_ret,
                    GError **error);
// The selected frame's place in the source or, outside any, that of `main`.
bool find_default_file(struct console *console, const struct model **model_ret,
                       struct model_position *position_ret, GError **error);

// report.c

void print_failure(struct console *console);
// Goes on to the next call, if one waits. That has then not begun, and its first stop is not shown.
bool console_next_call(struct console *console, bool *found_ret, GError **error);
// As console_report_events, and tells whether a step ended with nothing else to report.
bool report_events(struct console *console, bool *stepped_ret, GError **error);
