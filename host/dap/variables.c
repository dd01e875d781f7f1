#include "host/dap/variables.h"

#include <inttypes.h>
#include <string.h>

#include "host/dap/frames.h"
#include "host/dap/message.h"
#include "host/engine/inspect.h"
#include "host/value/expression.h"

// A value's text in the tree, where its parts are a click away, and when it is copied.
enum { SUMMARY_LENGTH = 200, CLIPBOARD_LENGTH = 1 << 20 };

enum container_kind {
    CONTAINER_LOCALS,
    CONTAINER_STORAGE,
    CONTAINER_CONFIGURABLES,
    CONTAINER_CONSTANTS,
    CONTAINER_TRANSACTION,
    CONTAINER_REGISTERS,
    CONTAINER_RECEIPTS,
    CONTAINER_VALUE,
};

// What a variablesReference stands for. The reference is its index plus one.
struct container {
    enum container_kind kind;
    size_t frame;
    struct value *value;   // for CONTAINER_VALUE, the parent
    uint64_t first, count; // the range of its list; a whole scope has UINT64_MAX for a count
};

GArray *dap_containers_create(void)
{
    return g_array_new(false, false, sizeof(struct container));
}

void dap_forget_variables(struct dap_adapter *adapter)
{
    g_array_set_size(adapter->containers, 0);
}

static void put_reference(struct dap_adapter *adapter, struct json_writer *json,
                          struct container container)
{
    g_array_append_val(adapter->containers, container);
    json_put_u64(json, "variablesReference", adapter->containers->len);
}

static bool read_container(struct dap_adapter *adapter, const struct json *arguments,
                           struct container *container_ret, GError **error)
{
    int64_t reference = dap_integer(arguments, "variablesReference", 0);
    if (!dap_need_stack(adapter, error))
        return false;
    if (reference < 1 || reference > adapter->containers->len)
        return error_fail(error, "this stop has no variables with the reference %" PRId64,
                          reference);
    *container_ret = g_array_index(adapter->containers, struct container, reference - 1);
    return true;
}

static void add_group(GPtrArray *values, struct value_context *context, enum value_group group)
{
    size_t count = 0;
    struct value *const *list = value_list(context, group, &count);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(values, list[i]);
}

static void add_registers(GPtrArray *values, struct value_context *context)
{
    for (unsigned number = 0; number < REG_COUNT; number++) {
        g_autofree char *name = g_strconcat("$", register_name(number), NULL);
        struct value *value = value_evaluate(context, name, NULL);
        if (value)
            g_ptr_array_add(values, value);
    }
}

// The values at the top of a scope.
static GPtrArray *list_scope(struct session *session, struct container scope, GError **error)
{
    struct value_context *context = session_values(session, scope.frame, error);
    if (!context)
        return NULL;
    enum container_kind kind = scope.kind;
    GPtrArray *values = g_ptr_array_new();
    if (kind == CONTAINER_LOCALS) {
        add_group(values, context, VALUE_PARAMETERS);
        add_group(values, context, VALUE_LOCALS);
    } else if (kind == CONTAINER_STORAGE) {
        add_group(values, context, VALUE_STORAGE);
    } else if (kind == CONTAINER_CONFIGURABLES) {
        add_group(values, context, VALUE_CONFIGURABLES);
    } else if (kind == CONTAINER_CONSTANTS) {
        // Those of other modules, mostly the standard library's, would bury them.
        add_group(values, context, VALUE_FILE_CONSTANTS);
    } else if (kind == CONTAINER_REGISTERS) {
        add_registers(values, context);
    }
    return values;
}

static const struct scope {
    const char *name, *hint;
    enum container_kind kind;
    bool is_always_shown;
} scopes[] = {
    {"Locals", "locals", CONTAINER_LOCALS, true},
    {"Storage", NULL, CONTAINER_STORAGE, false},
    {"Configurables", NULL, CONTAINER_CONFIGURABLES, false},
    {"Constants", NULL, CONTAINER_CONSTANTS, false},
    {"Transaction", NULL, CONTAINER_TRANSACTION, true},
    {"Registers", "registers", CONTAINER_REGISTERS, true},
};

static bool is_shown(const struct scope *scope, struct session *session, size_t frame)
{
    struct container container = {.kind = scope->kind, .frame = frame};
    g_autoptr(GPtrArray) values =
        scope->is_always_shown ? NULL : list_scope(session, container, NULL);
    return scope->is_always_shown || (values && values->len > 0);
}

DAP_HANDLER(dap_scopes)
{
    size_t frame = 0;
    if (!dap_read_frame(adapter, arguments, &frame, error))
        return false;

    json_begin_array(body, "scopes");
    for (const struct scope *scope = scopes; scope < scopes + G_N_ELEMENTS(scopes); scope++) {
        if (!is_shown(scope, adapter->session, frame))
            continue;
        json_begin_object(body, NULL);
        json_put_string(body, "name", scope->name);
        if (scope->hint)
            json_put_string(body, "presentationHint", scope->hint);
        put_reference(adapter, body,
                      (struct container){.kind = scope->kind, .frame = frame, .count = UINT64_MAX});
        // Editors open a scope that is not, and 64 registers would crowd out the rest.
        json_put_bool(body, "expensive", scope->kind == CONTAINER_REGISTERS);
        json_end_object(body);
    }
    json_end_array(body);
    return true;
}

