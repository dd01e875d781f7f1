#include "host/addr2line/choice.h"

#include <string.h>

bool choice_same_text(struct fueldbg_text a, struct fueldbg_text b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

bool choice_same_place(const struct fueldbg_frame *a, const struct fueldbg_frame *b)
{
    return a->line == b->line && a->column == b->column && choice_same_text(a->file, b->file);
}

static bool go_out(const struct fueldbg_lookup *lookup, struct fueldbg_frame *frame)
{
    return fueldbg_lookup_caller(lookup, frame) == FUELDBG_LOOKUP_OK;
}

static bool is_same_stack(const struct fueldbg_lookup *lookup, struct fueldbg_frame a,
                          struct fueldbg_frame b)
{
    while (choice_same_text(a.function, b.function) && choice_same_place(&a, &b) &&
           a.inlined == b.inlined) {
        if (!go_out(lookup, &a) || !go_out(lookup, &b))
            return true;
    }
    return false;
}

void choice_find(const struct fueldbg_lookup *lookup, uint64_t address, struct choice *choice)
{
    struct fueldbg_frame other;
    for (uint32_t number = 1;
         !choice->has_more &&
         fueldbg_lookup_alternative(lookup, address, number, &other) == FUELDBG_LOOKUP_OK;
         number++) {
        unsigned same = 0;
        while (same < choice->count && !is_same_stack(lookup, choice->frames[same], other))
            same++;
        choice->has_more = same == CHOICE_LIMIT;
        if (same == choice->count && !choice->has_more)
            choice->frames[choice->count++] = other;
    }
}

static unsigned count_callers(const struct fueldbg_lookup *lookup, struct fueldbg_frame frame)
{
    unsigned count = 0;
    while (go_out(lookup, &frame))
        count++;
    return count;
}

bool choice_go_out(const struct fueldbg_lookup *lookup, struct choice *choice)
{
    if (!go_out(lookup, choice->frames))
        return false;
    for (unsigned i = 1; i < choice->count; i++) {
        while (count_callers(lookup, choice->frames[i]) > count_callers(lookup, choice->frames[0]))
            go_out(lookup, &choice->frames[i]);
    }
    return true;
}

bool choice_is_new(const struct choice *choice, unsigned index, choice_comparison *is_same)
{
    for (unsigned i = 0; i < index; i++) {
        if (is_same(&choice->frames[i], &choice->frames[index]))
            return false;
    }
    return true;
}
