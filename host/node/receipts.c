#include "host/node/receipts.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/node/graphql.h"

// In GraphQL one type has the fields of every kind, and null for those that do not apply.
static const struct graphql_field {
    const char *name;
    size_t offset;
    size_t size;
} fields[] = {
#define FIELD(name, member)                                                                        \
    {                                                                                              \
        name, offsetof(struct receipt, member), sizeof((struct receipt){0}.member)                 \
    }
    FIELD("id", id),          FIELD("sender", id),      FIELD("to", to),
    FIELD("toAddress", to),   FIELD("recipient", to),   FIELD("assetId", asset_id),
    FIELD("subId", asset_id), FIELD("nonce", asset_id), FIELD("pc", pc),
    FIELD("is", is),          FIELD("val", val),        FIELD("amount", val),
    FIELD("ra", ra),          FIELD("rb", rb),          FIELD("rc", rc),
    FIELD("rd", rd),          FIELD("gas", gas),        FIELD("gasUsed", gas),
    FIELD("param1", param1),  FIELD("param2", param2),  FIELD("ptr", ptr),
    FIELD("len", len),        FIELD("digest", digest),
#undef FIELD
};

// A panic's `reason` has the reason in its top byte, and the instruction below that.
enum { REASON_SHIFT = 56, INSTRUCTION_SHIFT = 24 };

char *receipts_selection(void)
{
    GString *out = g_string_new("receiptType reason result contractId");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append_printf(out, " %s", fields[i].name);
    return g_string_free(out, FALSE);
}

static bool read_kind(const struct json *object, enum receipt_kind *kind, GError **error)
{
    const char *name = json_string(json_get(object, "receiptType"));
    g_autoptr(GString) joined = g_string_new(name);
    g_string_replace(joined, "_", "", 0);
    for (*kind = 0; *kind < RECEIPT_KIND_COUNT; (*kind)++)
        if (g_ascii_strcasecmp(joined->str, receipt_kind_name(*kind)) == 0)
            return true;
    return error_fail(error, "the node's reply has a receipt of an unknown type");
}

static bool read_receipt(const struct json *object, struct receipt *receipt, GError **error)
{
    uint64_t word = 0;
    if (!read_kind(object, &receipt->kind, error))
        return false;
    for (const struct graphql_field *field = fields; field < fields + G_N_ELEMENTS(fields);
         field++) {
        void *member = (char *)receipt + field->offset;
        if (!json_is_absent(json_get(object, field->name)) &&
            !(field->size == sizeof word ? graphql_u64(object, field->name, member, error)
                                         : graphql_b256(object, field->name, member, error)))
            return false;
    }
    if (receipt->kind == RECEIPT_SCRIPT_RESULT) {
        if (!graphql_u64(object, "result", &word, error))
            return false;
        receipt->result = (enum script_result)word;
    } else if (receipt->kind == RECEIPT_PANIC) {
        if (!graphql_u64(object, "reason", &word, error))
            return false;
        receipt->reason = (enum panic_reason)(word >> REASON_SHIFT);
        receipt->instruction = (uint32_t)(word >> INSTRUCTION_SHIFT);
        receipt->has_contract_id = graphql_b256(object, "contractId", &receipt->to, NULL);
    }
    return true;
}

GArray *receipts_from_graphql(const struct json *list, GError **error)
{
    if (!list || list->type != JSON_ARRAY)
        return error_null(error, "the node's reply has no receipts");
    g_autoptr(GArray) receipts = receipt_array_create();
    JSON_FOR_EACH (object, list) {
        struct receipt receipt = {0};
        if (!read_receipt(object, &receipt, error))
            return NULL;
        g_array_append_val(receipts, receipt);
    }
    return g_steal_pointer(&receipts);
}

static char *describe_field(const struct receipt *receipt, const struct graphql_field *field)
{
    const void *member = (const char *)receipt + field->offset;
    return field->size == sizeof(uint64_t)
               ? g_strdup_printf("%" G_GUINT64_FORMAT, *(const uint64_t *)member)
               : text_hex(member, field->size);
}

