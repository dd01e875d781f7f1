// The table of metadata that follows a module. Entries count up from 0 and refer only backwards.
#include "common/literal.h"
#include "host/forc/listing/ir_parser.h"
#include "host/forc/listing/scan.h"

struct ir_metadata *ir_scan_metadata(const struct ir_parser *parser, const char **at)
{
    uint64_t number;
    if (!scan_literal(at, "!") || !scan_number(at, &number) || number >= parser->metadata->len)
        return NULL;
    return &g_array_index(parser->metadata, struct ir_metadata, number);
}

bool ir_cut_metadata(const struct ir_parser *parser, char *line,
                     const struct ir_metadata **found_ret)
{
    static const struct ir_metadata none;
    *found_ret = &none;
    char *end = line + strlen(line), *digits = end;
    while (digits > line && g_ascii_isdigit(digits[-1]))
        digits--;
    if (digits == end || digits - line < 3 || memcmp(digits - 3, ", !", 3) != 0)
        return true;
    const char *at = digits - 1;
    *found_ret = ir_scan_metadata(parser, &at);
    digits[-3] = '\0';
    return *found_ret;
}

static bool add_file(struct ir_parser *parser, struct ir_metadata *entry)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    const char *at = entry->quoted;
    if (!literal_read_string(&at, plain, NULL))
        return false;
    const char *copy = arena_copy(parser->arena, plain->str, plain->len);
    struct ir_file file = entry->is_text ? (struct ir_file){.text = copy, .size = plain->len}
                                         : (struct ir_file){.path = copy};
    entry->file = parser->files->len;
    g_array_append_val(parser->files, file);
    return true;
}

static bool read_span(struct ir_parser *parser, const char *at, enum ir_span_kind kind,
                      struct ir_metadata *entry)
{
    struct ir_metadata *file = ir_scan_metadata(parser, &at);
    uint64_t start, end;
    if (!file || !file->quoted || !scan_literal(&at, " ") || !scan_number(&at, &start) ||
        !scan_literal(&at, " ") || !scan_number(&at, &end) || start > end || end > UINT32_MAX)
        return false;
    if (file->file == IR_NONE && !add_file(parser, file))
        return false;
    struct ir_span span = {kind, file->file, (uint32_t)start, (uint32_t)end};
    entry->chain = (struct ir_chain){parser->links->len, 1};
    g_array_append_val(parser->links, parser->spans->len);
    g_array_append_val(parser->spans, span);
    return true;
}

static bool read_list(struct ir_parser *parser, const char *at, struct ir_metadata *entry)
{
    uint32_t links[IR_CHAIN_LIMIT], count = 0;
    do {
        const struct ir_metadata *item = ir_scan_metadata(parser, &at);
        parser->has_long_chain = count == IR_CHAIN_LIMIT;
        if (!item || item->chain.count > 1 || parser->has_long_chain)
            return false;
        if (item->chain.count)
            links[count++] = g_array_index(parser->links, uint32_t, item->chain.first);
        entry->marks_test |= item->marks_test;
    } while (scan_literal(&at, " "));
    entry->chain = (struct ir_chain){parser->links->len, count};
    g_array_append_vals(parser->links, links, count);
    return scan_literal(&at, ")");
}

static bool read_entry(struct ir_parser *parser, const char *at, struct ir_metadata *entry)
{
    if (scan_literal(&at, "("))
        return read_list(parser, at, entry);
    if (scan_literal(&at, "span "))
        return read_span(parser, at, IR_SPAN, entry);
    if (scan_literal(&at, "fn_call_path_span "))
        return read_span(parser, at, IR_SPAN_CALLEE, entry);
    if (scan_literal(&at, "fn_name_span "))
        return read_span(parser, at, IR_SPAN_FUNCTION, entry);
    // `inline "never"` is an attribute, but no span names it, so it never becomes a file.
    entry->is_text = scan_literal(&at, "inline ");
    if (scan_literal(&at, "\""))
        entry->quoted = arena_strdup(parser->scratch, at);
    entry->marks_test = scan_literal(&at, "decl_index ");
    return true;
}

bool ir_parse_metadata(struct ir_parser *parser, const char *line)
{
    uint64_t number;
    struct ir_metadata entry = {.file = IR_NONE};
    if (!scan_literal(&line, "!") || !scan_number(&line, &number) ||
        number != parser->metadata->len || !scan_literal(&line, " = ") ||
        !read_entry(parser, line, &entry))
        return false;
    g_array_append_val(parser->metadata, entry);
    return true;
}
