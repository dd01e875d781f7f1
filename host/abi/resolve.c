#include "host/abi/resolve.h"

#include <string.h>

#include "common/text.h"

enum { MAX_NAME_LENGTH = 200 };

struct abi_resolver {
    struct arena *arena;
    GHashTable *declarations; // an id as written, to its struct json
    GHashTable *instances;    // a declaration with its arguments, to its struct shape
    bool has_paths;           // the old form says `struct Vec` for `struct std::vec::Vec`
    bool is_packed;           // encoding 1; encoding 0 pads to words and holds pointers
    unsigned depth;
    size_t reference_count;
};

// Every shape that the resolver makes is the first member of one of these.
struct resolved {
    struct shape shape;
    unsigned depth; // 1 for a scalar
};

// What the generic parameters in scope stand for.
struct bindings {
    const struct json *parameters;
    const struct shape *arguments[ABI_MAX_TYPE_PARAMETERS];
    size_t count;
};

const char *abi_copy_text(struct arena *arena, const struct json *value)
{
    if (!json_string(value))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_visible(text, value->text, value->length);
    return arena_copy(arena, text->str, text->len);
}

static const char *id_text(const struct json *id)
{
    return id && (id->type == JSON_STRING || id->type == JSON_NUMBER) ? id->text : NULL;
}

static void index_declarations(struct abi_resolver *resolver, const struct json *list,
                               const char *key)
{
    JSON_FOR_EACH (declaration, list) {
        const char *id = id_text(json_get(declaration, key));
        if (id)
            g_hash_table_insert(resolver->declarations, (char *)id, (void *)declaration);
    }
}

struct abi_resolver *abi_resolver_create(struct arena *arena, const struct json *file)
{
    bool is_new = json_get(file, "concreteTypes") != NULL;
    const char *encoding = id_text(json_get(file, is_new ? "encodingVersion" : "encoding"));
    struct abi_resolver *resolver = g_new(struct abi_resolver, 1);
    *resolver = (struct abi_resolver){
        .arena = arena,
        .declarations = g_hash_table_new(g_str_hash, g_str_equal),
        .instances = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .has_paths = is_new,
        .is_packed = g_strcmp0(encoding, "1") == 0,
    };
    index_declarations(resolver, json_get(file, "types"), "typeId");
    index_declarations(resolver, json_get(file, "metadataTypes"), "metadataTypeId");
    index_declarations(resolver, json_get(file, "concreteTypes"), "concreteTypeId");
    return resolver;
}

void abi_resolver_destroy(struct abi_resolver *resolver)
{
    if (!resolver)
        return;
    g_hash_table_unref(resolver->declarations);
    g_hash_table_unref(resolver->instances);
    g_free(resolver);
}

static bool read_length(const char *text, const char *prefix, uint32_t *length_ret)
{
    if (!g_str_has_prefix(text, prefix) || !g_str_has_suffix(text, "]"))
        return false;
    g_autofree char *digits = g_strndup(text + strlen(prefix), strlen(text) - strlen(prefix) - 1);
    uint64_t length = 0;
    if (!text_parse_u64(digits, &length) || length > TYPE_MAX_SIZE)
        return false;
    *length_ret = (uint32_t)length;
    return true;
}

// What the declaration's `type` alone tells.
static struct shape classify(const struct abi_resolver *resolver, const char *text)
{
    static const struct {
        const char *text, *old_text;
        enum library_role role;
    } collections[] = {
        {"struct std::string::String", "struct String", ROLE_STRING},
        {"struct std::bytes::Bytes", "struct Bytes", ROLE_BYTES},
        {"struct std::vec::Vec", "struct Vec", ROLE_VEC},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(collections); i++) {
        if (g_str_equal(text, collections[i].text) ||
            (!resolver->has_paths && g_str_equal(text, collections[i].old_text)))
            return (struct shape){TYPE_STRUCT, collections[i].role, .size = VEC_SIZE,
                                  .element = &shape_u8};
    }
    const struct shape *scalar = g_str_equal(text, "bool") ? &shape_bool : shape_builtin(text);
    if (scalar && scalar->role == ROLE_NONE)
        return *scalar;
    if (g_str_equal(text, "raw untyped slice"))
        return shape_raw_slice;
    if (g_str_equal(text, "str"))
        return shape_str;

