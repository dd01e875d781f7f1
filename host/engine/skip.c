#include "host/engine/skip.h"

#include "common/literal.h"
#include "host/engine/internal.h"
#include "host/engine/location.h"
#include "host/forc/files/manifest.h"
#include "host/model/memo.h"

// A frame in which the step began. The user has come there on purpose, and may step in it.
struct entered {
    const struct code *code;
    uint32_t scope;
};

struct skips {
    GPtrArray *rules; // struct skip
    unsigned last_id;
    GArray *entered;
};

struct skips *skips_create(struct arena *arena)
{
    struct skips skips = {arena_pointer_array(arena), 0,
                          arena_array(arena, sizeof(struct entered))};
    return arena_copy(arena, &skips, sizeof skips);
}

const struct skip *skip_at(const struct session *session, size_t index)
{
    const GPtrArray *rules = session->skips->rules;
    return index < rules->len ? rules->pdata[index] : NULL;
}

const struct skip *skip_add(struct session *session, enum skip_kind kind, const char *name)
{
    const struct skip *old;
    for (size_t i = 0; (old = skip_at(session, i)); i++) {
        if (old->kind == kind && g_str_equal(old->name, name))
            return old;
    }
    struct skip *skip = ARENA_NEW(session->arena, struct skip, 1);
    *skip = (struct skip){++session->skips->last_id, kind, arena_strdup(session->arena, name)};
    g_ptr_array_add(session->skips->rules, skip);
    return skip;
}

bool skip_delete(struct session *session, unsigned id)
{
    GPtrArray *rules = session->skips->rules;
    guint before = rules->len;
    for (guint i = before; i-- > 0;) {
        if (id == 0 || skip_at(session, i)->id == id)
            g_ptr_array_remove_index(rules, i);
    }
    return id == 0 || rules->len < before;
}

// Sway spells `-` in a package's name as `_`.
static bool is_same_package(const char *own, size_t length, const char *name)
{
    for (size_t i = 0; own && i < length; i++) {
        if (own[i] != name[i] && !(name[i] && strchr("-_", own[i]) && strchr("-_", name[i])))
            return false;
    }
    return own && !name[length];
}

static const void *read_package_name(const struct model *model, uint32_t file)
{
    g_autofree char *folder = manifest_find(model->files[file].path);
    return folder ? arena_adopt(model->arena, manifest_package_name(folder), g_free) : NULL;
}

// A package goes by its name, and by that of its folder, which leads the paths of its files. A
// program is skipped with all that was compiled into it.
static bool is_in_package(const struct model *model, uint32_t file, const char *name)
{
    const char *path = model->files[file].short_path;
    if ((model->name && is_same_package(model->name, strlen(model->name), name)) ||
        (!g_str_has_prefix(path, "src/") && is_same_package(path, strcspn(path, "/"), name)))
        return true;
    const char *declared = model_memo(model, read_package_name, file);
    return declared && is_same_package(declared, strlen(declared), name);
}

static bool covers(const struct skip *skip, const struct model *model,
                   const struct model_function *function)
{
    uint32_t file = function->declaration.file;
    if (skip->kind == SKIP_FUNCTION || skip->kind == SKIP_FUNCTION_OR_PACKAGE) {
        g_autofree char *bare = literal_bare_names(skip->name);
        if (location_names_function(model, function, bare))
            return true;
    }
    return file != MODEL_NONE && skip->kind != SKIP_FUNCTION &&
           (skip->kind == SKIP_FILE ? location_names_file(&model->files[file], skip->name)
                                    : is_in_package(model, file, skip->name));
}

bool skip_is_known(const struct session *session, enum skip_kind kind, const char *name)
{
    size_t count;
    const struct model *const *models = session_models(session, &count);
    for (size_t m = 0; m < count; m++) {
        for (uint32_t i = 0; i < models[m]->function_count; i++) {
            if (covers(&(struct skip){0, kind, name}, models[m], &models[m]->functions[i]))
                return true;
        }
    }
    return false;
}

enum skip_kind skip_guess_kind(const struct session *session, const char *name)
{
    if (g_str_has_suffix(name, ".sw"))
        return SKIP_FILE;
    if (skip_is_known(session, SKIP_PACKAGE, name))
        return SKIP_PACKAGE;
    return skip_is_known(session, SKIP_FUNCTION, name) ? SKIP_FUNCTION : SKIP_FUNCTION_OR_PACKAGE;
}

void skips_begin_step(struct session *session)
{
    const struct stack *stack =
        session->skips->rules->len > 0 ? session_stack(session, NULL) : NULL;
    GArray *entered = g_array_set_size(session->skips->entered, 0);
    for (size_t i = 0; stack && i < stack->count; i++)
        g_array_append_vals(entered,
                            &(struct entered){stack->frames[i].code, stack->frames[i].scope}, 1);
}

bool skips_cover(const struct session *session, const struct code *code, uint32_t scope)
{
    const struct skips *skips = session->skips;
    if (skips->rules->len == 0 || !code || scope == MODEL_NONE)
        return false;
    for (guint i = 0; i < skips->entered->len; i++) {
        const struct entered *entered = &g_array_index(skips->entered, struct entered, i);
        if (entered->code == code && entered->scope == scope)
            return false;
    }
    for (guint i = 0; i < skips->rules->len; i++) {
        if (covers(skips->rules->pdata[i], code->model, model_function_of(code->model, scope)))
            return true;
    }
    return false;
}
