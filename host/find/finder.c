#include "host/find/finder.h"

#include "common/lock.h"
#include "common/tx/tx.h"
#include "host/build/profile.h"
#include "host/find/likeness.h"
#include "host/find/nearest.h"
#include "host/find/search.h"
#include "host/forc/files/manifest.h"
#include "host/model/code.h"
#include "host/object/object.h"
#include "host/object/store.h"

struct given {
    const char *name; // as the user wrote it
    struct candidate candidate;
};

struct finder {
    struct object_source source;
    struct launch_context context;
    struct arena *arena;
    GMutex mutex;
    const char *directory;
    GPtrArray *projects; // the paths of those that were given
    struct search search;
    GArray *given;       // struct given
    GHashTable *settled; // those names that have matched, or have been reported
    GHashTable *answers; // code, to its model or NULL
    GPtrArray *peeked;   // the models that finder_find_built took from the store
    bool has_met_code;
};

static const struct model *keep(struct finder *finder, const struct model *model)
{
    return arena_adopt(finder->arena, model_ref(model), (GDestroyNotify)model_destroy);
}

// Sorted. Those with other constants are left out if there are any with the code's own.
static GPtrArray *look_in_store(const struct finder *finder, GBytes *code, char **note_ret)
{
    uint8_t hash[MODEL_HASH_SIZE];
    code_hash(tx_bytes_data(code), tx_bytes_size(code), hash);
    g_autoptr(GError) error = NULL;
    GPtrArray *models = store_find(finder->source.store, hash, &error);
    if (!models) {
        *note_ret = g_strdup(error->message);
        return g_ptr_array_new();
    }
    const struct model *best = identify_among(models, code);
    if (best && identify_constants(best, code)) {
        for (guint i = models->len; i-- > 0;)
            if (!identify_constants(models->pdata[i], code))
                g_ptr_array_remove_index(models, i);
    }
    nearest_sort(models, finder->directory);
    return models;
}

static char *explain_mismatch(struct finder *finder, GBytes *code, enum program_kind kind)
{
    GArray *tried = finder->search.tried;
    for (guint i = 0; i < finder->given->len; i++) {
        const struct given *given = &g_array_index(finder->given, struct given, i);
        if (given->candidate.model->kind == kind &&
            !g_hash_table_contains(finder->settled, given->name))
            candidates_add(tried, given->candidate);
    }
    if (finder->search.failure)
        return g_strdup_printf("the code may be this project's, which does not build: %s",
                               finder->search.failure->message);
    g_autofree char *differences = tried->len ? likeness_explain(tried, code) : NULL;
    static const char *const kinds[] = {[PROGRAM_UNKNOWN] = "loaded code",
                                        [PROGRAM_SCRIPT] = "script",
                                        [PROGRAM_CONTRACT] = "contract",
                                        [PROGRAM_PREDICATE] = "predicate"};
    return differences ? g_strdup_printf("the %s that runs differs from yours: %s", kinds[kind],
                                         differences)
                       : NULL;
}

static const struct model *search_projects(struct finder *finder, GBytes *code,
                                           enum program_kind kind, const char *name)
{
    g_array_set_size(finder->search.tried, 0);
    g_clear_error(&finder->search.failure);
    const struct model *built = NULL;
    for (guint i = 0; !built && !finder->search.failure && i <= finder->projects->len; i++) {
        const char *path =
            i < finder->projects->len ? finder->projects->pdata[i] : finder->directory;
        built = search_project(&finder->search, path, code, kind, name);
    }
    return built;
}

static const struct model *search(struct finder *finder, GBytes *code, enum program_kind kind,
                                  char **note_ret)
{
    g_autofree char *damage = NULL;
    g_autoptr(GPtrArray) stored = look_in_store(finder, code, &damage);
    const struct model *best = stored->len ? keep(finder, stored->pdata[0]) : NULL;
    uint64_t hashed_size = code_hashed_size(tx_bytes_data(code), tx_bytes_size(code));
    bool is_program = hashed_size > 0 && hashed_size <= tx_bytes_size(code);
    // A copy of the user's package may have been built where the package itself has not, and a new
    // build may give more than lines.
    if (is_program &&
        (!best || !best->has_frames || nearness_of(best, finder->directory) == NEAR_NOT ||
         !identify_constants(best, code))) {
        const struct model *built = search_projects(finder, code, kind, best ? best->name : NULL);
        if (built)
            return built;
        if (!best && !damage)
            *note_ret = explain_mismatch(finder, code, kind);
    }
    if (best || damage)
        *note_ret = best ? nearest_explain(stored, finder->directory) : g_steal_pointer(&damage);
    return best;
}

// The runs of a plan may meet the same code many times.
static const struct model *search_once(struct finder *finder, GBytes *code, enum program_kind kind,
                                       char **note_ret)
{
    void *earlier = NULL;
    if (g_hash_table_lookup_extended(finder->answers, code, NULL, &earlier))
        return earlier;
    const struct model *model = search(finder, code, kind, note_ret);
    g_hash_table_insert(finder->answers, g_bytes_new(tx_bytes_data(code), tx_bytes_size(code)),
                        (void *)model);
    return model;
}