    struct shape shape = {.kind = TYPE_OPAQUE};
    if (read_length(text, "str[", &shape.count))
        shape.kind = TYPE_STRING_ARRAY;
    else if (read_length(text, "[_; ", &shape.count))
        shape.kind = TYPE_ARRAY;
    else if (text[0] == '(')
        shape.kind = TYPE_TUPLE;
    else if (g_str_has_prefix(text, "struct "))
        shape.kind = TYPE_STRUCT;
    else if (g_str_has_prefix(text, "enum "))
        shape.kind = TYPE_ENUM;
    return shape;
}

// Whether encoding 0 lays the type out as encoding 1 does.
static bool is_same_unpacked(const struct shape *type)
{
    return type->kind == TYPE_B256 || type->kind == TYPE_ARRAY || type->kind == TYPE_TUPLE ||
           (type->kind == TYPE_STRUCT && type->role == ROLE_NONE) ||
           (type->kind == TYPE_UNSIGNED && type->count >= 64);
}

static bool is_named(const char *text)
{
    return g_str_has_prefix(text, "struct ") || g_str_has_prefix(text, "enum ");
}

// `Vec` for `struct std::vec::Vec<u64>`.
static const char *base_name_of(struct arena *arena, const char *text)
{
    if (!is_named(text))
        return g_str_equal(text, "raw untyped slice") ? "raw_slice" : text;
    const char *end = text + strcspn(text, "<");
    const char *start = end;
    while (start[-1] != ':' && start[-1] != ' ')
        start--;
    return arena_copy(arena, start, (size_t)(end - start));
}

static const char *name_of(struct arena *arena, const struct shape *type, const char *text,
                           const struct bindings *own)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (type->kind == TYPE_ARRAY) {
        g_string_printf(name, "[%s; %u]", type->element->name, type->count);
    } else if (type->kind == TYPE_TUPLE) {
        g_string_append_c(name, '(');
        for (size_t i = 0; i < type->member_count; i++)
            g_string_append_printf(name, "%s%s", i ? ", " : "", type->members[i].shape->name);
        g_string_append(name, type->member_count == 1 ? ",)" : ")");
    } else {
        g_string_append(name, base_name_of(arena, text));
        for (size_t i = 0; is_named(text) && i < own->count; i++)
            g_string_append_printf(name, "%s%s%s", i ? ", " : "<", own->arguments[i]->name,
                                   i + 1 == own->count ? ">" : "");
    }
    // Names can double in length with each level of nesting.
    if (name->len > MAX_NAME_LENGTH) {
        const char *cut = g_utf8_prev_char(name->str + MAX_NAME_LENGTH);
        g_string_append(g_string_truncate(name, (size_t)(cut - name->str)), "...");
    }
    return arena_copy(arena, name->str, name->len);
}

static const struct shape *resolve(struct abi_resolver *resolver, const struct json *reference,
                                   const struct bindings *bindings, GError **error);

static bool resolve_members(struct abi_resolver *resolver, struct shape *type,
                            const struct json *list, const struct bindings *bindings,
                            GError **error)
{
    struct shape_member *members =
        ARENA_NEW(resolver->arena, struct shape_member, json_count(list));
    type->members = members;
    uint64_t offset = 0;
    JSON_FOR_EACH (member, list) {
        const char *name = type->kind == TYPE_TUPLE
                               ? arena_printf(resolver->arena, "%u", type->member_count)
                               : abi_copy_text(resolver->arena, json_get(member, "name"));
        const struct shape *shape = resolve(resolver, member, bindings, error);
        if (!shape)
            return false;
        members[type->member_count++] = (struct shape_member){
            .name = name ? name : "",
            .shape = shape,
            .offset = (uint32_t)MIN(offset, (uint64_t)TYPE_MAX_SIZE),
            .error_message = abi_copy_text(resolver->arena, json_get(member, "errorMessage")),
        };
        offset += type->kind == TYPE_ENUM ? 0 : padded_to_words(shape->size);
    }
    return true;
}

