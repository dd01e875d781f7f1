// .debug_frame, from the model's frame rules. DWARF's registers have the VM's numbers. The frame
// address is the caller's $sp, and the stack grows upwards from it.
#include "host/model/code.h"
#include "host/model/frame.h"
#include "host/model/tree.h"
#include "host/object/dwarf_writer.h"

enum { FRAME_VERSION = 4, LARGEST_SHORT_ADVANCE = 0x3f };

// The state that the common entry sets up.
static struct frame_rule on_entry(const struct conventions *conventions)
{
    return (struct frame_rule){.base_register = REG_SP,
                               .return_register = conventions->registers->return_address,
                               .returns = FRAME_RETURNS};
}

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

// $is + 4 * the register.
static void put_counted_address(GString *out, uint8_t number)
{
    const char sum[] = {(char)DW_OP_bregx, (char)number,         0, DW_OP_lit2,
                        DW_OP_shl,         DW_OP_breg0 + REG_IS, 0, DW_OP_plus};
    put_uleb(out, sizeof sum);
    g_string_append_len(out, sum, sizeof sum);
}

static void put_return_address(GString *out, const struct conventions *conventions,
                               const struct frame_rule *rule)
{
    bool returns = rule->returns == FRAME_RETURNS, counts = conventions->calls == CALLS_BY_JUMP;
    put_u8(out, !returns ? DW_CFA_undefined : counts ? DW_CFA_val_expression : DW_CFA_register);
    put_uleb(out, REG_PC);
    if (returns && counts)
        put_counted_address(out, rule->return_register);
    else if (returns)
        put_uleb(out, rule->return_register);
}

static void put_common_entry(GString *out, const struct conventions *conventions)
{
    struct frame_rule rule = on_entry(conventions);
    size_t length = begin_length(out);
    put_integer(out, UINT32_MAX, 4); // marks a common entry
    put_u8(out, FRAME_VERSION);
    put_string(out, ""); // augmentation
    put_u8(out, DWARF_ADDRESS_SIZE);
    put_u8(out, 0); // segment selector size
    put_uleb(out, MODEL_INSTRUCTION_SIZE);
    put_sleb(out, 1); // data alignment
    put_uleb(out, REG_PC);
    put_frame_address(out, &rule);
    put_return_address(out, conventions, &rule);
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++) {
        if (registers_kept_by_callee(conventions->registers) >> number & 1) {
            put_u8(out, DW_CFA_same_value);
            put_uleb(out, number);
        }
    }
    end_entry(out, length);
}

static void put_changes(GString *out, const struct conventions *conventions,
                        const struct frame_rule *old, const struct frame_rule *rule)
{
    if (rule->base_register != old->base_register || rule->stack_size != old->stack_size)
        put_frame_address(out, rule);
    if (rule->returns != old->returns ||
        (rule->returns == FRAME_RETURNS && rule->return_register != old->return_register))
        put_return_address(out, conventions, rule);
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
    struct frame_rule old = on_entry(model->conventions);
    const struct frame_range *range;
    for (uint32_t at = scope->low, last_change = at;
         at < scope->high && (range = frame_range_at(model, at)); at = range->high) {
        put_changes(changes, model->conventions, &old, &range->rule);
        old = range->rule;
        if (changes->len) {
            put_advance(out, (at - last_change) / MODEL_INSTRUCTION_SIZE);
            g_string_append_len(out, changes->str, (gssize)changes->len);
            g_string_truncate(changes, 0);
            last_change = at;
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
    put_common_entry(out, writer->model->conventions);
    for (uint32_t root = tree->first_root; root != MODEL_NONE;
         root = tree->nodes[root].next_sibling)
        put_function(out, writer->model, root, changes);
}
