// Printing the answer to one query, in each style.
#pragma once

#include "host/addr2line/addr2line.h"
#include "host/addr2line/choice.h"
#include "host/addr2line/spool.h"

// LLVM's prefixes. DATA asks for the symbol at an address, and FRAME for stack variables.
enum query_kind { QUERY_CODE, QUERY_DATA, QUERY_FRAME };

struct address_query {
    enum query_kind kind;
    uint64_t address; // as it was asked, and is printed
    struct fueldbg_text object;
};

struct printer {
    const struct addr2line_options *options;
    const struct fueldbg_lookup *lookup; // NULL if the object could not be opened
    struct spool *out;
    unsigned depth;  // of JSON's objects and arrays
    bool has_member; // whether the innermost of those has one already
};

// These return false if the object turns out to be damaged.
bool answer_as_text(struct printer *printer, const struct address_query *query);
bool answer_as_json(struct printer *printer, const struct address_query *query);

void answer_json_error(struct printer *printer, const struct address_query *query, bool has_address,
                       const char *message, struct fueldbg_text detail);

// Around the answers to a command line.
void answer_json_begin_array(struct printer *printer);
void answer_json_end_array(struct printer *printer);

bool answer_find_source(const struct printer *printer, const struct fueldbg_frame *frame,
                        struct fueldbg_source *source_ret);

// Lines of the frame's source: as LLVM shows them, and with the expression underlined.
void answer_source_lines(struct printer *printer, const struct fueldbg_frame *frame,
                         enum spool_escapes escapes);
void answer_underlined_source(struct printer *printer, const struct fueldbg_frame *frame);

// The function that holds an address and was not inlined. All zeros if there is none.
struct outer_function {
    struct fueldbg_text name;
    uint64_t address, size;
};

struct outer_function answer_symbol(const struct printer *printer,
                                    const struct address_query *query);

// What LLVM says of a frame's function. All zeros if there is none.
struct frame_origin {
    struct fueldbg_text name, file;
    uint32_t line;
    bool has_address;
    uint64_t address;
};

struct frame_origin answer_origin(const struct printer *printer, const struct fueldbg_frame *frame);

// The innermost frames. Where there is none, the choice has one that is empty.
static inline enum fueldbg_lookup_status answer_first_frames(const struct printer *printer,
                                                             const struct address_query *query,
                                                             struct choice *choice_ret)
{
    uint64_t address = query->address - printer->options->adjustment;
    enum fueldbg_lookup_status status =
        printer->lookup ? fueldbg_lookup_address(printer->lookup, address, choice_ret->frames)
                        : FUELDBG_LOOKUP_NOT_FOUND;
    choice_ret->count = 1;
    choice_ret->has_more = false;
    if (status == FUELDBG_LOOKUP_OK)
        choice_find(printer->lookup, address, choice_ret);
    else
        choice_ret->frames[0] =
            (struct fueldbg_frame){.function.data = "", .linkage_name.data = "", .file.data = ""};
    return status;
}

// What follows the name of the first frame: " or NAME" for each other one.
void answer_other_names(struct printer *printer, const struct choice *choice,
                        enum spool_escapes escapes);

static inline struct fueldbg_text answer_path(const struct printer *printer,
                                              struct fueldbg_text path)
{
    size_t start = printer->options->basenames ? path.length : 0;
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    return start ? (struct fueldbg_text){path.data + start, path.length - start} : path;
}

// Without inlines, LLVM names the function that the code was compiled into, at the innermost line.
static inline bool answer_names_outermost(const struct printer *printer)
{
    const struct addr2line_options *options = printer->options;
    return options->style != STYLE_GNU && !options->inlines && options->names == NAMES_LINKAGE;
}
