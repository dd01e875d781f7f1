#include "host/report/report.h"

#include <string.h>

#include "host/link/link.h"
#include "host/model/code.h"
#include "host/model/twins.h"

struct report *report_create(void)
{
    struct arena *arena = arena_create();
    struct report *report = ARENA_NEW(arena, struct report, 1);
    *report = (struct report){
        .arena = arena,
        .programs = arena_pointer_array(arena),
        .files = arena_array(arena, sizeof(struct report_file)),
        .file_indexes = arena_table(arena, g_str_hash, g_str_equal),
        .contexts = arena_array(arena, sizeof(struct report_site)),
        .samples = arena_array(arena, sizeof(struct report_site)),
        .methods = arena_adopt(arena, method_table_create(), (GDestroyNotify)method_table_destroy),
    };
    g_array_append_val(report->contexts, (struct report_site){0});
    return report;
}

void report_destroy(struct report *report)
{
    if (report)
        arena_destroy(report->arena);
}

// A path alone is not enough: each program numbers its generated files from the start, and two
// objects may hold different versions of one file.
static uint32_t add_file(struct report *report, const struct model *model, uint32_t index)
{
    const struct model_file *source = &model->files[index];
    g_autofree char *digest = g_compute_checksum_for_string(
        G_CHECKSUM_MD5, source->text ? source->text : "", source->text ? (gssize)source->size : 0);
    char *key = arena_printf(report->arena, "%s %s", digest, source->path);
    void *known = NULL;
    if (g_hash_table_lookup_extended(report->file_indexes, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(report->file_indexes, key, GUINT_TO_POINTER(report->files->len));
    struct report_file file = {source, model, index};
    g_array_append_val(report->files, file);
    return report->files->len - 1;
}

static bool is_same_file(const struct model_file *a, const struct model_file *b)
{
    return g_str_equal(a->path, b->path) && a->size == b->size && !a->text == !b->text &&
           (!a->text || memcmp(a->text, b->text, a->size) == 0);
}

// Each input of a report loads its objects for itself.
static bool is_same_program(const struct model *a, const struct model *b)
{
    if (a == b || !a || !b)
        return a == b;
    bool is_same = memcmp(a->code_hash, b->code_hash, sizeof a->code_hash) == 0 &&
                   g_strcmp0(a->name, b->name) == 0 && a->scope_count == b->scope_count &&
                   a->file_count == b->file_count;
    for (uint32_t i = 0; is_same && i < a->file_count; i++)
        is_same = is_same_file(&a->files[i], &b->files[i]);
    return is_same;
}

static struct report_program *program_for(struct report *report, const struct model *model,
                                          const char *name)
{
    for (guint i = 0; i < report->programs->len; i++) {
        struct report_program *known = report->programs->pdata[i];
        if (is_same_program(known->model, model) && (model || strcmp(known->name, name) == 0))
            return known;
    }
    struct report_program *program = ARENA_NEW(report->arena, struct report_program, 1);
    program->name = arena_strdup(report->arena, name);
    g_ptr_array_add(report->programs, program);
    return program;
}

struct report_program *report_add_unknown_code(struct report *report, const char *name)
{
    return program_for(report, NULL, name);
}

struct report_program *report_add_model(struct report *report, const struct model *model)
{
    const char *name = model->name && *model->name ? model->name : "program";
    struct report_program *program = program_for(report, model, name);
    if (program->model)
        return program;
    program->model = arena_adopt(report->arena, model_ref(model), (GDestroyNotify)model_destroy);
    program->tallies = ARENA_NEW(report->arena, struct tally, model_all_rows(model));
    program->ran_unowned = ARENA_NEW(report->arena, bool, model->row_count);
    program->files = ARENA_NEW(report->arena, uint32_t, model->file_count);
    for (uint32_t file = 0; file < model->file_count; file++)
        program->files[file] = add_file(report, model, file);
    return program;
}

// What a context of one run has become in the report.
struct run_context {
    uint32_t number;
    // A proxy jumps into the code that it loads, which makes no context. So its LDC gets one here.
    bool has_load;
    struct link_profile_site load;
    uint32_t number_in_loaded; // 0 until it is needed
};

struct counted_run {
    struct report *report;
    struct report_program *const *programs;
    struct run_context *contexts;
};

static uint32_t add_context(struct report *report, struct report_site call)
{
    return g_array_append_val(report->contexts, call)->len - 1;
}

static const struct model_row *row_of(const struct report *report, const struct report_site *site)
{
    const struct report_site *call =
        &g_array_index(report->contexts, struct report_site, site->context);
    const struct model_row *caller = call->program == site->program ? call->row : NULL;
    const struct model *model = site->program->model;
    return model ? model_row_after_call(model, caller, site->address) : NULL;
}

static struct report_site site_from(const struct counted_run *run,
                                    const struct link_profile_site *site)
{
    struct run_context *context = &run->contexts[site->context];
    bool is_loaded = context->has_load && context->load.code != site->code;
    if (is_loaded && !context->number_in_loaded)
        context->number_in_loaded = add_context(run->report, site_from(run, &context->load));
    struct report_site own = {
        .context = is_loaded ? context->number_in_loaded : context->number,
        .address = site->offset,
        .program = site->code == UINT32_MAX ? report_add_unknown_code(run->report, "code in memory")
                                            : run->programs[site->code],
        .tally = {site->count, site->gas, site->taken},
    };
    own.row = row_of(run->report, &own);
    return own;
}

static void find_loads(const struct counted_run *run, const struct link_profile *profile)
{
    for (guint i = 0; i < profile->samples->len; i++) {
        const struct link_profile_site *site =
            &g_array_index(profile->samples, struct link_profile_site, i);
        const struct model *model =
            site->code == UINT32_MAX ? NULL : run->programs[site->code]->model;
        struct run_context *context = &run->contexts[site->context];
        for (uint64_t k = 0; model && k <= site->more && !context->has_load; k++) {
            context->load = *site;
            context->load.offset += (uint32_t)k * INSTRUCTION_SIZE;
            context->has_load = model_row_at(model, context->load.offset) && model->bytecode &&
                                model->bytecode[context->load.offset] == OP_LDC;
        }
    }
}

static void add_tally(struct tally *sum, struct tally tally)
{
    sum->count += tally.count;
    sum->gas += tally.gas;
    sum->taken += tally.taken;
}

static bool have_same_stack(const struct report_site *one, const struct report_site *other)
{
    if (one->context != other->context || one->program != other->program)
        return false;
    if (!one->row || !other->row)
        return !one->program->model;
    return one->row->scope == other->row->scope &&
           one->row->position.file == other->row->position.file &&
           one->row->position.line == other->row->position.line;
}

static void add_sample(struct report *report, const struct report_site *sample)
{
    const struct model *model = sample->program->model;
    if (sample->row)
        add_tally(&sample->program->tallies[sample->row - model->rows], sample->tally);
    else if (model && model_row_at(model, sample->address))
        sample->program->ran_unowned[sample->address / INSTRUCTION_SIZE] = true;
    if (!report->watcher.on_run)
        return;
    GArray *samples = report->samples;
    struct report_site *last =
        samples->len ? &g_array_index(samples, struct report_site, samples->len - 1) : NULL;
    if (last && have_same_stack(last, sample))
        add_tally(&last->tally, sample->tally);
    else
        g_array_append_vals(samples, sample, 1);
}

void report_add_run(struct report *report, const struct link_profile *profile,
                    struct report_program *const *programs)
{
    g_autofree struct run_context *contexts = g_new0(struct run_context, profile->contexts->len);
    struct counted_run run = {report, programs, contexts};
    find_loads(&run, profile);
    for (guint i = 1; i < profile->contexts->len; i++)
        contexts[i].number = add_context(
            report,
            site_from(&run, &g_array_index(profile->contexts, struct link_profile_site, i)));
    for (guint i = 0; i < profile->samples->len; i++) {
        const struct link_profile_site *site =
            &g_array_index(profile->samples, struct link_profile_site, i);
        struct report_site sample = site_from(&run, site);
        add_sample(report, &sample);
        for (uint32_t k = 0; k < site->more; k++) {
            sample.address += INSTRUCTION_SIZE;
            sample.row = row_of(report, &sample);
            add_sample(report, &sample);
        }
    }
    if (report->watcher.on_run)
        report->watcher.on_run(report->watcher.user, report);
    g_array_set_size(report->contexts, 1);
    g_array_set_size(report->samples, 0);
}

char *report_file_title(const struct report *report, uint32_t file)
{
    const struct report_file *own = report_file_at(report, file);
    const char *path = own->source->path, *short_path = own->source->short_path;
    bool is_shared = false;
    for (uint32_t other = 0; other < report->files->len && !is_shared; other++) {
        const struct model_file *source = report_file_at(report, other)->source;
        is_shared = other != file && strcmp(source->short_path, short_path) == 0;
    }
    if (!is_shared || !g_str_has_suffix(path, short_path))
        return g_strdup(short_path);
    g_autofree char *root = g_strndup(path, strlen(path) - strlen(short_path));
    g_autofree char *folder = g_path_get_basename(root);
    return g_build_filename(*root || !own->model->name ? folder : own->model->name, short_path,
                            NULL);
}
