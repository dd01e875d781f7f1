// llvm-symbolizer's JSON style, byte for byte: keys in order, and two blanks a level with -p.
#include "host/addr2line/answer.h"

static void put_line_break(struct printer *printer)
{
    spool_string(printer->out, "\n");
    spool_repeat(printer->out, ' ', 2 * (size_t)printer->depth);
}

// `key` is NULL for an element of an array, or for the whole.
static inline void begin_member(struct printer *printer, const char *key)
{
    bool pretty = printer->options->pretty;
    if (printer->depth && printer->has_member)
        spool_string(printer->out, ",");
    if (printer->depth && pretty)
        put_line_break(printer);
    printer->has_member = true;
    if (!key)
        return;
    spool_string(printer->out, "\"");
    spool_string(printer->out, key);
    spool_string(printer->out, "\":");
    if (pretty)
        spool_string(printer->out, " ");
}

static inline void begin(struct printer *printer, const char *key, char bracket)
{
    begin_member(printer, key);
    spool_put(printer->out, &bracket, 1);
    printer->depth++;
    printer->has_member = false;
}

static void end(struct printer *printer, char bracket)
{
    printer->depth--;
    if (printer->has_member && printer->options->pretty)
        put_line_break(printer);
    spool_put(printer->out, &bracket, 1);
    printer->has_member = true;
    if (printer->depth == 0)
        spool_string(printer->out, "\n");
}

static inline void begin_string(struct printer *printer, const char *key)
{
    begin_member(printer, key);
    spool_string(printer->out, "\"");
}

static inline void end_string(struct printer *printer)
{
    spool_string(printer->out, "\"");
}

static inline void put_name(struct printer *printer, const char *key, struct fueldbg_text name)
{
    begin_string(printer, key);
    spool_name(printer->out, name, ESCAPE_JSON);
    end_string(printer);
}

static inline void put_number(struct printer *printer, const char *key, uint32_t value)
{
    begin_member(printer, key);
    spool_decimal(printer->out, value);
}

static inline void put_address(struct printer *printer, const char *key, bool known, uint64_t value)
{
    begin_string(printer, key);
    if (known)
        spool_hex(printer->out, value, 0);
    end_string(printer);
}

static void put_object(struct printer *printer, const struct address_query *query)
{
    begin_string(printer, "ModuleName");
    spool_escaped(printer->out, query->object, ESCAPE_JSON);
    end_string(printer);
}

static void put_frame(struct printer *printer, const struct choice *choice)
{
    const struct fueldbg_frame *frame = choice->frames;
    struct frame_origin origin = answer_origin(printer, frame);
    struct fueldbg_source source;
    begin(printer, NULL, '{');
    put_number(printer, "Column", frame->column);
    put_number(printer, "Discriminator", frame->discriminator);
    put_name(printer, "FileName", answer_path(printer, frame->file));
    begin_string(printer, "FunctionName");
    spool_name(printer->out, origin.name, ESCAPE_JSON);
    if (choice->count > 1)
        answer_other_names(printer, choice, ESCAPE_JSON);
    end_string(printer);
    put_number(printer, "Line", frame->line);
    if (printer->options->source_lines && answer_find_source(printer, frame, &source)) {
        begin_string(printer, "Source");
        answer_source_lines(printer, frame, ESCAPE_JSON);
        end_string(printer);
    }
    put_address(printer, "StartAddress", origin.has_address, origin.address);
    put_name(printer, "StartFileName", answer_path(printer, origin.file));
    put_number(printer, "StartLine", origin.line);
    end(printer, '}');
}

static bool put_frames(struct printer *printer, struct choice *choice)
{
    begin(printer, "Symbol", '[');
    put_frame(printer, choice);
    while (printer->options->inlines && choice->frames->inlined) {
        if (!choice_go_out(printer->lookup, choice))
            return false;
        put_frame(printer, choice);
    }
    end(printer, ']');
    return true;
}

// Each stack on its own, where there are several. LLVM has no such key.
static bool put_candidates(struct printer *printer, const struct choice *choice)
{
    begin(printer, "Candidates", '[');
    for (unsigned i = 0; i < choice->count; i++) {
        begin(printer, NULL, '{');
        if (!put_frames(printer, &(struct choice){.count = 1, .frames = {choice->frames[i]}}))
            return false;
        end(printer, '}');
    }
    end(printer, ']');
    return true;
}

static bool put_code(struct printer *printer, const struct address_query *query)
{
    struct choice choice;
    if (answer_first_frames(printer, query, &choice) == FUELDBG_LOOKUP_DAMAGED ||
        (choice.count > 1 && !put_candidates(printer, &choice)))
        return false;
    put_object(printer, query);
    return put_frames(printer, &choice);
}

static void put_symbol(struct printer *printer, const struct address_query *query)
{
    struct outer_function symbol = answer_symbol(printer, query);
    begin(printer, "Data", '{');
    put_name(printer, "Name", symbol.name);
    put_address(printer, "Size", true, symbol.size);
    put_address(printer, "Start", true, symbol.address);
    end(printer, '}');
}

bool answer_as_json(struct printer *printer, const struct address_query *query)
{
    begin(printer, NULL, '{');
    put_address(printer, "Address", true, query->address);
    if (query->kind == QUERY_DATA)
        put_symbol(printer, query);
    if (query->kind == QUERY_FRAME) {
        begin(printer, "Frame", '[');
        end(printer, ']');
    }
    if (query->kind != QUERY_CODE)
        put_object(printer, query);
    else if (!put_code(printer, query))
        return false;
    end(printer, '}');
    return true;
}

void answer_json_error(struct printer *printer, const struct address_query *query, bool has_address,
                       const char *message, struct fueldbg_text detail)
{
    begin(printer, NULL, '{');
    if (has_address)
        put_address(printer, "Address", true, query->address);
    begin(printer, "Error", '{');
    begin_string(printer, "Message");
    spool_escaped(printer->out, (struct fueldbg_text){message, strlen(message)}, ESCAPE_JSON);
    spool_escaped(printer->out, detail, ESCAPE_JSON);
    end_string(printer);
    end(printer, '}');
    put_object(printer, query);
    end(printer, '}');
}

void answer_json_begin_array(struct printer *printer)
{
    begin(printer, NULL, '[');
}

void answer_json_end_array(struct printer *printer)
{
    end(printer, ']');
}
