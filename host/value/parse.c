// Text to expression, by recursive descent.
#include <string.h>

#include "common/literal.h"
#include "common/text.h"
#include "host/value/number.h"
#include "host/value/syntax.h"

enum { B256_DIGITS = 2 * WIDE_SIZE };

struct expression_parser {
    struct expression *expression;
    const char *at;
    unsigned depth;
    GError **error;
};

// Longer spellings come before their prefixes.
static const struct operator_spelling {
    const char *text;
    enum operator_kind kind;
    unsigned precedence;
} operators[] = {
    {"||", OPERATOR_OR_ELSE, 1},  {"&&", OPERATOR_AND_THEN, 2},   {"==", OPERATOR_EQUAL, 3},
    {"!=", OPERATOR_UNEQUAL, 3},  {"<<", OPERATOR_SHIFT_LEFT, 7}, {">>", OPERATOR_SHIFT_RIGHT, 7},
    {"<=", OPERATOR_AT_MOST, 3},  {">=", OPERATOR_AT_LEAST, 3},   {"<", OPERATOR_LESS, 3},
    {">", OPERATOR_GREATER, 3},   {"|", OPERATOR_OR, 4},          {"^", OPERATOR_XOR, 5},
    {"&", OPERATOR_AND, 6},       {"+", OPERATOR_ADD, 8},         {"-", OPERATOR_SUBTRACT, 8},
    {"**", OPERATOR_POWER, 10},   {"*", OPERATOR_MULTIPLY, 9},    {"/", OPERATOR_DIVIDE, 9},
    {"%", OPERATOR_REMAINDER, 9},
};

GQuark expression_error_domain(void)
{
    return g_quark_from_static_string("fueldbg-expression");
}

void *expression_fail(const struct expression *expression, uint32_t offset, GError **error,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) shown = g_string_new(NULL);
    text_append_visible(shown, expression->text, offset);
    int column = (int)g_utf8_strlen(shown->str, -1);
    text_append_visible(shown, expression->text + offset, -1);
    g_strdelimit(shown->str, "\t\n", ' ');
    g_autofree char *message = text_one_line(reason);
    g_set_error(error, expression_error_domain(), 0, "%s\n  %s\n  %*s^", message, shown->str,
                column, "");
    return NULL;
}

static uint32_t offset_of(const struct expression_parser *parser)
{
    return (uint32_t)(parser->at - parser->expression->text);
}

static char peek(struct expression_parser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(struct expression_parser *parser, const char *text)
{
    peek(parser);
    if (!g_str_has_prefix(parser->at, text))
        return false;
    parser->at += strlen(text);
    return true;
}

static struct expression_node *fail(struct expression_parser *parser, const char *message)
{
    expression_fail(parser->expression, offset_of(parser), parser->error, "%s", message);
    return NULL;
}

static struct expression_node *begin(struct expression_parser *parser, enum node_kind kind,
                                     struct expression_node *left)
{
    peek(parser);
    struct expression_node *node = ARENA_NEW(parser->expression->arena, struct expression_node, 1);
    uint32_t here = offset_of(parser);
    *node =
        (struct expression_node){.kind = kind, .start = left ? left->start : here, .focus = here};
    node->left = left;
    return node;
}

// A long chain such as `a + b + ...` is a tall tree too, and evaluation recurses.
static struct expression_node *finish(struct expression_parser *parser,
                                      struct expression_node *node)
{
    node->end = offset_of(parser);
    while (node->end > node->start && g_ascii_isspace(parser->expression->text[node->end - 1]))
        node->end--;
    node->height = MAX(node->left ? node->left->height : 0, node->right ? node->right->height : 0);
    for (const struct expression_node *item = node->items; item; item = item->next)
        node->height = MAX(node->height, item->height);
    if (++node->height > EXPRESSION_MAX_DEPTH)
        return fail(parser, "the expression is nested too deeply");
    return node;
}

static char *take_word(struct expression_parser *parser)
{
    peek(parser);
    if (g_str_has_prefix(parser->at, "r#"))
        parser->at += 2;
    const char *start = parser->at;
    while (literal_is_word_byte(*parser->at))
        parser->at++;
    return arena_copy(parser->expression->arena, start, (size_t)(parser->at - start));
}

static const struct shape *shape_of_suffix(const char *suffix)
{
    return suffix[0] == 'u' ? shape_builtin(suffix) : NULL;
}

// How many digits the word has if it is hex with no suffix, or else -1.
static ptrdiff_t count_hex_digits(const char *word)
{
    if (!g_str_has_prefix(word, "0x"))
        return -1;
    ptrdiff_t digits = 0;
    for (const char *at = word + 2; *at; at++) {
        if (*at != '_' && !g_ascii_isxdigit(*at))
            return -1;
        digits += *at != '_';
    }
    return digits;
}

static struct expression_node *parse_number(struct expression_parser *parser)
{
    struct expression_node *node = begin(parser, NODE_NUMBER, NULL);
    const char *word = node->name = take_word(parser);
    ptrdiff_t hex_digits = count_hex_digits(word);
    if (hex_digits == 0 || hex_digits > B256_DIGITS) {
        node->kind = NODE_BYTES;
        return finish(parser, node);
    }
    uint8_t bytes[WIDE_SIZE];
    const char *suffix = literal_read_integer(word, bytes, sizeof bytes);
    const struct shape *shape = suffix ? shape_of_suffix(suffix) : &shape_u256;
    if (!shape && *suffix)
        return expression_fail(parser->expression, node->start, parser->error, "malformed number");
    size_t size = WIDE_SIZE;
    while (size > 0 && bytes[WIDE_SIZE - size] == 0)
        size--;
    if (!shape)
        shape = hex_digits == B256_DIGITS ? &shape_b256
                : size > WORD_SIZE        ? &shape_u256
                                          : &shape_u64;
    if (!suffix || size * 8 > number_bits(shape))
        return expression_fail(parser->expression, node->start, parser->error,
                               "the number is too large for %s", shape->name);
    node->shape = shape;
    node->bytes =
        arena_copy(parser->expression->arena, bytes + WIDE_SIZE - shape->size, shape->size);
    return finish(parser, node);
}

static struct expression_node *parse_string(struct expression_parser *parser)
{
    struct expression_node *node = begin(parser, NODE_STRING, NULL);
    parser->at++;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) mistake = NULL;
    if (!literal_read_string(&parser->at, text, &mistake))
        return fail(parser, mistake->message);
    node->bytes = arena_copy(parser->expression->arena, text->str, text->len);
    node->length = (uint32_t)text->len;
    return finish(parser, node);
}

