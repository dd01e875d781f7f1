#include "host/report/coverage/traffic.h"

#include <string.h>

#include "host/model/code.h"
#include "host/model/twins.h"

struct row_arrivals {
    uint64_t jumped;
    bool starts_block;
};

static bool ends_run(struct instruction instruction)
{
    return instruction.opcode == OP_RET || instruction.opcode == OP_RETD ||
           instruction.opcode == OP_RVRT;
}

// A test ends with a RET, which may lie among the instructions of any of its statements. It cuts
// nothing short, as one in an asm block does.
static bool closes_function(const struct model *model, uint32_t row, struct instruction instruction)
{
    const struct model_position *at = &model->rows[row].position;
    const char *text = at->file == MODEL_NONE ? NULL : model->files[at->file].text;
    return instruction.opcode == OP_RET && !(text && at->end - at->start > strlen("ret ") &&
                                             at->end <= model->files[at->file].size &&
                                             memcmp(text + at->start, "ret ", strlen("ret ")) == 0);
}

// Leaves in `ended` the runs that should have gone on to the next row.
static void follow_row(const struct report_program *program, uint32_t row,
                       struct instruction_traffic *all, struct row_arrivals *arrivals)
{
    const struct model *model = program->model;
    uint64_t address = model_row_address(model, row), target;
    struct tally tally = program->tallies[row];
    struct instruction instruction;
    all[row].ended = tally.count;
    if (!model_instruction_at(model, address, &instruction))
        return;
    if (closes_function(model, row, instruction))
        all[row].ended = 0;
    if (!opcode_is_jump(instruction.opcode) || (model->rows[row].flags & ROW_CALL))
        return;
    arrivals[row + 1].starts_block = true;
    all[row].is_test = opcode_is_conditional_jump(instruction.opcode);
    all[row].taken = all[row].is_test ? MIN(tally.taken, tally.count) : tally.count;
    // Such a jump leaves for code that was loaded, and does not come back.
    if (instruction.opcode != OP_JMP || instruction_is_return(model->conventions, instruction))
        all[row].ended -= all[row].taken;
    if (!model_jump_target(model, address, &target))
        return;
    uint64_t to = row + target / MODEL_INSTRUCTION_SIZE - address / MODEL_INSTRUCTION_SIZE;
    if (to >= model_all_rows(model))
        return;
    arrivals[to].jumped += all[row].taken;
    arrivals[to].starts_block = true;
    if (to <= row) {
        all[row].next_round = all[to].first_round;
        all[to].first_round = row;
    }
}

static bool leads_to_next(const struct model *model, uint32_t row)
{
    struct instruction instruction;
    return row + 1 < model_all_rows(model) &&
           model_root_of(model, model->rows[row].scope) ==
               model_root_of(model, model->rows[row + 1].scope) &&
           !(model_instruction_at(model, model_row_address(model, row), &instruction) &&
             ends_run(instruction));
}

struct instruction_traffic *traffic_count(const struct report_program *program)
{
    uint32_t count = model_all_rows(program->model);
    struct instruction_traffic *all = g_new(struct instruction_traffic, count + 1);
    g_autofree struct row_arrivals *arrivals = g_new0(struct row_arrivals, count + 1);
    for (uint32_t row = 0; row < count; row++)
        all[row] =
            (struct instruction_traffic){.first_round = MODEL_NONE, .next_round = MODEL_NONE};
    for (uint32_t row = 0; row < count; row++)
        follow_row(program, row, all, arrivals);
    for (uint32_t row = 0; row < count; row++) {
        all[row].block = row == 0 || arrivals[row].starts_block ? row : all[row - 1].block;
        if (!all[row].ended || !leads_to_next(program->model, row))
            continue;
        uint64_t next = program->tallies[row + 1].count;
        all[row].ended -= MIN(all[row].ended, next - MIN(next, arrivals[row + 1].jumped));
    }
    return all;
}
