#include "host/build/inputs.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/lock.h"
#include "common/os/status.h"
#include "common/text.h"
#include "host/build/toolchain.h"

enum { MAX_HASHED_SIZE = 4 << 20 };

static void add_path(GPtrArray *paths, const char *folder, const char *name)
{
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
}

// `seen` holds the folders already searched, since symbolic links can form loops.
static void add_sources(GPtrArray *paths, const char *folder, GHashTable *seen)
{
    char *real = realpath(folder, NULL);
    g_autoptr(GDir) listing =
        real && g_hash_table_add(seen, real) ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        // Editors keep their locks and backups under such names, and a module cannot have one.
        if (name[0] == '.')
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".sw"))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_sources(paths, path, seen);
    }
}

void inputs_add_package(GPtrArray *paths, const struct package *package)
{
    add_path(paths, package->directory, MANIFEST_NAME);
    if (!g_str_has_suffix(package->entry, ".sw"))
        g_ptr_array_add(paths, g_strdup(package->entry));
    g_autofree char *folder = g_path_get_dirname(package->entry);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_sources(paths, folder, seen);
}

void inputs_add_surroundings(GPtrArray *paths, const struct package *package)
{
    g_autofree char *folder = g_strdup(package->directory);
    for (bool is_own = true;; is_own = false) {
        if (!is_own)
            add_path(paths, folder, MANIFEST_NAME);
        add_path(paths, folder, LOCK_NAME);
        add_path(paths, folder, TOOLCHAIN_FILE);
        if (g_str_equal(folder, "/"))
            break;
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
}

static void add_routes(GPtrArray *paths, const char *folder, const GArray *manifest)
{
    for (guint i = 0; manifest && i < manifest->len; i++) {
        const struct toml_entry *entry = &g_array_index(manifest, struct toml_entry, i);
        if (package_entry_is_path(entry))
            add_path(paths, g_path_is_absolute(entry->value) ? "/" : folder, entry->value);
    }
}

void inputs_add_routes(GPtrArray *paths, const struct package *package)
{
    add_routes(paths, package->directory, package->manifest);
    g_autoptr(GArray) workspace = package_read_workspace(package);
    // Even a workspace's patch starts from the folder of the member.
    add_routes(paths, package->directory, workspace);
}

static char *describe_status(const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return realpath(path, NULL);
    return g_strdup_printf("%ju %jd %jd.%ld %jd.%ld", (uintmax_t)status->st_ino,
                           (intmax_t)status->st_size, (intmax_t)os_modified(status).tv_sec,
                           os_modified(status).tv_nsec, (intmax_t)os_changed(status).tv_sec,
                           os_changed(status).tv_nsec);
}

// NULL for what is too large or not a file, which is then judged by its status alone.
static char *hash_content(const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) || status->st_size > MAX_HASHED_SIZE)
        return NULL;
    size_t size = 0;
    g_autofree char *content = file_read(path, MAX_HASHED_SIZE, &size, NULL);
    if (!content)
        return NULL;
    struct b256 hash = b256_sha256(content, size);
    return text_hex(hash.bytes, sizeof hash.bytes);
}

static bool is_newer(const struct stat *status, const struct timespec *time)
{
    return os_nanoseconds(os_changed(status)) > os_nanoseconds(*time);
}

static bool has_newer_link(const char *path, const struct timespec *time)
{
    g_autofree char *part = g_strdup(path);
    for (char *end = part + strlen(part); end && end > part; end = strrchr(part, '/')) {
        *end = '\0';
        struct stat status;
        if (lstat(part, &status) == 0 && S_ISLNK(status.st_mode) && is_newer(&status, time))
            return true;
    }
    return false;
}

// Both are NULL for a file that is missing.
struct input_state {
    char *status;
    char *hash;
};

static void state_free(struct input_state *state)
{
    g_free(state->status);
    g_free(state->hash);
    g_free(state);
}

// Looks at the file anew, since it may have changed while it was hashed.
static bool changed_since(const char *path, const struct timespec *time)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    return (!S_ISDIR(status.st_mode) && is_newer(&status, time)) || has_newer_link(path, time);
}

static struct input_state *examine(const char *path, const struct timespec *read_at)
{
    struct input_state *state = g_new0(struct input_state, 1);
    struct stat status;
    if (stat(path, &status) != 0)
        return state;
    state->hash = hash_content(path, &status);
    // forc writes the lock file itself.
    bool is_unsure =
        read_at && !g_str_has_suffix(path, "/" LOCK_NAME) && changed_since(path, read_at);
    if (is_unsure)
        g_clear_pointer(&state->hash, g_free);
    state->status =
        is_unsure ? g_strdup("changed during the build") : describe_status(path, &status);
    return state;
}

static void write_state(struct json_writer *writer, const char *path,
                        const struct input_state *state)
{
    json_begin_object(writer, NULL);
    json_put_string(writer, "path", path);
    json_put_string(writer, "status", state->status);
    json_put_string(writer, "sha256", state->hash);
    json_end_object(writer);
}

void inputs_record(struct json_writer *writer, const char *path)
{
    struct input_state *state = examine(path, NULL);
    write_state(writer, path, state);
    state_free(state);
}

struct input_memo {
    GMutex mutex;
    GHashTable *states; // by path
};

static void memo_clear(void *pointer)
{
    struct input_memo *memo = pointer;
    g_mutex_clear(&memo->mutex);
    g_hash_table_unref(memo->states);
}

struct input_memo *input_memo_create(struct arena *arena)
{
    struct input_memo *memo = ARENA_NEW(arena, struct input_memo, 1);
    g_mutex_init(&memo->mutex);
    memo->states =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)state_free);
    return arena_adopt(arena, memo, memo_clear);
}

void inputs_record_read(struct input_memo *memo, struct json_writer *writer, const char *path,
                        const struct timespec *read_at)
{
    LOCK(&memo->mutex);
    struct input_state *state = g_hash_table_lookup(memo->states, path);
    if (!state)
        g_hash_table_insert(memo->states, g_strdup(path), state = examine(path, read_at));
    write_state(writer, path, state);
}

const struct json *inputs_snapshot(struct arena *arena, const GPtrArray *paths)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_array(writer, NULL);
    for (guint i = 0; i < paths->len; i++)
        inputs_record(writer, paths->pdata[i]);
    json_end_array(writer);
    return json_parse(arena, text->str, text->len, NULL);
}

static bool is_unchanged(const struct json *record)
{
    const char *path = json_string(json_get(record, "path"));
    const char *old_description = json_string(json_get(record, "status"));
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return path && !old_description;
    g_autofree char *description = describe_status(path, &status);
    if (g_strcmp0(description, old_description) == 0)
        return true;
    const char *old_hash = json_string(json_get(record, "sha256"));
    g_autofree char *hash = old_hash ? hash_content(path, &status) : NULL;
    return hash && g_str_equal(hash, old_hash);
}

bool inputs_are_unchanged(const struct json *records)
{
    JSON_FOR_EACH (record, records)
        if (!is_unchanged(record))
            return false;
    return json_count(records) > 0;
}
