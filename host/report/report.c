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
    program->files = ARENA_NEW(report->arena, uint32_t, model->file_count);
    for (uint32_t file = 0; file < model->file_count; file++)
        program->files[file] = add_file(report, model, file);
    return program;
}

// What a context of one run has become in the report.
struct run_context {
    uint32_t number;
    // A proxy jumps into the code that it loads, which makes no context. So its LDC gets one here.
    const struct link_profile_site *load;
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

static struct report_site site_from(const struct counted_run *run,
                                    const struct link_profile_site *site)
{
    struct run_context *context = &run->contexts[site->context];
    bool is_loaded = context->load && context->load->code != site->code;
    if (is_loaded && !context->number_in_loaded)
        context->number_in_loaded = add_context(run->report, site_from(run, context->load));
    struct report_site own = {
        .context = is_loaded ? context->number_in_loaded : context->number,
        .address = site->offset,
        .program = site->code == UINT32_MAX ? report_add_unknown_code(run->report, "code in memory")
                                            : run->programs[site->code],
        .tally = {site->count, site->gas, site->taken},
    };
    const struct report_site *call =
        &g_array_index(run->report->contexts, struct report_site, own.context);
    if (own.program->model)
        own.row = model_row_after_call(
            own.program->model, call->program == own.program ? call->row : NULL, own.address);
    return own;
}

static void find_loads(const struct counted_run *run, const struct link_profile *profile)
{
    for (guint i = 0; i < profile->samples->len; i++) {
        const struct link_profile_site *site =
            &g_array_index(profile->samples, struct link_profile_site, i);
        const struct model *model =
            site->code == UINT32_MAX ? NULL : run->programs[site->code]->model;
        struct instruction instruction;
        if (model && !run->contexts[site->context].load &&
            model_instruction_at(model, site->offset, &instruction) && instruction.opcode == OP_LDC)
            run->contexts[site->context].load = site;
    }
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
        struct report_site sample =
            site_from(&run, &g_array_index(profile->samples, struct link_profile_site, i));
        g_array_append_val(report->samples, sample);
        if (!sample.row)
            continue;
        struct tally *sum = &sample.program->tallies[sample.row - sample.program->model->rows];
        sum->count += sample.tally.count;
        sum->gas += sample.tally.gas;
        sum->taken += sample.tally.taken;
    }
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
