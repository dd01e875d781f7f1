#include "firmware-sim/debug/marks.h"

enum { SETTLED = 1, RECENT = 2 }; // flags of the VM's

struct marked_range {
    struct vm_code *code;
    uint32_t start, end;
};

static GArray *create_list(void)
{
    return g_array_new(false, false, sizeof(struct marked_range));
}

void marks_init(struct marks *marks, struct spaces *spaces, const struct fueldbg_agent *agent)
{
    *marks = (struct marks){spaces, agent, .settled = create_list(), .recent = create_list()};
}

size_t marks_count(const struct marks *marks)
{
    return marks->settled->len + marks->recent->len;
}

static void place(GArray *list, uint8_t flag, const struct marked_range *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vm_add_traps(marks[i].code, marks[i].start, marks[i].end, flag);
    g_array_append_vals(list, marks, (guint)count);
}

static void remove_all(GArray *list, uint8_t flag)
{
    for (guint i = 0; i < list->len; i++) {
        const struct marked_range *mark = &g_array_index(list, struct marked_range, i);
        vm_remove_traps(mark->code, mark->start, mark->end, flag);
    }
    g_array_set_size(list, 0);
}

void marks_remove(struct marks *marks)
{
    remove_all(marks->settled, SETTLED);
    remove_all(marks->recent, RECENT);
}

void marks_deinit(struct marks *marks)
{
    marks_remove(marks);
    g_array_unref(marks->settled);
    g_array_unref(marks->recent);
}

static void add(GArray *wanted, struct marked_range mark)
{
    if (mark.start < mark.end)
        g_array_append_val(wanted, mark);
}

static void add_trap(struct marks *marks, const struct fueldbg_trap *trap, GArray *wanted)
{
    struct vm *vm = marks->spaces->vm;
    bool is_anywhere = trap->code.size == 0;
    if (is_anywhere && trap->ranges.size == 0) {
        marks->everywhere = true;
        return;
    }
    marks->await_code |= is_anywhere || !spaces_find_code(marks->spaces, trap->code.data);
    for (size_t number = 0; number < vm_code_count(vm); number++) {
        struct vm_code *code = vm_code(vm, number);
        if (!is_anywhere &&
            memcmp(spaces_code_id(marks->spaces, code), trap->code.data, FUELDBG_ID_SIZE) != 0)
            continue;
        if (trap->ranges.size == 0)
            add(wanted, (struct marked_range){code, 0, UINT32_MAX});
        for (size_t i = 0; i < trap->ranges.size / 4; i += 2)
            add(wanted, (struct marked_range){code, fueldbg_trap_bound(trap, i),
                                              fueldbg_trap_bound(trap, i + 1)});
    }
}

// How many of the list's marks come first in `wanted` too.
static size_t count_kept(const GArray *list, const struct marked_range *wanted, size_t count)
{
    size_t kept = 0;
    while (kept < MIN(list->len, count) && memcmp(&g_array_index(list, struct marked_range, kept),
                                                  &wanted[kept], sizeof *wanted) == 0)
        kept++;
    return kept;
}

void marks_place(struct marks *marks)
{
    g_autoptr(GArray) list =
        g_array_sized_new(false, false, sizeof(struct marked_range), (guint)marks_count(marks) + 1);
    marks->everywhere = marks->await_code = false;
    marks->code_count = vm_code_count(marks->spaces->vm);
    const struct fueldbg_trap *trap = NULL;
    while ((trap = fueldbg_agent_next_trap(marks->agent, FUELDBG_ON_INSTRUCTION, trap)))
        add_trap(marks, trap, list);

    const struct marked_range *wanted = (const struct marked_range *)list->data;
    size_t kept = count_kept(marks->settled, wanted, list->len);
    bool is_intact = kept == marks->settled->len;
    if (is_intact) {
        size_t outlived = count_kept(marks->recent, wanted + kept, list->len - kept);
        place(marks->settled, SETTLED, wanted + kept, outlived);
        kept += outlived;
    }
    remove_all(marks->recent, RECENT);
    if (!is_intact) {
        // The other flag holds those that stay, which spares the VM from translating them anew.
        place(marks->recent, RECENT, wanted, kept);
        remove_all(marks->settled, SETTLED);
    }
    place(marks->recent, RECENT, wanted + kept, list->len - kept);
}
