// Logs and `__dbg` output, decoded as they happen.
#include "common/bytes.h"
#include "common/tx/tx.h"
#include "host/engine/internal.h"
#include "host/engine/scope.h"
#include "host/link/expression.h"
#include "host/model/library.h"
#include "host/model/twins.h"
#include "host/value/encoding.h"

enum {
    PRINTED_LINE_LIMIT = 65536,
    LOG_STOP_LIMIT = 1000, // in one motion; each costs round trips, which a flood of logs must not
};

// A receipt names the contract whose storage is in use. In a proxy, that is not whose code runs.
static const struct code *logging_code(const struct session *session, const struct receipt *receipt)
{
    const struct code *own = session_find_code(session, receipt->id.bytes);
    if (own && receipt->pc - receipt->is < own->size)
        return own;
    for (size_t i = 0; i < session->catalog.codes->len; i++) {
        const struct code *code = session->catalog.codes->pdata[i];
        if (code != own && abi_logged_type(code->abi, receipt->rb))
            return code;
    }
    return NULL;
}

// One that was given for a proxy serves the code that it loads.
static const struct abi *logging_abi(const struct session *session, const struct receipt *receipt)
{
    const struct code *code =
        logging_code(session, receipt) ?: session_find_code(session, receipt->id.bytes);
    return code ? code->abi : NULL;
}

struct value *receipt_log(const struct session *session, const struct receipt *receipt,
                          struct value_context *keeper, bool *is_raw_ret)
{
    static const struct shape_member words[] = {{"0", .shape = &shape_u64},
                                                {"1", .shape = &shape_u64},
                                                {"2", .shape = &shape_u64},
                                                {"3", .shape = &shape_u64}};
    static const struct shape registers = {TYPE_TUPLE, .name = "(u64, u64, u64, u64)",
                                           .size = 4 * WORD_SIZE, .members = words,
                                           .member_count = G_N_ELEMENTS(words)};
    *is_raw_ret = false;
    if (receipt->kind == RECEIPT_LOG) {
        uint64_t bytes[] = {GUINT64_TO_BE(receipt->ra), GUINT64_TO_BE(receipt->rb),
                            GUINT64_TO_BE(receipt->rc), GUINT64_TO_BE(receipt->rd)};
        return value_decode(keeper, &registers, bytes, sizeof bytes, NULL);
    }
    const uint8_t *data = tx_bytes_data(receipt->data);
    size_t size = tx_bytes_size(receipt->data);
    struct value *value = value_decode(
        keeper, abi_logged_type(logging_abi(session, receipt), receipt->rb), data, size, NULL);
    *is_raw_ret = !value;
    return value ?: value_decode_or_bytes(keeper, NULL, data, size);
}

void receipt_append_log(const struct session *session, const struct receipt *receipt, GString *out)
{
    g_autoptr(value_context) keeper = value_context_create_empty();
    value_format(receipt_log(session, receipt, keeper, &(bool){0}), NULL, out);
}

// The user's line that the log was inlined into, if it was.
static void locate_log(struct session *session, const struct receipt *receipt, struct event *event)
{
    const struct code *code = logging_code(session, receipt);
    uint64_t base = receipt->is;
    if (code != session_find_code(session, receipt->id.bytes) &&
        session_code_at(session, receipt->pc, &base) != code)
        return;
    uint32_t offset = (uint32_t)(receipt->pc - base);
    const struct model_row *row = code_row(code, offset);
    if (row && model_is_shared(code->model, offset))
        return;
    const struct model_position *position = row ? row_user_position(code->model, row, false) : NULL;
    if (position) {
        event->file = &code->model->files[position->file];
        event->line = position->line;
    }
}

// A receipt tells only its instruction. That does not tell the user's line where `log` was not
// inlined or functions share the code, nor whether an assertion is logging: for those the program
// stops, to show its stack.
static bool needs_stop(const struct model *model, const struct model_row *row)
{
    FOR_EACH_SCOPE (scope, model, row) {
        if (library_logs_operands(model, scope))
            return true;
    }
    return model->has_frames && !row_user_position(model, row, false);
}

static bool is_log(const struct code *code, uint32_t offset)
{
    return offset < code->size && landmark_of(code->bytes[offset]) == LANDMARK_LOG;
}

