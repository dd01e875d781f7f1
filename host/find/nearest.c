#include "host/find/nearest.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/os/status.h"
#include "host/build/package.h"
#include "host/object/store.h"

enum { NAMED_RIVALS = 3 };

static bool lies_in(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

enum nearness nearness_of(const struct model *model, const char *directory)
{
    g_autofree char *package = store_package_of(model);
    g_autofree char *here = realpath(directory, NULL);
    if (!package || !here)
        return NEAR_NOT;
    g_autofree char *project = manifest_find(here);
    if (g_strcmp0(project, package) == 0)
        return NEAR_AROUND;
    g_autofree char *workspace = project ? package_find_workspace(project) : NULL;
    return lies_in(package, workspace ?: here) ? NEAR_BESIDE : NEAR_NOT;
}

static int64_t written_at(const struct model *model)
{
    struct stat status = {0};
    stat(model->path, &status);
    return (int64_t)os_nanoseconds(os_modified(&status));
}

// The number of folders that the two paths start with alike.
static unsigned shared_depth(const struct model *model, const char *directory)
{
    g_autofree char *package = store_package_of(model);
    unsigned depth = 0;
    for (size_t i = 0; package && package[i] && package[i] == directory[i]; i++)
        depth += package[i] == '/';
    return depth;
}

static int compare(const void *left, const void *right, void *directory)
{
    const struct model *a = *(struct model *const *)left, *b = *(struct model *const *)right;
    int64_t leads[] = {
        (int64_t)nearness_of(a, directory) - nearness_of(b, directory),
        (int64_t)a->has_frames - b->has_frames,
        (int64_t)shared_depth(a, directory) - shared_depth(b, directory),
        written_at(a) - written_at(b),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(leads); i++)
        if (leads[i] != 0)
            return leads[i] > 0 ? -1 : 1;
    return 0;
}

void nearest_sort(GPtrArray *models, const char *directory)
{
    g_ptr_array_sort_with_data(models, compare, (void *)directory);
}

static char *name_package(const struct model *model)
{
    return store_package_of(model) ?: g_strdup(model->name);
}

char *nearest_explain(const GPtrArray *models, const char *directory)
{
    enum nearness best = nearness_of(models->pdata[0], directory);
    g_autofree char *taken = name_package(models->pdata[0]);
    g_autoptr(GString) rivals = g_string_new(NULL);
    unsigned count = 0;
    for (guint i = 1; i < models->len && nearness_of(models->pdata[i], directory) == best; i++) {
        g_autofree char *rival = name_package(models->pdata[i]);
        if (!g_str_equal(rival, taken) && count++ < NAMED_RIVALS)
            g_string_append_printf(rivals, "%s%s", count > 1 ? ", " : "", rival);
    }
    if (count > NAMED_RIVALS)
        g_string_append_printf(rivals, " and %u more", count - NAMED_RIVALS);
    if (count > 0)
        return g_strdup_printf(
            "several packages compile to the same code: the source is that of %s, "
            "not of %s; choose with -e",
            taken, rivals->str);
    g_autofree char *project = manifest_find(directory);
    if (project && best == NEAR_NOT)
        return g_strdup_printf("the source of %s is that of %s, outside this project",
                               ((const struct model *)models->pdata[0])->name, taken);
    return NULL;
}
