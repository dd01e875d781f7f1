// The structure of a module: its functions, their locals and their blocks.
#include "host/forc/listing/ir_parser.h"
#include "host/forc/listing/listing.h"
#include "host/forc/listing/scan.h"

struct module_reader {
    struct ir_parser parser;
    struct ir_module *module;
    enum { BEFORE_MODULE, IN_MODULE, IN_FUNCTION, IN_ASM, AFTER_MODULE } state;
    struct ir_function function; // the one being read
    GArray *parameter_chains;
    uint64_t frame_size;
    GString *line; // the last one outside a function
};

static guint hash_name(const void *key)
{
    return scan_hash(key, scan_name_length(key));
}

static gboolean is_same_name(const void *left, const void *right)
{
    size_t length = scan_name_length(left);
    return length == scan_name_length(right) && memcmp(left, right, length) == 0;
}

static const char *copy_name(const struct module_reader *reader, const char **at)
{
    const char *name = scan_name(at);
    return name ? arena_copy(reader->parser.arena, name, (size_t)(*at - name)) : NULL;
}

static void define_name(GHashTable *table, const char *name, uint32_t index)
{
    g_hash_table_insert(table, (void *)name, GUINT_TO_POINTER(index + 1));
}

// Reads `mut name !4: type`.
static bool read_parameter(struct module_reader *reader, const char **at,
                           struct ir_instruction *argument_ret)
{
    *argument_ret = (struct ir_instruction){
        .op = IR_ARGUMENT, .mnemonic = "", .target = IR_NONE, .else_target = IR_NONE};
    argument_ret->is_mutable = scan_literal(at, "mut ");
    argument_ret->text = copy_name(reader, at);
    if (scan_literal(at, " ")) {
        const struct ir_metadata *metadata = ir_scan_metadata(&reader->parser, at);
        if (!metadata)
            return false;
        argument_ret->chain = metadata->chain;
    }
    if (!argument_ret->text || !scan_literal(at, ": "))
        return false;
    argument_ret->type = ir_type_parse(reader->parser.types, at);
    return argument_ret->type && (scan_literal(at, ", ") || **at == ')');
}

// Reads `pub entry fn main_0(mut amount !4: u64) -> u64, !7 {`.
static bool begin_function(struct module_reader *reader, char *line)
{
    struct ir_parser *parser = &reader->parser;
    const struct ir_metadata *metadata;
    line[strlen(line) - strlen(" {")] = '\0';
    if (!ir_cut_metadata(parser, line, &metadata))
        return false;
    struct ir_function *function = &reader->function;
    *function = (struct ir_function){.chain = metadata->chain,
                                     .first_local = parser->locals->len,
                                     .first_block = parser->blocks->len,
                                     .first = parser->instructions->len,
                                     .is_test = metadata->marks_test};
    const char *at = line;
    while (!scan_literal(&at, "fn ")) {
        function->is_entry |= g_str_has_prefix(at, "entry ");
        if (!scan_name(&at) || !scan_literal(&at, " "))
            return false;
    }
    function->name = copy_name(reader, &at);
    at += strcspn(at, "("); // passes over a method's selector
    if (!function->name || !scan_literal(&at, "("))
        return false;
    g_array_set_size(reader->parameter_chains, 0);
    while (!scan_literal(&at, ") -> ")) {
        struct ir_instruction parameter;
        if (!read_parameter(reader, &at, &parameter))
            return false;
        g_array_append_val(reader->parameter_chains, parameter.chain);
    }
    function->return_type = ir_type_parse(parser->types, &at);
    reader->frame_size = 0;
    reader->state = IN_FUNCTION;
    return function->return_type;
}

// Reads `mut u64 count = const u64 0`.
static bool read_local(struct module_reader *reader, const char *at)
{
    struct ir_local local = {.is_mutable = scan_literal(&at, "mut ")};
    local.type = ir_type_parse(reader->parser.types, &at);
    if (!local.type || !scan_literal(&at, " "))
        return false;
    local.name = copy_name(reader, &at);
    if (!local.name)
        return false;
    local.initializer =
        scan_literal(&at, " = const ") ? arena_strdup(reader->parser.arena, at) : NULL;
    local.has_slot = local.is_mutable || !local.initializer;
    local.offset = reader->frame_size;
    if (local.has_slot)
        reader->frame_size += ir_word_aligned(local.type->size);
    define_name(reader->parser.local_names, local.name, reader->parser.locals->len);
    g_array_append_val(reader->parser.locals, local);
    return true;
}

