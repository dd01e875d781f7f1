// The command lines of GNU addr2line and llvm-symbolizer, as one.
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/addr2line/query.h"

enum { INSTRUCTION_BYTES = 4, FORC_CONTEXT = 2, LONG_ONLY = 256, IGNORED };

#define TAKES(value) _Generic((value), char * : required_argument, default : no_argument)

static const struct option known_options[] = {
    // Of two entries with one name, getopt takes the first.
    {"functions", optional_argument, NULL, 'f'},
#define X(name, letter, value, help) {name, TAKES(value), NULL, (letter) ? (letter) : LONG_ONLY},
    ADDR2LINE_OPTIONS(X)
#undef X
        {"obj", required_argument, NULL, 'e'},
    {"print-address", no_argument, NULL, 'a'},
    {"inlining", optional_argument, NULL, 'i'},
    {"section", required_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    // Names are not mangled, paths are kept as they were given, and the code starts at 0.
    {"demangle", optional_argument, NULL, IGNORED},
    {"no-demangle", no_argument, NULL, IGNORED},
    {"recurse-limit", no_argument, NULL, IGNORED},
    {"no-recurse-limit", no_argument, NULL, IGNORED},
    {"relativenames", no_argument, NULL, IGNORED},
    {"relative-address", no_argument, NULL, IGNORED},
    {"no-untag-addresses", no_argument, NULL, IGNORED},
    {"target", required_argument, NULL, IGNORED},
    {"default-arch", required_argument, NULL, IGNORED},
    {"debug-file-directory", required_argument, NULL, IGNORED},
    {0},
};

// What the command line left open is settled at its end, since the style decides the defaults.
struct option_parser {
    struct addr2line_options *options;
    char *message;
    bool names_given, inlines_given, has_index, has_pc, has_is;
    uint64_t index, pc, is;
};

__attribute__((format(printf, 2, 3))) static bool fail(struct option_parser *parser,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->message, ADDR2LINE_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

// LLVM has a few options with one dash, which getopt would take for letters.
static bool add_word(struct option_parser *parser, const char *word)
{
    static const char *const spellings[][2] = {
        {"-e=", "--exe="}, {"-f=", "--functions="}, {"-demangle=", "--demangle="}};
    const char *start = "";
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings && !*start; i++) {
        if (strncmp(word, spellings[i][0], strlen(spellings[i][0])) == 0) {
            start = spellings[i][1];
            word += strlen(spellings[i][0]);
        }
    }
    struct addr2line_options *options = parser->options;
    size_t count = options->word_count;
    char **words = options->words;
    if ((count & (count - 1)) == 0)
        words = realloc(words, (2 * count + 2) * sizeof *words);
    options->words = words ? words : options->words;
    if (!words || asprintf(&words[count], "%s%s", start, word) < 0)
        return fail(parser, "out of memory");
    words[++options->word_count] = NULL;
    return true;
}

// Blanks separate words, but not in quotes or after a backslash. Works in place.
static bool add_words(struct option_parser *parser, char *text)
{
    while (*(text += strspn(text, " \t\r\n"))) {
        char *word = text, *end = text;
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                *end++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                *end++ = *text;
        }
        text += *text != '\0';
        *end = '\0';
        if (!add_word(parser, word))
            return false;
    }
    return true;
}

static bool add_file(struct option_parser *parser, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(parser, "cannot read %s: %s", path, strerror(errno));
    size_t room = ADDR2LINE_OPTION_FILE_LIMIT + 1;
    char *text = malloc(room + 1);
    size_t size = text ? fread(text, 1, room, file) : 0;
    if (text)
        text[size] = '\0';
    bool added = false;
    if (!text || ferror(file))
        fail(parser, "cannot read %s: %s", path, strerror(errno));
    else if (size > ADDR2LINE_OPTION_FILE_LIMIT)
        fail(parser, "%s is larger than the limit of %d MiB", path,
             ADDR2LINE_OPTION_FILE_LIMIT >> 20);
    else
        added = add_words(parser, text + query_mark_length(text));
    free(text);
    fclose(file);
    return added;
}

static bool take_number(struct option_parser *parser, const char *name, uint64_t *value_ret)
{
    char *end = NULL;
    errno = 0;
    *value_ret = strtoull(optarg, &end, strncasecmp(optarg, "0x", 2) == 0 ? 16 : 10);
    return (isdigit((unsigned char)*optarg) && !*end && !errno) ||
           fail(parser, "--%s takes a whole number, not '%s'", name, optarg);
}

static bool take_count(struct option_parser *parser, const char *name, uint32_t *count_ret)
{
    uint64_t value = 0;
    bool taken = take_number(parser, name, &value);
    *count_ret = value < INT32_MAX ? (uint32_t)value : INT32_MAX;
    return taken;
}

// The place of the value among the three choices, or -1.
static int choose(struct option_parser *parser, const char *name, const char *const choices[3])
{
    for (int i = 0; i < 3; i++) {
        if (strcasecmp(optarg, choices[i]) == 0)
            return i;
    }
    fail(parser, "--%s takes %s, %s or %s, not '%s'", name, choices[0], choices[1], choices[2],
         optarg);
    return -1;
}

