#include "firmware-sim/vm/reuse.h"

#include <errno.h>
#include <sys/mman.h>

#include "common/os/memory.h"
#include "firmware-sim/vm/fast.h"
#include "firmware-sim/vm/memory.h"

// The memory follows the struct in one mapping, whose pages cost nothing until they are touched.
#define MAPPING_SIZE (sizeof(struct vm) + FUEL_MEMORY_SIZE)

enum {
    SMALL_PAGES_SIZE = 256 << 10,
    KEPT_CODE_LIMIT = 4 << 20, // its translations can take a little over four times as much
    KEPT_CODE_OVERHEAD = 256,
};

struct translation {
    struct fast_op *ops;
    uint8_t *kinds;
};

struct vm_reuse {
    struct vm *memory;
    GArray *receipts;         // empty, with the room that the last ones took
    GHashTable *translations; // GBytes to struct translation
    size_t code_size;
};

// Far quicker than a hash of all of it, and programs seldom agree in both size and middle.
static guint source_hash(gconstpointer source)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data((GBytes *)source, &size);
    return (guint)size + (size >= 2 * sizeof(struct b256) ? b256_key_hash(bytes + size / 2) : 0);
}

static gboolean source_equal(gconstpointer a, gconstpointer b)
{
    return a == b || g_bytes_equal(a, b);
}

static void translation_destroy(gpointer pointer)
{
    struct translation *translation = pointer;
    g_free(translation->ops);
    g_free(translation->kinds);
    g_free(translation);
}

struct vm_reuse *vm_reuse_create(void)
{
    struct vm_reuse *reuse = g_new0(struct vm_reuse, 1);
    reuse->translations = g_hash_table_new_full(source_hash, source_equal,
                                                (GDestroyNotify)g_bytes_unref, translation_destroy);
    return reuse;
}

void vm_reuse_destroy(struct vm_reuse *reuse)
{
    if (!reuse)
        return;
    if (reuse->memory)
        munmap(reuse->memory, MAPPING_SIZE);
    g_clear_pointer(&reuse->receipts, g_array_unref);
    g_hash_table_unref(reuse->translations);
    g_free(reuse);
}

struct vm *reuse_take_memory(struct vm_reuse *reuse, GError **error)
{
    if (reuse && reuse->memory)
        return g_steal_pointer(&reuse->memory);
    struct vm *vm = mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (vm == MAP_FAILED)
        return error_null(error, "cannot reserve the VM's memory: %s", g_strerror(errno));
    // Most programs stay near the two ends, where a huge page would be cleared for nothing. One
    // that grows past them would spend most of its time in faults on small pages.
    os_advise_huge_pages(vm, MAPPING_SIZE, false);
    os_advise_huge_pages((char *)vm + SMALL_PAGES_SIZE, FUEL_MEMORY_SIZE - 2 * SMALL_PAGES_SIZE,
                         true);
    vm->stale_start = FUEL_MEMORY_SIZE;
    return vm;
}

void reuse_keep_memory(struct vm_reuse *reuse, struct vm *vm)
{
    if (!reuse || reuse->memory) {
        munmap(vm, MAPPING_SIZE);
        return;
    }
    uint64_t stale_start = MIN(vm->stale_start, vm->now.reg[REG_HP]);
    vm_wipe_range(vm, 0, vm->now.stack_high);
    memset(vm, 0, sizeof(*vm));
    vm->stale_start = stale_start;
    vm->stale_end = FUEL_MEMORY_SIZE;
    reuse->memory = vm;
}

void reuse_take_receipts(struct vm_reuse *reuse, struct vm_history *history)
{
    if (reuse && reuse->receipts) {
        g_array_unref(history->receipts);
        history->receipts = g_steal_pointer(&reuse->receipts);
    }
}

void reuse_keep_receipts(struct vm_reuse *reuse, struct vm_history *history)
{
    if (reuse && !reuse->receipts)
        reuse->receipts = g_array_ref(g_array_set_size(history->receipts, 0));
}

void reuse_take_translation(struct vm_reuse *reuse, struct translated_code *code)
{
    struct translation *kept =
        reuse ? g_hash_table_lookup(reuse->translations, code->source) : NULL;
    if (kept) {
        code->ops = g_steal_pointer(&kept->ops);
        code->kinds = g_steal_pointer(&kept->kinds);
    }
}

void reuse_keep_translation(struct vm_reuse *reuse, struct translated_code *code)
{
    if (code->public.size > KEPT_CODE_LIMIT)
        return;
    if (!g_hash_table_contains(reuse->translations, code->source)) {
        size_t size = code->public.size + KEPT_CODE_OVERHEAD;
        if (reuse->code_size + size > KEPT_CODE_LIMIT) {
            g_hash_table_remove_all(reuse->translations);
            reuse->code_size = 0;
        }
        reuse->code_size += size;
    }
    struct translation *kept = g_new(struct translation, 1);
    *kept = (struct translation){g_steal_pointer(&code->ops), g_steal_pointer(&code->kinds)};
    g_hash_table_replace(reuse->translations, g_bytes_ref(code->source), kept);
}