static void write_receipt(struct json_writer *writer, const struct receipt *receipt)
{
    json_begin_object(writer, NULL);
    json_put_string(writer, "receiptType", receipt_kind_name(receipt->kind));
    json_put_printf(writer, "result", "%u", receipt->result);
    json_put_printf(writer, "reason", "%" PRIu64,
                    (uint64_t)receipt->reason << REASON_SHIFT | (uint64_t)receipt->instruction
                                                                    << INSTRUCTION_SHIFT);
    if (receipt->has_contract_id)
        json_put_hex(writer, "contractId", &receipt->to, sizeof receipt->to);
    for (const struct graphql_field *field = fields; field < fields + G_N_ELEMENTS(fields);
         field++) {
        g_autofree char *text = describe_field(receipt, field);
        json_put_string(writer, field->name, text);
    }
    json_end_object(writer);
}

GBytes *receipts_to_graphql(const GArray *receipts)
{
    GString *text = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(text);
    json_begin_array(writer, NULL);
    for (guint i = 0; i < receipts->len; i++)
        write_receipt(writer, &g_array_index(receipts, struct receipt, i));
    json_end_array(writer);
    json_writer_destroy(writer);
    return g_string_free_to_bytes(text);
}

bool receipts_are_whole(const struct json *list)
{
    const struct json *first = json_at(list, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (!json_get(first, fields[i].name))
            return false;
    }
    return json_get(first, "reason") && json_get(first, "result");
}

GArray *receipts_take_missing_inputs(GArray *receipts)
{
    GArray *contracts = g_array_new(false, false, sizeof(struct b256));
    guint end = 0;
    while (end < receipts->len &&
           g_array_index(receipts, struct receipt, end++).kind != RECEIPT_SCRIPT_RESULT)
        ;
    for (guint i = end; i < receipts->len; i++) {
        const struct receipt *receipt = &g_array_index(receipts, struct receipt, i);
        if (receipt->reason != PANIC_CONTRACT_NOT_IN_INPUTS)
            return g_array_set_size(contracts, 0);
        g_array_append_val(contracts, receipt->to);
    }
    g_array_set_size(receipts, end);
    return contracts;
}

uint64_t receipts_failed_ecal(const GArray *receipts)
{
    for (guint i = 0; i < receipts->len; i++) {
        const struct receipt *receipt = &g_array_index(receipts, struct receipt, i);
        if (receipt->reason == PANIC_ECAL_ERROR)
            return receipt->pc;
    }
    return 0;
}

// Data is compared by its digest. A node does not keep the contract that a panic names.
static char *compare_one(const struct receipt *ours, const struct receipt *nodes)
{
    const char *kind = receipt_kind_name(ours->kind);
    if (ours->kind != nodes->kind)
        return g_strdup_printf("is a %s here and a %s on the node", kind,
                               receipt_kind_name(nodes->kind));
    if (ours->reason != nodes->reason)
        return g_strdup_printf("(Panic) has the reason %s here and %s on the node",
                               panic_reason_name(ours->reason), panic_reason_name(nodes->reason));
    if (ours->instruction != nodes->instruction || ours->result != nodes->result)
        return g_strdup_printf("(%s) has another %s here than on the node", kind,
                               ours->kind == RECEIPT_PANIC ? "instruction" : "result");
    for (const struct graphql_field *field = fields; field < fields + G_N_ELEMENTS(fields);
         field++) {
        if ((ours->kind == RECEIPT_PANIC && field->offset == offsetof(struct receipt, to)) ||
            memcmp((const char *)ours + field->offset, (const char *)nodes + field->offset,
                   field->size) == 0)
            continue;
        g_autofree char *here = describe_field(ours, field);
        g_autofree char *there = describe_field(nodes, field);
        return g_strdup_printf("(%s) has %s %s here and %s on the node", kind, field->name, here,
                               there);
    }
    return NULL;
}

char *receipts_compare(const GArray *ours, const GArray *nodes)
{
    for (guint i = 0; i < MIN(ours->len, nodes->len); i++) {
        g_autofree char *difference = compare_one(&g_array_index(ours, struct receipt, i),
                                                  &g_array_index(nodes, struct receipt, i));
        if (difference)
            return g_strdup_printf("receipt %u %s", i, difference);
    }
    return ours->len == nodes->len
               ? NULL
               : g_strdup_printf("there are %u receipts here and %u on the node", ours->len,
                                 nodes->len);
}
