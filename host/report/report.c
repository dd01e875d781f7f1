#include "host/report/report.h"

#include <string.h>

#include "host/link/link.h"

struct report *report_create(void)
{
    struct arena *arena = arena_create();
    struct report *report = ARENA_NEW(arena, struct report, 1);
    *report = (struct report){
        .arena = arena,
        .programs = g_ptr_array_new(),
        .files = g_array_new(false, false, sizeof(struct report_file)),
        .file_indexes = g_hash_table_new(g_str_hash, g_str_equal),
        .contexts = g_array_new(false, true, sizeof(struct report_site)),
        .samples = g_array_new(false, false, sizeof(struct report_site)),
    };
    g_array_set_size(report->contexts, 1);
    return report;
}

void report_destroy(struct report *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->programs);
    g_array_unref(report->files);
    g_hash_table_unref(report->file_indexes);
    g_array_unref(report->contexts);
    g_array_unref(report->samples);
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

static struct report_program *program_for(struct report *report, const struct model *model,
                                          const char *name)
{
    for (guint i = 0; i < report->programs->len; i++) {
        struct report_program *known = report->programs->pdata[i];
        if (known->model == model && (model || strcmp(known->name, name) == 0))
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
    program->tallies = ARENA_NEW(report->arena, struct tally, model->row_count);
    program->files = ARENA_NEW(report->arena, uint32_t, model->file_count);
    for (uint32_t file = 0; file < model->file_count; file++)
        program->files[file] = add_file(report, model, file);
    return program;
}

static struct report_site site_from(struct report *report, const struct link_profile_site *site,
                                    uint32_t context_shift, struct report_program *const *programs)
{
    return (struct report_site){
        .context = site->context ? site->context + context_shift : 0,
        .address = site->offset,
        .program = site->code == UINT32_MAX ? report_add_unknown_code(report, "code in memory")
                                            : programs[site->code],
        .tally = {site->count, site->gas, site->taken},
    };
}

void report_add_run(struct report *report, const struct link_profile *profile,
                    struct report_program *const *programs)
{
    uint32_t shift = report->contexts->len - 1;
    for (guint i = 1; i < profile->contexts->len; i++) {
        struct report_site call =
            site_from(report, &g_array_index(profile->contexts, struct link_profile_site, i), shift,
                      programs);
        g_array_append_val(report->contexts, call);
    }
    for (guint i = 0; i < profile->samples->len; i++) {
        struct report_site sample = site_from(
            report, &g_array_index(profile->samples, struct link_profile_site, i), shift, programs);
        g_array_append_val(report->samples, sample);
        if (!sample.program->model || !model_row_at(sample.program->model, sample.address))
            continue;
        struct tally *sum = &sample.program->tallies[sample.address / MODEL_INSTRUCTION_SIZE];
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
