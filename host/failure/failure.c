#include "host/failure/failure.h"

#include "common/bytes.h"
#include "common/text.h"
#include "common/tx/release.h"
#include "host/failure/in_library.h"
#include "host/failure/revert.h"
#include "host/failure/vm_panic.h"

static struct instruction failing_instruction(const struct inquiry *inquiry)
{
    struct instruction instruction;
    uint8_t word[INSTRUCTION_SIZE];
    bool is_valid = inquiry_read(inquiry, inquiry->stop->registers[REG_PC], word, sizeof word) &&
                    instruction_decode(load_be32(word), &instruction);
    return is_valid ? instruction : (struct instruction){0};
}

const struct failure *failure_explain(struct session *session, struct arena *arena)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GString) detail = g_string_new(NULL);
    g_autoptr(arena) scratch = arena_create();
    struct inquiry inquiry = {.session = session,
                              .arena = scratch,
                              .stop = session_stop(session),
                              .stack = session_stack(session, NULL),
                              .summary = summary,
                              .detail = detail};
    inquiry.instruction = failing_instruction(&inquiry);
    inquiry.place = inquiry_user_place(&inquiry, inquiry.stack);

    struct failure *failure = ARENA_NEW(arena, struct failure, 1);
    failure->is_vm_panic = inquiry.stop->phase == FUELDBG_PANICKING;
    if (failure->is_vm_panic) {
        failure->is_unsupported =
            vm_panic_is_lack(inquiry.stop->panic_reason, instruction_encode(inquiry.instruction));
        explain_vm_panic(&inquiry);
    } else {
        failure->revert_code = inquiry.stop->registers[inquiry.instruction.a];
        explain_revert(&inquiry, failure->revert_code);
    }
    detail_decoding(&inquiry);
    failure->id = inquiry.id;
    failure->summary = arena_adopt(arena, text_one_line(summary->str), g_free);
    failure->detail = detail->len > 0 ? arena_strdup(arena, detail->str) : NULL;
    if (inquiry.place)
        failure->place = arena_adopt(arena, text_one_line(inquiry.place), g_free);
    return failure;
}