static struct expression_node *parse_binary(struct expression_parser *parser,
                                            unsigned least_precedence);

static struct expression_node *parse_labeled(struct expression_parser *parser)
{
    const char *label = take_word(parser);
    if (!*label || !accept(parser, ":"))
        return fail(parser, "expected a field's name and `:`");
    struct expression_node *item = parse_binary(parser, 0);
    if (item)
        item->label = label;
    return item;
}

// After the opening bracket. One item in parentheses, with no comma, is just that item.
static struct expression_node *parse_items(struct expression_parser *parser,
                                           struct expression_node *node, const char *closing)
{
    for (struct expression_node **link = &node->items; !accept(parser, closing);
         link = &(*link)->next) {
        *link = node->kind == NODE_STRUCT ? parse_labeled(parser) : parse_binary(parser, 0);
        if (!*link)
            return NULL;
        node->item_count++;
        if (accept(parser, ","))
            continue;
        if (node->kind == NODE_ARRAY && node->item_count == 1 && accept(parser, ";") &&
            !(node->right = parse_binary(parser, 0)))
            return NULL;
        if (!accept(parser, closing))
            return expression_fail(parser->expression, offset_of(parser), parser->error,
                                   "expected `%s`", closing);
        if (node->kind != NODE_TUPLE || node->item_count > 1)
            break;
        node->items->start = node->start;
        node->items->end = offset_of(parser);
        return node->items;
    }
    return finish(parser, node);
}

static struct expression_node *parse_path(struct expression_parser *parser)
{
    struct expression_node *node = begin(parser, NODE_NAME, NULL);
    accept(parser, "::");
    node->name = take_word(parser);
    while (*node->name && accept(parser, "::")) {
        const char *segment = take_word(parser);
        node->name =
            *segment ? arena_printf(parser->expression->arena, "%s::%s", node->name, segment) : "";
    }
    if (!*node->name)
        return fail(parser, "expected a name");
    if (strcmp(node->name, "true") == 0 || strcmp(node->name, "false") == 0) {
        node->kind = NODE_BOOL;
    } else if (accept(parser, "(")) {
        node->kind = NODE_CALL;
        return parse_items(parser, node, ")");
    } else if (accept(parser, "{")) {
        node->kind = NODE_STRUCT;
        return parse_items(parser, node, "}");
    }
    return finish(parser, node);
}

static struct expression_node *parse_primary(struct expression_parser *parser)
{
    char first = peek(parser);
    if (g_ascii_isdigit(first))
        return parse_number(parser);
    if (first == '"')
        return parse_string(parser);
    if (literal_is_word_byte(first) || first == ':')
        return parse_path(parser);
    if (first == '-')
        return fail(parser, "Sway has no negative numbers");
    if (first == '{') {
        struct expression_node *unnamed = begin(parser, NODE_STRUCT, NULL);
        unnamed->name = "";
        parser->at++;
        return parse_items(parser, unnamed, "}");
    }
    if (!first || !strchr("$([", first))
        return fail(parser, "expected a value");
    struct expression_node *node = begin(parser, first == '(' ? NODE_TUPLE : NODE_ARRAY, NULL);
    parser->at++;
    if (first != '$')
        return parse_items(parser, node, first == '(' ? ")" : "]");
    node->kind = NODE_REGISTER;
    node->name = take_word(parser);
    return finish(parser, node);
}

