// GNU addr2line's style, and llvm-symbolizer's own.
#include "host/addr2line/answer.h"

enum { GNU_ADDRESS_DIGITS = 16 };

static inline void put_known(struct spool *out, struct fueldbg_text text)
{
    if (text.length)
        spool_name(out, text, ESCAPE_VISIBLE);
    else
        spool_string(out, "??");
}

static void put_header(struct printer *printer, const struct address_query *query)
{
    const struct addr2line_options *options = printer->options;
    if (!options->addresses)
        return;
    spool_hex(printer->out, query->address, options->style == STYLE_GNU ? GNU_ADDRESS_DIGITS : 0);
    if (options->pretty)
        spool_string(printer->out, ": ");
    else
        spool_string(printer->out, "\n");
}

static inline void put_position(struct printer *printer, const struct fueldbg_frame *frame,
                                uint32_t gnu_discriminator)
{
    struct spool *out = printer->out;
    put_known(out, answer_path(printer, frame->file));
    spool_string(out, ":");
    if (frame->line || printer->options->columns)
        spool_decimal(out, frame->line);
    else
        spool_string(out, "?");
    if (printer->options->columns) {
        spool_string(out, ":");
        spool_decimal(out, frame->column);
    } else if (frame->line && gnu_discriminator) {
        spool_string(out, " (discriminator ");
        spool_decimal(out, gnu_discriminator);
        spool_string(out, ")");
    }
}

static bool is_same_line(const struct fueldbg_frame *a, const struct fueldbg_frame *b)
{
    struct fueldbg_frame moved = *b;
    moved.column = a->column;
    return choice_same_place(a, &moved);
}

static inline void put_positions(struct printer *printer, const struct choice *choice,
                                 uint32_t gnu_discriminator)
{
    put_position(printer, choice->frames, gnu_discriminator);
    for (unsigned i = 1; i < choice->count; i++) {
        if (choice_is_new(choice, i,
                          printer->options->columns ? choice_same_place : is_same_line)) {
            spool_string(printer->out, " (or ");
            put_position(printer, &choice->frames[i], 0);
            spool_string(printer->out, ")");
        }
    }
    spool_string(printer->out, "\n");
}

static void put_path_field(struct printer *printer, const char *label, struct fueldbg_text path)
{
    spool_string(printer->out, label);
    put_known(printer->out, answer_path(printer, path));
    spool_string(printer->out, "\n");
}

static void put_number_field(struct spool *out, const char *label, uint32_t value)
{
    spool_string(out, label);
    spool_decimal(out, value);
    spool_string(out, "\n");
}

static void put_fields(struct printer *printer, const struct fueldbg_frame *frame,
                       const struct frame_origin *origin)
{
    struct spool *out = printer->out;
    put_path_field(printer, "  Filename: ", frame->file);
    if (origin->line) {
        put_path_field(printer, "  Function start filename: ", origin->file);
        put_number_field(out, "  Function start line: ", origin->line);
    }
    if (origin->has_address && printer->options->style != STYLE_GNU) {
        spool_string(out, "  Function start address: ");
        spool_hex(out, origin->address, 0);
        spool_string(out, "\n");
    }
    put_number_field(out, "  Line: ", frame->line);
    put_number_field(out, "  Column: ", frame->column);
    if (frame->discriminator)
        put_number_field(out, "  Discriminator: ", frame->discriminator);
}

static inline void put_frame(struct printer *printer, const struct choice *choice, bool is_caller,
                             uint32_t gnu_discriminator)
{
    const struct addr2line_options *options = printer->options;
    const struct fueldbg_frame *frame = choice->frames;
    struct frame_origin origin = {.name = frame->function};
    if (options->verbose || answer_names_outermost(printer))
        origin = answer_origin(printer, frame);
    if (is_caller && options->pretty && (options->names || options->style == STYLE_GNU))
        spool_string(printer->out, " (inlined by) ");
    if (options->names) {
        put_known(printer->out, origin.name);
        if (choice->count > 1)
            answer_other_names(printer, choice, ESCAPE_VISIBLE);
        if (options->pretty)
            spool_string(printer->out, " at ");
        else
            spool_string(printer->out, "\n");
    }
    if (options->verbose)
        put_fields(printer, frame, &origin);
    else
        put_positions(printer, choice, gnu_discriminator);
    if (options->source_lines && !options->verbose)
        answer_source_lines(printer, frame, ESCAPE_VISIBLE);
    if (options->underlines)
        answer_underlined_source(printer, frame);
}

static bool put_frames(struct printer *printer, const struct address_query *query)
{
    const struct addr2line_options *options = printer->options;
    struct choice choice;
    enum fueldbg_lookup_status status = answer_first_frames(printer, query, &choice);
    if (status == FUELDBG_LOOKUP_DAMAGED)
        return false;
    if (status == FUELDBG_LOOKUP_NOT_FOUND && options->style == STYLE_GNU) {
        if (options->names)
            spool_string(printer->out, options->pretty ? "?? " : "??\n");
        spool_string(printer->out, "??:0\n");
        return true;
    }
    // GNU addr2line repeats the innermost frame's discriminator on its callers.
    uint32_t gnu_discriminator = choice.frames->discriminator;
    for (bool is_caller = false;; is_caller = true) {
        put_frame(printer, &choice, is_caller, gnu_discriminator);
        if (!options->inlines || !choice.frames->inlined)
            return true;
        if (!choice_go_out(printer->lookup, &choice))
            return false;
    }
}

static void put_symbol(struct printer *printer, const struct address_query *query)
{
    struct outer_function symbol = answer_symbol(printer, query);
    put_known(printer->out, symbol.name);
    spool_string(printer->out, "\n");
    spool_decimal(printer->out, symbol.address);
    spool_string(printer->out, " ");
    spool_decimal(printer->out, symbol.size);
    spool_string(printer->out, "\n");
}

bool answer_as_text(struct printer *printer, const struct address_query *query)
{
    put_header(printer, query);
    if (query->kind == QUERY_CODE && !put_frames(printer, query))
        return false;
    if (query->kind == QUERY_DATA)
        put_symbol(printer, query);
    if (query->kind == QUERY_FRAME)
        spool_string(printer->out, "??\n");
    if (printer->options->style == STYLE_LLVM)
        spool_string(printer->out, "\n");
    return true;
}
