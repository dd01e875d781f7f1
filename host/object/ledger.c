#include "host/object/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/file.h"
#include "common/json_writer.h"
#include "common/retry.h"
#include "host/object/object.h"
#include "host/object/store.h"

// The file of one package.
struct ledger_page {
    struct arena *arena;
    const char *store;
    const char *path;
    GArray *entries;       // struct store_entry
    GHashTable *by_object; // the latest entry; one that is to be kept goes before any other
};

static struct store_entry *entry_at(const struct ledger_page *page, guint index)
{
    return &g_array_index(page->entries, struct store_entry, index);
}

static const char *folder_of(struct arena *arena, const char *store)
{
    g_autofree char *cache = g_path_get_dirname(store);
    return arena_printf(arena, "%s/ledger", cache);
}

// Gives a descriptor that holds the right to change the store, or -1.
static int take_lock(struct arena *arena, const char *store, GError **error)
{
    const char *folder = folder_of(arena, store);
    int fd = g_mkdir_with_parents(folder, 0700) == 0
                 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        error_set(error, ERROR_FAILED, "cannot create %s: %s", folder, g_strerror(errno));
    else
        RETRY_IF_INTERRUPTED(flock(fd, LOCK_EX));
    return fd;
}

static const char *package_of(struct arena *arena, const struct model *model)
{
    g_autofree char *folder = store_package_of(model);
    return arena_strdup(arena, folder ?: model->name ?: "");
}

static const struct store_entry *find(const struct ledger_page *page, const char *object)
{
    return g_hash_table_lookup(page->by_object, object);
}

// Call it after a change to the entries.
static void index_page(const struct ledger_page *page)
{
    g_hash_table_remove_all(page->by_object);
    for (guint i = 0; i < page->entries->len; i++) {
        struct store_entry *entry = entry_at(page, i);
        const struct store_entry *found = find(page, entry->object);
        if (!found || found->slot || !entry->slot)
            g_hash_table_insert(page->by_object, (void *)entry->object, entry);
    }
}

// A damaged page is an empty one, and so its objects are kept.
static struct ledger_page read_page(struct arena *arena, const char *store, const char *package)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, package, -1);
    struct ledger_page page = {arena, store,
                               arena_printf(arena, "%s/%.16s.json", folder_of(arena, store), hash),
                               arena_array(arena, sizeof(struct store_entry)),
                               arena_table(arena, g_str_hash, g_str_equal)};
    JSON_FOR_EACH (item, json_read_file(arena, page.path, NULL)) {
        const char *name = json_string(json_get(item, "object"));
        if (!name || strchr(name, '/'))
            continue;
        struct store_entry entry = {
            .object = arena_printf(arena, "%s/%s", store, name),
            .package = package,
            .profile = json_string(json_get(item, "profile")),
            .tests = json_is_true(json_get(item, "tests")),
            .slot = json_string(json_get(item, "slot")),
        };
        g_array_append_val(page.entries, entry);
    }
    index_page(&page);
    return page;
}

// `pages` holds those that have been read, by package.
static struct ledger_page *page_of(GHashTable *pages, struct arena *arena, const char *store,
                                   const char *package)
{
    struct ledger_page *page = g_hash_table_lookup(pages, package);
    if (!page) {
        page = ARENA_NEW(arena, struct ledger_page, 1);
        *page = read_page(arena, store, package);
        g_hash_table_insert(pages, (void *)package, page);
    }
    return page;
}

