// Items, short of their signatures, bodies and values.
#include "common/text.h"
#include "host/forc/syntax/parser.h"

enum { ITEM_DEPTH_LIMIT = 32 };

// Appends to a list in constant time.
struct item_list {
    struct item **end;
    struct item *owner;
};

struct item_reader {
    struct parser parser;
    struct module *module;
    struct item_list imports;
};

// What the attributes and the `pub` before an item say.
struct decorations {
    bool is_left_out; // only an experimental feature compiles it
    enum item_condition condition;
    enum item_test test;
    uint64_t revert_code;
    uint32_t start; // the byte after the attributes
};

static struct item *add_item(struct item_reader *reader, struct item_list *list,
                             enum item_kind kind)
{
    struct item *item = ARENA_NEW(reader->parser.arena, struct item, 1);
    *item = (struct item){kind,
                          "",
                          reader->module,
                          list->owner,
                          reader->parser.at,
                          .value = SWAY_NO_TOKEN,
                          .body = SWAY_NO_TOKEN};
    *list->end = item;
    list->end = &item->next;
    return item;
}

static struct item *add_named(struct item_reader *reader, struct item_list *list,
                              enum item_kind kind)
{
    struct item *item = add_item(reader, list, kind);
    item->name = parser_take(&reader->parser);
    return item;
}

// Reads `name` or `name = value`, of an attribute of this name.
static void read_argument(struct parser *parser, const char *attribute,
                          struct decorations *decorations)
{
    static const char *const off_by_default[] = {"experimental_dynamic_storage",
                                                 "experimental_str_array_no_padding", NULL};
    const char *name = parser_take(parser);
    const char *value = parser_accept(parser, "=") ? parser_take(parser) : "";
    if (g_str_equal(attribute, "cfg")) {
        bool is_off = g_strv_contains(off_by_default, name);
        decorations->is_left_out |= is_off && g_str_equal(value, "true");
        bool is_unusual = g_str_equal(value, is_off ? "true" : "false") ||
                          (g_str_equal(name, "target") && !g_str_equal(value, "\"fuel\""));
        decorations->condition =
            MAX(decorations->condition, is_unusual ? ITEM_UNUSUALLY : ITEM_USUALLY);
    }
    if (!g_str_equal(attribute, "test") || !g_str_equal(name, "should_revert"))
        return;
    g_autofree char *code = *value == '"' ? g_strndup(value + 1, strcspn(value + 1, "\"")) : NULL;
    decorations->test = code && text_parse_u64(code, &decorations->revert_code)
                            ? ITEM_TEST_REVERTS_WITH
                            : ITEM_TEST_REVERTS;
}

// Reads `name` or `name(arguments)`.
static void read_attribute(struct parser *parser, struct decorations *decorations)
{
    const char *name = parser_take(parser);
    if (g_str_equal(name, "test"))
        decorations->test = ITEM_TEST;
    if (!parser_sees(parser, "("))
        return;
    uint32_t outer_limit = parser_enter(parser);
    do {
        read_argument(parser, name, decorations);
        parser_skip_to(parser, ",", ",");
    } while (parser_accept(parser, ","));
    parser_leave(parser, outer_limit);
}

static void read_decorations(struct parser *parser, struct decorations *decorations)
{
    while (parser_accept(parser, "#")) {
        parser_accept(parser, "!");
        if (!parser_sees(parser, "["))
            continue;
        uint32_t outer_limit = parser_enter(parser);
        do {
            read_attribute(parser, decorations);
            parser_skip_to(parser, ",", ",");
        } while (parser_accept(parser, ","));
        parser_leave(parser, outer_limit);
    }
    decorations->start = parser_offset(parser);
    parser_accept(parser, "pub");
}

static void read_generics(struct item_reader *reader, struct item *item)
{
    struct parser *parser = &reader->parser;
    struct item_list list = {&item->generics, item};
    if (!parser_accept(parser, "<"))
        return;
    while (parser_kind(parser) == SWAY_WORD) {
        parser_accept(parser, "const");
        add_named(reader, &list, ITEM_GENERIC);
        while (parser_accept(parser, ":") || parser_accept(parser, "+") ||
               parser_accept(parser, "="))
            parse_type(parser);
        parser_accept(parser, ",");
    }
    parser_accept(parser, ">");
}

