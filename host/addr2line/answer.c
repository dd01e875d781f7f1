#include "host/addr2line/answer.h"

static struct outer_function symbol_around(const struct printer *printer,
                                           struct fueldbg_frame frame)
{
    while (fueldbg_lookup_caller(printer->lookup, &frame) == FUELDBG_LOOKUP_OK)
        continue;
    struct fueldbg_function function;
    if (!frame.function.length || frame.inlined ||
        fueldbg_lookup_function(printer->lookup, &frame, &function) != FUELDBG_LOOKUP_OK)
        return (struct outer_function){.name.data = ""};
    return (struct outer_function){frame.function, function.low, function.high - function.low};
}

struct outer_function answer_symbol(const struct printer *printer,
                                    const struct address_query *query)
{
    struct choice choice;
    answer_first_frames(printer, query, &choice);
    return symbol_around(printer, choice.frames[0]);
}

#define OR " or "

// A function whose call does not tell which it is has several names, with OR between them.
static struct fueldbg_text take_name(struct fueldbg_text *names)
{
    const char *end = memmem(names->data, names->length, OR, strlen(OR));
    struct fueldbg_text name = {names->data, end ? (size_t)(end - names->data) : names->length};
    size_t taken = name.length + (end ? strlen(OR) : 0);
    *names = (struct fueldbg_text){names->data + taken, names->length - taken};
    return name;
}

static bool is_among(struct fueldbg_text name, const struct fueldbg_text *lists, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        for (struct fueldbg_text rest = lists[i]; rest.length;) {
            if (choice_same_text(take_name(&rest), name))
                return true;
        }
    }
    return false;
}

void answer_other_names(struct printer *printer, const struct choice *choice,
                        enum spool_escapes escapes)
{
    struct fueldbg_text lists[CHOICE_LIMIT];
    for (unsigned i = 0; i < choice->count; i++) {
        lists[i] = answer_origin(printer, &choice->frames[i]).name;
        for (struct fueldbg_text rest = lists[i]; i > 0 && rest.length;) {
            struct fueldbg_text name = take_name(&rest);
            if (!is_among(name, lists, i)) {
                spool_string(printer->out, OR);
                spool_name(printer->out, name, escapes);
            }
        }
    }
    if (choice->has_more && printer->options->names)
        spool_string(printer->out, OR "another");
}

struct frame_origin answer_origin(const struct printer *printer, const struct fueldbg_frame *frame)
{
    struct frame_origin origin = {.name.data = "", .file.data = ""};
    struct fueldbg_function function;
    if (!frame->function.length ||
        fueldbg_lookup_function(printer->lookup, frame, &function) != FUELDBG_LOOKUP_OK)
        return origin;
    if (printer->options->names)
        origin.name = frame->function;
    origin.file = function.file;
    origin.line = function.line;
    // LLVM takes the start from DW_AT_low_pc, which a copy in several pieces does not have.
    origin.has_address = function.contiguous;
    origin.address = function.low;
    if (answer_names_outermost(printer) ||
        (!frame->inlined && printer->options->names == NAMES_LINKAGE)) {
        struct outer_function symbol = symbol_around(printer, *frame);
        origin.name = symbol.name;
        origin.has_address = true;
        origin.address = symbol.address;
    }
    return origin;
}