static bool write_page(const struct ledger_page *page, GError **error)
{
    if (page->entries->len == 0) {
        unlink(page->path);
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_array(writer, NULL);
    for (guint i = 0; i < page->entries->len; i++) {
        const struct store_entry *entry = entry_at(page, i);
        json_begin_object(writer, NULL);
        json_put_string(writer, "object", strrchr(entry->object, '/') + 1);
        json_put_string(writer, "profile", entry->profile);
        json_put_bool(writer, "tests", entry->tests);
        json_put_string(writer, "slot", entry->slot);
        json_end_object(writer);
    }
    json_end_array(writer);
    return file_write_cache(page->path, text->str, text->len, error);
}

static bool is_superseded(const struct store_entry *old, const struct store_entry *new)
{
    if (g_strcmp0(old->slot, new->slot) != 0)
        return false;
    return new->slot || g_str_equal(old->object, new->object);
}

// Its name may have gone to another package's object, after the user had deleted it.
static void drop(const struct ledger_page *page, const struct store_entry *entry)
{
    g_autoptr(model) model = find(page, entry->object) ? NULL : object_peek(entry->object);
    if (model && g_str_equal(package_of(page->arena, model), entry->package))
        unlink(entry->object);
}

// The page is written first, so that a kill leaves an object too many and never loses one.
char *ledger_store(const char *store, const struct model *model, struct store_entry entry,
                   GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    AUTO_CLOSE int lock = take_lock(scratch, store, error);
    if (lock < 0)
        return NULL;
    struct ledger_page page = read_page(scratch, store, package_of(scratch, model));
    entry.object = arena_adopt(scratch, store_path_for(store, model), g_free);
    if (!find(&page, entry.object) && g_file_test(entry.object, G_FILE_TEST_EXISTS))
        g_array_append_vals(page.entries, &(struct store_entry){.object = entry.object}, 1);
    struct store_entry superseded = {0};
    for (guint i = 0; !superseded.object && i < page.entries->len; i++) {
        if (is_superseded(entry_at(&page, i), &entry)) {
            superseded = *entry_at(&page, i);
            g_array_remove_index(page.entries, i);
        }
    }
    g_array_append_val(page.entries, entry);
    index_page(&page);
    char *stored = write_page(&page, error) ? store_add(store, model, error) : NULL;
    if (stored && superseded.object && superseded.slot)
        drop(&page, &superseded);
    return stored;
}

GArray *ledger_list(const char *store, struct arena *arena)
{
    GArray *entries = arena_array(arena, sizeof(struct store_entry));
    GHashTable *pages = arena_table(arena, g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) paths = store_list(store);
    for (guint i = 0; i < paths->len; i++) {
        struct store_entry entry = {.object = arena_strdup(arena, paths->pdata[i])};
        g_autoptr(model) model = object_peek(entry.object);
        if (model) {
            const char *package = package_of(arena, model);
            entry = *(find(page_of(pages, arena, store, package), entry.object) ?: &entry);
            entry.package = package;
            entry.name = arena_strdup(arena, model->name ?: "");
        }
        g_array_append_val(entries, entry);
    }
    return entries;
}

// Writes the page without the objects that have left `by_object`.
static bool write_rest(const struct ledger_page *page, GError **error)
{
    guint kept = 0;
    for (guint i = 0; i < page->entries->len; i++)
        if (g_hash_table_contains(page->by_object, entry_at(page, i)->object))
            *entry_at(page, kept++) = *entry_at(page, i);
    g_array_set_size(page->entries, kept);
    return write_page(page, error);
}

bool ledger_remove(const char *store, const GPtrArray *entries, GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    AUTO_CLOSE int lock = take_lock(scratch, store, error);
    GHashTable *pages = arena_table(scratch, g_str_hash, g_str_equal);
    bool is_done = lock >= 0;
    for (guint i = 0; is_done && i < entries->len; i++) {
        struct store_entry *entry = entries->pdata[i];
        const struct ledger_page *page = page_of(pages, scratch, store, entry->package ?: "");
        const struct store_entry *now = find(page, entry->object);
        if (entry->slot && !(now && now->slot))
            continue;
        entry->is_deleted = unlink(entry->object) == 0 || errno == ENOENT;
        if (entry->is_deleted)
            g_hash_table_remove(page->by_object, entry->object);
        else
            is_done = error_fail(error, "cannot delete %s: %s", entry->object, g_strerror(errno));
    }
    g_autoptr(GList) read = g_hash_table_get_values(pages);
    for (const GList *page = read; page; page = page->next)
        is_done = write_rest(page->data, is_done ? error : NULL) && is_done;
    return is_done;
}