// `{ name: Type, ... }`. Storage and configurables add `= value`, and storage has namespaces.
static void read_fields(struct item_reader *reader, struct item_list *list, enum item_kind kind,
                        const char *prefix)
{
    struct parser *parser = &reader->parser;
    parser_skip_to(parser, "{", ";");
    if (!parser_sees(parser, "{") || parser->depth > ITEM_DEPTH_LIMIT)
        return;
    uint32_t outer_limit = parser_enter(parser);
    while (read_decorations(parser, &(struct decorations){0}), parser->at < parser->limit) {
        if (parser_sees_ahead(parser, 1, "{")) {
            const char *name = parser_take(parser);
            parser->depth++;
            read_fields(reader, list, kind, arena_printf(parser->arena, "%s%s::", prefix, name));
            parser->depth--;
        } else if (parser_sees_ahead(parser, 1, ":") || parser_sees_ahead(parser, 1, "in")) {
            struct item *field = add_named(reader, list, kind);
            if (*prefix)
                field->name = arena_printf(parser->arena, "%s%s", prefix, field->name);
            if (parser_accept(parser, "in"))
                field->value = parser->at;
            parser_skip_to(parser, ":", ",");
            field->end = parser->at;
            parser_accept(parser, ":");
            field->type = parse_type(parser);
        }
        parser_skip_to(parser, ",", ",");
        parser_accept(parser, ",");
    }
    parser_leave(parser, outer_limit);
}

// One tree of a `use`. `path` holds the segments before it.
static void read_import(struct item_reader *reader, struct syntax path)
{
    struct parser *parser = &reader->parser;
    parser_accept(parser, "::");
    while (parser_kind(parser) == SWAY_WORD || parser_sees(parser, "*")) {
        const char *segment = parser_take(parser);
        if (!g_str_equal(segment, "self") || !path.name) {
            path.qualifier = path.name;
            path.name = segment;
            path.root = path.root ? path.root : segment;
        }
        if (parser_accept(parser, "::"))
            continue;
        struct item *import = add_item(reader, &reader->imports, ITEM_IMPORT);
        import->type = arena_copy(parser->arena, &path, sizeof path);
        import->name = parser_accept(parser, "as") ? parser_take(parser) : path.name;
        return;
    }
    if (!parser_sees(parser, "{") || parser->depth > ITEM_DEPTH_LIMIT)
        return;
    uint32_t outer_limit = parser_enter(parser);
    parser->depth++;
    do
        read_import(reader, path);
    while (parser_accept(parser, ","));
    parser->depth--;
    parser_leave(parser, outer_limit);
}

static void read_items(struct item_reader *reader, struct item_list *list);

// A trait or an ABI may have a second block, of methods with bodies.
static void read_blocks(struct item_reader *reader, struct item *owner)
{
    struct parser *parser = &reader->parser;
    struct item_list children = {&owner->children, owner};
    parser_skip_to(parser, "{", ";");
    while (parser_sees(parser, "{")) {
        uint32_t outer_limit = parser_enter(parser);
        read_items(reader, &children);
        parser_leave(parser, outer_limit);
    }
}

static void read_type_declaration(struct item_reader *reader, struct item_list *list,
                                  enum item_kind kind)
{
    struct item *item = add_named(reader, list, kind);
    read_generics(reader, item);
    read_fields(reader, &(struct item_list){&item->children, item}, ITEM_MEMBER, "");
}

static void read_function(struct item_reader *reader, struct item_list *list,
                          const struct decorations *decorations)
{
    struct parser *parser = &reader->parser;
    struct item *function = add_named(reader, list, ITEM_FUNCTION);
    function->start = decorations->start;
    function->test = decorations->test;
    function->revert_code = decorations->revert_code;
    read_generics(reader, function);
    parser_skip_to(parser, "(", "{");
    function->value = parser->at;
    parser_skip_to(parser, "{", ";");
    if (parser_sees(parser, "{"))
        function->body = parser->at;
    parser_skip(parser);
    function->end = parser->at;
}

static void read_definition(struct item_reader *reader, struct item_list *list, enum item_kind kind)
{
    struct parser *parser = &reader->parser;
    struct item *item = add_named(reader, list, kind);
    if (parser_accept(parser, kind == ITEM_ALIAS ? "=" : ":"))
        item->type = parse_type(parser);
    if (parse_equals(parser))
        item->value = parser->at;
    parser_skip_to(parser, ";", ";");
    item->end = parser->at;
}

