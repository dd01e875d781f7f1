// GNU addr2line's style, and llvm-symbolizer's own.
#include "host/addr2line/answer.h"

enum { GNU_ADDRESS_DIGITS = 16 };

static inline void put_known(struct output *out, struct fueldbg_text text)
{
    if (text.length)
        output_name(out, text, ESCAPE_VISIBLE);
    else
        output_string(out, "??");
}

static void put_header(struct printer *printer, const struct query *query)
{
    const struct addr2line_options *options = printer->options;
    if (!options->addresses)
        return;
    output_hex(printer->out, query->address, options->style == STYLE_GNU ? GNU_ADDRESS_DIGITS : 0);
    if (options->pretty)
        output_string(printer->out, ": ");
    else
        output_string(printer->out, "\n");
}

static inline void put_position(struct printer *printer, const struct fueldbg_frame *frame,
                                uint32_t gnu_discriminator)
{
    struct output *out = printer->out;
    put_known(out, answer_path(printer, frame->file));
    output_string(out, ":");
    if (frame->line || printer->options->columns)
        output_decimal(out, frame->line);
    else
        output_string(out, "?");
    if (printer->options->columns) {
        output_string(out, ":");
        output_decimal(out, frame->column);
    } else if (frame->line && gnu_discriminator) {
        output_string(out, " (discriminator ");
        output_decimal(out, gnu_discriminator);
        output_string(out, ")");
    }
    output_string(out, "\n");
}

static void put_path_field(struct printer *printer, const char *label, struct fueldbg_text path)
{
    output_string(printer->out, label);
    put_known(printer->out, answer_path(printer, path));
    output_string(printer->out, "\n");
}

static void put_number_field(struct output *out, const char *label, uint32_t value)
{
    output_string(out, label);
    output_decimal(out, value);
    output_string(out, "\n");
}

static void put_fields(struct printer *printer, const struct fueldbg_frame *frame,
                       const struct frame_origin *origin)
{
    struct output *out = printer->out;
    put_path_field(printer, "  Filename: ", frame->file);
    if (origin->line) {
        put_path_field(printer, "  Function start filename: ", origin->file);
        put_number_field(out, "  Function start line: ", origin->line);
    }
    if (origin->has_address && printer->options->style != STYLE_GNU) {
        output_string(out, "  Function start address: ");
        output_hex(out, origin->address, 0);
        output_string(out, "\n");
    }
    put_number_field(out, "  Line: ", frame->line);
    put_number_field(out, "  Column: ", frame->column);
    if (frame->discriminator)
        put_number_field(out, "  Discriminator: ", frame->discriminator);
}

static inline void put_frame(struct printer *printer, const struct fueldbg_frame *frame,
                             bool is_caller, uint32_t gnu_discriminator)
{
    const struct addr2line_options *options = printer->options;
    struct frame_origin origin = {.name = answer_name(printer, frame)};
    if (options->verbose || answer_names_outermost(printer))
        origin = answer_origin(printer, frame);
    if (is_caller && options->pretty && (options->names || options->style == STYLE_GNU))
        output_string(printer->out, " (inlined by) ");
    if (options->names) {
        put_known(printer->out, origin.name);
        if (options->pretty)
            output_string(printer->out, " at ");
        else
            output_string(printer->out, "\n");
    }
    if (options->verbose)
        put_fields(printer, frame, &origin);
    else
        put_position(printer, frame, gnu_discriminator);
    if (options->source_lines && !options->verbose)
        answer_source_lines(printer, frame, ESCAPE_VISIBLE);
    if (options->underlines)
        answer_underlined_source(printer, frame);
}

static bool put_frames(struct printer *printer, const struct query *query)
{
    const struct addr2line_options *options = printer->options;
    struct fueldbg_frame frame;
    enum fueldbg_lookup_status status = answer_first_frame(printer, query, &frame);
    if (status == FUELDBG_LOOKUP_DAMAGED)
        return false;
    if (status == FUELDBG_LOOKUP_NOT_FOUND && options->style == STYLE_GNU) {
        output_string(printer->out, !options->names   ? "??:0\n"
                                    : options->pretty ? "?? ??:0\n"
                                                      : "??\n??:0\n");
        return true;
    }
    // GNU addr2line repeats the innermost frame's discriminator on its callers.
    uint32_t gnu_discriminator = frame.discriminator;
    for (bool is_caller = false;; is_caller = true) {
        put_frame(printer, &frame, is_caller, gnu_discriminator);
        if (!options->inlines || !frame.inlined)
            return true;
        if (fueldbg_lookup_caller(printer->lookup, &frame) != FUELDBG_LOOKUP_OK)
            return false;
    }
}

static void put_symbol(struct printer *printer, const struct query *query)
{
    struct symbol symbol = answer_symbol(printer, query);
    put_known(printer->out, symbol.name);
    output_string(printer->out, "\n");
    output_decimal(printer->out, symbol.address);
    output_string(printer->out, " ");
    output_decimal(printer->out, symbol.size);
    output_string(printer->out, "\n");
}

bool answer_as_text(struct printer *printer, const struct query *query)
{
    put_header(printer, query);
    if (query->kind == QUERY_CODE && !put_frames(printer, query))
        return false;
    if (query->kind == QUERY_DATA)
        put_symbol(printer, query);
    if (query->kind == QUERY_FRAME)
        output_string(printer->out, "??\n");
    if (printer->options->style == STYLE_LLVM)
        output_string(printer->out, "\n");
    return true;
}
