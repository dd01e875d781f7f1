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

void frame_put_run(GByteArray *out, const struct recorded_run *run)
{
    fields_encode(run, run_fields, out);
    frame_put_text(out, run->test);
    frame_put_text(out, run->method);
    frame_put_text(out, run->refusal);
    frame_put_text(out, run->problem);
    frame_put_bytes(out, run->receipts.data, run->receipts.size);
    frame_put_bytes(out, run->job.data, run->job.size);
}

bool frame_run(struct cursor *body, struct recorded_run *ret)
{
    bool fits = fields_decode(ret, run_fields, body);
    ret->test = frame_text(body);
    ret->method = frame_text(body);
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
    if (run->method) {
        bool is_kind = *run->method == '('; // as in `(script)`, whose brackets would double here
        text_append_one_line(out, run->method + is_kind,
                             (gssize)strcspn(run->method + is_kind, is_kind ? ")" : ""));
        g_string_append(out, ", ");
    }
    g_string_append(out, recorded_kind_name(run));
    if (run->test)
        text_append_one_line(g_string_append(out, ", in test "), run->test, -1);
    g_string_append_c(out, ')');
}
