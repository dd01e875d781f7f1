// The requests that move or pause the program.
#include "host/dap/requests.h"
#include "host/dap/run.h"
#include "host/dap/target.h"

static bool move(struct dap_adapter *adapter, enum motion_kind kind, bool backwards, GError **error)
{
    struct session *session = dap_need_session(adapter, error);
    if (!session)
        return false;
    if (session_state(session) == SESSION_RUNNING)
        return error_fail(error, "the program is running");
    if (!dap_resume(adapter, (struct motion){.kind = kind, .backwards = backwards}, error))
        return false;
    adapter->target->phase = PHASE_DEBUGGING;
    return true;
}

static bool is_by_instruction(const struct json *arguments)
{
    return g_strcmp0(dap_text(arguments, "granularity"), "instruction") == 0;
}

DAP_HANDLER(dap_continue)
{
    json_put_bool(body, "allThreadsContinued", true);
    return move(adapter, MOTION_CONTINUE, false, error);
}

DAP_HANDLER(dap_reverse_continue)
{
    return move(adapter, MOTION_CONTINUE, true, error);
}

DAP_HANDLER(dap_next)
{
    return move(adapter, is_by_instruction(arguments) ? MOTION_NEXT_INSTRUCTION : MOTION_NEXT,
                false, error);
}

DAP_HANDLER(dap_step_back)
{
    return move(adapter, is_by_instruction(arguments) ? MOTION_NEXT_INSTRUCTION : MOTION_NEXT, true,
                error);
}

DAP_HANDLER(dap_step_in)
{
    return move(adapter, is_by_instruction(arguments) ? MOTION_STEP_INSTRUCTION : MOTION_STEP,
                false, error);
}

DAP_HANDLER(dap_step_out)
{
    return move(adapter, MOTION_FINISH, false, error);
}

DAP_HANDLER(dap_pause)
{
    if (!adapter->target)
        return dap_need_session(adapter, error) != NULL;
    if (!adapter->session && adapter->target->command)
        return adapter->target->wants_pause = true; // in its next call
    struct session *session = dap_need_session(adapter, error);
    if (!session)
        return false;
    bool is_running = session_state(session) == SESSION_RUNNING;
    adapter->target->wants_pause = is_running || adapter->target->phase != PHASE_DEBUGGING;
    if (is_running)
        session_interrupt(session);
    return true;
}
