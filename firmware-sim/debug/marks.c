#include "firmware-sim/debug/marks.h"

enum { MARK = 1 };

struct mark {
    struct vm_code *code;
    uint32_t start, end;
};

void marks_init(struct marks *marks, struct spaces *spaces, const struct fueldbg_agent *agent)
{
    *marks = (struct marks){
        .spaces = spaces, .agent = agent, .placed = g_array_new(false, false, sizeof(struct mark))};
}

void marks_remove(struct marks *marks)
{
    for (guint i = 0; i < marks->placed->len; i++) {
        const struct mark *mark = &g_array_index(marks->placed, struct mark, i);
        vm_remove_traps(mark->code, mark->start, mark->end, MARK);
    }
    g_array_set_size(marks->placed, 0);
}

void marks_deinit(struct marks *marks)
{
    marks_remove(marks);
    g_array_unref(marks->placed);
}

static void add(struct marks *marks, struct mark mark)
{
    if (mark.start >= mark.end)
        return;
    vm_add_traps(mark.code, mark.start, mark.end, MARK);
    g_array_append_val(marks->placed, mark);
}

static void place_trap(struct marks *marks, const struct fueldbg_trap *trap)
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
            add(marks, (struct mark){code, 0, UINT32_MAX});
        for (size_t i = 0; i < trap->ranges.size / 4; i += 2)
            add(marks,
                (struct mark){code, fueldbg_trap_bound(trap, i), fueldbg_trap_bound(trap, i + 1)});
    }
}

void marks_place(struct marks *marks)
{
    marks_remove(marks);
    marks->everywhere = marks->await_code = false;
    marks->code_count = vm_code_count(marks->spaces->vm);
    const struct fueldbg_trap *trap = NULL;
    while ((trap = fueldbg_agent_next_trap(marks->agent, FUELDBG_ON_INSTRUCTION, trap)))
        place_trap(marks, trap);
}