// Reads `block2(mut v5v1: u64):`.
static bool begin_block(struct module_reader *reader, const char *at)
{
    struct ir_parser *parser = &reader->parser;
    uint32_t index = parser->blocks->len;
    struct ir_block block = {.label = copy_name(reader, &at),
                             .function = parser->functions->len,
                             .first = parser->instructions->len,
                             .end = parser->instructions->len};
    if (!block.label || !scan_literal(&at, "("))
        return false;
    define_name(parser->labels, block.label, index);
    g_array_append_val(parser->blocks, block);
    uint32_t count = 0;
    for (; !scan_literal(&at, "):"); count++) {
        struct ir_instruction argument;
        if (!read_parameter(reader, &at, &argument))
            return false;
        if (index == reader->function.first_block && count < reader->parameter_chains->len)
            argument.chain = g_array_index(reader->parameter_chains, struct ir_chain, count);
        ir_add_instruction(parser, &argument, argument.text);
    }
    g_array_index(parser->blocks, struct ir_block, index).argument_count = count;
    return true;
}

static bool resolve(struct ir_parser *parser, GArray *references, GHashTable *targets)
{
    for (uint32_t i = 0; i < references->len; i++) {
        const struct ir_reference *use = &g_array_index(references, struct ir_reference, i);
        if (use->kind == IR_REFERS_OPERAND) {
            g_array_index(parser->operands, uint32_t, use->index) =
                ir_find_name(parser->values, use->name);
            continue;
        }
        struct ir_instruction *user =
            &g_array_index(parser->instructions, struct ir_instruction, use->index);
        uint32_t *target = use->kind == IR_REFERS_TARGET ? &user->target : &user->else_target;
        *target = ir_find_name(targets, use->name);
        if (*target == IR_NONE)
            return false;
    }
    g_array_set_size(references, 0);
    return true;
}

static bool end_function(struct module_reader *reader)
{
    struct ir_parser *parser = &reader->parser;
    struct ir_function *function = &reader->function;
    function->local_count = parser->locals->len - function->first_local;
    function->block_count = parser->blocks->len - function->first_block;
    function->end = parser->instructions->len;
    for (uint32_t i = function->first_block; i < parser->blocks->len; i++) {
        const struct ir_block *block = &g_array_index(parser->blocks, struct ir_block, i);
        if (block->first == block->end)
            return false;
    }
    if (function->block_count == 0 || !resolve(parser, parser->references, parser->labels))
        return false;
    g_hash_table_remove_all(parser->values);
    g_hash_table_remove_all(parser->labels);
    g_hash_table_remove_all(parser->local_names);
    g_string_chunk_clear(parser->lines);
    define_name(parser->function_names, function->name, parser->functions->len);
    g_array_append_vals(parser->functions, function, 1);
    reader->state = IN_MODULE;
    return true;
}

static struct ir_instruction *last_instruction(const struct ir_parser *parser)
{
    return &g_array_index(parser->instructions, struct ir_instruction,
                          parser->instructions->len - 1);
}

static bool read_function_line(struct module_reader *reader, char *line)
{
    if (*line == '}')
        return end_function(reader);
    if (g_str_has_prefix(line, "local "))
        return read_local(reader, line + strlen("local "));
    if (g_str_has_suffix(line, "):"))
        return begin_block(reader, line);
    if (reader->parser.blocks->len == reader->function.first_block ||
        !ir_parse_instruction(&reader->parser, line))
        return false;
    if (last_instruction(&reader->parser)->op == IR_ASM)
        reader->state = IN_ASM;
    return true;
}

static bool read_asm_line(struct module_reader *reader, char *line)
{
    if (*line == '}') {
        reader->state = IN_FUNCTION;
        return true;
    }
    const struct ir_metadata *metadata;
    if (!ir_cut_metadata(&reader->parser, line, &metadata))
        return false;
    struct ir_asm_line asm_line = {arena_strdup(reader->parser.arena, line), metadata->chain};
    g_array_append_val(reader->parser.asm_lines, asm_line);
    last_instruction(&reader->parser)->number++;
    return true;
}

static bool read_module_line(struct module_reader *reader, char *line)
{
    if (g_str_has_suffix(line, " {"))
        return begin_function(reader, line);
    if (*line != '}') {
        g_ptr_array_add(reader->module->declarations, arena_strdup(reader->parser.arena, line));
        return true;
    }
    reader->state = AFTER_MODULE;
    return resolve(&reader->parser, reader->parser.calls, reader->parser.function_names);
}

static bool read_line(struct module_reader *reader, char *line)
{
    line += strspn(line, " ");
    if (!*line)
        return true;
    switch (reader->state) {
    case BEFORE_MODULE:
        reader->state = IN_MODULE;
        reader->module->kind = copy_name(reader, &(const char *){line});
        return reader->module->kind && g_str_has_suffix(line, " {");
    case IN_MODULE:
        return read_module_line(reader, line);
    case IN_FUNCTION:
        return read_function_line(reader, line);
    case IN_ASM:
        return read_asm_line(reader, line);
    default:
        return true;
    }
}

