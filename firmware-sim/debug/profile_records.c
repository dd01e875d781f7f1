#include "firmware-sim/debug/profile_records.h"

#include <pb_encode.h>

#include "common/tx/method.h"
#include "common/wire_buffer.h"
#include "proto/profile_call.h"
#include "proto/wire.h"

enum { VARINT_LIMIT = 10 };

static bool put_number(pb_ostream_t *stream, uint32_t tag, uint64_t value)
{
    return value == 0 ||
           (pb_encode_tag(stream, PB_WT_VARINT, tag) && pb_encode_varint(stream, value));
}

// A large program has a million sites, and pb_encode would walk the descriptors thrice for each.
static void append_site(GByteArray *out, uint8_t tag, struct vm_profile_row site)
{
    // The record's length, the site's tag and the site's length take a byte each.
    enum { HEAD_SIZE = 3, BODY_SIZE = PROFILE_SITE_MORE_TAG * (1 + VARINT_LIMIT) };
    _Static_assert(HEAD_SIZE + BODY_SIZE < 0x80, "a length is one byte");
    uint8_t record[HEAD_SIZE + BODY_SIZE];
    pb_ostream_t body = pb_ostream_from_buffer(record + HEAD_SIZE, BODY_SIZE);
    if (!put_number(&body, fueldbg_ProfileSite_context_tag, site.context) ||
        !put_number(&body, fueldbg_ProfileSite_code_tag, site.code) ||
        !put_number(&body, fueldbg_ProfileSite_offset_tag, site.offset) ||
        !put_number(&body, fueldbg_ProfileSite_count_tag, site.count) ||
        !put_number(&body, fueldbg_ProfileSite_gas_tag, site.gas) ||
        !put_number(&body, fueldbg_ProfileSite_taken_tag, site.taken) ||
        !put_number(&body, PROFILE_SITE_MORE_TAG, site.more))
        g_assert_not_reached();
    record[0] = (uint8_t)(HEAD_SIZE - 1 + body.bytes_written);
    record[1] = (uint8_t)(tag << 3 | PB_WT_STRING);
    record[2] = (uint8_t)body.bytes_written;
    g_byte_array_append(out, record, (guint)(HEAD_SIZE + body.bytes_written));
}

static void append_varint(GByteArray *out, size_t value)
{
    uint8_t bytes[VARINT_LIMIT];
    pb_ostream_t stream = pb_ostream_from_buffer(bytes, sizeof bytes);
    if (!pb_encode_varint(&stream, value))
        g_assert_not_reached();
    g_byte_array_append(out, bytes, (guint)stream.bytes_written);
}

static void append_call(GByteArray *out, const struct vm_profile_call *call)
{
    uint8_t bytes[PROFILE_CALL_METHOD_TAG * (1 + VARINT_LIMIT) + METHOD_MAX_LENGTH];
    uint8_t head[1 + VARINT_LIMIT];
    pb_ostream_t body = pb_ostream_from_buffer(bytes, sizeof bytes);
    pb_ostream_t field = pb_ostream_from_buffer(head, sizeof head);
    const char *method = call->method ?: "";
    if (!put_number(&body, PROFILE_CALL_CONTRACT_TAG, call->contract->number) ||
        !put_number(&body, PROFILE_CALL_CODE_TAG, call->code) ||
        !put_number(&body, PROFILE_CALL_GAS_TAG, call->gas) ||
        !put_number(&body, PROFILE_CALL_RETURNED_TAG, call->has_returned) ||
        !pb_encode_tag(&body, PB_WT_STRING, PROFILE_CALL_METHOD_TAG) ||
        !pb_encode_string(&body, (const uint8_t *)method, strlen(method)) ||
        !pb_encode_tag(&field, PB_WT_STRING, PROFILE_RECORD_CALL_TAG) ||
        !pb_encode_varint(&field, body.bytes_written))
        g_assert_not_reached();
    append_varint(out, field.bytes_written + body.bytes_written);
    g_byte_array_append(out, head, (guint)field.bytes_written);
    g_byte_array_append(out, bytes, (guint)body.bytes_written);
}

void profile_records_append(GByteArray *out, struct spaces *spaces, bool joins)
{
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    (joins ? vm_profile_joined : vm_profile)(spaces->vm, &contexts, &rows);
    for (size_t number = 0; number < vm_code_count(spaces->vm); number++) {
        const struct vm_code *code = vm_code(spaces->vm, number);
        fueldbg_ProfileRecord record = {.which_body = fueldbg_ProfileRecord_code_tag};
        record.body.code.kind = (fueldbg_CodeKind)spaces_code_kind(code);
        record.body.code.id = (struct fueldbg_bytes){spaces_code_id(spaces, code), FUELDBG_ID_SIZE};
        wire_buffer_append(out, fueldbg_ProfileRecord_fields, &record);
    }
    for (guint i = 1; i < contexts->len; i++) {
        const struct vm_profile_context *call =
            &g_array_index(contexts, struct vm_profile_context, i);
        append_site(out, fueldbg_ProfileRecord_context_tag,
                    (struct vm_profile_row){call->parent, call->code, .offset = call->offset});
    }
    for (guint i = 0; i < rows->len; i++)
        append_site(out, fueldbg_ProfileRecord_sample_tag,
                    g_array_index(rows, struct vm_profile_row, i));
    g_autoptr(GArray) calls = vm_profile_calls(spaces->vm);
    for (guint i = 0; i < calls->len; i++)
        append_call(out, &g_array_index(calls, struct vm_profile_call, i));
}
