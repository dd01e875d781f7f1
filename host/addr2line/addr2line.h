// `fueldbg addr2line`. It needs only libc, so that the small front program can run it: loading
// the host's libraries would take several times as long as an answer does.
#pragma once

#include "fueldbg/lookup.h"

// X(long name, letter, what it takes, help). `--functions` and `--demangle` may take `=VALUE`.
#define ADDR2LINE_OPTIONS(X)                                                                       \
    X("exe", 'e', "OBJECT", "the debug object; also --obj")                                        \
    X("addresses", 'a', NULL, "print each address before its answer")                              \
    X("functions", 'f', NULL, "print the functions' names; =none leaves them out")                 \
    X("inlines", 'i', NULL, "print the frames that the code was inlined into")                     \
    X("no-inlines", 0, NULL, "print the innermost frame alone")                                    \
    X("pretty-print", 'p', NULL, "print each frame on one line")                                   \
    X("basenames", 's', NULL, "leave the folders out of paths")                                    \
    X("output-style", 0, "STYLE", "GNU (the default), LLVM or JSON")                               \
    X("verbose", 0, NULL, "print each field on its own line, as LLVM does")                        \
    X("print-source-context-lines", 0, "N", "print N lines of source, as LLVM does")               \
    X("adjust-vma", 0, "OFFSET", "subtract OFFSET from each address")                              \
    X("opcode-index", 0, "N", "look up instruction N, as forc addr2line does")                     \
    X("pc", 0, "N", "look up the pc of a receipt")                                                 \
    X("is", 0, "N", "the is of that receipt")                                                      \
    X("context", 'c', "N", "underline the source, with N lines on each side")

enum addr2line_style { STYLE_GNU, STYLE_LLVM, STYLE_JSON };
enum addr2line_names { NAMES_NONE, NAMES_LINKAGE, NAMES_SOURCE };

enum { ADDR2LINE_MESSAGE_SIZE = 4608, ADDR2LINE_OPTION_FILE_LIMIT = 16 << 20 };

struct addr2line_options {
    const char *object; // NULL if each query names its own
    enum addr2line_style style;
    enum addr2line_names names;
    bool addresses, inlines, pretty, basenames, verbose;
    bool columns; // in the GNU style too
    uint64_t adjustment;
    uint32_t source_lines;
    bool underlines;
    uint32_t context;

    bool has_address; // from --opcode-index or --pc
    uint64_t address;
    char **operands;
    size_t operand_count;
    bool wants_help, wants_version;

    char **words; // the command line with its @FILEs read
    size_t word_count;
};

// `argv` starts with the command's name. Deinit the options even if this fails.
bool addr2line_options_init(struct addr2line_options *options, int argc, char **argv,
                            char message_ret[ADDR2LINE_MESSAGE_SIZE]);
void addr2line_options_deinit(struct addr2line_options *options);

// Where objects come from.
struct addr2line_objects {
    // The lookup lasts to the end of the run. NULL with a message if there is none.
    const struct fueldbg_lookup *(*open)(void *context, const char *path,
                                         char message_ret[ADDR2LINE_MESSAGE_SIZE]);
    void *context;
};

// Answers the command line's queries, or else each line of `input`, flushing before each read.
bool addr2line_run(const struct addr2line_options *options, struct addr2line_objects objects,
                   int input, int output, char message_ret[ADDR2LINE_MESSAGE_SIZE]);
