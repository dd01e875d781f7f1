#include "host/report/coverage/choice.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "host/build/package.h"
#include "host/forc/files/modules.h"

// What follows the folder and its slash in the path, or NULL.
static const char *below(const char *folder, const char *path)
{
    return folder && g_str_has_prefix(path, folder) && path[strlen(folder)] == '/'
               ? path + strlen(folder) + 1
               : NULL;
}

// The same, for the first of the folders that holds it.
static const char *below_any(const char *const *folders, const char *path)
{
    while (*folders && !below(*folders, path))
        folders++;
    return below(*folders, path);
}

// Whether the pattern fits some whole parts of the path that follow each other.
static bool fits_parts(const char *pattern, const char *path)
{
    for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL) {
        if (fnmatch(pattern, rest, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

bool coverage_pattern_matches(const char *pattern, const char *const *roots,
                              const struct model_file *file)
{
    g_autofree char *bare = g_strdup(pattern);
    for (size_t length = strlen(bare); length > 1 && bare[length - 1] == '/';)
        bare[--length] = '\0';
    g_autofree char *absolute = g_canonicalize_filename(bare, NULL);
    if (fnmatch(absolute, file->path, FNM_LEADING_DIR) == 0)
        return true;
    // Sources are known by their real paths, and the pattern may lead through a link.
    g_autofree char *real = realpath(bare, NULL);
    if (real && (g_str_equal(real, file->path) || below(real, file->path)))
        return true;
    if (strchr(bare, '/'))
        return fnmatch(bare, file->path, 0) == 0 || fits_parts(bare, file->path);
    // A lone name must not match the folders that the project happens to lie in.
    g_autofree char *directory = sources_package_directory(file->path);
    g_autofree char *outer = g_path_get_dirname(directory);
    g_autoptr(package) package = manifest_is_in(directory) ? package_load(directory, NULL) : NULL;
    return fits_parts(bare, below_any(roots, file->path)) ||
           fits_parts(bare, below(outer, file->path)) ||
           (package && fnmatch(bare, package->name, 0) == 0);
}

static bool matches_any(const char *const *patterns, const char *const *roots,
                        const struct model_file *file)
{
    while (*patterns && !coverage_pattern_matches(*patterns, roots, file))
        patterns++;
    return *patterns;
}

bool coverage_choice_has(const struct coverage_choice *choice, const struct model_file *file,
                         bool is_exercised)
{
    if (file->origin == ORIGIN_GENERATED || matches_any(choice->exclude, choice->roots, file))
        return false;
    if (*choice->include)
        return matches_any(choice->include, choice->roots, file);
    if (choice->library_depth ||
        (file->origin == ORIGIN_USER && below_any(choice->roots, file->path)))
        return true;
    return file->origin == ORIGIN_USER && !modules_is_fetched(file->path) &&
           (is_exercised || !*choice->roots);
}