static bool is_indexed(struct container container)
{
    return container.kind == CONTAINER_VALUE ? value_children(container.value).indexed
                                             : container.kind == CONTAINER_RECEIPTS;
}

static void put_children(struct dap_adapter *adapter, struct json_writer *json,
                         struct container container)
{
    if (container.count == 0) {
        json_put_u64(json, "variablesReference", 0);
        return;
    }
    put_reference(adapter, json, container);
    json_put_u64(json, is_indexed(container) ? "indexedVariables" : "namedVariables",
                 container.count);
}

void dap_put_value(struct dap_adapter *adapter, struct json_writer *json, const char *key,
                   struct value *value, size_t frame, const struct json *arguments)
{
    const char *context = dap_text(arguments, "context");
    struct value_style style = {.max_length = context ? 0 : SUMMARY_LENGTH};
    if (g_strcmp0(context, "clipboard") == 0)
        style.max_length = CLIPBOARD_LENGTH;
    if (json_is_true(json_get(json_get(arguments, "format"), "hex")))
        style.radix = VALUE_HEXADECIMAL;
    g_autoptr(GString) text = g_string_new(NULL);
    value_format(value, &style, text);

    json_put_string(json, key, text->str);
    json_put_string(json, "type", value_type_name(value));
    uint64_t address = 0;
    if (value_address(value, &address))
        dap_put_address(json, "memoryReference", address);
    // DAP's counts have 31 bits.
    uint64_t count = value_children(value).count;
    put_children(adapter, json,
                 (struct container){CONTAINER_VALUE, frame, value, 0, MIN(count, G_MAXINT32)});
}

static void put_read_only(struct json_writer *json)
{
    json_begin_object(json, "presentationHint");
    json_begin_array(json, "attributes");
    json_put_string(json, NULL, "readOnly");
    json_end_array(json);
    json_end_object(json);
}

static void put_variable(struct dap_adapter *adapter, struct json_writer *json, const char *name,
                         struct value *value, size_t frame, const struct json *arguments)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", name);
    dap_put_value(adapter, json, "value", value, frame, arguments);
    json_put_string(json, "evaluateName", value_path(value));
    if (value_children(value).count == 0 && !value_is_assignable(value))
        put_read_only(json);
    json_end_object(json);
}

// The part of a list that a request asks for, counted from the start of the whole list.
struct requested_page {
    uint64_t start, end;
};

static struct requested_page read_page(const struct json *arguments, struct container container)
{
    const char *filter = dap_text(arguments, "filter");
    if (filter && (strcmp(filter, "indexed") == 0) != is_indexed(container))
        return (struct requested_page){0};
    uint64_t total = container.count;
    int64_t start = dap_integer(arguments, "start", 0), count = dap_integer(arguments, "count", 0);
    uint64_t first = MIN((uint64_t)MAX(start, 0), total);
    uint64_t end = count > 0 ? MIN(first + (uint64_t)count, total) : total;
    return (struct requested_page){container.first + first, container.first + end};
}

static void put_ranges(struct dap_adapter *adapter, struct json_writer *json,
                       struct container parent, struct requested_page page)
{
    enum { RANGES_PER_LEVEL = 1000 };
    uint64_t step = RANGES_PER_LEVEL;
    while ((page.end - page.start) / step > RANGES_PER_LEVEL)
        step *= RANGES_PER_LEVEL;
    for (uint64_t start = page.start; start < page.end; start += step) {
        struct container range = parent;
        range.first = start;
        range.count = MIN(step, page.end - start);
        json_begin_object(json, NULL);
        json_put_printf(json, "name", "[%" PRIu64 "..%" PRIu64 "]", range.first,
                        range.first + range.count);
        json_put_string(json, "value", "");
        put_children(adapter, json, range);
        json_end_object(json);
    }
}

static void put_parts(struct dap_adapter *adapter, struct json_writer *json,
                      struct container parent, struct requested_page page,
                      const struct json *arguments)
{
    for (uint64_t i = page.start; i < page.end; i++) {
        struct value *child = value_child(parent.value, i);
        if (child)
            put_variable(adapter, json, value_name(child), child, parent.frame, arguments);
    }
}

static void begin_fact(struct json_writer *json, const char *name, const char *value)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", name);
    json_put_string(json, "value", value);
    put_read_only(json);
}

static void put_facts(struct json_writer *json, const GArray *facts, struct requested_page page)
{
    for (uint64_t i = page.start; i < MIN(page.end, facts->len); i++) {
        const struct fact *fact = &g_array_index(facts, struct fact, i);
        begin_fact(json, fact->name, fact->value);
        json_put_u64(json, "variablesReference", 0);
        json_end_object(json);
    }
}

