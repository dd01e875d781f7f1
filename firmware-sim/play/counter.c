#include "firmware-sim/play/counter.h"

#include "common/tx/fields.h"
#include "firmware-sim/debug/spaces.h"

// A profile is handed in before its contexts run out, or its calls outgrow a frame.
enum { MAX_CONTEXTS = VM_PROFILE_CONTEXT_LIMIT / 16, MAX_CALLS = 1 << 16 };

// For the jobs that follow one set of rules.
struct counted_sum {
    struct vm_reuse *reuse;
    struct profiler *profile; // NULL before the first job
    struct performance *last; // the profile is read through its VM
    GByteArray *calls;
    uint64_t call_count;
};

struct job_counter {
    GArray *sums;       // by the number of the rules
    GPtrArray *aliases; // pairs of GBytes
    GByteArray *frames;
};

static void end_profile(struct counted_sum *sum)
{
    g_clear_pointer(&sum->last, performance_destroy);
    g_clear_pointer(&sum->profile, vm_profile_destroy);
    g_clear_pointer(&sum->calls, g_byte_array_unref);
    sum->call_count = 0;
}

static void clear_sum(void *sum)
{
    end_profile(sum);
    vm_reuse_destroy(((struct counted_sum *)sum)->reuse);
}

struct job_counter *counter_create(void)
{
    struct job_counter *counter = g_new(struct job_counter, 1);
    *counter = (struct job_counter){g_array_new(false, true, sizeof(struct counted_sum)),
                                    g_ptr_array_new(), g_byte_array_new()};
    g_array_set_clear_func(counter->sums, clear_sum);
    return counter;
}

void counter_destroy(struct job_counter *counter)
{
    if (!counter)
        return;
    g_array_unref(counter->sums);
    g_ptr_array_unref(counter->aliases);
    g_byte_array_unref(counter->frames);
    g_free(counter);
}

void counter_alias(struct job_counter *counter, GBytes *source, GBytes *other)
{
    g_ptr_array_add(counter->aliases, source);
    g_ptr_array_add(counter->aliases, other);
    for (guint i = 0; i < counter->sums->len; i++) {
        struct profiler *profile = g_array_index(counter->sums, struct counted_sum, i).profile;
        if (profile)
            vm_profile_alias(profile, source, other);
    }
}

static void put_words(GByteArray *out, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        encode_word(out, words[i]);
}

static void put_codes(GByteArray *out, const struct vm *vm)
{
    uint32_t count = 0;
    while (vm_profile_code(vm, count))
        count++;
    encode_word(out, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct vm_code *code = vm_profile_code(vm, i);
        encode_word(out, spaces_code_kind(code));
        frame_put_bytes(out, &code->id, sizeof code->id);
        frame_put_bytes(out, code->bytes, code->size);
    }
}

static void hand_in(struct job_counter *counter, struct counted_sum *sum)
{
    GByteArray *out = counter->frames;
    size_t start = frame_begin(out, FRAME_COUNTS);
    put_codes(out, sum->last->vm);
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile_joined(sum->last->vm, &contexts, &rows);
    encode_word(out, contexts->len - 1);
    for (guint i = 1; i < contexts->len; i++) {
        struct vm_profile_context call = g_array_index(contexts, struct vm_profile_context, i);
        uint64_t words[] = {call.parent, call.code, call.offset};
        put_words(out, words, G_N_ELEMENTS(words));
    }
    encode_word(out, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        struct vm_profile_row row = g_array_index(rows, struct vm_profile_row, i);
        uint64_t words[] = {row.context, row.code,  row.offset, row.count,
                            row.gas,     row.taken, row.more};
        put_words(out, words, G_N_ELEMENTS(words));
    }
    encode_word(out, sum->call_count);
    g_byte_array_append(out, sum->calls->data, sum->calls->len);
    frame_end(out, start);
    end_profile(sum);
}

static struct counted_sum *prepare_sum(struct job_counter *counter, uint64_t rules)
{
    g_array_set_size(counter->sums, MAX(counter->sums->len, (guint)rules + 1));
    struct counted_sum *sum = &g_array_index(counter->sums, struct counted_sum, rules);
    sum->reuse = sum->reuse ?: vm_reuse_create();
    if (sum->last &&
        (vm_profile_context_count(sum->last->vm) > MAX_CONTEXTS || sum->call_count > MAX_CALLS))
        hand_in(counter, sum);
    g_clear_pointer(&sum->last, performance_destroy);
    if (sum->profile)
        return sum;
    sum->profile = vm_profile_create();
    sum->calls = g_byte_array_new();
    for (guint i = 0; i < counter->aliases->len; i += 2)
        vm_profile_alias(sum->profile, counter->aliases->pdata[i], counter->aliases->pdata[i + 1]);
    return sum;
}

static void put_calls(struct counted_sum *sum)
{
    g_autoptr(GArray) calls = vm_profile_calls(sum->last->vm);
    for (guint i = 0; i < calls->len; i++) {
        const struct vm_profile_call *call = &g_array_index(calls, struct vm_profile_call, i);
        encode_word(sum->calls, call->code);
        frame_put_bytes(sum->calls, &call->contract->id, sizeof call->contract->id);
        encode_word(sum->calls, call->gas);
        encode_word(sum->calls, call->has_returned);
        frame_put_text(sum->calls, call->method);
    }
    sum->call_count += calls->len;
}

bool counter_run(struct job_counter *counter, const struct timeline *timeline,
                 const struct recorded_job *job, GError **error)
{
    struct counted_sum *sum = prepare_sum(counter, job->rules);
    sum->last = performance_create(timeline, job, sum->reuse, error);
    if (!sum->last)
        return false;
    vm_share_profile(sum->last->vm, sum->profile);
    while (performance_run(sum->last, 0))
        continue;
    put_calls(sum);
    return !vm_lacked(sum->last->vm) || error_fail(error, "a run needs state that is not recorded");
}

void counter_flush(struct job_counter *counter, GByteArray *out)
{
    for (guint i = 0; i < counter->sums->len; i++) {
        struct counted_sum *sum = &g_array_index(counter->sums, struct counted_sum, i);
        if (sum->last)
            hand_in(counter, sum);
    }
    g_byte_array_append(out, counter->frames->data, counter->frames->len);
    g_byte_array_set_size(counter->frames, 0);
    frame_end(out, frame_begin(out, FRAME_COUNTS));
}
