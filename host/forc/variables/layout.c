#include "host/forc/variables/layout.h"

#include <inttypes.h>

#include "common/hash.h"
#include "common/opcode.h"

enum { NAME_LIMIT = 400, CONVERSION_BUDGET = 100000 };

struct layouts {
    const struct declarations *declarations;
    struct arena *arena;
    struct variable_table *table;
    bool units_take_room;
    GHashTable *by_key; // from what identifies a type to its index plus 1
    GHashTable *by_layout;
    GHashTable *names;
    GArray *depths;                                // uint8_t, by type
    uint32_t primitives[PRIMITIVE_COUNT], unknown; // types plus 1, once made
    int budget; // of steps for one type, whose parts may be shared many times over
    unsigned depth;
};

// A type that is being put together.
struct type_draft {
    struct type type;
    GString *name;
    GArray *members;
};

struct layouts *layouts_create(const struct declarations *declarations,
                               struct variable_table *table, enum type_style style)
{
    struct arena *arena = declarations->arena;
    struct layouts *layouts = ARENA_NEW(arena, struct layouts, 1);
    *layouts = (struct layouts){
        .declarations = declarations,
        .arena = arena,
        .table = table,
        .units_take_room = style != TYPES_EMPTY_UNITS,
        .by_key = arena_table(arena, hash_string, (GEqualFunc)g_string_equal),
        .by_layout = arena_table(arena, NULL, NULL),
        .names = arena_table(arena, g_str_hash, g_str_equal),
        .depths = arena_array(arena, 1),
    };
    return layouts;
}

uint32_t layout_name(struct layouts *layouts, const char *name)
{
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(layouts->names, name));
    if (!offset) {
        offset = variable_table_add_name(layouts->table, name);
        g_hash_table_insert(layouts->names, arena_strdup(layouts->arena, name),
                            GUINT_TO_POINTER(offset));
    }
    return offset;
}

static const struct type *type_at(const struct layouts *layouts, uint32_t type)
{
    return variable_table_type(layouts->table, type);
}

static const char *name_of(const struct layouts *layouts, uint32_t type)
{
    return type == MODEL_NONE ? "_"
                              : variable_table_name(layouts->table, type_at(layouts, type)->name);
}

static struct type_draft begin_draft(enum type_kind kind)
{
    return (struct type_draft){{.kind = kind, .element = MODEL_NONE},
                               g_string_new(NULL),
                               g_array_new(false, false, sizeof(struct type_member))};
}

// Frees the draft. Gives MODEL_NONE for one that has a hole or passes a limit.
static uint32_t finish_draft(struct layouts *layouts, struct type_draft *draft, uint64_t size)
{
    g_autoptr(GString) name = draft->name;
    g_autoptr(GArray) members = draft->members;
    struct type type = draft->type;
    const uint8_t *depths = (const uint8_t *)layouts->depths->data;
    uint8_t depth = type.element == MODEL_NONE ? 0 : depths[type.element];
    for (guint i = 0; i < members->len; i++) {
        uint32_t member = g_array_index(members, struct type_member, i).type;
        if (member == MODEL_NONE)
            return MODEL_NONE;
        depth = MAX(depth, depths[member]);
    }
    if (size > TYPE_MAX_SIZE || ++depth > TYPE_MAX_DEPTH)
        return MODEL_NONE;
    if (name->len > NAME_LIMIT)
        g_string_append(g_string_truncate(name, NAME_LIMIT), "...");
    type.name = layout_name(layouts, name->str);
    type.size = (uint32_t)size;
    type.first_member = layouts->table->members->len;
    type.member_count = members->len - type.argument_count;
    g_array_append_vals(layouts->table->members, members->data, members->len);
    g_array_append_val(layouts->table->types, type);
    g_array_append_val(layouts->depths, depth);
    return layouts->table->types->len - 1;
}

