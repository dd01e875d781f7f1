#include "host/object/conventions_section.h"

#include <string.h>

#include "host/model/code.h"
#include "host/model/frame.h"

// A change to one of these needs a new version of the index.
struct header {
    uint32_t first_release, forc_release, range_count;
    struct key_hashing hashing;
    uint16_t unused;
};
_Static_assert(sizeof(struct frame_range) == 24, "frame rules are part of the object format");

GBytes *conventions_section_encode(const struct model *model)
{
    struct frame_table table = frame_table_of(model);
    struct header header = {model->conventions->first_release, model->forc_release, table.count,
                            model->hashing, 0};
    GByteArray *section = g_byte_array_new();
    g_byte_array_append(section, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(section, (const uint8_t *)table.ranges, table.count * sizeof *table.ranges);
    return g_byte_array_free_to_bytes(section);
}

static bool is_sound(const struct frame_range *range, uint32_t previous_end)
{
    const struct frame_rule *rule = &range->rule;
    return previous_end <= range->low && range->low < range->high &&
           rule->base_register < REG_COUNT && rule->return_register < REG_COUNT &&
           rule->returns <= FRAME_RETURN_LOST;
}

bool conventions_section_read(struct index_bytes file, struct model *model, GError **error)
{
    struct index_bytes section;
    if (fueldbg_elf_section(file, CONVENTIONS_SECTION, &section) != FUELDBG_LOOKUP_OK) {
        model->conventions = code_conventions(model->bytecode, model->bytecode_size);
        model->hashing.style = KEYS_NOT_STATED;
        return true;
    }
    struct header header = {0};
    memcpy(&header, section.data, MIN(section.size, sizeof header));
    if (section.size != sizeof header + (uint64_t)header.range_count * sizeof(struct frame_range))
        return error_fail(error, "the table of frame rules has the wrong size");
    if (header.hashing.style >= KEYS_NOT_STATED)
        return error_fail(error, "its way of hashing storage keys is not known");
    struct frame_range *ranges =
        ARENA_NEW(model->arena, struct frame_range, header.range_count + 1);
    memcpy(ranges, section.data + sizeof header, section.size - sizeof header);
    for (uint32_t i = 0; i < header.range_count; i++) {
        if (!is_sound(&ranges[i], i ? ranges[i - 1].high : 0))
            return error_fail(error, "frame rule %u is damaged", i);
    }
    model->conventions = conventions_of_release(header.first_release);
    model->forc_release = header.forc_release;
    model->hashing = header.hashing;
    frame_table_set(model, (struct frame_table){ranges, header.range_count});
    return true;
}