static const struct model *find(struct object_source *source, GBytes *code, enum program_kind kind,
                                const struct model *known, char **note_ret)
{
    struct finder *finder = (struct finder *)source;
    LOCK(&finder->mutex);
    finder->has_met_code = true;
    const struct model *model =
        known || !source->store ? known : search_once(finder, code, kind, note_ret);
    for (guint i = 0; model && i < finder->given->len; i++) {
        const struct given *given = &g_array_index(finder->given, struct given, i);
        if (memcmp(given->candidate.model->code_hash, model->code_hash, MODEL_HASH_SIZE) == 0)
            g_hash_table_add(finder->settled, (char *)given->name);
    }
    if (model && !identify_constants(model, code)) {
        g_free(*note_ret);
        *note_ret =
            g_strdup_printf("the code that runs has the instructions of %s but other "
                            "constants, so the source shown may have the wrong values for them",
                            model->name);
    }
    return model;
}

struct finder *finder_create(const struct launch_context *context, const char *directory,
                             bool searches)
{
    struct arena *arena = arena_create();
    struct finder *finder = ARENA_NEW(arena, struct finder, 1);
    *finder = (struct finder){
        .source = {.find = find},
        .context = *context,
        .arena = arena,
        .directory = arena_adopt(arena, launch_absolute_path(context, directory ?: "."), g_free),
        .search = {.context = &finder->context,
                   .arena = arena,
                   .builds = arena_table(arena, g_str_hash, g_str_equal),
                   .tried = arena_array(arena, sizeof(struct candidate))},
        .peeked = arena_pointer_array(arena),
        .projects = arena_pointer_array(arena),
        .given = arena_array(arena, sizeof(struct given)),
        .settled = arena_table(arena, g_str_hash, g_str_equal),
        .answers =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    if (searches)
        finder->source.store = arena_adopt(arena, store_folder(context->environment), g_free);
    g_mutex_init(&finder->mutex);
    return finder;
}

void finder_report_unused(struct finder *finder)
{
    for (guint i = 0; finder->has_met_code && i < finder->given->len; i++) {
        const char *name = g_array_index(finder->given, struct given, i).name;
        if (g_hash_table_add(finder->settled, (char *)name))
            launch_report(&finder->context, LAUNCH_NOTE, "%s matches none of the code that ran",
                          name);
    }
}

void finder_destroy(struct finder *finder)
{
    if (!finder)
        return;
    finder_report_unused(finder);
    g_mutex_clear(&finder->mutex);
    g_hash_table_unref(finder->answers);
    g_clear_error(&finder->search.failure);
    arena_destroy(finder->arena);
}

void finder_search_below(struct finder *finder)
{
    finder->search.looks_below = true;
}

struct object_source *finder_source(struct finder *finder)
{
    return &finder->source;
}

const struct model *finder_find_built(struct finder *finder, GBytes *code)
{
    LOCK(&finder->mutex);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < finder->given->len; i++)
        g_ptr_array_add(known,
                        (void *)g_array_index(finder->given, struct given, i).candidate.model);
    g_ptr_array_extend(known, finder->peeked, NULL, NULL);
    const struct model *model = identify_among(known, code);
    if (model || !finder->source.store)
        return model;
    g_autofree char *damage = NULL;
    g_autoptr(GPtrArray) stored = look_in_store(finder, code, &damage);
    if (stored->len == 0)
        return NULL;
    g_ptr_array_add(finder->peeked, (void *)keep(finder, stored->pdata[0]));
    return stored->pdata[0];
}

static bool load_object(struct finder *finder, const char *name, const char *label,
                        const char *path, GPtrArray *models, GError **error)
{
    guint index = 0;
    while (index < models->len &&
           g_strcmp0(((struct model *)models->pdata[index])->path, path) != 0)
        index++;
    struct model *model = index < models->len ? models->pdata[index] : object_load(path, error);
    if (!model)
        return false;
    if (index == models->len)
        g_ptr_array_add(models, model);
    struct given given = {arena_strdup(finder->arena, name),
                          {arena_strdup(finder->arena, label), keep(finder, model)}};
    g_array_append_val(finder->given, given);
    return true;
}

static bool load_project(struct finder *finder, const char *name,
                         const struct build_request *request, GPtrArray *models, GError **error)
{
    g_autoptr(build) built = build_project(request, &finder->context, error);
    const char *profile = request->profile ?: request->release ? PROFILE_RELEASE : PROFILE_DEBUG;
    for (guint i = 0; built && i < built->products->len; i++) {
        const struct build_product *product = built->products->pdata[i];
        g_autofree char *label = g_strdup_printf(CANDIDATE_BUILD, profile, product->package);
        if (product->object && !load_object(finder, name, label, product->object, models, error))
            return false;
    }
    return built != NULL;
}

bool finder_load_given(struct finder *finder, const char *name, const struct build_request *how,
                       GPtrArray *models, GError **error)
{
    g_autofree char *path = launch_absolute_path(&finder->context, name);
    if (!manifest_names_project(path))
        return load_object(finder, name, name, path, models, error);
    g_ptr_array_add(finder->projects, arena_strdup(finder->arena, path));
    struct build_request request = *how;
    request.path = path;
    if (!load_project(finder, name, &request, models, error))
        return false;
    request.release = true;
    return how->release || how->profile || load_project(finder, name, &request, models, error);
}
