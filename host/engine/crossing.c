// The ways out of the function in which a step stands. With traps on those, a step into calls need
// not trap the statements of the whole program: it makes a new plan in each function that it comes
// to.
#include "common/vm_memory.h"
#include "host/engine/floor_plan.h"
#include "host/engine/internal.h"

// Each plan takes a stop, so after this many a step traps all statements instead. Going back, a
// stop also restores the memory that is in use.
enum { STOP_LIMIT = 40, RESTORED_BYTES_PER_STOP = 256 << 10 };

static bool can_afford_stop(struct session *session)
{
    const uint64_t *registers = session_stop(session)->registers;
    uint64_t used =
        MIN(registers[REG_SP] + (FUEL_MEMORY_SIZE - registers[REG_HP]), FUEL_MEMORY_SIZE);
    struct step *step = &session->step;
    step->crossing_cost += 1 + (step->motion.backwards ? used / RESTORED_BYTES_PER_STOP : 0);
    return step->crossing_cost <= STOP_LIMIT;
}

// The instructions from which the next may lie outside, and those at which a callee begins.
// Backwards, those that the program may have come to from outside.
static void find_doors(const struct session *session, const struct model *model,
                       const struct floor_plan *function, GArray *brinks, GArray *entries)
{
    bool backwards = session->step.motion.backwards;
    ranges_add(brinks, backwards ? function->low : function->high - INSTRUCTION_SIZE);
    for (guint i = 0; i < function->exits->len; i++) {
        struct function_exit exit = g_array_index(function->exits, struct function_exit, i);
        if (exit.kind == EXIT_CALL && !session->settings.library_depth &&
            call_is_uneventful(model, exit.target))
            continue;
        if (backwards)
            ranges_add(brinks, exit.offset + INSTRUCTION_SIZE);
        else if (exit.kind == EXIT_CALL)
            ranges_add(entries, exit.target);
        else
            ranges_add(brinks, exit.offset);
    }
}

static void cross(struct session *session)
{
    uint64_t now = session_stop(session)->count;
    session->step.count = session->step.motion.backwards ? now - 1 : now + 1;
}

bool crossing_plan(struct session *session, const struct code *code, uint32_t offset,
                   const struct floor_plan **function_ret, GArray *doors)
{
    const struct link_stop *stop = session_stop(session);
    bool backwards = session->step.motion.backwards, has_ended = stop->phase >= FUELDBG_SUCCEEDED;
    const struct model *model = code ? code->model : NULL;
    *function_ret = NULL;
    // Where the user has set $pc, the program jumps at no door.
    if (!can_afford_stop(session) ||
        edits_hold(session, &(struct edit){.kind = EDIT_PC}, 0, UINT64_MAX) ||
        !session_supports(session, FUELDBG_ON_ENTER) || (backwards && stop->count == 0) ||
        !(has_ended || (model && model->has_frames && model->bytecode)))
        return false;

    const struct floor_plan *function = has_ended ? NULL : floor_plan_at(model, offset);
    g_autoptr(GArray) brinks = ranges_create();
    if (function)
        find_doors(session, model, function, brinks, doors);
    if (!function || ranges_hold(brinks, offset)) {
        cross(session);
        return true;
    }
    g_array_append_vals(doors, brinks->data, brinks->len);
    // After a predicate has failed, the next one runs.
    if (!backwards)
        link_set_trap(session->link,
                      &(struct link_trap){.id = TRAP_STEP, .trigger = FUELDBG_ON_ENTER});
    *function_ret = function;
    return true;
}
