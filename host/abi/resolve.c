#include "host/abi/resolve.h"

#include <string.h>

#include "common/text.h"

enum { MAX_NAME_LENGTH = 200 };

struct abi_resolver {
    struct arena *arena;
    GHashTable *declarations; // an id as written, to its struct json
    GHashTable *instances;    // a declaration with its arguments, to its struct abi_type
    bool has_paths;           // the old form says `struct Vec` for `struct std::vec::Vec`
    bool is_packed;           // encoding 1; encoding 0 pads to words and holds pointers
    unsigned depth;
    size_t reference_count;
};

// What the generic parameters in scope stand for.
struct bindings {
    const struct json *parameters;
    const struct abi_type *arguments[ABI_MAX_TYPE_PARAMETERS];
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

static bool read_length(const char *text, const char *prefix, uint64_t *length)
{
    if (!g_str_has_prefix(text, prefix) || !g_str_has_suffix(text, "]"))
        return false;
    g_autofree char *digits = g_strndup(text + strlen(prefix), strlen(text) - strlen(prefix) - 1);
    return text_parse_u64(digits, length);
}

// Sets the kind and length from the declaration's `type`.
static void classify(const struct abi_resolver *resolver, const char *text, struct abi_type *type)
{
    static const struct {
        const char *text, *old_text;
        enum abi_kind kind;
        uint64_t length;
    } known[] = {
        {"bool", NULL, ABI_BOOL, 1},
        {"u8", NULL, ABI_INTEGER, 1},
        {"u16", NULL, ABI_INTEGER, 2},
        {"u32", NULL, ABI_INTEGER, 4},
        {"u64", NULL, ABI_INTEGER, WORD_SIZE},
        {"u256", NULL, ABI_INTEGER, WIDE_SIZE},
        {"b256", NULL, ABI_B256, WIDE_SIZE},
        {"str", NULL, ABI_STRING, 0},
        {"raw untyped slice", NULL, ABI_BYTES, 0},
        {"struct std::string::String", "struct String", ABI_STRING, 0},
        {"struct std::bytes::Bytes", "struct Bytes", ABI_BYTES, 0},
        {"struct std::vec::Vec", "struct Vec", ABI_VECTOR, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_str_equal(text, known[i].text) ||
            (!resolver->has_paths && g_strcmp0(text, known[i].old_text) == 0)) {
            type->kind = known[i].kind;
            type->length = known[i].length;
            return;
        }
    }
    if (read_length(text, "str[", &type->length))
        type->kind = ABI_FIXED_STRING;
    else if (read_length(text, "[_; ", &type->length))
        type->kind = ABI_ARRAY;
    else if (text[0] == '(')
        type->kind = ABI_TUPLE;
    else if (g_str_has_prefix(text, "struct "))
        type->kind = ABI_STRUCT;
    else if (g_str_has_prefix(text, "enum "))
        type->kind = ABI_ENUM;
}

// Whether encoding 0 lays the type out as encoding 1 does.
static bool is_same_unpacked(const struct abi_type *type)
{
    return type->kind == ABI_B256 || type->kind == ABI_ARRAY || type->kind == ABI_TUPLE ||
           type->kind == ABI_STRUCT || (type->kind == ABI_INTEGER && type->length >= WORD_SIZE);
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

static const char *name_of(struct arena *arena, const struct abi_type *type,
                           const struct bindings *own)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (type->kind == ABI_ARRAY) {
        g_string_printf(name, "[%s; %" G_GUINT64_FORMAT "]", type->element->name, type->length);
    } else if (type->kind == ABI_TUPLE) {
        g_string_append_c(name, '(');
        for (size_t i = 0; i < type->member_count; i++)
            g_string_append_printf(name, "%s%s", i ? ", " : "", type->members[i].type->name);
        g_string_append(name, type->member_count == 1 ? ",)" : ")");
    } else {
        g_string_append(name, type->base_name);
        for (size_t i = 0; own && i < own->count; i++)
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

static const struct abi_type *resolve(struct abi_resolver *resolver, const struct json *reference,
                                      const struct bindings *bindings, GError **error);

static const struct abi_member *resolve_members(struct abi_resolver *resolver,
                                                const struct json *list,
                                                const struct bindings *bindings, GError **error)
{
    struct abi_member *members = ARENA_NEW(resolver->arena, struct abi_member, json_count(list));
    for (size_t i = 0; i < json_count(list); i++) {
        const struct json *member = json_at(list, i);
        const char *name = abi_copy_text(resolver->arena, json_get(member, "name"));
        members[i] = (struct abi_member){
            .name = name ? name : "",
            .type = resolve(resolver, member, bindings, error),
            .error_message = abi_copy_text(resolver->arena, json_get(member, "errorMessage")),
        };
        if (!members[i].type)
            return NULL;
    }
    return members;
}

static bool fill_parts(struct abi_resolver *resolver, struct abi_type *type,
                       const struct json *declaration, const struct bindings *bindings,
                       GError **error)
{
    const struct json *components = json_get(declaration, "components");
    if (type->kind == ABI_VECTOR) {
        if (bindings->count != 1)
            return error_fail(error, "a Vec has no element type");
        type->element = bindings->arguments[0];
    } else if (type->kind == ABI_ARRAY) {
        type->element = resolve(resolver, json_at(components, 0), bindings, error);
        if (!type->element)
            return false;
    } else if (type->kind == ABI_TUPLE || type->kind == ABI_STRUCT || type->kind == ABI_ENUM) {
        type->members = resolve_members(resolver, components, bindings, error);
        if (!type->members)
            return false;
        type->member_count = json_count(components);
    }
    type->depth = type->element ? type->element->depth + 1 : 1;
    for (size_t i = 0; i < type->member_count; i++)
        type->depth = MAX(type->depth, type->members[i].type->depth + 1);
    return type->depth <= ABI_MAX_DEPTH ||
           error_fail(error, "types are nested deeper than the limit of %d", ABI_MAX_DEPTH);
}

static const struct abi_type *instantiate(struct abi_resolver *resolver,
                                          const struct json *declaration,
                                          const struct bindings *bindings, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%p%p", (void *)declaration, (void *)bindings->parameters);
    for (size_t i = 0; i < bindings->count; i++)
        g_string_append_printf(key, "%p", (void *)bindings->arguments[i]);
    struct abi_type *type = g_hash_table_lookup(resolver->instances, key->str);
    if (type)
        return type;

    const char *text = abi_copy_text(resolver->arena, json_get(declaration, "type"));
    type = ARENA_NEW(resolver->arena, struct abi_type, 1);
    classify(resolver, text, type);
    if (!resolver->is_packed && !is_same_unpacked(type))
        type->kind = ABI_OPAQUE;
    if (!fill_parts(resolver, type, declaration, bindings, error))
        return NULL;
    type->base_name = base_name_of(resolver->arena, text);
    type->name = name_of(resolver->arena, type, is_named(text) ? bindings : NULL);
    g_hash_table_insert(resolver->instances, g_strdup(key->str), type);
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
        return error_null(error, "a type's name is past the limit of %d bytes", ABI_MAX_TYPE_TEXT);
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

static const struct abi_type *resolve_declared(struct abi_resolver *resolver,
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

    // A concrete type holds the arguments, and names the generic one that they are for.
    const char *generic = id_text(json_get(declaration, "metadataTypeId"));
    if (generic && json_get(declaration, "concreteTypeId")) {
        reference = declaration;
        declaration = find_declaration(resolver, generic, error);
        if (!declaration)
            return NULL;
    }
    // Tuples and arrays use the parameters of the type that they are in.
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

static const struct abi_type *resolve(struct abi_resolver *resolver, const struct json *reference,
                                      const struct bindings *bindings, GError **error)
{
    if (++resolver->reference_count > ABI_MAX_TYPE_USES)
        return error_null(error, "types are used more than the limit of %d times",
                          ABI_MAX_TYPE_USES);
    if (resolver->depth == ABI_MAX_DEPTH)
        return error_null(error, "types are nested deeper than the limit of %d", ABI_MAX_DEPTH);
    resolver->depth++;
    const struct abi_type *type = resolve_declared(resolver, reference, bindings, error);
    resolver->depth--;
    return type;
}

const struct abi_type *abi_resolve(struct abi_resolver *resolver, const struct json *reference,
                                   GError **error)
{
    return resolve(resolver, reference, &(struct bindings){0}, error);
}

const struct abi_member *abi_resolve_members(struct abi_resolver *resolver, const struct json *list,
                                             GError **error)
{
    return resolve_members(resolver, list, &(struct bindings){0}, error);
}