static bool resolve_parts(struct abi_resolver *resolver, struct shape *type,
                          const struct json *components, const struct bindings *bindings,
                          GError **error)
{
    if (type->role == ROLE_VEC) {
        type->element = bindings->arguments[0];
        return bindings->count == 1 || error_fail(error, "a Vec has no element type");
    }
    if (type->kind == TYPE_ARRAY) {
        type->element = resolve(resolver, json_at(components, 0), bindings, error);
        return type->element != NULL;
    }
    bool has_members = type->kind == TYPE_TUPLE || type->kind == TYPE_ENUM ||
                       (type->kind == TYPE_STRUCT && type->role == ROLE_NONE);
    return !has_members || resolve_members(resolver, type, components, bindings, error);
}

static unsigned depth_of(const struct shape *type)
{
    unsigned deepest = type->kind == TYPE_ARRAY || type->role == ROLE_VEC
                           ? ((const struct resolved *)type->element)->depth
                           : 0;
    for (uint32_t i = 0; i < type->member_count; i++)
        deepest = MAX(deepest, ((const struct resolved *)type->members[i].shape)->depth);
    return deepest + 1;
}

// As the compiler lays the type out. The library's types are recognized by that too.
static uint32_t size_in_memory(const struct shape *type)
{
    uint64_t size = type->size;
    if (type->kind == TYPE_STRING_ARRAY)
        size = padded_to_words(type->count);
    else if (type->kind == TYPE_ARRAY)
        size = (uint64_t)type->count * type->element->size;
    for (uint32_t i = 0; i < type->member_count; i++) {
        uint64_t part = padded_to_words(type->members[i].shape->size);
        size = type->kind == TYPE_ENUM ? MAX(size, part) : size + part;
    }
    if (type->kind == TYPE_ENUM || type->kind == TYPE_OPAQUE)
        size += WORD_SIZE;
    return (uint32_t)MIN(size, (uint64_t)TYPE_MAX_SIZE);
}

// A type that only looks like a collection is the user's own: `classify` has found the library's
// by their paths.
static enum library_role role_of(const struct shape *type)
{
    enum library_role role =
        library_role_of(&(struct type_signs){type->name, type->members[0].name, 0, type->size});
    return role == ROLE_BYTES || role == ROLE_STRING || role >= ROLE_STORAGE_KEY ? ROLE_NONE : role;
}

static const struct shape *instantiate(struct abi_resolver *resolver,
                                       const struct json *declaration,
                                       const struct bindings *bindings, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%p%p", (void *)declaration, (void *)bindings->parameters);
    for (size_t i = 0; i < bindings->count; i++)
        g_string_append_printf(key, "%p", (void *)bindings->arguments[i]);
    struct resolved *made = g_hash_table_lookup(resolver->instances, key->str);
    if (made)
        return &made->shape;

    const char *text = abi_copy_text(resolver->arena, json_get(declaration, "type"));
    made = ARENA_NEW(resolver->arena, struct resolved, 1);
    struct shape *type = &made->shape;
    *type = classify(resolver, text);
    if (!resolver->is_packed && !is_same_unpacked(type))
        *type = (struct shape){.kind = TYPE_OPAQUE};
    if (!resolve_parts(resolver, type, json_get(declaration, "components"), bindings, error))
        return NULL;
    made->depth = depth_of(type);
    if (made->depth > ABI_MAX_DEPTH)
        return error_null(error, "types are nested deeper than the limit of %d", ABI_MAX_DEPTH);
    type->name = name_of(resolver->arena, type, text, bindings);
    type->size = size_in_memory(type);
    if (is_named(text) && type->member_count > 0)
        type->role = role_of(type);
    g_hash_table_insert(resolver->instances, g_strdup(key->str), made);
    return type;
}

