#include "host/forc/syntax/items.h"

#include "host/forc/syntax/parser.h"

enum { ITEM_DEPTH_LIMIT = 32 };

// Appends to a list in constant time.
struct item_list {
    struct item **end;
    struct item *owner;
};

struct reader {
    struct parser parser;
    struct module *module;
    struct item_list inner_types;
};

static struct item *add_item(struct reader *reader, struct item_list *list, enum item_kind kind)
{
    struct item *item = ARENA_NEW(reader->parser.arena, struct item, 1);
    *item = (struct item){
        kind, "", reader->module, list->owner, reader->parser.at, .value = SWAY_NO_TOKEN};
    *list->end = item;
    list->end = &item->next;
    return item;
}

static struct item *add_named(struct reader *reader, struct item_list *list, enum item_kind kind)
{
    struct item *item = add_item(reader, list, kind);
    item->name = parser_take(&reader->parser);
    return item;
}

static void skip_token(struct parser *parser)
{
    if (parser->at < parser->limit)
        parser->at =
            MIN(MAX(parser->tokens->at[parser->at].partner, parser->at) + 1, parser->limit);
}

static void skip_to(struct parser *parser, const char *one, const char *other)
{
    while (parser->at < parser->limit && !parser_sees(parser, one) && !parser_sees(parser, other))
        skip_token(parser);
}

// Skips attributes and `pub`. Returns false for what only an experimental feature compiles.
static bool skip_decorations(struct parser *parser)
{
    static const char *const off_by_default[] = {"experimental_dynamic_storage",
                                                 "experimental_str_array_no_padding"};
    bool is_compiled = true;
    while (parser_accept(parser, "#")) {
        parser_accept(parser, "!");
        for (size_t i = 0; i < G_N_ELEMENTS(off_by_default); i++) {
            if (sway_token_is(parser->tokens, parser->at + 3, off_by_default[i]) &&
                sway_token_is(parser->tokens, parser->at + 5, "true"))
                is_compiled = false;
        }
        skip_token(parser);
    }
    parser_accept(parser, "pub");
    return is_compiled;
}

static void read_generics(struct reader *reader, struct item *item)
{
    struct parser *parser = &reader->parser;
    struct item_list list = {&item->generics, item};
    if (!parser_accept(parser, "<"))
        return;
    while (parser_kind(parser) == SWAY_WORD) {
        parser_accept(parser, "const");
        add_named(reader, &list, ITEM_GENERIC);
        while (parser_accept(parser, ":") || parser_accept(parser, "+"))
            parse_type(parser);
        parser_accept(parser, ",");
    }
    parser_accept(parser, ">");
}

// `{ name: Type, ... }`. Storage and configurables add `= value`, and storage has namespaces.
static void read_fields(struct reader *reader, struct item_list *list, enum item_kind kind,
                        const char *prefix)
{
    struct parser *parser = &reader->parser;
    skip_to(parser, "{", ";");
    if (!parser_sees(parser, "{") || parser->depth > ITEM_DEPTH_LIMIT)
        return;
    uint32_t outer_limit = parser_enter(parser);
    while (skip_decorations(parser), parser->at < parser->limit) {
        if (sway_token_is(parser->tokens, parser->at + 1, "{")) {
            const char *name = parser_take(parser);
            parser->depth++;
            read_fields(reader, list, kind, arena_printf(parser->arena, "%s%s::", prefix, name));
            parser->depth--;
        } else if (sway_token_is(parser->tokens, parser->at + 1, ":") ||
                   sway_token_is(parser->tokens, parser->at + 1, "in")) {
            struct item *field = add_named(reader, list, kind);
            if (*prefix)
                field->name = arena_printf(parser->arena, "%s%s", prefix, field->name);
            if (parser_accept(parser, "in"))
                field->value = parser->at;
            skip_to(parser, ":", ",");
            parser_accept(parser, ":");
            field->type = parse_type(parser);
        }
        skip_to(parser, ",", ",");
        parser_accept(parser, ",");
    }
    parser_leave(parser, outer_limit);
}

// One tree of a `use`. `path` holds the segments before it.
static void read_import(struct reader *reader, struct item_list *list, struct syntax path)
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
        struct item *import = add_item(reader, list, ITEM_IMPORT);
        import->type = arena_copy(parser->arena, &path, sizeof path);
        import->name = parser_accept(parser, "as") ? parser_take(parser) : path.name;
        return;
    }
    if (!parser_sees(parser, "{") || parser->depth > ITEM_DEPTH_LIMIT)
        return;
    uint32_t outer_limit = parser_enter(parser);
    parser->depth++;
    do
        read_import(reader, list, path);
    while (parser_accept(parser, ","));
    parser->depth--;
    parser_leave(parser, outer_limit);
}

static void read_items(struct reader *reader, struct item_list *list, struct item_list *imports);

