#include "common/file_guard.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/file_place.h"

// These are sets of paths. An inode would not do: an editor that saves a source gives it a new one.
struct guarded_paths {
    GHashTable *inputs, *outputs, *renewals;
};

static void ledger_destroy(void *pointer)
{
    struct guarded_paths *ledger = pointer;
    g_hash_table_unref(ledger->inputs);
    g_hash_table_unref(ledger->outputs);
    g_hash_table_unref(ledger->renewals);
    g_free(ledger);
}

static GHashTable *path_set_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static struct guarded_paths *own_ledger(void)
{
    static GPrivate key = G_PRIVATE_INIT(ledger_destroy);
    struct guarded_paths *ledger = g_private_get(&key);
    if (!ledger) {
        ledger = g_new(struct guarded_paths, 1);
        *ledger = (struct guarded_paths){path_set_create(), path_set_create(), path_set_create()};
        g_private_set(&key, ledger);
    }
    return ledger;
}

void file_note_input(const char *path)
{
    g_hash_table_add(own_ledger()->inputs, g_strdup(path));
}

void file_allow_renewal(const char *path)
{
    g_hash_table_add(own_ledger()->renewals, g_strdup(path));
}

static gboolean has_status(void *path, void *value G_GNUC_UNUSED, void *wanted)
{
    struct stat status;
    return stat(path, &status) == 0 && file_status_is_same(&status, wanted);
}

static const char *find_input(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? g_hash_table_find(own_ledger()->inputs, has_status, &status)
               : NULL;
}

bool file_is_input(const char *path)
{
    return find_input(path) != NULL;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode) && has_status((char *)other, NULL, &status);
    g_autoptr(file_place) place = file_place_find(path, NULL);
    g_autoptr(file_place) other_place = file_place_find(other, NULL);
    return place && other_place && g_str_equal(place->path, other_place->path);
}

static bool is_named_as_source(const char *path)
{
    static const char *const settings[] = {"Forc.toml", "Forc.lock", "fuel-toolchain.toml", NULL};
    g_autofree char *name = g_path_get_basename(path);
    return g_str_has_suffix(name, ".sw") || g_strv_contains(settings, name);
}

static bool check_output(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *real = realpath(path, NULL);
    const char *input = NULL;
    if (is_named_as_source(path))
        input = path;
    else if (real && is_named_as_source(real))
        input = real;
    else if (!g_hash_table_contains(own_ledger()->renewals, path))
        input = find_input(path);
    if (input && g_str_equal(input, path))
        return error_fail(error, "will not replace %s: it is an input", path);
    return !input || error_fail(error, "will not replace %s: it is the input %s", path, input);
}

bool file_admit_output(const char *path, GError **error)
{
    bool is_admitted = check_output(path, error);
    g_hash_table_remove(own_ledger()->renewals, path);
    return is_admitted;
}

bool file_announce_output(const char *path, GError **error)
{
    g_autoptr(file_place) place = check_output(path, error) ? file_place_find(path, error) : NULL;
    if (!place || !file_place_check_writable(place, path, error))
        return false;
    // Several outputs may follow each other in a stream.
    if (place->kind != FILE_PLACE_NEW && place->kind != FILE_PLACE_REGULAR)
        return true;
    GHashTable *outputs = own_ledger()->outputs;
    g_autofree char **others = (char **)g_hash_table_get_keys_as_array(outputs, NULL);
    for (char **other = others; *other; other++) {
        if (file_is_same(path, *other))
            return error_usage(error, "two outputs would go to the same file, %s", path);
    }
    g_hash_table_add(outputs, g_strdup(path));
    return true;
}

bool file_check_outputs(GError **error)
{
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(own_ledger()->outputs, NULL);
    for (char **path = paths; *path; path++) {
        if (!check_output(*path, error))
            return false;
    }
    return true;
}