static const struct json *find_declaration(const struct abi_resolver *resolver, const char *id,
                                           GError **error)
{
    const struct json *declaration = id ? g_hash_table_lookup(resolver->declarations, id) : NULL;
    const char *text = json_string(json_get(declaration, "type"));
    if (!text)
        return error_null(error, "a type is used but not declared");
    if (strlen(text) > ABI_MAX_TYPE_TEXT)
        return error_null(error, "a type's name is longer than the limit of %d bytes",
                          ABI_MAX_TYPE_TEXT);
    return declaration;
}

static const char *id_of_reference(const struct json *reference)
{
    static const char *const keys[] = {"concreteTypeId", "typeId", "type"};
    const char *id = id_text(reference);
    for (size_t i = 0; !id && i < G_N_ELEMENTS(keys); i++)
        id = id_text(json_get(reference, keys[i]));
    return id;
}

static const struct shape *resolve_declared(struct abi_resolver *resolver,
                                            const struct json *reference,
                                            const struct bindings *outer, GError **error)
{
    const char *id = id_of_reference(reference);
    for (size_t i = 0; id && i < outer->count; i++)
        if (g_strcmp0(id, id_text(json_at(outer->parameters, i))) == 0)
            return outer->arguments[i];
    const struct json *declaration = find_declaration(resolver, id, error);
    if (!declaration)
        return NULL;

    // `Vec<u64>` is declared with its type arguments and the id of the generic `Vec`.
    const char *generic = id_text(json_get(declaration, "metadataTypeId"));
    if (generic && json_get(declaration, "concreteTypeId")) {
        reference = declaration;
        declaration = find_declaration(resolver, generic, error);
        if (!declaration)
            return NULL;
    }
    // A tuple or an array has no generic parameters, and uses those of the type that contains it.
    if (!is_named(json_get(declaration, "type")->text))
        return instantiate(resolver, declaration, outer, error);

    struct bindings own = {.parameters = json_get(declaration, "typeParameters")};
    JSON_FOR_EACH (argument, json_get(reference, "typeArguments")) {
        if (own.count == ABI_MAX_TYPE_PARAMETERS)
            return error_null(error, "a type has more than %d parameters", ABI_MAX_TYPE_PARAMETERS);
        own.arguments[own.count] = resolve(resolver, argument, outer, error);
        if (!own.arguments[own.count++])
            return NULL;
    }
    return instantiate(resolver, declaration, &own, error);
}

static const struct shape *resolve(struct abi_resolver *resolver, const struct json *reference,
                                   const struct bindings *bindings, GError **error)
{
    if (++resolver->reference_count > ABI_MAX_TYPE_USES)
        return error_null(error, "types are used more than the limit of %d times",
                          ABI_MAX_TYPE_USES);
    if (resolver->depth == ABI_MAX_DEPTH)
        return error_null(error, "types are nested deeper than the limit of %d", ABI_MAX_DEPTH);
    resolver->depth++;
    const struct shape *type = resolve_declared(resolver, reference, bindings, error);
    resolver->depth--;
    return type;
}

const struct shape *abi_resolve(struct abi_resolver *resolver, const struct json *reference,
                                GError **error)
{
    return resolve(resolver, reference, &(struct bindings){0}, error);
}

const struct shape *abi_resolve_inputs(struct abi_resolver *resolver, const struct json *list,
                                       GError **error)
{
    struct shape *inputs = ARENA_NEW(resolver->arena, struct shape, 1);
    *inputs = (struct shape){.kind = TYPE_STRUCT, .name = ""};
    if (!resolve_members(resolver, inputs, list, &(struct bindings){0}, error))
        return NULL;
    inputs->size = size_in_memory(inputs);
    return inputs;
}