// A NULL name gives the member's number.
static void add_member(struct layouts *layouts, struct type_draft *draft, const char *name,
                       uint32_t type)
{
    char number[12];
    g_snprintf(number, sizeof number, "%u", draft->members->len);
    struct type_member member = {layout_name(layouts, name ? name : number), type, 0};
    g_array_append_val(draft->members, member);
}

static bool is_unit(const struct type *type)
{
    return type->kind == TYPE_TUPLE && type->member_count == 0;
}

// Fields start at words. A payload lies at the end of the room for the largest, after the tag.
static uint64_t place_members(const struct layouts *layouts, struct type_draft *draft)
{
    struct type_member *members = (struct type_member *)(void *)draft->members->data;
    bool is_enum = draft->type.kind == TYPE_ENUM;
    uint64_t size = is_enum ? WORD_SIZE : 0;
    bool has_only_units = true;
    for (guint i = 0; i < draft->members->len; i++) {
        if (members[i].type == MODEL_NONE)
            return 0;
        const struct type *type = type_at(layouts, members[i].type);
        uint64_t room = ir_word_aligned(is_unit(type) ? layouts->units_take_room : type->size);
        has_only_units &= is_unit(type);
        members[i].offset = (uint32_t)size;
        size = is_enum ? MAX(size, WORD_SIZE + room) : size + room;
    }
    if (is_enum && has_only_units)
        size = WORD_SIZE;
    for (guint i = 0; is_enum && i < draft->members->len; i++)
        members[i].offset = (uint32_t)size - type_at(layouts, members[i].type)->size;
    return size;
}

static uint32_t make_primitive(struct layouts *layouts, enum primitive primitive)
{
    static const struct type primitives[] = {
        [PRIMITIVE_BOOL] = {TYPE_BOOL, .size = 1},
        [PRIMITIVE_U8] = {TYPE_UNSIGNED, .size = 1, .count = 8},
        [PRIMITIVE_U16] = {TYPE_UNSIGNED, .size = 8, .count = 16},
        [PRIMITIVE_U32] = {TYPE_UNSIGNED, .size = 8, .count = 32},
        [PRIMITIVE_U64] = {TYPE_UNSIGNED, .size = 8, .count = 64},
        [PRIMITIVE_U256] = {TYPE_UNSIGNED, .size = 32, .count = 256},
        [PRIMITIVE_B256] = {TYPE_B256, .size = 32},
        [PRIMITIVE_RAW_PTR] = {TYPE_RAW_POINTER, .size = 8},
        [PRIMITIVE_RAW_SLICE] = {TYPE_SLICE, .size = 16},
        [PRIMITIVE_STR] = {TYPE_STRING, .size = 16},
    };
    struct type_draft draft = begin_draft(primitives[primitive].kind);
    draft.type.count = primitives[primitive].count;
    if (primitive == PRIMITIVE_RAW_SLICE)
        draft.type.element = layout_type(layouts, term_primitive(layouts->arena, PRIMITIVE_U8));
    g_string_append(draft.name, primitive_names[primitive]);
    return finish_draft(layouts, &draft, primitives[primitive].size);
}

// The length that an argument gives, or UINT64_MAX.
static uint64_t length_of(struct term *term)
{
    term = term_resolve(term);
    return term->kind == TERM_NUMBER && term->number <= TYPE_MAX_SIZE ? term->number : UINT64_MAX;
}

static void append_arguments(struct layouts *layouts, GString *name, struct term *term,
                             const uint32_t *arguments)
{
    for (uint32_t i = 0; i < term->count; i++) {
        g_string_append(name, i > 0 ? ", " : "");
        if (length_of(term->arguments[i]) != UINT64_MAX)
            g_string_append_printf(name, "%" PRIu64, length_of(term->arguments[i]));
        else
            g_string_append(name, name_of(layouts, arguments[i]));
    }
}

// What `abi(Name, id)` gives.
static uint32_t make_caller(struct layouts *layouts, const struct item *abi)
{
    struct type_draft draft = begin_draft(TYPE_STRUCT);
    g_string_printf(draft.name, "ContractCaller<%s>",
                    g_str_equal(abi->name, ITEM_INHERENT_ABI) ? "_" : abi->name);
    add_member(layouts, &draft, "id",
               layout_type(layouts, term_primitive(layouts->arena, PRIMITIVE_B256)));
    return finish_draft(layouts, &draft, place_members(layouts, &draft));
}

