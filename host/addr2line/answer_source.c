// The source around a frame, from the text in the object.
#include "host/addr2line/answer.h"

struct line_reader {
    struct fueldbg_text rest;
    uint64_t number;          // of `line`
    struct fueldbg_text line; // without its LF or CRLF
};

static bool next_line(struct line_reader *reader)
{
    struct fueldbg_text rest = reader->rest;
    if (rest.length == 0)
        return false;
    const char *feed = memchr(rest.data, '\n', rest.length);
    size_t length = feed ? (size_t)(feed - rest.data) : rest.length;
    size_t taken = length + (feed != NULL);
    reader->line =
        (struct fueldbg_text){rest.data, length - (length && rest.data[length - 1] == '\r')};
    reader->rest = (struct fueldbg_text){rest.data + taken, rest.length - taken};
    reader->number++;
    return true;
}

static size_t count_digits(uint64_t number)
{
    size_t digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

static void put_line_number(struct spool *out, uint64_t number, size_t width)
{
    size_t digits = count_digits(number);
    spool_repeat(out, ' ', width > digits ? width - digits : 0);
    spool_decimal(out, number);
}

bool answer_find_source(const struct printer *printer, const struct fueldbg_frame *frame,
                        struct fueldbg_source *source_ret)
{
    return frame->line &&
           fueldbg_lookup_source(printer->lookup, frame, source_ret) == FUELDBG_LOOKUP_OK;
}

void answer_source_lines(struct printer *printer, const struct fueldbg_frame *frame,
                         enum spool_escapes escapes)
{
    struct fueldbg_source source;
    if (!answer_find_source(printer, frame, &source))
        return;
    uint32_t count = printer->options->source_lines;
    uint64_t first = frame->line > count / 2 ? frame->line - count / 2 : 1,
             last = first + count - 1;
    // LLVM's width is the logarithm rounded up, which is one short at a power of ten.
    size_t width = count_digits(last - 1);
    for (struct line_reader it = {.rest = source.text}; it.number < last && next_line(&it);) {
        if (it.number < first)
            continue;
        put_line_number(printer->out, it.number, width);
        spool_string(printer->out, it.number == frame->line ? " >: " : "  : ");
        spool_escaped(printer->out, it.line, escapes);
        spool_string(printer->out, escapes == ESCAPE_JSON ? "\\n" : "\n");
    }
}

// Blanks as wide as the text. Its tabs stay tabs, whatever their width is.
static void put_indent(struct spool *out, struct fueldbg_text text)
{
    for (const char *tab; (tab = memchr(text.data, '\t', text.length));) {
        size_t before = (size_t)(tab - text.data);
        spool_repeat(out, ' ', spool_width((struct fueldbg_text){text.data, before}));
        spool_string(out, "\t");
        text = (struct fueldbg_text){tab + 1, text.length - before - 1};
    }
    spool_repeat(out, ' ', spool_width(text));
}

// Marks the part of the expression that is on the frame's line.
static void put_underline(struct spool *out, const struct fueldbg_source *source,
                          struct fueldbg_text line, uint32_t column)
{
    size_t line_start = (size_t)(line.data - source->text.data);
    size_t start = column ? column - 1 : 0, end = 0;
    if (source->end > line_start && source->end > source->start) {
        end = source->end - line_start;
        if (source->start >= line_start && source->start - line_start < start)
            start = source->start - line_start;
    }
    end = end < line.length ? end : line.length;
    start = start < line.length ? start : line.length;
    put_indent(out, (struct fueldbg_text){line.data, start});
    struct fueldbg_text marked = {line.data + start, end > start ? end - start : 0};
    spool_repeat(out, '^', marked.length ? spool_width(marked) : 1);
    spool_string(out, "\n");
}

void answer_underlined_source(struct printer *printer, const struct fueldbg_frame *frame)
{
    struct fueldbg_source source;
    if (!answer_find_source(printer, frame, &source))
        return;
    struct spool *out = printer->out;
    uint64_t context = printer->options->context, last = frame->line + context;
    size_t width = count_digits(last) + 4;
    for (struct line_reader it = {.rest = source.text}; it.number < last && next_line(&it);) {
        if (it.number + context < frame->line)
            continue;
        put_line_number(out, it.number, width);
        spool_string(out, it.line.length ? " | " : " |");
        spool_escaped(out, it.line, ESCAPE_VISIBLE);
        spool_string(out, "\n");
        if (it.number == frame->line) {
            spool_repeat(out, ' ', width);
            spool_string(out, " | ");
            put_underline(out, &source, it.line, frame->column);
        }
    }
}
