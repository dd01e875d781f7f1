#include "host/dap/memory.h"

#include <inttypes.h>

#include "common/bytes.h"
#include "common/text.h"
#include "host/dap/frames.h"
#include "host/dap/message.h"
#include "host/dap/sources.h"
#include "host/engine/inspect.h"
#include "host/model/disassembly.h"

// Far outside the memory, and yet safe to add to another such.
static const int64_t FAR = INT64_C(1) << 56;

static int64_t read_offset(const struct json *object, const char *key)
{
    int64_t offset = dap_integer(object, key, 0);
    return CLAMP(offset, -FAR, FAR);
}

bool dap_read_address(const struct json *object, const char *key, int64_t *address_ret,
                      GError **error)
{
    const char *reference = json_need_string(object, key, error);
    uint64_t base = 0;
    if (!reference)
        return false;
    if (!text_parse_u64(reference, &base))
        return error_fail(error, "'%s' is not an address", reference);
    *address_ret = (int64_t)MIN(base, (uint64_t)FAR) + read_offset(object, "offset");
    return true;
}

// The bytes between the stack and the heap are the only ones of the memory that cannot be read.
static uint64_t count_unreadable(const struct stack *stack, uint64_t address, uint64_t wanted)
{
    uint64_t heap = stack->frames[0].registers.values[REG_HP];
    return address < heap ? MIN(wanted, heap - address) : wanted;
}

DAP_HANDLER(dap_read_memory)
{
    const struct stack *stack = dap_need_stack(adapter, error);
    int64_t address = 0;
    uint64_t count = 0;
    if (!stack || !dap_read_address(arguments, "memoryReference", &address, error) ||
        !json_need_u64(arguments, "count", &count, error))
        return false;
    if (address < 0)
        return error_fail(error, "the address is below 0");
    if (count > DAP_MEMORY_READ_LIMIT)
        return error_fail(error, "a read of %" PRIu64 " bytes is over the limit of %d", count,
                          DAP_MEMORY_READ_LIMIT);

    g_autofree uint8_t *bytes = g_malloc(count + 1);
    size_t size = session_read_memory(adapter->session, (uint64_t)address, bytes, count);
    g_autofree char *data = g_base64_encode(bytes, size);
    dap_put_address(body, "address", (uint64_t)address);
    json_put_string(body, "data", data);
    if (size < count)
        json_put_u64(body, "unreadableBytes",
                     count_unreadable(stack, (uint64_t)address + size, count - size));
    return true;
}

DAP_HANDLER(dap_write_memory)
{
    int64_t address = 0;
    if (!dap_need_stack(adapter, error) ||
        !dap_read_address(arguments, "memoryReference", &address, error))
        return false;
    const char *data = json_need_string(arguments, "data", error);
    if (!data)
        return false;
    // GLib skips what is not base64, and the bytes would land in the wrong places.
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(data, &size);
    g_autofree char *again = g_base64_encode(bytes, size);
    if (strcmp(data, again) != 0)
        return error_fail(error, "`data` is not base64");
    if (!session_write_memory(adapter->session, (uint64_t)address, bytes, size, error))
        return false;
    json_put_u64(body, "bytesWritten", size);
    dap_invalidate_variables(adapter);
    return true;
}

static bool is_library(const struct model *model, const struct model_position *position)
{
    return position->file != MODEL_NONE && model_file_is_library(model, position->file);
}

// Even `+` is a call into the library, so as in frames, its code belongs to the line that calls it.
static void put_origin(struct dap_adapter *adapter, struct json_writer *json,
                       const struct model *model, const struct model_row *row)
{
    uint32_t scope = row->scope;
    const struct model_position *position = &row->position;
    while (!session_settings(adapter->session)->library_depth && is_library(model, position) &&
           scope != MODEL_NONE && model->scopes[scope].parent != MODEL_NONE) {
        position = &model->scopes[scope].call;
        scope = model->scopes[scope].parent;
    }
    if (scope != MODEL_NONE)
        json_put_string(json, "symbol", model_function_of(model, scope)->name);
    if (position->file == MODEL_NONE || position->line == 0)
        return;
    const struct model_file *file = &model->files[position->file];
    dap_put_source(adapter, json, "location", file, false);
    dap_put_position(adapter, json, file, position->line, position->column);
}

// A model gives a jump's target as an offset in its code, and the editor lists addresses.
static void rebase_target(GString *text, uint64_t base)
{
    static const char arrow[] = " -> 0x";
    const char *found = strstr(text->str, arrow);
    if (!found)
        return;
    const char *digits = found + strlen(arrow);
    uint64_t target = base + g_ascii_strtoull(digits, NULL, 16);
    g_string_append_printf(g_string_truncate(text, (size_t)(digits - text->str)), "%" PRIx64,
                           target);
}

// Where functions share the code, the row of the one on the stack, if any is.
static const struct model_row *choose_row(struct dap_adapter *adapter, const struct code *code,
                                          uint32_t offset)
{
    const struct model_row *ordinary = model_row_at(code->model, offset);
    const struct stack *stack = session_stack(adapter->session, NULL);
    for (size_t i = 0; stack && i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        if (frame->code == code && frame_row(frame, offset) != ordinary)
            return frame_row(frame, offset);
    }
    return ordinary;
}

static void put_instruction(struct dap_adapter *adapter, struct json_writer *json, int64_t address)
{
    uint64_t base = 0;
    const struct code *code =
        address < 0 ? NULL : session_code_at(adapter->session, (uint64_t)address, &base);
    uint64_t offset = (uint64_t)address - base;
    if (address < 0)
        json_put_string(json, "address", "-1");
    else
        dap_put_address(json, "address", (uint64_t)address);
    if (!code || offset % INSTRUCTION_SIZE || offset + INSTRUCTION_SIZE > code->size) {
        json_put_string(json, "instruction", "??");
        json_put_string(json, "presentationHint", "invalid");
        return;
    }

    const uint8_t *bytes = code->bytes + offset;
    const struct model_row *row = code->model ? choose_row(adapter, code, (uint32_t)offset) : NULL;
    json_put_hex(json, "instructionBytes", bytes, INSTRUCTION_SIZE);
    if (row) {
        g_autoptr(GString) text = g_string_new(NULL);
        model_append_row(text, code->model, row);
        rebase_target(text, base);
        json_put_string(json, "instruction", text->str);
        put_origin(adapter, json, code->model, row);
    } else if (code->model) {
        json_put_printf(json, "instruction", ".word 0x%08" PRIx32, load_be32(bytes));
    } else {
        char text[INSTRUCTION_TEXT_SIZE];
        instruction_format(load_be32(bytes), text);
        json_put_string(json, "instruction", text);
    }
}

DAP_HANDLER(dap_disassemble)
{
    int64_t address = 0;
    uint64_t count = 0;
    if (!dap_need_stack(adapter, error) ||
        !dap_read_address(arguments, "memoryReference", &address, error) ||
        !json_need_u64(arguments, "instructionCount", &count, error))
        return false;
    if (count > DAP_DISASSEMBLY_LIMIT)
        return error_fail(error, "%" PRIu64 " instructions are over the limit of %d", count,
                          DAP_DISASSEMBLY_LIMIT);
    address += read_offset(arguments, "instructionOffset") * INSTRUCTION_SIZE;

    json_begin_array(body, "instructions");
    for (uint64_t i = 0; i < count; i++, address += INSTRUCTION_SIZE) {
        json_begin_object(body, NULL);
        put_instruction(adapter, body, address);
        json_end_object(body);
    }
    json_end_array(body);
    return true;
}
