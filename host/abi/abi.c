// The tables of an ABI file: functions, configurables, logs and panics.
#include "host/abi/abi.h"

#include "common/hash.h"
#include "common/text.h"
#include "host/abi/resolve.h"

// Since forc 0.70.1, a panic's revert code is a set top bit, the number of the `panic`, and the
// numbers of the calls that led to it, innermost lowest.
enum { PANIC_NUMBER_SHIFT = 55, PANIC_NUMBER_MASK = 0xff, CALL_BITS = 11, CALL_MASK = 0x7ff };

struct abi {
    struct arena *arena;
    struct abi_function *functions;
    size_t function_count;
    struct abi_configurable *configurables;
    size_t configurable_count;
    // All three have a uint64_t for key.
    GHashTable *logs;   // struct shape
    GHashTable *panics; // struct abi_panic, by number or, in older files, by the whole code
    GHashTable *calls;  // struct abi_position
};

static void insert(struct abi *abi, GHashTable *table, uint64_t key, const void *value)
{
    g_hash_table_insert(table, arena_copy(abi->arena, &key, sizeof key), (void *)value);
}

// Ids are strings in some versions, and numbers in others.
static bool read_id(const struct json *value, uint64_t *id)
{
    return json_string(value) ? text_parse_u64(value->text, id) : json_u64(value, id);
}

// Before forc 0.63 an entry has its type under `old_key`. Later it has the type's id itself.
static const struct json *reference_in(const struct json *entry, const char *old_key)
{
    const struct json *reference = json_get(entry, old_key);
    return reference ? reference : entry;
}

static bool read_functions(struct abi *abi, struct abi_resolver *resolver, const struct json *list,
                           GError **error)
{
    abi->functions = ARENA_NEW(abi->arena, struct abi_function, json_count(list));
    JSON_FOR_EACH (entry, list) {
        struct abi_function *function = &abi->functions[abi->function_count++];
        function->name = abi_copy_text(abi->arena, json_get(entry, "name"));
        if (!function->name)
            return error_fail(error, "a function has no name");
        JSON_FOR_EACH (attribute, json_get(entry, "attributes"))
            function->is_payable |=
                g_strcmp0(json_string(json_get(attribute, "name")), "payable") == 0;
        function->inputs = abi_resolve_inputs(resolver, json_get(entry, "inputs"), error);
        if (function->inputs)
            function->output = abi_resolve(resolver, json_get(entry, "output"), error);
        if (!function->output)
            return error_prefix(error, "function %s: ", function->name);
    }
    return true;
}

static bool read_configurables(struct abi *abi, struct abi_resolver *resolver,
                               const struct json *list, GError **error)
{
    abi->configurables = ARENA_NEW(abi->arena, struct abi_configurable, json_count(list));
    JSON_FOR_EACH (entry, list) {
        struct abi_configurable *next = &abi->configurables[abi->configurable_count++];
        next->name = abi_copy_text(abi->arena, json_get(entry, "name"));
        if (!next->name || !json_u64(json_get(entry, "offset"), &next->offset))
            return error_fail(error, "a configurable has no name or no offset");
        next->is_indirect = json_is_true(json_get(entry, "indirect"));
        next->shape = abi_resolve(resolver, reference_in(entry, "configurableType"), error);
        if (!next->shape)
            return error_prefix(error, "configurable %s: ", next->name);
    }
    return true;
}

static bool read_logs(struct abi *abi, struct abi_resolver *resolver, const struct json *list,
                      GError **error)
{
    JSON_FOR_EACH (entry, list) {
        uint64_t id = 0;
        if (!read_id(json_get(entry, "logId"), &id))
            return error_fail(error, "a logged type has no logId");
        const struct shape *type = abi_resolve(resolver, reference_in(entry, "loggedType"), error);
        if (!type)
            return error_prefix(error, "log %" G_GUINT64_FORMAT ": ", id);
        insert(abi, abi->logs, id, type);
    }
    return true;
}

static struct abi_position read_position(struct arena *arena, const struct json *entry)
{
    const struct json *position = json_get(entry, "pos");
    const char *package = abi_copy_text(arena, json_get(position, "pkg"));
    const char *file = abi_copy_text(arena, json_get(position, "file"));
    uint64_t line = 0;
    uint64_t column = 0;
    json_u64(json_get(position, "line"), &line);
    json_u64(json_get(position, "column"), &column);
    return (struct abi_position){
        .function = abi_copy_text(arena, json_get(position, "function")),
        .package = package ? package : "??",
        .file = file ? file : "??",
        .line = (uint32_t)line,
        .column = (uint32_t)column,
    };
}

static bool read_panics(struct abi *abi, const struct json *file, GError **error)
{
    uint64_t key = 0;
    JSON_FOR_EACH (entry, json_get(file, "errorCodes")) {
        if (!entry->key || !text_parse_u64(entry->key, &key))
            return error_fail(error, "a key of errorCodes is not a number");
        struct abi_panic *panic = ARENA_NEW(abi->arena, struct abi_panic, 1);
        panic->position = read_position(abi->arena, entry);
        panic->message = abi_copy_text(abi->arena, json_get(entry, "msg"));
        panic->has_log = read_id(json_get(entry, "logId"), &panic->log_id);
        insert(abi, abi->panics, key, panic);
    }
    JSON_FOR_EACH (entry, json_get(file, "panickingCalls")) {
        if (!entry->key || !text_parse_u64(entry->key, &key))
            return error_fail(error, "a key of panickingCalls is not a number");
        struct abi_position position = read_position(abi->arena, entry);
        insert(abi, abi->calls, key, arena_copy(abi->arena, &position, sizeof position));
    }
    return true;
}