static bool take_long(struct option_parser *parser, const char *name)
{
    struct addr2line_options *options = parser->options;
    if (strcmp(name, "output-style") == 0) {
        int style = choose(parser, name, (const char *[]){"GNU", "LLVM", "JSON"});
        options->style = style;
        return style >= 0;
    }
    if (strcmp(name, "print-source-context-lines") == 0)
        return take_count(parser, name, &options->source_lines);
    if (strcmp(name, "adjust-vma") == 0)
        return take_number(parser, name, &options->adjustment);
    if (strcmp(name, "opcode-index") == 0)
        return parser->has_index = take_number(parser, name, &parser->index);
    if (strcmp(name, "pc") == 0)
        return parser->has_pc = take_number(parser, name, &parser->pc);
    if (strcmp(name, "is") == 0)
        return parser->has_is = take_number(parser, name, &parser->is);
    if (strcmp(name, "verbose") == 0) {
        options->verbose = true;
    } else {
        parser->inlines_given = true;
        options->inlines = false;
    }
    return true;
}

static bool take_names(struct option_parser *parser)
{
    int names = optarg ? choose(parser, "functions", (const char *[]){"none", "linkage", "short"})
                       : NAMES_LINKAGE;
    parser->names_given = true;
    parser->options->names = names;
    return names >= 0;
}

static bool take_letter(struct option_parser *parser, int letter)
{
    struct addr2line_options *options = parser->options;
    switch (letter) {
    case 'f':
        return take_names(parser);
    case 'c':
        return options->underlines = take_count(parser, "context", &options->context);
    case 'j':
        return strcmp(optarg, ".text") == 0 ||
               fail(parser, "the code is in .text, not in %s", optarg);
    case 'e':
        options->object = optarg;
        break;
    case 'i':
        parser->inlines_given = true;
        options->inlines = !optarg || strcmp(optarg, "false") != 0;
        break;
    default:
        options->addresses |= letter == 'a';
        options->pretty |= letter == 'p';
        options->basenames |= letter == 's';
        options->wants_help |= letter == 'h' || letter == 'H';
        options->wants_version |= letter == 'v' || letter == 'V';
    }
    return true;
}

static bool take_options(struct option_parser *parser)
{
    struct addr2line_options *options = parser->options;
    optind = 0;
    for (;;) {
        int found = 0;
        int code = getopt_long((int)options->word_count, options->words, ":ab:Cc:e:fHhij:pRrsVv",
                               known_options, &found);
        if (code < 0)
            break;
        const char *word = options->words[optind - 1];
        if (code == ':')
            return fail(parser, "%s needs a value", word);
        if (code == '?' && optopt && strncmp(word, "--", 2) != 0)
            return fail(parser, "unknown option '-%c'", optopt);
        if (code == '?')
            return fail(parser, "unknown option '%s'", word);
        if (!(code == LONG_ONLY ? take_long(parser, known_options[found].name)
                                : take_letter(parser, code)))
            return false;
    }
    options->operands = options->words + optind;
    options->operand_count = options->word_count - (size_t)optind;
    return true;
}

// Someone with one instruction or one receipt in hand wants to read the answer.
static bool settle_address(struct option_parser *parser)
{
    struct addr2line_options *options = parser->options;
    if (parser->has_pc != parser->has_is)
        return fail(parser, "--pc and --is go together: a receipt has both");
    if (parser->has_pc && parser->has_index)
        return fail(parser, "give --pc or --opcode-index, not both");
    if (parser->pc < parser->is)
        return fail(parser, "--pc is below --is, so it is not in that code");
    options->has_address = parser->has_pc || parser->has_index;
    if (!options->has_address)
        return true;
    if (!parser->has_index)
        options->address = parser->pc - parser->is;
    else if (__builtin_mul_overflow(parser->index, INSTRUCTION_BYTES, &options->address))
        options->address = UINT64_MAX;
    if (options->style == STYLE_GNU && !parser->names_given) {
        options->names = NAMES_SOURCE;
        options->pretty = options->columns = true;
        options->inlines |= !parser->inlines_given;
    }
    if (parser->has_index && !options->underlines) {
        options->underlines = true;
        options->context = FORC_CONTEXT;
    }
    return true;
}

static bool settle(struct option_parser *parser)
{
    struct addr2line_options *options = parser->options;
    if (options->wants_help || options->wants_version)
        return true;
    if (options->style != STYLE_GNU) {
        options->columns = true;
        options->inlines |= !parser->inlines_given;
        options->names = parser->names_given ? options->names : NAMES_LINKAGE;
    }
    if (!settle_address(parser))
        return false;
    return options->object || (options->style != STYLE_GNU && !options->has_address) ||
           fail(parser, "-e OBJECT is required");
}

bool addr2line_options_init(struct addr2line_options *options, int argc, char **argv,
                            char message_ret[ADDR2LINE_MESSAGE_SIZE])
{
    *options = (struct addr2line_options){0};
    struct option_parser parser = {.options = options, .message = message_ret};
    for (int i = 0; i < argc; i++) {
        if (!(argv[i][0] == '@' ? add_file(&parser, argv[i] + 1) : add_word(&parser, argv[i])))
            return false;
    }
    return take_options(&parser) && settle(&parser);
}

void addr2line_options_deinit(struct addr2line_options *options)
{
    for (size_t i = 0; i < options->word_count; i++)
        free(options->words[i]);
    free(options->words);
}