static uint32_t make_named(struct layouts *layouts, struct term *term, const uint32_t *arguments)
{
    const struct item *item = term->item;
    if (item->kind == ITEM_TRAIT)
        return make_caller(layouts, item);
    struct type_draft draft = begin_draft(item->kind == ITEM_ENUM ? TYPE_ENUM : TYPE_STRUCT);
    ITEM_FOR_EACH (member, item->children)
        add_member(layouts, &draft, member->name,
                   layout_type(layouts, term_of_member(layouts->declarations, term, member)));
    uint64_t size = place_members(layouts, &draft);
    g_string_append(draft.name, item->name);
    if (term->count > 0) {
        append_arguments(layouts, g_string_append_c(draft.name, '<'), term, arguments);
        g_string_append_c(draft.name, '>');
    }
    // A Vec of what is not known has no argument, and so shows as the struct that it is.
    uint32_t i = 0;
    for (const struct item *generic = item->generics; generic; generic = generic->next, i++) {
        if (arguments[i] != MODEL_NONE) {
            add_member(layouts, &draft, generic->name, arguments[i]);
            draft.type.argument_count++;
        }
    }
    return finish_draft(layouts, &draft, size);
}

static uint32_t make_tuple(struct layouts *layouts, struct term *term, const uint32_t *arguments)
{
    struct type_draft draft = begin_draft(TYPE_TUPLE);
    for (uint32_t i = 0; i < term->count; i++)
        add_member(layouts, &draft, NULL, arguments[i]);
    append_arguments(layouts, g_string_append_c(draft.name, '('), term, arguments);
    g_string_append(draft.name, term->count == 1 ? ",)" : ")");
    return finish_draft(layouts, &draft, place_members(layouts, &draft));
}

static uint32_t make_sequence(struct layouts *layouts, struct term *term, uint32_t element)
{
    bool has_length = term->kind == TERM_ARRAY || term->kind == TERM_STRING;
    uint64_t length = has_length ? length_of(term->arguments[term->count - 1]) : 0;
    if (length == UINT64_MAX || (term->kind != TERM_STRING && element == MODEL_NONE))
        return MODEL_NONE;
    struct type_draft draft = begin_draft(TYPE_STRING_ARRAY);
    const char *name = name_of(layouts, element);
    uint64_t size = ir_word_aligned(length);
    draft.type.count = (uint32_t)length;
    draft.type.element = element;
    if (term->kind == TERM_STRING) {
        g_string_printf(draft.name, "str[%" PRIu64 "]", length);
    } else if (term->kind == TERM_ARRAY) {
        draft.type.kind = TYPE_ARRAY;
        g_string_printf(draft.name, "[%s; %" PRIu64 "]", name, length);
        size = length * type_at(layouts, element)->size;
    } else {
        draft.type.kind = term->kind == TERM_SLICE ? TYPE_SLICE : TYPE_REFERENCE;
        g_string_printf(draft.name, term->kind == TERM_SLICE ? "&[%s]" : "&%s", name);
        size = term->kind == TERM_SLICE ? 2 * WORD_SIZE : WORD_SIZE;
    }
    return finish_draft(layouts, &draft, size);
}

static uint32_t make_type(struct layouts *layouts, struct term *term, const uint32_t *arguments)
{
    if (term->kind == TERM_PRIMITIVE)
        return make_primitive(layouts, (enum primitive)term->number);
    if (term->kind == TERM_NAMED)
        return make_named(layouts, term, arguments);
    return term->kind == TERM_TUPLE ? make_tuple(layouts, term, arguments)
                                    : make_sequence(layouts, term, arguments[0]);
}

