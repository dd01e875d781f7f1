// A block is a file of two lines: the ids of its transactions, and the JSON of its world.
#include "host/node/block_cache.h"

#include <glib/gstdio.h>

#include "common/file.h"
#include "common/os/status.h"
#include "common/text.h"
#include "common/version.h"
#include "host/node/block_reply.h"
#include "host/object/store.h"

#define SUFFIX ".block"

struct kept {
    char *path;
    gint64 time;
    goffset size;
};

char *block_cache_folder(const struct launch_context *context)
{
    g_autofree char *store = store_folder(context->environment);
    g_autofree char *cache = g_path_get_dirname(store);
    return g_build_filename(cache, "blocks", NULL);
}

static void clear_kept(void *kept)
{
    g_free(((struct kept *)kept)->path);
}

static int newest_first(const void *a, const void *b)
{
    gint64 left = ((const struct kept *)a)->time, right = ((const struct kept *)b)->time;
    return (left < right) - (left > right);
}

static GArray *list_blocks(const char *folder)
{
    GArray *blocks = g_array_new(false, false, sizeof(struct kept));
    g_array_set_clear_func(blocks, clear_kept);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf facts;
        if (!g_str_has_suffix(name, SUFFIX) || g_stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
            continue;
        gint64 time = (gint64)os_nanoseconds(os_modified(&facts));
        g_array_append_val(blocks, ((struct kept){g_steal_pointer(&path), time, facts.st_size}));
    }
    g_array_sort(blocks, newest_first);
    return blocks;
}

static struct replay *read_block(const struct json *world, const struct b256 *id)
{
    g_autoptr(replay) found = replay_create();
    found->id = *id;
    const struct json *listing = json_get(world, "listing");
    if (g_strcmp0(json_string(json_get(world, "version")), FUELDBG_VERSION) != 0 ||
        !replay_read_world(found, world, NULL) || !block_reply_select(listing, found, NULL))
        return NULL;
    found->listing = replay_json_text(listing);
    for (size_t i = 0; i < REPLAY_MAX_RULES; i++)
        found->rules[i] =
            vm_release_named(json_string(json_at(json_get(world, "rules"), i)) ?: "", NULL);
    return found->rules[0] ? g_steal_pointer(&found) : NULL;
}

// The file is mapped, so that only its first line is read if that lacks the id.
static struct replay *search(const char *path, const struct b256 *id)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *text = size ? g_mapped_file_get_contents(file) : "";
    const char *end = memchr(text, '\n', size);
    g_autofree char *digits = text_hex(id, sizeof *id);
    if (!end || !memmem(text, (size_t)(end - text), digits, strlen(digits)))
        return NULL;
    g_autoptr(arena) scratch = arena_create();
    return read_block(json_parse(scratch, end, size - (size_t)(end - text), NULL), id);
}

struct replay *block_cache_find(const char *folder, const struct b256 *id)
{
    g_autoptr(GArray) blocks = list_blocks(folder);
    struct replay *found = NULL;
    for (guint i = 0; !found && i < blocks->len; i++)
        found = search(g_array_index(blocks, struct kept, i).path, id);
    return found;
}

static void make_room(const char *folder)
{
    g_autoptr(GArray) blocks = list_blocks(folder);
    goffset total = 0;
    for (guint i = 0; i < blocks->len; i++) {
        const struct kept *block = &g_array_index(blocks, struct kept, i);
        total += block->size;
        if (i >= BLOCK_CACHE_MAX_BLOCKS || total > BLOCK_CACHE_MAX_SIZE)
            (void)g_unlink(block->path);
    }
}

void block_cache_keep(const char *folder, const struct replay *replay)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *listing = replay_parse_text(scratch, replay->listing, NULL);
    if (!listing)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    JSON_FOR_EACH (transaction, json_get(listing, "transactions"))
        g_string_append_printf(text, "%s ", json_string(json_get(transaction, "id")) ?: "");
    g_autoptr(json_writer) writer = json_writer_create(g_string_append_c(text, '\n'));
    json_begin_object(writer, NULL);
    json_put_string(writer, "version", FUELDBG_VERSION);
    json_begin_array(writer, "rules");
    for (size_t i = 0; i < REPLAY_MAX_RULES && replay->rules[i]; i++)
        json_put_string(writer, NULL, replay->rules[i]->name);
    json_end_array(writer);
    replay_write_world(writer, replay);
    json_put_value(writer, "listing", listing);
    json_end_object(writer);

    g_autofree char *name = text_hex(&replay->block_id, sizeof replay->block_id);
    g_autofree char *path = g_strconcat(folder, "/", name, SUFFIX, NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0 &&
        file_write_private(path, text->str, text->len, NULL))
        make_room(folder);
}
