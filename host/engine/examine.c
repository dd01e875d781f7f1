// What the stopped machine holds, beyond single words.
#include "common/tx/method.h"
#include "host/engine/internal.h"

void session_await_from(struct session *session, uint64_t address, uint64_t limit, GBytes **result)
{
    const uint64_t *registers = session_stop(session)->registers;
    uint64_t end = address >= registers[REG_HP] ? FUEL_MEMORY_SIZE : registers[REG_SP];
    if (address >= end)
        return;
    struct fueldbg_access access = {.space = FUELDBG_SPACE_MEMORY,
                                    .address = (uint32_t)address,
                                    .length = (uint32_t)MIN(limit, end - address)};
    link_read_later(session->link, &access, result);
}

void session_finish_reads(struct session *session)
{
    link_commit(session->link, NULL);
}

bool session_next_instruction(struct session *session, struct instruction *ret)
{
    uint64_t base = 0, pc = session_stop(session)->registers[REG_PC];
    const struct code *code = session_code_at(session, pc, &base);
    return code_instruction(code, (uint32_t)(pc - base), ret);
}

const char *session_called_method(struct session *session, struct arena *arena)
{
    uint64_t fp = session_stop(session)->registers[REG_FP], address;
    uint8_t bytes[WORD_SIZE + METHOD_MAX_LENGTH];
    if (!fp || !session_read_word(session, fp + CALL_FRAME_PARAM1, &address))
        return NULL;
    size_t size = session_read_memory(session, address, bytes, sizeof bytes);
    return arena_adopt(arena, method_read_name(bytes, size), g_free);
}

const struct code *session_nth_code(const struct session *session, size_t index)
{
    return index < session->catalog.codes->len ? session->catalog.codes->pdata[index] : NULL;
}
