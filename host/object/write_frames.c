// .debug_frame, from the model's frame rules. DWARF's registers have the VM's numbers. The frame
// address is the caller's $sp, and the stack grows upwards from it.
#include "host/model/code.h"
#include "host/model/frame.h"
#include "host/model/tree.h"
#include "host/object/dwarf_writer.h"

enum { FRAME_VERSION = 4, LARGEST_SHORT_ADVANCE = 0x3f };

// The state that the common entry sets up.
static const struct frame_rule on_entry = {
    .base_register = REG_SP,
    .return_register = FORC_RETURN_ADDRESS,
    .returns = FRAME_RETURNS,
};

static void end_entry(GString *out, size_t length)
{
    while ((out->len - length) % DWARF_ADDRESS_SIZE != 0)
        put_u8(out, DW_CFA_nop);
    end_length(out, length);
}

static void put_frame_address(GString *out, const struct frame_rule *rule)
{
    put_u8(out, DW_CFA_def_cfa_sf);
    put_uleb(out, rule->base_register);
    put_sleb(out, -(int64_t)rule->stack_size);
}

static void put_return_address(GString *out, const struct frame_rule *rule)
{
    put_u8(out, rule->returns == FRAME_RETURNS ? DW_CFA_register : DW_CFA_undefined);
    put_uleb(out, REG_PC);
    if (rule->returns == FRAME_RETURNS)
        put_uleb(out, rule->return_register);
}

static void put_common_entry(GString *out)
{
    size_t length = begin_length(out);
    put_integer(out, UINT32_MAX, 4); // marks a common entry
    put_u8(out, FRAME_VERSION);
    put_string(out, ""); // augmentation
    put_u8(out, DWARF_ADDRESS_SIZE);
    put_u8(out, 0); // segment selector size
    put_uleb(out, MODEL_INSTRUCTION_SIZE);
    put_sleb(out, 1); // data alignment
    put_uleb(out, REG_PC);
    put_frame_address(out, &on_entry);
    put_return_address(out, &on_entry);
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++) {
        if (number <= FORC_LAST_SAVED || number == FORC_LOCALS || number == FORC_DATA_SECTION) {
            put_u8(out, DW_CFA_same_value);
            put_uleb(out, number);
        }
    }
    end_entry(out, length);
}

static void put_changes(GString *out, const struct frame_rule *old, const struct frame_rule *rule)
{
    if (rule->base_register != old->base_register || rule->stack_size != old->stack_size)
        put_frame_address(out, rule);
    if (rule->returns != old->returns ||
        (rule->returns == FRAME_RETURNS && rule->return_register != old->return_register))
        put_return_address(out, rule);
    for (uint64_t changed = rule->saved ^ old->saved; changed; changed &= changed - 1) {
        unsigned number = (unsigned)__builtin_ctzll(changed);
        bool saved = rule->saved >> number & 1;
        put_u8(out, (saved ? DW_CFA_offset : DW_CFA_restore) | number);
        if (saved)
            put_uleb(out, frame_saved_offset(rule, number));
    }
}

static void put_advance(GString *out, uint32_t instructions)
{
    if (instructions > LARGEST_SHORT_ADVANCE) {
        put_u8(out, DW_CFA_advance_loc4);
        put_integer(out, instructions, 4);
    } else if (instructions > 0) {
        put_u8(out, DW_CFA_advance_loc | instructions);
    }
}

static void put_function(GString *out, const struct model *model, uint32_t root, GString *changes)
{
    const struct model_scope *scope = &model->scopes[root];
    size_t length = begin_length(out);
    put_integer(out, 0, 4); // offset of the common entry
    put_integer(out, scope->low, DWARF_ADDRESS_SIZE);
    put_integer(out, scope->high - scope->low, DWARF_ADDRESS_SIZE);
    const struct frame_rule *rules = frame_rules_of(model, root);
    uint32_t count = (scope->high - scope->low) / MODEL_INSTRUCTION_SIZE;
    for (uint32_t i = 0, last_change = 0; i < count; i++) {
        put_changes(changes, i ? &rules[i - 1] : &on_entry, &rules[i]);
        if (changes->len) {
            put_advance(out, i - last_change);
            g_string_append_len(out, changes->str, (gssize)changes->len);
            g_string_truncate(changes, 0);
            last_change = i;
        }
    }
    end_entry(out, length);
}

void dwarf_write_frames(struct dwarf_writer *writer)
{
    const struct model_tree *tree = model_tree(writer->model);
    if (tree->first_root == MODEL_NONE)
        return;
    GString *out = writer->sections[DEBUG_FRAME];
    g_autoptr(GString) changes = g_string_new(NULL);
    put_common_entry(out);
    for (uint32_t root = tree->first_root; root != MODEL_NONE;
         root = tree->nodes[root].next_sibling)
        put_function(out, writer->model, root, changes);
}
