// Counts what runs, by calling context. A straight stretch is counted as one, and is spread over
// its instructions only when the profile is read.
#include "firmware-sim/vm/profile.h"

#include "common/arena.h"
#include "common/bytes.h"
#include "firmware-sim/vm/call_list.h"
#include "firmware-sim/vm/fast.h"
#include "firmware-sim/vm/jump.h"
#include "firmware-sim/vm/ops.h"

enum {
    RECENT_COUNT = 4096,
    RETURN_SEARCH_DEPTH = 64, // a jump to a link further out than this is no return
};

// Values of `length` that are no stretch.
enum { SINGLE = 0, CALL_SITE = -1 };

struct sample_key {
    uint32_t context, code, offset;
    int32_t length;
};

struct sample_tally {
    struct sample_key key;
    uint64_t count, gas, taken; // `gas` of a SINGLE alone; `taken` of the last instruction
    uint32_t child;             // the context that a CALL_SITE leads to
};

struct profiled_call {
    uint32_t caller;
    uint64_t link; // 0 for a contract call
};

struct profiler {
    struct arena *arena; // owns all of it
    uint32_t context;
    GArray *contexts;    // struct vm_profile_context
    GArray *activations; // the calls in progress
    GHashTable *tallies;
    GPtrArray *counted;                        // the tallies that are no CALL_SITE
    struct sample_tally *recent[RECENT_COUNT]; // saves most lookups in `tallies`
    struct call_list calls;

    // Only in a shared profile.
    GPtrArray *codes;     // struct vm_code, by number
    GHashTable *numbered; // a set of those, by their bytes
    GHashTable *aliases;  // GBytes to GBytes
};

static guint key_hash(gconstpointer pointer)
{
    const struct sample_key *key = pointer;
    uint64_t mix = ((uint64_t)key->context << 32 | key->offset) * UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(mix >> 32) + (guint)key->length * 97 + key->code * 1021;
}

static gboolean key_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct sample_key)) == 0;
}

static struct profiler *profile_create(void)
{
    struct arena *arena = arena_create();
    struct profiler *profile = ARENA_NEW(arena, struct profiler, 1);
    profile->arena = arena;
    profile->contexts = arena_array(arena, sizeof(struct vm_profile_context));
    g_array_append_val(profile->contexts, ((struct vm_profile_context){.code = VM_NO_CODE}));
    profile->activations = arena_array(arena, sizeof(struct profiled_call));
    profile->tallies = arena_table(arena, key_hash, key_equal);
    profile->counted = arena_pointer_array(arena);
    call_list_init(&profile->calls, arena);
    return profile;
}

void vm_profile_destroy(struct profiler *profile)
{
    if (profile)
        arena_destroy(profile->arena);
}

void vm_set_profiling(struct vm *vm, bool on)
{
    if (!on && !vm->profile)
        return;
    vm_profile_destroy(vm->profile);
    vm->profile = on ? profile_create() : NULL;
    for (size_t i = 0; i < vm->codes->len; i++)
        fast_forget(vm->codes->pdata[i]);
}

// Far quicker than a hash of all the bytes.
static guint bytes_hash(gconstpointer pointer)
{
    return (guint)((const struct vm_code *)pointer)->size;
}

static gboolean bytes_equal(gconstpointer first, gconstpointer second)
{
    const struct vm_code *a = first, *b = second;
    return a->size == b->size && (a->bytes == b->bytes || memcmp(a->bytes, b->bytes, a->size) == 0);
}

struct profiler *vm_profile_create(void)
{
    struct profiler *profile = profile_create();
    profile->codes = arena_pointer_array(profile->arena);
    profile->numbered = arena_table(profile->arena, bytes_hash, bytes_equal);
    profile->aliases = arena_table(profile->arena, NULL, NULL);
    return profile;
}

bool profile_is_shared(const struct profiler *profile)
{
    return profile && profile->codes;
}

void vm_profile_alias(struct profiler *profile, GBytes *source, GBytes *other)
{
    g_hash_table_insert(profile->aliases, source, other);
}

void profile_number_code(struct profiler *profile, struct translated_code *code)
{
    code->profile_number = code->public.number;
    if (!profile_is_shared(profile))
        return;
    GBytes *source = g_hash_table_lookup(profile->aliases, code->source) ?: code->source;
    struct vm_code wanted = code->public;
    wanted.bytes = tx_bytes_data(source);
    struct vm_code *known = g_hash_table_lookup(profile->numbered, &wanted);
    if (!known) {
        arena_adopt(profile->arena, g_bytes_ref(source), (GDestroyNotify)g_bytes_unref);
        wanted.number = profile->codes->len;
        known = arena_copy(profile->arena, &wanted, sizeof wanted);
        g_ptr_array_add(profile->codes, known);
        g_hash_table_add(profile->numbered, known);
    }
    code->profile_number = known->number;
}

void vm_share_profile(struct vm *vm, struct profiler *profile)
{
    vm->profile = profile;
    profile_leave_all(profile);
    call_list_empty(&profile->calls);
    for (size_t i = 0; i < vm->codes->len; i++)
        profile_number_code(profile, vm->codes->pdata[i]);
}

