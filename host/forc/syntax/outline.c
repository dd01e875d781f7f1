#include "host/forc/syntax/outline.h"

#include "common/search.h"
#include "host/forc/syntax/notes.h"

struct outliner {
    struct arena *arena;
    const struct sway_tokens *tokens;
    struct notes notes;
    GArray *functions, *names;
};

// The tokens [first, end) on one line, spaced as a formatter would.
static GString *spell(const struct sway_tokens *tokens, uint32_t first, uint32_t end)
{
    enum { LONGEST = 256 };
    GString *text = g_string_new(NULL);
    for (uint32_t index = first; index < end && text->len < LONGEST; index++) {
        const struct sway_token *token = &tokens->at[index];
        bool is_separated = sway_token_is(tokens, index - 1, ",") ||
                            sway_token_is(tokens, index - 1, ";") ||
                            sway_token_is(tokens, index - 1, "mut");
        if (is_separated && token->kind != SWAY_CLOSE)
            g_string_append_c(text, ' ');
        g_string_append_len(text, tokens->text + token->start,
                            MIN(token->end - token->start, LONGEST));
    }
    g_string_replace(text, "<>", "", 0); // as generated code has it
    return text;
}

// What the methods of an impl or a trait are named after.
static const char *owner_name(const struct outliner *outliner, const struct item *owner)
{
    g_autoptr(GString) text = spell(outliner->tokens, owner->token, owner->end);
    return text->len && !g_str_equal(text->str, "Contract")
               ? g_string_chunk_insert_const(outliner->notes.names, text->str)
               : NULL;
}

// Leaves the array empty.
static void *move_to_arena(struct arena *arena, GArray *array, uint32_t *count_ret)
{
    void *copy =
        arena_copy(arena, array->data, (size_t)array->len * g_array_get_element_size(array));
    *count_ret = array->len;
    g_array_set_size(array, 0);
    return copy;
}

static struct sway_function read_function(struct outliner *outliner, struct item *item,
                                          const char *name, const char *owner)
{
    const struct sway_token *tokens = outliner->tokens->at;
    struct notes *notes = &outliner->notes;
    struct arena *arena = outliner->arena;
    g_autofree char *qualified = owner ? g_strconcat(owner, "::", name, NULL) : NULL;
    struct sway_function function = {
        .name = name,
        .owner = owner,
        .full_name = owner ? g_string_chunk_insert_const(notes->names, qualified) : name,
        .item = item,
        .start = item->start,
        .name_start = tokens[item->token].start,
        .body_start = tokens[item->body].start,
        .end = tokens[tokens[item->body].partner].end,
    };
    item_read_body(arena, item, notes);
    function.statements = move_to_arena(arena, notes->statements, &function.statement_count);
    function.calls = move_to_arena(arena, notes->calls, &function.call_count);
    function.branches = move_to_arena(arena, notes->branches, &function.branch_count);
    return function;
}

// `outer` is the index of the function that the items lie in, if `depth` is above 0.
static void add_functions(struct outliner *outliner, struct item *first, const char *owner,
                          uint32_t outer, unsigned depth)
{
    ITEM_FOR_EACH (item, first) {
        if (item->kind == ITEM_IMPL || item->kind == ITEM_TRAIT)
            add_functions(outliner, item->children, owner_name(outliner, item), outer, depth);
        if (item->kind != ITEM_FUNCTION || depth > SWAY_FUNCTION_DEPTH_LIMIT)
            continue;
        struct sway_name name = {outliner->tokens->at[item->token].end,
                                 notes_function_name(&outliner->notes, item->name)};
        g_array_append_val(outliner->names, name);
        if (item->body == SWAY_NO_TOKEN)
            continue;
        uint32_t index = outliner->functions->len;
        struct sway_function function = read_function(outliner, item, name.name, owner);
        function.outer_distance = depth > 0 ? index - outer : 0;
        g_array_append_val(outliner->functions, function);
        add_functions(outliner, item->children, NULL, index, depth + 1);
    }
}

struct sway_outline sway_outline_read(struct arena *arena, GStringChunk *names,
                                      const char *log_encoder, struct module *module)
{
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(struct sway_statement));
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct sway_call));
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(struct sway_branch));
    struct outliner outliner = {
        .arena = arena,
        .tokens = &module->tokens,
        .notes = {names, log_encoder, statements, calls, branches, 0},
        .functions = arena_array(arena, sizeof(struct sway_function)),
        .names = arena_array(arena, sizeof(struct sway_name)),
    };
    add_functions(&outliner, module->items, NULL, 0, 0);
    return (struct sway_outline){(void *)outliner.functions->data, (void *)outliner.names->data,
                                 outliner.functions->len, outliner.names->len};
}

const struct sway_function *sway_function_at(const struct sway_outline *outline, uint32_t offset)
{
    uint32_t after = FIRST_ABOVE(outline->functions, outline->function_count, start, offset);
    const struct sway_function *function = after ? &outline->functions[after - 1] : NULL;
    while (function && function->end <= offset)
        function = function->outer_distance ? function - function->outer_distance : NULL;
    return function;
}

const char *sway_declared_name(const struct sway_outline *outline, uint32_t end)
{
    uint32_t after = FIRST_ABOVE(outline->names, outline->name_count, end, end);
    return after && outline->names[after - 1].end == end ? outline->names[after - 1].name : NULL;
}

const char *sway_called_name(const struct sway_function *function, uint32_t end)
{
    const struct syntax *node = item_node_at(function->item, end - 1);
    return node ? node->callee : NULL;
}

const struct sway_statement *sway_statement_after(const struct sway_function *function,
                                                  uint32_t offset)
{
    uint32_t after = FIRST_ABOVE(function->statements, function->statement_count, start, offset);
    return after < function->statement_count ? &function->statements[after] : NULL;
}

const struct sway_statement *sway_statement_at(const struct sway_function *function,
                                               uint32_t offset)
{
    uint32_t after = FIRST_ABOVE(function->statements, function->statement_count, start, offset);
    const struct sway_statement *statement = after ? &function->statements[after - 1] : NULL;
    while (statement && statement->end <= offset)
        statement = sway_statement_parent(statement);
    return statement;
}

// The compiler gives a test the span of its condition or of the last operand of that, or the span
// of its whole arm.
static const struct sway_branch *find_branch(const struct sway_function *function, uint32_t start,
                                             uint32_t end)
{
    const struct sway_branch *branches = function->branches;
    uint32_t index = FIRST_ABOVE(branches, function->branch_count, end, end);
    if (index > 0 && !branches[index - 1].is_arm && branches[index - 1].end == end)
        return &branches[index - 1];
    index = FIRST_ABOVE(branches, function->branch_count, end, start);
    bool spans_arm = index < function->branch_count && branches[index].is_arm &&
                     branches[index].start <= start && branches[index].end < end;
    return spans_arm ? &branches[index] : NULL;
}

const struct sway_statement *sway_statement_chosen(const struct sway_function *function,
                                                   uint32_t start, uint32_t end, bool is_true)
{
    const struct sway_branch *branch = find_branch(function, start, end);
    uint32_t target = branch ? branch->leads_to[is_true] : 0;
    const struct sway_statement *statement = sway_statement_at(function, target);
    return statement && statement->start == target ? statement : NULL;
}

uint32_t sway_call_after(const struct sway_function *function, uint32_t offset)
{
    return FIRST_ABOVE(function->calls, function->call_count, end, offset);
}