// The parser's tables refer to the lines of a function until it ends.
static char *copy_line(struct module_reader *reader, const struct listing_section *line)
{
    if (reader->state == IN_FUNCTION || reader->state == IN_ASM)
        return g_string_chunk_insert_len(reader->parser.lines, line->text, (gssize)line->size);
    return g_string_append_len(g_string_truncate(reader->line, 0), line->text, (gssize)line->size)
        ->str;
}

// Reads either the lines of the metadata or all the others, each from a copy that ends in a NUL.
static bool read_lines(struct module_reader *reader, struct listing_section rest, bool of_metadata,
                       GError **error)
{
    enum { LONGEST_QUOTE = 100 };
    for (struct listing_section line; listing_take_line(&rest, &line);) {
        if (line.size == 0 || (*line.text == '!') != of_metadata)
            continue;
        char *copy = copy_line(reader, &line);
        if (of_metadata ? ir_parse_metadata(&reader->parser, copy) : read_line(reader, copy))
            continue;
        if (reader->parser.has_long_chain)
            return error_fail(error, "line %u: a chain has more than %d spans", line.first_line,
                              IR_CHAIN_LIMIT);
        size_t indent = strspn(copy, " ");
        return error_fail(error, "line %u is not understood: %.*s", line.first_line,
                          (int)MIN(line.size - indent, LONGEST_QUOTE), line.text + indent);
    }
    return true;
}

static struct ir_parser new_parser(struct arena *arena, struct arena *scratch,
                                   enum type_style style)
{
    enum { LINES_BLOCK_SIZE = 1 << 16 };
    return (struct ir_parser){
        .arena = arena,
        .types = ir_types_create(arena, style),
        .spans = arena_array(arena, sizeof(struct ir_span)),
        .files = arena_array(arena, sizeof(struct ir_file)),
        .links = arena_array(arena, sizeof(uint32_t)),
        .functions = arena_array(arena, sizeof(struct ir_function)),
        .blocks = arena_array(arena, sizeof(struct ir_block)),
        .locals = arena_array(arena, sizeof(struct ir_local)),
        .instructions = arena_array(arena, sizeof(struct ir_instruction)),
        .asm_lines = arena_array(arena, sizeof(struct ir_asm_line)),
        .operands = arena_array(arena, sizeof(uint32_t)),
        .scratch = scratch,
        .lines = arena_adopt(scratch, g_string_chunk_new(LINES_BLOCK_SIZE),
                             (GDestroyNotify)g_string_chunk_free),
        .metadata = arena_array(scratch, sizeof(struct ir_metadata)),
        .values = arena_table(scratch, hash_name, is_same_name),
        .labels = arena_table(scratch, hash_name, is_same_name),
        .local_names = arena_table(scratch, hash_name, is_same_name),
        .function_names = arena_table(scratch, hash_name, is_same_name),
        .references = arena_array(scratch, sizeof(struct ir_reference)),
        .calls = arena_array(scratch, sizeof(struct ir_reference)),
    };
}

static void publish(const struct ir_parser *parser, struct ir_module *module)
{
    module->functions = (void *)parser->functions->data;
    module->blocks = (void *)parser->blocks->data;
    module->locals = (void *)parser->locals->data;
    module->instructions = (void *)parser->instructions->data;
    module->asm_lines = (void *)parser->asm_lines->data;
    module->spans = (void *)parser->spans->data;
    module->files = (void *)parser->files->data;
    module->operands = (void *)parser->operands->data;
    module->links = (void *)parser->links->data;
    module->function_count = parser->functions->len;
    module->block_count = parser->blocks->len;
    module->local_count = parser->locals->len;
    module->instruction_count = parser->instructions->len;
    module->span_count = parser->spans->len;
    module->link_count = parser->links->len;
    module->file_count = parser->files->len;
    module->types = parser->types;
}

struct ir_module *ir_module_parse(struct arena *arena, enum type_style style, const char *text,
                                  size_t size, uint32_t first_line, GError **error)
{
    struct ir_module *module = ARENA_NEW(arena, struct ir_module, 1);
    module->declarations = arena_pointer_array(arena);
    g_autoptr(arena) scratch = arena_create();
    g_autoptr(GString) line = g_string_new(NULL);
    struct module_reader reader = {.parser = new_parser(arena, scratch, style),
                                   .module = module,
                                   .parameter_chains =
                                       arena_array(scratch, sizeof(struct ir_chain)),
                                   .line = line};
    struct listing_section section = {text, size, first_line};
    if (!read_lines(&reader, section, true, error) || !read_lines(&reader, section, false, error))
        return NULL;
    if (reader.state != AFTER_MODULE)
        return error_null(error, "the IR that starts on line %u has no end", first_line);
    publish(&reader.parser, module);
    ir_infer(module);
    ir_find_written_parameters(module);
    return module;
}