const struct vm_code *vm_profile_code(const struct vm *vm, uint32_t number)
{
    return number < vm->profile->codes->len ? vm->profile->codes->pdata[number] : NULL;
}

uint32_t vm_profile_number(const struct vm_code *code)
{
    return ((const struct translated_code *)code)->profile_number;
}

GArray *vm_profile_calls(const struct vm *vm)
{
    return vm->profile ? call_list_read(&vm->profile->calls, vm)
                       : g_array_new(false, false, sizeof(struct vm_profile_call));
}

uint32_t vm_profile_context(const struct vm *vm)
{
    return vm->profile->context;
}

size_t vm_profile_context_count(const struct vm *vm)
{
    return vm->profile->contexts->len;
}

static struct sample_tally *find_or_add(struct profiler *profile, struct sample_key key)
{
    struct sample_tally *tally = g_hash_table_lookup(profile->tallies, &key);
    if (tally)
        return tally;
    tally = ARENA_NEW(profile->arena, struct sample_tally, 1);
    tally->key = key;
    g_hash_table_add(profile->tallies, tally);
    if (key.length != CALL_SITE)
        g_ptr_array_add(profile->counted, tally);
    return tally;
}

static inline struct sample_tally *tally_of(struct profiler *profile, uint32_t code,
                                            uint32_t offset, int32_t length)
{
    struct sample_key key = {profile->context, code, offset, length};
    struct sample_tally **recent = &profile->recent[key_hash(&key) % RECENT_COUNT];
    const struct sample_key *known = *recent ? &(*recent)->key : NULL;
    if (UNLIKELY(!known || known->offset != offset || known->length != length ||
                 known->context != key.context || known->code != code))
        *recent = find_or_add(profile, key);
    return *recent;
}

void profile_stretch(struct profiler *profile, const struct translated_code *code, size_t index,
                     uint64_t length, bool has_jumped)
{
    struct sample_tally *tally = tally_of(profile, code->profile_number,
                                          (uint32_t)index * INSTRUCTION_SIZE, (int32_t)length);
    tally->count++;
    tally->taken += has_jumped;
}

static void enter(struct profiler *profile, struct sample_key site, uint64_t link)
{
    if (link != 0 && profile->activations->len >= VM_PROFILE_CONTEXT_LIMIT)
        return;
    struct sample_tally *edge = tally_of(profile, site.code, site.offset, CALL_SITE);
    if (!edge->child && profile->contexts->len < VM_PROFILE_CONTEXT_LIMIT) {
        struct vm_profile_context child = {profile->context, site.code, site.offset};
        edge->child = profile->contexts->len;
        g_array_append_val(profile->contexts, child);
    }
    g_array_append_val(profile->activations, ((struct profiled_call){profile->context, link}));
    if (edge->child)
        profile->context = edge->child;
}

// Ends the latest call with that link, if the running contract has one, and those made since.
static void leave(struct profiler *profile, uint64_t link)
{
    guint count = profile->activations->len;
    for (guint i = count; i-- > 0 && (link == 0 || count - i <= RETURN_SEARCH_DEPTH);) {
        struct profiled_call activation =
            g_array_index(profile->activations, struct profiled_call, i);
        if (activation.link == link) {
            profile->context = activation.caller;
            g_array_set_size(profile->activations, i);
        }
        if (activation.link == link || activation.link == 0)
            return;
    }
}

void profile_leave_all(struct profiler *profile)
{
    profile->context = 0;
    g_array_set_size(profile->activations, 0);
}

static bool was_taken(const struct vm *vm, uint32_t word)
{
    struct instruction jump;
    if (!opcode_is_conditional_jump(word >> 24) || !instruction_decode(word, &jump))
        return false;
    struct jump_form form = jump_form(jump);
    return vm->now.reg[form.left] != vm->now.reg[form.right];
}

enum panic_reason profile_execute(struct vm *vm, uint32_t word)
{
    struct profiler *profile = vm->profile;
    const struct vm_mapping *mapping = vm_find_mapping(vm);
    uint64_t pc = vm->now.reg[REG_PC], gas = vm->now.reg[REG_GGAS];
    uint64_t offset = mapping ? pc - mapping->address + mapping->offset : pc;
    uint32_t code = mapping ? code_of(mapping->code)->profile_number : VM_NO_CODE;
    struct sample_tally *tally = tally_of(profile, code, (uint32_t)offset, SINGLE);

    enum panic_reason reason = vm_execute(vm, word);
    tally->count++;
    tally->gas += gas - vm->now.reg[REG_GGAS];
    if (reason != PANIC_NONE)
        return reason;
    tally->taken += was_taken(vm, word);