// A trait or an ABI may have a second block, of methods with bodies.
static void read_blocks(struct reader *reader, struct item *owner, struct item_list *imports)
{
    struct parser *parser = &reader->parser;
    struct item_list children = {&owner->children, owner};
    skip_to(parser, "{", ";");
    while (parser_sees(parser, "{")) {
        uint32_t outer_limit = parser_enter(parser);
        read_items(reader, &children, imports);
        parser_leave(parser, outer_limit);
    }
}

static bool read_type_declaration(struct reader *reader, struct item_list *list)
{
    bool is_struct = parser_accept(&reader->parser, "struct");
    if (!is_struct && !parser_accept(&reader->parser, "enum"))
        return false;
    struct item *item = add_named(reader, list, is_struct ? ITEM_STRUCT : ITEM_ENUM);
    read_generics(reader, item);
    read_fields(reader, &(struct item_list){&item->children, item}, ITEM_MEMBER, "");
    return true;
}

// Types that are declared within the body count as the module's.
static void read_function(struct reader *reader, struct item_list *list)
{
    struct parser *parser = &reader->parser;
    struct item *function = add_named(reader, list, ITEM_FUNCTION);
    read_generics(reader, function);
    skip_to(parser, "(", "{");
    function->value = parser->at;
    skip_to(parser, "{", ";");
    if (!parser_sees(parser, "{"))
        return;
    uint32_t outer_limit = parser_enter(parser);
    while (parser->at < parser->limit) {
        if (!read_type_declaration(reader, &reader->inner_types))
            parser->at++;
    }
    parser_leave(parser, outer_limit);
}

static void read_definition(struct reader *reader, struct item_list *list, enum item_kind kind)
{
    struct parser *parser = &reader->parser;
    struct item *item = add_named(reader, list, kind);
    if (parser_accept(parser, kind == ITEM_ALIAS ? "=" : ":"))
        item->type = parse_type(parser);
    if (parser_accept(parser, "="))
        item->value = parser->at;
    skip_to(parser, ";", ";");
}

static bool read_module_item(struct reader *reader, struct item_list *list,
                             struct item_list *imports)
{
    struct parser *parser = &reader->parser;
    if (read_type_declaration(reader, list))
        return true;
    if (parser_accept(parser, "impl")) {
        struct item *item = add_item(reader, list, ITEM_IMPL);
        read_generics(reader, item);
        item->type = parse_type(parser);
        if (parser_accept(parser, "for"))
            item->type = parse_type(parser);
        else if (item->type && syntax_is(item->type, "Contract")) {
            item->kind = ITEM_TRAIT;
            item->name = ITEM_INHERENT_ABI;
        }
        read_blocks(reader, item, imports);
    } else if (parser_accept(parser, "trait") || parser_accept(parser, "abi")) {
        struct item *item = add_named(reader, list, ITEM_TRAIT);
        read_generics(reader, item);
        read_blocks(reader, item, imports);
    } else if (parser_accept(parser, "use")) {
        read_import(reader, imports, (struct syntax){0});
    } else if (parser_accept(parser, "configurable")) {
        read_fields(reader, list, ITEM_CONFIGURABLE, "");
    } else if (parser_accept(parser, "storage")) {
        read_fields(reader, list, ITEM_STORAGE, "");
    } else {
        return false;
    }
    return true;
}

static void read_items(struct reader *reader, struct item_list *list, struct item_list *imports)
{
    struct parser *parser = &reader->parser;
    while (parser->at < parser->limit) {
        struct item **first = list->end;
        bool is_compiled = skip_decorations(parser);
        if (parser_accept(parser, "fn"))
            read_function(reader, list);
        else if (parser_accept(parser, "const"))
            read_definition(reader, list, ITEM_CONSTANT);
        else if (parser_accept(parser, "type"))
            read_definition(reader, list, ITEM_ALIAS);
        else if (list->owner || !read_module_item(reader, list, imports))
            skip_token(parser);
        // Its twin without the feature has the same name. Functions are found by their place.
        if (!is_compiled && *first && (*first)->kind <= ITEM_ALIAS)
            (*first)->name = "";
    }
}

void module_read_items(struct arena *arena, struct module *module)
{
    struct item *inner_types = NULL;
    struct item_list items = {&module->items, NULL};
    struct reader reader = {
        {arena, &module->tokens, .limit = module->tokens.count}, module, {&inner_types, NULL}};
    read_items(&reader, &items, &(struct item_list){&module->imports, NULL});
    *items.end = inner_types;
}

struct syntax_function *item_signature(struct arena *arena, struct item *function)
{
    if (!function->signature)
        function->signature =
            syntax_read_signature(arena, &function->module->tokens, function->value);
    return function->signature;
}

struct item *item_find_child(const struct item *item, const char *name, uint32_t *index_ret)
{
    uint32_t index = 0;
    for (struct item *child = item->children; child; child = child->next, index++) {
        if (!g_str_equal(child->name, name))
            continue;
        if (index_ret)
            *index_ret = index;
        return child;
    }
    return NULL;
}