static uint32_t intern(struct layouts *layouts, struct term *term)
{
    g_autofree uint32_t *arguments = g_new0(uint32_t, term->count + 1);
    const uint64_t head[] = {term->kind, (uintptr_t)term->item, term->number};
    g_autoptr(GString) key = g_string_new_len((const char *)head, sizeof head);
    bool is_settled = true;
    for (uint32_t i = 0; i < term->count; i++) {
        arguments[i] = layout_type(layouts, term->arguments[i]);
        struct term *argument = term_resolve(term->arguments[i]);
        is_settled &= argument->type != 0 || argument->kind == TERM_NUMBER;
        const uint64_t part[] = {arguments[i], length_of(argument)};
        g_string_append_len(key, (const char *)part, sizeof part);
    }
    void *found;
    if (!g_hash_table_lookup_extended(layouts->by_key, key, NULL, &found)) {
        // Entered first, so that a struct that holds itself has no layout.
        GString *kept = arena_string(layouts->arena, key);
        g_hash_table_insert(layouts->by_key, kept, NULL);
        found = GUINT_TO_POINTER(make_type(layouts, term, arguments) + 1);
        g_hash_table_insert(layouts->by_key, kept, found);
    }
    if (is_settled)
        term->type = GPOINTER_TO_UINT(found);
    return GPOINTER_TO_UINT(found) - 1;
}

uint32_t layout_type(struct layouts *layouts, struct term *term)
{
    term = term_resolve(term);
    if (term->type)
        return term->type - 1;
    if (term->kind == TERM_PRIMITIVE && layouts->primitives[term->number])
        return (term->type = layouts->primitives[term->number]) - 1;
    if (term->kind == TERM_INTEGER_HOLE)
        return layout_type(layouts, term_primitive(layouts->arena, PRIMITIVE_U64));
    if (term->kind == TERM_LAYOUT)
        return (term->type = layout_bare_type(layouts, term->layout) + 1) - 1;
    if (layouts->depth == 0)
        layouts->budget = CONVERSION_BUDGET;
    if (term->kind == TERM_HOLE || term->kind == TERM_NUMBER || layouts->depth > TYPE_MAX_DEPTH ||
        --layouts->budget < 0)
        return MODEL_NONE;
    layouts->depth++;
    uint32_t type = intern(layouts, term);
    layouts->depth--;
    if (term->kind == TERM_PRIMITIVE)
        layouts->primitives[term->number] = type + 1;
    return type;
}

uint32_t layout_bare_type(struct layouts *layouts, const struct ir_type *layout)
{
    void *found;
    if (g_hash_table_lookup_extended(layouts->by_layout, layout, NULL, &found))
        return GPOINTER_TO_UINT(found);
    const struct ir_type *variants = ir_type_variants(layout);
    uint32_t type = MODEL_NONE;
    if (variants) {
        struct type_draft draft = begin_draft(TYPE_ENUM);
        g_string_append(draft.name, "enum");
        for (uint32_t i = 0; i < variants->member_count; i++)
            add_member(layouts, &draft, NULL, layout_bare_type(layouts, variants->members[i].type));
        type = finish_draft(layouts, &draft, place_members(layouts, &draft));
    } else if (layout->kind != IR_TYPE_UNION) {
        type = layout_type(layouts, term_of_layout(layouts->arena, layout));
    }
    if (type == MODEL_NONE || type_at(layouts, type)->size != ir_type_value_size(layout)) {
        struct type_draft draft = begin_draft(TYPE_OPAQUE);
        g_string_printf(draft.name, "%" PRIu64 " bytes", layout->size);
        type = finish_draft(layouts, &draft, layout->size);
    }
    g_hash_table_insert(layouts->by_layout, (void *)layout, GUINT_TO_POINTER(type));
    return type;
}

uint32_t layout_unknown_type(struct layouts *layouts)
{
    if (!layouts->unknown) {
        struct type_draft draft = begin_draft(TYPE_OPAQUE);
        g_string_append_c(draft.name, '_');
        layouts->unknown = finish_draft(layouts, &draft, 0) + 1;
    }
    return layouts->unknown - 1;
}