static struct expression_node *parse_member(struct expression_parser *parser,
                                            struct expression_node *left)
{
    struct expression_node *node = begin(parser, NODE_FIELD, left);
    node->name = take_word(parser);
    if (!*node->name)
        return fail(parser, "expected a field's name");
    if (!accept(parser, "("))
        return finish(parser, node);
    node->kind = NODE_METHOD;
    return parse_items(parser, node, ")");
}

static struct expression_node *parse_index(struct expression_parser *parser,
                                           struct expression_node *left)
{
    struct expression_node *node = begin(parser, NODE_INDEX, left);
    node->right = parse_binary(parser, 0);
    if (!node->right)
        return NULL;
    return accept(parser, "]") ? finish(parser, node) : fail(parser, "expected `]`");
}

static struct expression_node *parse_unary(struct expression_parser *parser);

static struct expression_node *parse_prefixed(struct expression_parser *parser)
{
    char first = peek(parser);
    if (first == '!' || first == '*' || first == '&') {
        enum node_kind kind = first == '!' ? NODE_NOT : NODE_DEREFERENCE;
        struct expression_node *node = begin(parser, first == '&' ? NODE_ADDRESS : kind, NULL);
        parser->at++;
        node->left = parse_unary(parser);
        return node->left ? finish(parser, node) : NULL;
    }
    struct expression_node *node = parse_primary(parser);
    while (node && (peek(parser) == '.' || peek(parser) == '['))
        node = *parser->at++ == '.' ? parse_member(parser, node) : parse_index(parser, node);
    return node;
}

static struct expression_node *parse_unary(struct expression_parser *parser)
{
    if (parser->depth == EXPRESSION_MAX_DEPTH)
        return fail(parser, "the expression is nested too deeply");
    parser->depth++;
    struct expression_node *node = parse_prefixed(parser);
    parser->depth--;
    return node;
}

static const struct operator_spelling *peek_operator(struct expression_parser *parser)
{
    peek(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (g_str_has_prefix(parser->at, operators[i].text))
            return &operators[i];
    }
    return NULL;
}

static bool at_compound_assignment(const struct expression_parser *parser,
                                   const struct operator_spelling *spelling)
{
    return spelling->kind >= OPERATOR_OR && parser->at[strlen(spelling->text)] == '=';
}

static struct expression_node *parse_binary(struct expression_parser *parser,
                                            unsigned least_precedence)
{
    struct expression_node *left = parse_unary(parser);
    while (left) {
        const struct operator_spelling *spelling = peek_operator(parser);
        if (!spelling || spelling->precedence < least_precedence ||
            at_compound_assignment(parser, spelling))
            break;
        struct expression_node *node = begin(parser, NODE_BINARY, left);
        node->operator_kind = spelling->kind;
        accept(parser, spelling->text);
        node->right = parse_binary(parser, spelling->precedence + 1);
        left = node->right ? finish(parser, node) : NULL;
    }
    return left;
}

static struct expression_node *parse_whole(struct expression_parser *parser)
{
    struct expression_node *root = parse_binary(parser, 0);
    const struct operator_spelling *spelling = root ? peek_operator(parser) : NULL;
    if (root && (spelling || peek(parser) == '=')) {
        root = begin(parser, NODE_ASSIGN, root);
        root->operator_kind = spelling ? spelling->kind : OPERATOR_NONE;
        parser->at += (spelling ? strlen(spelling->text) : 0) + 1;
        root->right = parse_binary(parser, 0);
        root = root->right ? finish(parser, root) : NULL;
    }
    accept(parser, ";");
    return !root || !peek(parser) ? root : fail(parser, "expected an operator or the end");
}

struct expression *expression_parse(const char *text, GError **error)
{
    if (strlen(text) > EXPRESSION_MAX_LENGTH)
        return error_null(error, "an expression may have at most %d bytes", EXPRESSION_MAX_LENGTH);
    return expression_parse_unlimited(text, error);
}

struct expression *expression_parse_unlimited(const char *text, GError **error)
{
    struct arena *arena = arena_create();
    g_autoptr(expression) expression = ARENA_NEW(arena, struct expression, 1);
    expression->arena = arena;
    expression->text = arena_strdup(arena, text);
    expression->root =
        parse_whole(&(struct expression_parser){expression, expression->text, 0, error});
    return expression->root ? g_steal_pointer(&expression) : NULL;
}

void expression_destroy(struct expression *expression)
{
    if (expression)
        arena_destroy(expression->arena);
}

bool expression_assigns(const struct expression *expression)
{
    return expression->root->kind == NODE_ASSIGN;
}