// The receipts follow the facts.
static void put_transaction(struct dap_adapter *adapter, struct json_writer *json, size_t frame,
                            const GArray *facts, struct requested_page page)
{
    put_facts(json, facts, page);
    if (page.start > facts->len || page.end <= facts->len)
        return;
    uint32_t count = session_receipt_count(adapter->session);
    g_autofree char *summary = g_strdup_printf("%u so far", count);
    begin_fact(json, "receipts", summary);
    put_children(adapter, json,
                 (struct container){.kind = CONTAINER_RECEIPTS, .frame = frame, .count = count});
    json_end_object(json);
}

static void put_receipts(struct session *session, struct json_writer *json,
                         struct requested_page page)
{
    g_autoptr(GArray) receipts =
        session_receipt_facts(session, (uint32_t)page.start, (uint32_t)page.end);
    put_facts(json, receipts, (struct requested_page){0, receipts->len});
}

// Requests name a variable by what the editor shows, so no two of a scope may look alike. The
// last keeps its name, as it is the one that the source means by it.
static GPtrArray *name_apart(const GPtrArray *values)
{
    GPtrArray *names = g_ptr_array_new_full(values->len, g_free);
    g_ptr_array_set_size(names, (int)values->len);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = values->len; i-- > 0;) {
        const char *name = value_name(values->pdata[i]);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name));
        g_hash_table_insert(uses, (char *)name, GUINT_TO_POINTER(count + 1));
        if (count > 1)
            names->pdata[i] = g_strdup_printf("%s (shadowed %u times)", name, count);
        else
            names->pdata[i] = g_strconcat(name, count ? " (shadowed)" : "", NULL);
    }
    return names;
}

static void put_scope(struct dap_adapter *adapter, struct json_writer *json, size_t frame,
                      const GPtrArray *values, struct requested_page page,
                      const struct json *arguments)
{
    g_autoptr(GPtrArray) names = name_apart(values);
    for (uint64_t i = page.start; i < MIN(page.end, values->len); i++)
        put_variable(adapter, json, names->pdata[i], values->pdata[i], frame, arguments);
}

DAP_HANDLER(dap_variables)
{
    struct container container;
    if (!read_container(adapter, arguments, &container, error))
        return false;
    g_autoptr(GArray) facts = NULL;
    g_autoptr(GPtrArray) values = NULL;
    if (container.kind == CONTAINER_TRANSACTION) {
        if (!(facts = session_context_facts(adapter->session, container.frame, error)))
            return false;
        container.count = MIN(container.count, facts->len + 1);
    } else if (container.kind != CONTAINER_VALUE && container.kind != CONTAINER_RECEIPTS) {
        if (!(values = list_scope(adapter->session, container, error)))
            return false;
        container.count = MIN(container.count, values->len);
    }

    struct requested_page page = read_page(arguments, container);
    json_begin_array(body, "variables");
    if (page.end - page.start > DAP_PAGE_LIMIT)
        put_ranges(adapter, body, container, page);
    else if (facts)
        put_transaction(adapter, body, container.frame, facts, page);
    else if (values)
        put_scope(adapter, body, container.frame, values, page, arguments);
    else if (container.kind == CONTAINER_RECEIPTS)
        put_receipts(adapter->session, body, page);
    else
        put_parts(adapter, body, container, page, arguments);
    json_end_array(body);
    return true;
}

// An element's name is its index in brackets, which spares a search through a long list.
static struct value *find_part(struct value *parent, const char *name)
{
    struct value_children children = value_children(parent);
    uint64_t first = children.indexed ? g_ascii_strtoull(name + (*name == '['), NULL, 10) : 0;
    for (uint64_t i = first; i < children.count && (i == first || !children.indexed); i++) {
        struct value *child = value_child(parent, i);
        if (child && strcmp(value_name(child), name) == 0)
            return child;
    }
    return NULL;
}

static struct value *find_in_scope(struct session *session, struct container scope,
                                   const char *name)
{
    g_autoptr(GPtrArray) values = list_scope(session, scope, NULL);
    g_autoptr(GPtrArray) names = values ? name_apart(values) : NULL;
    guint index = 0;
    return names && g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index)
               ? values->pdata[index]
               : NULL;
}

struct value *dap_find_variable(struct dap_adapter *adapter, const struct json *arguments,
                                size_t *frame_ret, GError **error)
{
    struct container container;
    const char *name = json_need_string(arguments, "name", error);
    if (!name || !read_container(adapter, arguments, &container, error))
        return NULL;
    struct value *value = container.kind == CONTAINER_VALUE
                              ? find_part(container.value, name)
                              : find_in_scope(adapter->session, container, name);
    *frame_ret = container.frame;
    return value ? value : error_null(error, "'%s' is not a variable of the program", name);
}
