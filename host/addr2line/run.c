// Takes queries from the command line or from a stream, and has them answered.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/retry.h"
#include "host/addr2line/query.h"

enum {
    INPUT_SIZE = 64 << 10, // of a longer line, the rest is skipped
    BATCH_SIZE = 32,
};

struct addr2line_state {
    struct printer printer;
    struct addr2line_objects objects;
    struct fueldbg_text object; // the one that is open
    char *message;
    bool failed_before; // an object that a query named could not be opened
    char path[PATH_MAX];
    char input[INPUT_SIZE + 1];
    struct spool out;
};

static bool open_object(struct addr2line_state *run, struct fueldbg_text path)
{
    if (run->printer.lookup && path.length == run->object.length &&
        memcmp(path.data, run->object.data, path.length) == 0)
        return true;

    snprintf(run->path, sizeof run->path, "%.*s", (int)path.length, path.data);
    run->object = (struct fueldbg_text){run->path, strlen(run->path)};
    run->printer.lookup = run->objects.open(run->objects.context, run->path, run->message);
    return run->printer.lookup;
}

static bool answer(struct addr2line_state *run, struct address_query query)
{
    query.object = run->object;
    bool is_json = run->printer.options->style == STYLE_JSON;
    if (is_json ? answer_as_json(&run->printer, &query) : answer_as_text(&run->printer, &query))
        return true;
    snprintf(run->message, ADDR2LINE_MESSAGE_SIZE, "%s: %s", run->path,
             fueldbg_lookup_message(FUELDBG_LOOKUP_DAMAGED));
    return false;
}

static void answer_junk(struct addr2line_state *run, const struct address_query *query,
                        const char *line)
{
    struct fueldbg_text text = {line, strcspn(line, "\r")};
    if (run->printer.options->style == STYLE_JSON) {
        answer_json_error(&run->printer, query, false, "unable to parse arguments: ", text);
    } else {
        spool_escaped(&run->out, text, ESCAPE_VISIBLE);
        spool_string(&run->out, "\n");
    }
}

// Other queries may name other objects, so the run goes on, and fails at its end.
static void answer_missing_object(struct addr2line_state *run, const struct address_query *query)
{
    run->failed_before = true;
    if (run->printer.options->style == STYLE_JSON)
        answer_json_error(&run->printer, query, true, run->message, (struct fueldbg_text){"", 0});
    else
        answer_as_text(&run->printer, query);
}

static bool answer_llvm_line(struct addr2line_state *run, const char *line)
{
    bool names_object = !run->printer.options->object;
    struct address_query query = {.object = names_object ? (struct fueldbg_text){0} : run->object};
    struct fueldbg_text word = query_parse_llvm(line, &query);
    bool is_number = query_parse_llvm_number(word, &query.address);
    if (names_object && word.length && !open_object(run, query.object))
        answer_missing_object(run, &query);
    else if (is_number ||
             (word.length && query_parse_name(run->printer.lookup, word.data, &query.address)))
        return answer(run, query);
    else
        answer_junk(run, &query, line);
    return true;
}

static bool answer_line(struct addr2line_state *run, const char *line)
{
    line += query_mark_length(line);
    if (run->printer.options->style != STYLE_GNU)
        return answer_llvm_line(run, line);
    return answer(run,
                  (struct address_query){.address = query_parse_gnu(run->printer.lookup, line)});
}

static bool answer_command_line(struct addr2line_state *run)
{
    const struct addr2line_options *options = run->printer.options;
    if (options->style == STYLE_JSON)
        answer_json_begin_array(&run->printer);
    if (options->has_address && !answer(run, (struct address_query){.address = options->address}))
        return false;
    for (size_t i = 0; i < options->operand_count; i++) {
        if (!answer_line(run, options->operands[i]))
            return false;
    }
    if (options->style == STYLE_JSON)
        answer_json_end_array(&run->printer);
    return true;
}

// What is left of the input: the start of a line, or the middle of one too long to keep.
struct partial_line {
    size_t length;
    bool is_skipped;
};

// Cuts off the next few whole lines, and has their rows fetched while the first are answered.
static size_t take_batch(struct addr2line_state *run, char **line, char *end,
                         char *batch_ret[BATCH_SIZE])
{
    unsigned base = run->printer.options->style == STYLE_GNU ? 16 : 10;
    size_t count = 0;
    for (char *feed; count < BATCH_SIZE && (feed = memchr(*line, '\n', (size_t)(end - *line)));
         *line = feed + 1) {
        *feed = '\0';
        batch_ret[count++] = *line;
        if (run->printer.lookup)
            fueldbg_lookup_prefetch(run->printer.lookup, query_guess_address(*line, base));
    }
    return count;
}

static bool answer_lines(struct addr2line_state *run, size_t size, struct partial_line *partial)
{
    char *line = run->input, *end = line + size, *batch[BATCH_SIZE];
    for (size_t count; (count = take_batch(run, &line, end, batch)) > 0;
         partial->is_skipped = false) {
        for (size_t i = partial->is_skipped; i < count; i++) {
            if (!answer_line(run, batch[i]))
                return false;
        }
    }
    partial->length = partial->is_skipped ? 0 : (size_t)(end - line);
    memmove(run->input, line, partial->length);
    run->input[partial->length] = '\0';
    if (partial->length < INPUT_SIZE)
        return true;
    *partial = (struct partial_line){.is_skipped = true};
    return answer_line(run, run->input);
}

static bool answer_stream(struct addr2line_state *run, int input)
{
    for (struct partial_line partial = {0}; !run->out.cause; spool_flush(&run->out)) {
        ssize_t got = RETRY_IF_INTERRUPTED(
            read(input, run->input + partial.length, INPUT_SIZE - partial.length));
        if (got < 0) {
            snprintf(run->message, ADDR2LINE_MESSAGE_SIZE, "cannot read the input: %s",
                     strerror(errno));
            return false;
        }
        if (got == 0)
            return partial.length == 0 || answer_line(run, run->input);
        if (!answer_lines(run, partial.length + (size_t)got, &partial))
            return false;
    }
    return true;
}

static bool answer_all(struct addr2line_state *run, int input)
{
    const struct addr2line_options *options = run->printer.options;
    if (options->object &&
        !open_object(run, (struct fueldbg_text){options->object, strlen(options->object)}))
        return false;
    bool answered = options->has_address || options->operand_count ? answer_command_line(run)
                                                                   : answer_stream(run, input);
    spool_flush(&run->out);
    // A reader that has seen enough, such as `head`, is no failure.
    if (run->out.cause && run->out.cause != EPIPE) {
        snprintf(run->message, ADDR2LINE_MESSAGE_SIZE, "cannot write the output: %s",
                 strerror(run->out.cause));
        return false;
    }
    return answered && !run->failed_before;
}

bool addr2line_run(const struct addr2line_options *options, struct addr2line_objects objects,
                   int input, int output, char message_ret[ADDR2LINE_MESSAGE_SIZE])
{
    struct addr2line_state *run = calloc(1, sizeof *run);
    if (!run) {
        snprintf(message_ret, ADDR2LINE_MESSAGE_SIZE, "out of memory");
        return false;
    }
    run->printer = (struct printer){.options = options, .out = &run->out};
    run->objects = objects;
    run->message = message_ret;
    run->out.fd = output;
    bool answered = answer_all(run, input);
    free(run);
    return answered;
}
