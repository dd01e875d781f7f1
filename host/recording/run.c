#include "host/recording/run.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/fields.h"

static const struct field run_fields[] = {
    FIELD(recorded_run, entry, U32, "entry"),
    FIELD(recorded_run, kind, U16, "kind"),
    FIELD(recorded_run, end, U16, "end"),
    FIELD(recorded_run, gas, U64, "gas"),
    FIELD(recorded_run, place, U64, "place"),
    FIELD(recorded_run, reason, U64, "reason"),
    FIELD(recorded_run, id, B256, "id"),
    FIELD(recorded_run, contract, B256, "contract"),
    {0},
};

// The file has the subject in the place of the method.
static const struct {
    const char *name, *subject;
} natures[] = {
    [RECORDED_CALL] = {"call", "(call)"},
    [RECORDED_SCRIPT] = {"script", "(script)"},
    [RECORDED_TRANSFER] = {"transfer", "(transfer)"},
    [RECORDED_DEPLOYMENT] = {"deployment", "(deployment)"},
    [RECORDED_UPGRADE] = {"upgrade", "(upgrade)"},
};

const char *recorded_subject(const struct recorded_run *run)
{
    return run->method ?: natures[run->nature].subject;
}

static void read_subject(const char *subject, struct recorded_run *run)
{
    run->method = subject;
    run->nature = RECORDED_CALL;
    for (size_t i = 0; i < G_N_ELEMENTS(natures); i++) {
        if (g_strcmp0(subject, natures[i].subject) == 0) {
            run->method = NULL;
            run->nature = (enum recorded_nature)i;
        }
    }
}

void frame_put_run(GByteArray *out, const struct recorded_run *run)
{
    fields_encode(run, run_fields, out);
    frame_put_text(out, run->test);
    frame_put_text(out, recorded_subject(run));
    frame_put_text(out, run->refusal);
    frame_put_text(out, run->problem);
    frame_put_bytes(out, run->receipts.data, run->receipts.size);
    frame_put_bytes(out, run->job.data, run->job.size);
}

bool frame_run(struct cursor *body, struct recorded_run *ret)
{
    bool fits = fields_decode(ret, run_fields, body);
    ret->test = frame_text(body);
    read_subject(frame_text(body), ret);
    ret->refusal = frame_text(body);
    ret->problem = frame_text(body);
    ret->receipts = frame_bytes(body);
    ret->job = frame_bytes(body);
    return fits && !body->overrun && ret->kind <= RECORDED_ESTIMATED &&
           ret->end <= RECORDED_UNKNOWN;
}

const char *recorded_kind_name(const struct recorded_run *run)
{
    static const char *const names[] = {[RECORDED_SENT] = "sent",
                                        [RECORDED_DRY_RUN] = "dry run",
                                        [RECORDED_ASSEMBLED] = "assembled",
                                        [RECORDED_ESTIMATED] = "estimated"};
    return names[run->kind];
}

const char *recorded_end_name(const struct recorded_run *run)
{
    static const char *const names[] = {
        [RECORDED_SUCCEEDED] = "ok",      [RECORDED_FAILED] = "failed",
        [RECORDED_REJECTED] = "rejected", [RECORDED_REFUSED] = "refused",
        [RECORDED_UNKNOWN] = "unknown",
    };
    return names[run->end];
}

void recorded_append_title(GString *out, const struct recorded_run *run)
{
    g_string_append_printf(out, "entry %" PRIu64 " (", run->entry);
    text_append_one_line(out, run->method ?: natures[run->nature].name, -1);
    g_string_append_printf(out, ", %s", recorded_kind_name(run));
    if (run->test)
        text_append_one_line(g_string_append(out, ", in test "), run->test, -1);
    g_string_append_c(out, ')');
}
