// fueldbg store: lists and prunes the store of debug objects.
#include <stdio.h>
#include <time.h>

#include "common/cli.h"
#include "common/os/status.h"
#include "common/path.h"
#include "common/text.h"
#include "host/object/ledger.h"
#include "host/object/store.h"

enum { SHORT_HASH_LENGTH = 12, LEAST_HASH_LENGTH = 6, SECONDS_A_DAY = 24 * 60 * 60 };

struct store_row {
    struct store_entry *entry;
    const char *file; // the object's name, which starts with its code's hash
    struct stat status;
};

static int compare_rows(const void *left_pointer, const void *right_pointer)
{
    const struct store_row *left = left_pointer, *right = right_pointer;
    int64_t one = (int64_t)os_nanoseconds(os_modified(&left->status));
    int64_t other = (int64_t)os_nanoseconds(os_modified(&right->status));
    return g_strcmp0(left->entry->package, right->entry->package) ?: (one > other) - (one < other);
}

static const char *without_prefix(const char *hash)
{
    return g_str_has_prefix(hash, "0x") ? hash + strlen("0x") : hash;
}

static bool is_named(const struct store_row *row, char *const *hashes)
{
    for (; *hashes; hashes++)
        if (g_str_has_prefix(row->file, without_prefix(*hashes)))
            return true;
    return false;
}

// A mistyped hash must not pass for one that was pruned, nor a short one take others with it.
static bool check_hashes(const GArray *entries, char *const *hashes, GError **error)
{
    for (; *hashes; hashes++) {
        const char *hash = without_prefix(*hashes);
        if (strspn(hash, "0123456789abcdef") < LEAST_HASH_LENGTH)
            return error_usage(error, "%s is not a code hash: give at least its first %d digits",
                               *hashes, LEAST_HASH_LENGTH);
        bool is_found = false;
        for (guint i = 0; i < entries->len; i++)
            is_found |= g_str_has_prefix(
                path_last_part(g_array_index(entries, struct store_entry, i).object), hash);
        if (!is_found)
            return error_fail(error, "the store has no object of the code %s", *hashes);
    }
    return true;
}

static GArray *choose_rows(const struct cli_args *args, const char *store, char *const *hashes,
                           struct arena *arena, GError **error)
{
    const GArray *entries = ledger_list(store, arena);
    const char *package = cli_value(args, "package");
    uint64_t days = 0;
    if (!cli_number(args, "older-than", &days, error) || !check_hashes(entries, hashes, error))
        return NULL;
    GArray *rows = arena_array(arena, sizeof(struct store_row));
    for (guint i = 0; i < entries->len; i++) {
        struct store_row row = {.entry = &g_array_index(entries, struct store_entry, i)};
        row.file = path_last_part(row.entry->object);
        if (stat(row.entry->object, &row.status) == 0 && (!*hashes || is_named(&row, hashes)) &&
            (!package || g_strcmp0(row.entry->name, package) == 0) &&
            (!days || difftime(time(NULL), row.status.st_mtime) >= (double)days * SECONDS_A_DAY))
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

static void print_row(const struct store_row *row)
{
    const struct store_entry *entry = row->entry;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(row->status.st_mtime);
    g_autofree char *date = time ? g_date_time_format(time, "%F %R") : NULL;
    g_autofree char *build = g_strconcat(entry->profile
                                             ?: entry->package ? "unknown"
                                                               : "damaged",
                                         entry->tests ? " tests" : "", NULL);
    g_autofree char *text = g_strdup_printf(
        "%.*s  %-13s %6jd kB  %s  %s  %s", SHORT_HASH_LENGTH, row->file, build,
        (intmax_t)(row->status.st_size + 999) / 1000, date ?: "?", entry->name ?: "",
        entry->package && g_path_is_absolute(entry->package) ? entry->package : "");
    g_autofree char *line = text_one_line(g_strchomp(text));
    puts(line);
}

static bool is_chosen(const struct cli_args *args, const struct store_row *row, bool prunes)
{
    return !prunes || row->entry->slot || args->operand_count > 1 || cli_flag(args, "all");
}

static int run(const struct cli_args *args, GError **error)
{
    const char *action = cli_operand(args, 0);
    bool prunes = g_strcmp0(action, "prune") == 0;
    if (action && !prunes && !g_str_equal(action, "list"))
        return error_usage(error, "store takes list or prune, not '%s'", action);
    char *const *hashes = args->operands + (action != NULL);
    g_autoptr(arena) memory = arena_create();
    g_autofree char *store = store_folder(NULL);
    const GArray *rows = choose_rows(args, store, hashes, memory, error);
    if (!rows)
        return 1;
    bool deletes = prunes && !cli_flag(args, "dry-run");
    GPtrArray *doomed = arena_pointer_array(memory);
    for (guint i = 0; deletes && i < rows->len; i++) {
        const struct store_row *row = &g_array_index(rows, struct store_row, i);
        if (is_chosen(args, row, prunes))
            g_ptr_array_add(doomed, row->entry);
    }
    bool is_done = doomed->len == 0 || ledger_remove(store, doomed, error);
    guint count = 0;
    uint64_t size = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct store_row *row = &g_array_index(rows, struct store_row, i);
        if (deletes ? !row->entry->is_deleted : !is_chosen(args, row, prunes))
            continue;
        print_row(row);
        count++;
        size += (uint64_t)row->status.st_size;
    }
    if (!is_done)
        return 1;
    g_autofree char *total = g_format_size(size);
    printf("%u object%s, %s%s\n", count, count == 1 ? "" : "s", total,
           deletes  ? ", deleted"
           : prunes ? ", would be deleted"
                    : "");
    if (count < rows->len)
        fprintf(stderr, "note: kept %u that may be deployed; name them by hash, or give --all\n",
                rows->len - count);
    return 0;
}

static const struct cli_option options[] = {
    {"package", 'p', "NAME", "take only the objects of this package"},
    {"older-than", 0, "DAYS", "take only those that were stored so long ago"},
    {"all", 0, NULL, "prune also the builds that may be deployed"},
    {"dry-run", 'n', NULL, "show what would be pruned, and delete nothing"},
    {0},
};

const struct cli_command cmd_store = {
    .name = "store",
    .summary = "List the stored debug objects, or prune them",
    .operands = "[list | prune] [HASH]...",
    .description =
        "The store gives source to the code that attach and replay meet. A debug or test\n"
        "build replaces the one before it. Every other build may be deployed, and stays.\n"
        "\n"
        "list shows each object's code hash, build, size, date and package. prune deletes\n"
        "the debug and test builds; the others only with --all, or when named by hash.",
    .example = "fueldbg store\nfueldbg store prune --all --package vault --older-than 90",
    .options = {options},
    .max_operands = CLI_ANY_NUMBER,
    .run = run,
};