static void read_impl(struct item_reader *reader, struct item_list *list)
{
    struct parser *parser = &reader->parser;
    struct item *item = add_item(reader, list, ITEM_IMPL);
    read_generics(reader, item);
    unsigned type_count = 0;
    do {
        item->token = parser->at;
        item->type = parse_type(parser);
        type_count++;
        while (parser->at < parser->limit && !parser_sees(parser, "for") &&
               !parser_sees(parser, "where") && !parser_sees(parser, "{"))
            parser_skip(parser);
        item->end = parser->at;
    } while (parser_accept(parser, "for"));
    if (type_count == 1 && syntax_is(item->type, "Contract")) {
        item->kind = ITEM_TRAIT;
        item->name = ITEM_INHERENT_ABI;
    }
    read_blocks(reader, item);
}

static void read_trait(struct item_reader *reader, struct item_list *list)
{
    struct item *item = add_named(reader, list, ITEM_TRAIT);
    item->end = reader->parser.at;
    read_generics(reader, item);
    read_blocks(reader, item);
}

// Some keywords also open an expression, as `abi(...)` and `storage.field` do.
static bool accept_before_name(struct parser *parser, const char *keyword)
{
    return parser_sees(parser, keyword) && parser->tokens->at[parser->at + 1].kind == SWAY_WORD &&
           parser_accept(parser, keyword);
}

static bool accept_before_block(struct parser *parser, const char *keyword)
{
    return parser_sees_ahead(parser, 1, "{") && parser_accept(parser, keyword);
}

// What no impl or trait holds.
static bool read_outer_item(struct item_reader *reader, struct item_list *list)
{
    struct parser *parser = &reader->parser;
    if (accept_before_name(parser, "struct"))
        read_type_declaration(reader, list, ITEM_STRUCT);
    else if (accept_before_name(parser, "enum"))
        read_type_declaration(reader, list, ITEM_ENUM);
    else if (parser_accept(parser, "impl"))
        read_impl(reader, list);
    else if (accept_before_name(parser, "trait") || accept_before_name(parser, "abi"))
        read_trait(reader, list);
    else if (parser_accept(parser, "use"))
        read_import(reader, (struct syntax){0});
    else if (accept_before_block(parser, "configurable"))
        read_fields(reader, list, ITEM_CONFIGURABLE, "");
    else if (accept_before_block(parser, "storage"))
        read_fields(reader, list, ITEM_STORAGE, "");
    else
        return false;
    return true;
}

// False if no item follows the decorations.
static bool read_item(struct item_reader *reader, struct item_list *list,
                      const struct decorations *decorations)
{
    struct parser *parser = &reader->parser;
    struct item **added = list->end;
    if (accept_before_name(parser, "fn"))
        read_function(reader, list, decorations);
    else if (!parser_sees_ahead(parser, 1, "fn") && accept_before_name(parser, "const"))
        read_definition(reader, list, ITEM_CONSTANT);
    else if (accept_before_name(parser, "type"))
        read_definition(reader, list, ITEM_ALIAS);
    else if (list->owner || !read_outer_item(reader, list))
        return false;
    if (*added)
        (*added)->condition = decorations->condition;
    // Its twin without the feature has the same name. Functions are found by their place.
    if (decorations->is_left_out && *added && (*added)->kind <= ITEM_ALIAS)
        (*added)->name = "";
    return true;
}

// Attributes hold across words that are not known, up to a `;`.
static void read_items(struct item_reader *reader, struct item_list *list)
{
    struct parser *parser = &reader->parser;
    for (struct decorations decorations = {0}; parser->at < parser->limit;) {
        read_decorations(parser, &decorations);
        if (read_item(reader, list, &decorations) || parser_accept(parser, ";"))
            decorations = (struct decorations){0};
        else
            parser_skip(parser);
    }
}

// A `const` in a body is a variable. An import there is dropped, as it holds for no other function.
bool parse_inner_item(struct parser *parser)
{
    struct item *import = NULL;
    struct item_reader reader = {
        {parser->arena, parser->tokens, parser->at, .limit = parser->limit},
        parser->module,
        {&import, NULL}};
    struct item_list list = {parser->inner_items, NULL};
    struct decorations decorations = {0};
    read_decorations(&reader.parser, &decorations);
    if (!parser_sees(&reader.parser, "const"))
        read_item(&reader, &list, &decorations);
    bool has_read = reader.parser.at > parser->at;
    parser->at = reader.parser.at;
    parser->inner_items = list.end;
    return has_read;
}

struct module *module_read(struct arena *arena, struct sway_tokens tokens)
{
    struct module *module = ARENA_NEW(arena, struct module, 1);
    module->tokens = tokens;
    struct item_reader reader = {
        {arena, &module->tokens, .limit = module->tokens.count}, module, {&module->imports, NULL}};
    read_items(&reader, &(struct item_list){&module->items, NULL});
    return module;
}
