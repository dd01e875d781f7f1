#include "host/addr2line/answer.h"

static struct symbol symbol_around(const struct printer *printer, struct fueldbg_frame frame)
{
    while (fueldbg_lookup_caller(printer->lookup, &frame) == FUELDBG_LOOKUP_OK)
        continue;
    struct fueldbg_function function;
    if (!frame.function.length || frame.inlined ||
        fueldbg_lookup_function(printer->lookup, &frame, &function) != FUELDBG_LOOKUP_OK)
        return (struct symbol){.name.data = ""};
    return (struct symbol){frame.linkage_name.length ? frame.linkage_name : frame.function,
                           function.low, function.high - function.low};
}

struct symbol answer_symbol(const struct printer *printer, const struct query *query)
{
    struct fueldbg_frame frame;
    answer_first_frame(printer, query, &frame);
    return symbol_around(printer, frame);
}

struct frame_origin answer_origin(const struct printer *printer, const struct fueldbg_frame *frame)
{
    struct frame_origin origin = {.name.data = "", .file.data = ""};
    struct fueldbg_function function;
    if (!frame->function.length ||
        fueldbg_lookup_function(printer->lookup, frame, &function) != FUELDBG_LOOKUP_OK)
        return origin;
    if (printer->options->names)
        origin.name = answer_name(printer, frame);
    origin.file = function.file;
    origin.line = function.line;
    // LLVM takes the start from DW_AT_low_pc, which a copy in several pieces does not have.
    origin.has_address = function.contiguous;
    origin.address = function.low;
    if (answer_names_outermost(printer) ||
        (!frame->inlined && printer->options->names == NAMES_LINKAGE)) {
        struct symbol symbol = symbol_around(printer, *frame);
        origin.name = symbol.name;
        origin.has_address = true;
        origin.address = symbol.address;
    }
    return origin;
}
