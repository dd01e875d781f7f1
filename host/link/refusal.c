#include "host/link/refusal.h"

#include "common/text.h"
#include "common/token.h"

static const char *trap_subject(const fueldbg_Trap *trap)
{
    switch ((enum fueldbg_trigger)trap->trigger) {
    case FUELDBG_ON_INSTRUCTION:
        return "set a breakpoint";
    case FUELDBG_ON_MEMORY_CHANGE:
        return "watch memory";
    case FUELDBG_ON_SLOT_CHANGE:
        return "watch storage";
    case FUELDBG_ON_ENTER:
        return "stop at new code";
    case FUELDBG_ON_REVERT:
    case FUELDBG_ON_PANIC:
        return "stop at a failure";
    default:
        return "stop at a receipt";
    }
}

const char *refusal_subject(const fueldbg_Request *request)
{
    static const char *const accesses[FUELDBG_SPACE_COUNT][2] = {
        [FUELDBG_SPACE_REGISTERS] = {"read registers", "write that register"},
        [FUELDBG_SPACE_MEMORY] = {"read memory", "write memory"},
        [FUELDBG_SPACE_STORAGE] = {"read storage", "write storage"},
        [FUELDBG_SPACE_BALANCE] = {"read a balance", "write a balance"},
        [FUELDBG_SPACE_CODE] = {"read code", "write code"},
        [FUELDBG_SPACE_RECEIPT] = {"read a receipt", "write a receipt"},
        [FUELDBG_SPACE_PROFILE] = {"take a profile", "write a profile"},
        [FUELDBG_SPACE_BLOCK] = {"read the block", "write the block"},
    };
    switch (request->which_body) {
    case fueldbg_Request_login_tag:
        return "log in";
    case fueldbg_Request_set_trap_tag:
        return trap_subject(&request->body.set_trap);
    case fueldbg_Request_resume_tag:
        return request->body.resume.motion == fueldbg_Motion_FORWARD ? "resume" : "go backwards";
    case fueldbg_Request_read_tag:
        return accesses[request->body.read.space][0];
    case fueldbg_Request_write_tag:
        return accesses[request->body.write.space][1];
    default:
        return "control the program";
    }
}

bool refusal_explain(enum fueldbg_status status, const char *subject, GError **error)
{
    static const char *const causes[] = {
        [FUELDBG_MALFORMED] = "the agent could not decode the request",
        [FUELDBG_UNSUPPORTED] = "this interpreter does not offer that",
        [FUELDBG_TOO_LARGE] = "the request is too large for this agent",
        [FUELDBG_INVALID] = "the interpreter does not allow that here",
        [FUELDBG_FULL] = "the agent has no room for more breakpoints",
        [FUELDBG_RUNNING] = "the program is running",
        [FUELDBG_ABSENT] = "nothing is there",
    };
    if (status == FUELDBG_DENIED)
        return error_fail(error, "wrong token; set %s to the agent's", TOKEN_VARIABLE);
    if (status == FUELDBG_BUSY)
        return error_fail(error, "another debugger is attached");
    if ((size_t)status >= G_N_ELEMENTS(causes))
        return error_fail(error, "cannot %s: status %u", subject, (unsigned)status);
    return error_fail(error, "cannot %s: %s", subject, causes[status]);
}

bool refusal_explain_unknown(GBytes *why, GError **error)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(why, &size);
    g_autoptr(GString) message = g_string_new("not recorded");
    if (size > 0)
        text_append_one_line(g_string_append(message, ": "), text, (gssize)size);
    error_set(error, ERROR_NOT_RECORDED, "%s", message->str);
    return false;
}