    if (vm->events & (VM_EVENT_ENTER | VM_EVENT_LEAVE | VM_EVENT_LOAD))
        call_list_follow(&profile->calls, vm, vm->events);
    struct instruction jal;
    size_t index;
    if (vm->events & VM_EVENT_ENTER) {
        enter(profile, tally->key, 0);
    } else if (vm->events & VM_EVENT_LEAVE) {
        leave(profile, 0);
    } else if (word >> 24 == OP_JAL && instruction_decode(word, &jal)) {
        if (jal.a != REG_ZERO)
            enter(profile, tally->key, pc + INSTRUCTION_SIZE);
        else if (jal.b != REG_PC && vm->next_pc != 0)
            leave(profile, vm->next_pc);
    } else if (word >> 24 == OP_JMP) {
        leave(profile, vm->next_pc);
    } else if (opcode_is_jump(word >> 24) && mapping && mapping_index(mapping, pc, &index) &&
               jump_ends_call(mapping->code, index)) {
        enter(profile, tally->key, pc + INSTRUCTION_SIZE);
    }
    return PANIC_NONE;
}

static int compare_places(const struct sample_key *a, const struct sample_key *b)
{
    if (a->context != b->context)
        return a->context < b->context ? -1 : 1;
    if (a->code != b->code)
        return a->code < b->code ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static gint compare_tallies(gconstpointer a, gconstpointer b)
{
    return compare_places(&(*(struct sample_tally *const *)a)->key,
                          &(*(struct sample_tally *const *)b)->key);
}

// Moves `*index` on to the row of that instruction, which is made if the sorted rows lack it.
static struct vm_profile_row *advance_to(GArray *rows, guint *index, const struct sample_key *place)
{
    for (; *index < rows->len; ++*index) {
        struct vm_profile_row *row = &g_array_index(rows, struct vm_profile_row, *index);
        int order =
            compare_places(&(struct sample_key){row->context, row->code, row->offset, 0}, place);
        if (order == 0)
            return row;
        if (order > 0)
            break;
    }
    struct vm_profile_row made = {place->context, place->code, .offset = place->offset};
    g_array_insert_val(rows, *index, made);
    return &g_array_index(rows, struct vm_profile_row, *index);
}

// Adds a tally to the rows of its instructions, of which the first is at `index`.
static void spread(const struct vm *vm, const struct sample_tally *tally, GArray *rows, guint index)
{
    struct sample_key place = tally->key;
    const struct vm_code *code =
        profile_is_shared(vm->profile) ? vm_profile_code(vm, place.code) : vm_code(vm, place.code);
    for (int32_t i = 0; i < tally->key.length; i++, place.offset += INSTRUCTION_SIZE) {
        struct instruction instruction = {0};
        instruction_decode(load_be32(code->bytes + place.offset), &instruction);
        struct vm_profile_row *row = advance_to(rows, &index, &place);
        row->count += tally->count;
        row->gas += tally->count * vm_fixed_price(vm, instruction);
        if (i + 1 == tally->key.length && opcode_is_conditional_jump(instruction.opcode))
            row->taken += tally->taken;
    }
}

static bool ends_group(const GPtrArray *tallies, guint index)
{
    if (index + 1 == tallies->len)
        return true;
    const struct sample_tally *own = tallies->pdata[index], *next = tallies->pdata[index + 1];
    return next->key.context != own->key.context || next->key.code != own->key.code;
}

// Those from `first` on are of one context and one piece of code.
static void join_rows(GArray *rows, guint first)
{
    if (first == rows->len)
        return;
    struct vm_profile_row *all = (struct vm_profile_row *)rows->data, *last = all + first;
    for (const struct vm_profile_row *row = last + 1; row < all + rows->len; row++) {
        if (row->offset == last->offset + (last->more + 1) * INSTRUCTION_SIZE &&
            row->count == last->count && row->gas == last->gas && row->taken == last->taken)
            last->more++;
        else
            *++last = *row;
    }
    g_array_set_size(rows, (guint)(last - all) + 1);
}

static void read_profile(const struct vm *vm, bool joins, GArray **contexts_ret, GArray **rows_ret)
{
    GArray *rows = *rows_ret = g_array_new(FALSE, FALSE, sizeof(struct vm_profile_row));
    if (!vm->profile) {
        *contexts_ret = g_array_new(FALSE, FALSE, sizeof(struct vm_profile_context));
        return;
    }
    *contexts_ret = g_array_copy(vm->profile->contexts);

    // In this order, rows are nearly always made at the end.
    GPtrArray *tallies = vm->profile->counted;
    g_ptr_array_sort(tallies, compare_tallies);
    for (guint i = 0, index = 0, joined = 0; i < tallies->len; i++) {
        const struct sample_tally *tally = tallies->pdata[i];
        struct vm_profile_row *row = advance_to(rows, &index, &tally->key);
        if (tally->key.length == SINGLE) {
            row->count += tally->count;
            row->gas += tally->gas;
            row->taken += tally->taken;
        } else {
            spread(vm, tally, rows, index);
        }
        if (joins && ends_group(tallies, i)) {
            join_rows(rows, joined);
            index = joined = rows->len;
        }
    }
}

void vm_profile(const struct vm *vm, GArray **contexts_ret, GArray **rows_ret)
{
    read_profile(vm, false, contexts_ret, rows_ret);
}

void vm_profile_joined(const struct vm *vm, GArray **contexts_ret, GArray **rows_ret)
{
    read_profile(vm, true, contexts_ret, rows_ret);
}