struct abi *abi_parse(const char *json, size_t size, GError **error)
{
    if (size > ABI_MAX_SIZE)
        return error_null(error, "the ABI is larger than the limit of %d bytes", ABI_MAX_SIZE);
    g_autoptr(arena) scratch = arena_create();
    const struct json *file = json_parse(scratch, json, size, error);
    if (!file)
        return NULL;
    if (!json_get(file, "concreteTypes") && !json_get(file, "types"))
        return error_null(error, "not a Sway ABI: it has neither concreteTypes nor types");

    struct arena *arena = arena_create();
    g_autoptr(abi) parsed = ARENA_NEW(arena, struct abi, 1);
    parsed->arena = arena;
    parsed->logs = arena_table(arena, hash_u64, g_int64_equal);
    parsed->panics = arena_table(arena, hash_u64, g_int64_equal);
    parsed->calls = arena_table(arena, hash_u64, g_int64_equal);
    g_autoptr(abi_resolver) resolver = abi_resolver_create(arena, file);
    bool ok = read_functions(parsed, resolver, json_get(file, "functions"), error) &&
              read_configurables(parsed, resolver, json_get(file, "configurables"), error) &&
              read_logs(parsed, resolver, json_get(file, "loggedTypes"), error) &&
              read_panics(parsed, file, error);
    return ok ? g_steal_pointer(&parsed) : NULL;
}

void abi_destroy(struct abi *abi)
{
    if (abi)
        arena_destroy(abi->arena);
}

const struct abi_function *abi_functions(const struct abi *abi, size_t *count_ret)
{
    *count_ret = abi ? abi->function_count : 0;
    return abi ? abi->functions : NULL;
}

const struct abi_configurable *abi_configurables(const struct abi *abi, size_t *count_ret)
{
    *count_ret = abi ? abi->configurable_count : 0;
    return abi ? abi->configurables : NULL;
}

const struct abi_function *abi_find_function(const struct abi *abi, const char *name)
{
    for (size_t i = 0; abi && i < abi->function_count; i++)
        if (g_str_equal(abi->functions[i].name, name))
            return &abi->functions[i];
    return NULL;
}

const struct shape *abi_logged_type(const struct abi *abi, uint64_t log_id)
{
    return abi ? g_hash_table_lookup(abi->logs, &log_id) : NULL;
}

void abi_format_signature(const struct abi_function *function, GString *out)
{
    g_string_append_printf(out, "%s(", function->name);
    const struct shape_member *inputs = function->inputs->members;
    for (uint32_t i = 0; i < function->inputs->member_count; i++)
        g_string_append_printf(out, "%s%s: %s", i ? ", " : "", inputs[i].name,
                               inputs[i].shape->name);
    g_string_append_c(out, ')');
    if (!shape_is_unit(function->output))
        g_string_append_printf(out, " -> %s", function->output->name);
}

const struct abi_signal *abi_find_signal(uint64_t code)
{
    static const struct abi_signal signals[] = {
        {0xffffffffffff0000, "FAILED_REQUIRE_SIGNAL", "require failed", .log_count = 1},
        {0xffffffffffff0001, "FAILED_TRANSFER_TO_ADDRESS_SIGNAL",
         .meaning = "transfer to an address failed: no variable output is free"},
        {0xffffffffffff0003, "FAILED_ASSERT_EQ_SIGNAL", "assert_eq failed", 2, " != "},
        {0xffffffffffff0004, "FAILED_ASSERT_SIGNAL", .meaning = "assert failed"},
        {0xffffffffffff0005, "FAILED_ASSERT_NE_SIGNAL", "assert_ne failed", 2, " == "},
        {0xffffffffffff0006, "REVERT_WITH_LOG_SIGNAL", "reverted with a log", .log_count = 1},
        {0xffffffffffff0007, "REVERT_WITH_RAW_SLICE_LEN_ZST",
         .meaning = "asked for the length of a raw slice whose elements have no size"},
        {0xffffffffffff0008, "REVERT_WITH_TRIVIAL_BOOL_UNWRAP",
         .meaning = "unwrapped an invalid TrivialBool"},
        {0xffffffffffff0009, "REVERT_WITH_TRIVIAL_ENUM_UNWRAP",
         .meaning = "unwrapped an invalid TrivialEnum"},
        {0xcccccccccccc0001, "INVALID_MATCHED_OR_VARIABLE_INDEX_SIGNAL",
         .meaning =
             "no alternative of a pattern matches, which the compiler took to be impossible"},
        {0xcccccccccccc0002, "INVALID_DESUGARED_MATCHED_EXPRESSION_SIGNAL",
         .meaning = "no arm of a match fits: the value is not a valid one of its type"},
        {ABI_MISSING_METHOD_CODE, "MISMATCHED_SELECTOR_REVERT_CODE",
         .meaning = "the contract has no such method"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signals[i].code == code)
            return &signals[i];
    return NULL;
}

bool abi_find_panic(const struct abi *abi, uint64_t code, struct abi_panic *panic)
{
    if (!abi || code >> 63 == 0 || abi_find_signal(code))
        return false;
    const struct abi_panic *whole = g_hash_table_lookup(abi->panics, &code);
    uint64_t number = code >> PANIC_NUMBER_SHIFT & PANIC_NUMBER_MASK;
    const struct abi_panic *known = whole ? whole : g_hash_table_lookup(abi->panics, &number);
    if (!known)
        return false;

    struct abi_panic found = *known;
    for (unsigned i = 0; !whole && i < ABI_MAX_BACKTRACE; i++) {
        uint64_t id = code >> (CALL_BITS * i) & CALL_MASK;
        const struct abi_position *call = g_hash_table_lookup(abi->calls, &id);
        if (call)
            found.calls[found.call_count++] = *call;
        else if (id != 0)
            return false;
    }
    *panic = found;
    return true;
}