// Nor does a receipt tell where a proxy has loaded the code. It then runs as another contract.
static void trap_if_loaded(struct session *session, const struct code *code, const GArray *ranges)
{
    if (ranges->len == 0 || code->kind < FUELDBG_CODE_CONTRACT)
        return;
    struct link_expression is_loaded = {0};
    link_expression_register(&is_loaded, REG_FP);
    link_expression_load(&is_loaded, WORD_SIZE);
    link_expression_const(&is_loaded, load_be64(code->id.bytes));
    link_expression_binary(&is_loaded, FUELDBG_OP_XOR);
    link_set_trap(session->link,
                  &(struct link_trap){.id = TRAP_BEFORE_LOG,
                                      .trigger = FUELDBG_ON_INSTRUCTION,
                                      .code = code->id.bytes,
                                      .ranges = (const struct link_range *)ranges->data,
                                      .range_count = ranges->len,
                                      .condition = link_expression_bytes(&is_loaded)});
    link_expression_clear(&is_loaded);
}

void logs_meet_code(struct session *session, const struct code *code)
{
    const struct model *model = code->model;
    g_autoptr(GArray) ranges = ranges_create(), others = ranges_create();
    for (guint i = 0; session->logs.are_trapped && i < code->landmarks->len; i++) {
        uint32_t offset = g_array_index(code->landmarks, uint32_t, i);
        const struct model_row *row = is_log(code, offset) ? code_row(code, offset) : NULL;
        if (row)
            ranges_add(needs_stop(model, row) || model_is_shared(model, offset) ? ranges : others,
                       offset);
    }
    trap_instructions(session, TRAP_BEFORE_LOG, code, (struct link_range *)ranges->data,
                      ranges->len, NULL);
    trap_if_loaded(session, code, others);
}

void logs_set_traps(struct session *session, bool wanted)
{
    wanted &= session->logs.stops < LOG_STOP_LIMIT;
    if (wanted == session->logs.are_trapped)
        return;
    session->logs.are_trapped = wanted;
    if (!wanted)
        link_clear_traps(session->link, TRAP_BEFORE_LOG);
    for (size_t i = 0; wanted && i < session->catalog.codes->len; i++)
        logs_meet_code(session, session->catalog.codes->pdata[i]);
}

void logs_note_stop(struct session *session)
{
    const struct link_stop *stop = session_stop(session);
    session->logs.stops += stop_hit(stop, TRAP_BEFORE_LOG);
    session->logs.next = (struct log_origin){0};
    uint64_t base, pc = stop->registers[REG_PC];
    const struct code *code = session_code_at(session, pc, &base);
    if (stop->phase != FUELDBG_READY || !code || !is_log(code, (uint32_t)(pc - base)))
        return;
    const struct stack *stack = stack_innermost(session);
    const struct frame *frame = stack->frames, *last = frame + stack->count - 1;
    for (; frame < last && frame->is_library; frame++)
        session->logs.next.is_operand |=
            frame->code && library_logs_operands(frame->code->model, frame->scope);
    if (!frame->is_library && !frame->is_loader &&
        frame->registers.values[REG_FP] == stop->registers[REG_FP]) {
        session->logs.next.file = frame->file;
        session->logs.next.line = frame->position.line;
    }
}

void logs_add_receipt(struct session *session, const struct receipt *receipt)
{
    if (receipt->kind != RECEIPT_LOG && receipt->kind != RECEIPT_LOG_DATA)
        return;
    struct log_origin origin = session->logs.next;
    session->logs.next = (struct log_origin){0};
    if (origin.is_operand && session->settings.stop_on_failure && !session->settings.stop_on_log)
        return;
    logs_flush(session);
    g_autoptr(GString) text = g_string_new(NULL);
    receipt_append_log(session, receipt, text);
    struct event event = {.kind = EVENT_OUTPUT,
                          .output = OUTPUT_LOG,
                          .text = text->str,
                          .file = origin.file,
                          .line = origin.line};
    if (!event.file)
        locate_log(session, receipt, &event);
    session_emit(session, &event);
}

static void emit_printed(struct session *session)
{
    session_emit(session, &(struct event){.kind = EVENT_OUTPUT,
                                          .output = OUTPUT_DEBUG,
                                          .text = session->printed->str});
    g_string_truncate(session->printed, 0);
}

void logs_add_printed(struct session *session, GBytes *text)
{
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\0')
            g_string_append(session->printed, "\\0");
        else if (bytes[i] != '\n')
            g_string_append_c(session->printed, bytes[i]);
        if (bytes[i] == '\n' || session->printed->len >= PRINTED_LINE_LIMIT)
            emit_printed(session);
    }
}

void logs_flush(struct session *session)
{
    if (session->printed->len > 0)
        emit_printed(session);
}

GArray *session_last_receipts(struct session *session, uint32_t count)
{
    GArray *receipts = receipt_array_create();
    uint32_t made = session_stop(session)->receipts;
    count = MIN(count, made);
    if (count > 0 && !link_read_receipts(session->link, made - count, count, receipts, NULL))
        g_array_set_size(receipts, 0);
    return receipts;
}
