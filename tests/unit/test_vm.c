// The VM's hooks for a debugger, and that the fast path changes nothing.
#include "common/bytes.h"
#include "firmware-sim/debug/history.h"
#include "tests/unit/unit.h"
#include "tests/vm/rig.h"

#define I(name, ...) ((struct instruction){.opcode = OP_##name, __VA_ARGS__})
#define CODE(...)                                                                                  \
    assemble((struct instruction[]){__VA_ARGS__},                                                  \
             sizeof((struct instruction[]){__VA_ARGS__}) / sizeof(struct instruction))
#define POINT_TO_DATA(reg) I(GTF, reg, .imm = 0x00a)

enum { GAS = 100000, EVERY_EVENT = 0x7ff };

static GBytes *assemble(const struct instruction *instructions, size_t count)
{
    uint8_t *bytes = g_malloc(count * INSTRUCTION_SIZE);
    for (size_t i = 0; i < count; i++)
        store_be32(bytes + i * INSTRUCTION_SIZE, instruction_encode(instructions[i]));
    return g_bytes_new_take(bytes, count * INSTRUCTION_SIZE);
}

// Takes over the script. The contract stores its first argument, r20, under the key at $zero.
static struct rig *start(GBytes *script)
{
    g_autoptr(GBytes) owned = script;
    g_autoptr(GBytes) contract = CODE(I(SWW, REG_ZERO, 16, 20), I(RET, REG_ONE));
    return rig_create(owned, contract, GAS);
}

// Counts r16 up to 10, and stores each value on the stack.
static struct rig *start_loop(void)
{
    return start(CODE(I(CFEI, .imm = 16), I(MOVI, 17, .imm = 10), I(ADDI, 16, 16, .imm = 1),
                      I(SW, REG_SSP, 16, .imm = 1), I(JNEB, 16, 17, .imm = 1), I(RET, 16)));
}

static struct rig *start_caller(void)
{
    return start(CODE(POINT_TO_DATA(16), I(MOVI, 20, .imm = 5), I(CALL, 16, 0, 16, REG_CGAS),
                      I(MOVI, 20, .imm = 6), I(CALL, 16, 0, 16, REG_CGAS), I(RET, REG_ONE)));
}

static uint64_t offset_of(const struct vm *vm)
{
    return vm_registers(vm)[REG_PC] - vm_registers(vm)[REG_IS];
}

TEST(each_arrival_at_a_trap_is_reported_once_however_the_run_is_cut)
{
    for (uint64_t slice = 1; slice < 40; slice++) {
        g_autoptr(rig) rig = start_loop();
        vm_run(rig->vm, 1, 0); // so that the trap goes into translated code
        vm_add_traps(vm_code(rig->vm, 0), 12, 16, 4);
        uint64_t hits = 0;
        while (!vm_has_ended(rig->vm)) {
            if (vm_run(rig->vm, vm_steps(rig->vm) + slice, 0) & VM_EVENT_TRAP) {
                assert_int_equal(offset_of(rig->vm), 12);
                assert_int_equal(vm_registers(rig->vm)[16], ++hits);
            }
        }
        assert_int_equal(hits, 10);
    }
}

TEST(a_trap_stays_until_its_last_flag_goes)
{
    g_autoptr(rig) rig = start_loop();
    struct vm_code *script = vm_code(rig->vm, 0);
    vm_add_traps(script, 8, 12, 1 | 2);
    vm_remove_traps(script, 0, UINT64_MAX, 1);
    assert_int_equal(vm_run(rig->vm, VM_NO_LIMIT, 0), VM_EVENT_TRAP);
    vm_remove_traps(script, 0, UINT64_MAX, 2);
    assert_true(vm_run(rig->vm, VM_NO_LIMIT, 0) & VM_EVENT_END);
}

TEST(a_run_stops_at_exactly_the_step_asked_for)
{
    g_autoptr(rig) rig = start_loop();
    assert_int_equal(vm_run(rig->vm, 15, 0), VM_EVENT_LIMIT);
    assert_int_equal(vm_steps(rig->vm), 15);
    assert_int_equal(offset_of(rig->vm), 12);
    assert_int_equal(vm_registers(rig->vm)[16], 5);
    assert_int_equal(vm_registers(rig->vm)[REG_GGAS], GAS - 20);
}

TEST(a_memory_watch_sees_writes_to_its_bytes_alone)
{
    g_autoptr(rig) rig = start_loop();
    const uint64_t *reg = vm_registers(rig->vm);
    vm_watch_memory(rig->vm, 0, reg[REG_SSP], 8);
    vm_watch_memory(rig->vm, 3, reg[REG_SSP] + 15, 1);
    assert_int_equal(vm_run(rig->vm, VM_NO_LIMIT, 0), VM_EVENT_WATCH);
    uint64_t pc;
    assert_int_equal(vm_watch_hits(rig->vm, &pc), 1 << 3);
    assert_int_equal(pc, reg[REG_IS] + 12);
    vm_unwatch(rig->vm, 3);
    assert_true(vm_run(rig->vm, VM_NO_LIMIT, 0) & VM_EVENT_END);
}

static uint64_t stored_word(const struct vm *vm)
{
    struct b256 key = b256_load(vm_read_memory(vm, 0, sizeof(key)));
    GBytes *value = vm_read_slot(vm, &rig_contract, &key);
    return value ? load_be64(tx_bytes_data(value)) : 0;
}

TEST(calls_report_their_events_and_can_be_trapped_before_they_begin)
{
    g_autoptr(rig) rig = start_caller();
    struct vm *vm = rig->vm;
    struct b256 key = b256_load(vm_read_memory(vm, 0, sizeof(key)));
    vm_add_traps(vm_find_code(vm, VM_CODE_CONTRACT, &rig_contract, 0), 0, 4, 1);
    vm_watch_slot(vm, 1, &rig_contract, &key);
    assert_int_equal(vm_run(vm, VM_NO_LIMIT, 0), VM_EVENT_TRAP | VM_EVENT_ENTER | VM_EVENT_RECEIPT);
    assert_int_equal(vm_call_depth(vm), 1);
    assert_int_equal(vm_current_mapping(vm)->code->kind, VM_CODE_CONTRACT);
    assert_int_equal(vm_run(vm, VM_NO_LIMIT, 0), VM_EVENT_WATCH);
    assert_int_equal(stored_word(vm), 5);
    assert_int_equal(vm_run(vm, VM_NO_LIMIT, EVERY_EVENT), VM_EVENT_LEAVE | VM_EVENT_RECEIPT);
    assert_int_equal(vm_mapping_count(vm), 1);
}

TEST(traps_follow_code_that_is_loaded_from_an_offset)
{
    g_autoptr(rig) rig = start(CODE(POINT_TO_DATA(16), I(MOVI, 17, .imm = 4), I(MOVE, 18, REG_SSP),
                                    I(LDC, 16, 17, 17, .imm = 1), I(JAL, REG_ZERO, 18)));
    vm_add_traps(vm_find_code(rig->vm, VM_CODE_BLOB, &rig_contract, 0), 4, 8, 1);
    assert_int_equal(vm_run(rig->vm, VM_NO_LIMIT, EVERY_EVENT), VM_EVENT_LOAD);
    assert_int_equal(vm_run(rig->vm, VM_NO_LIMIT, EVERY_EVENT), VM_EVENT_TRAP);
    const struct vm_mapping *mapping = vm_current_mapping(rig->vm);
    assert_true(mapping->loaded);
    assert_int_equal(mapping->offset, 4);
    assert_int_equal(mapping->address, vm_registers(rig->vm)[REG_PC]);
}

TEST(a_run_can_stop_for_logs_and_pass_other_receipts)
{
    g_autoptr(rig) rig = start(CODE(POINT_TO_DATA(16), I(CALL, 16, 0, 16, REG_CGAS), I(LOG, 16)));
    assert_int_equal(vm_run(rig->vm, VM_NO_LIMIT, VM_EVENT_LOG), VM_EVENT_LOG | VM_EVENT_RECEIPT);
    assert_int_equal(vm_receipt_count(rig->vm), 3);
}

TEST(a_failure_stops_before_its_instruction)
{
    g_autoptr(rig) rig = start(CODE(I(MOVI, 16, .imm = 7), I(SUB, 16, REG_ZERO, 16)));
    struct vm *vm = rig->vm;
    assert_int_equal(vm_run(vm, VM_NO_LIMIT, VM_EVENT_FAILURE), VM_EVENT_FAILURE);
    assert_int_equal(vm_failure(vm)->reason, PANIC_ARITHMETIC_OVERFLOW);
    assert_int_equal(offset_of(vm), 4);
    assert_int_equal(vm_steps(vm), 1);
    assert_int_equal(vm_registers(vm)[16], 7);
    assert_int_equal(vm_registers(vm)[REG_GGAS], GAS - 1);
    assert_int_equal(vm_receipt_count(vm), 0);

    assert_int_equal(vm_run(vm, VM_NO_LIMIT, 0), VM_EVENT_END | VM_EVENT_RECEIPT);
    assert_null(vm_failure(vm));
    assert_int_equal(vm_steps(vm), 2);
    assert_int_equal(vm_receipt(vm, 1)->gas, 3);
}

TEST(checkpoints_restore_in_any_order)
{
    g_autoptr(rig) rig = start_caller();
    struct vm *vm = rig->vm;
    vm_run(vm, 3, 0);
    struct vm_checkpoint *early = vm_checkpoint_create(vm);
    vm_run(vm, 8, 0);
    struct vm_checkpoint *late = vm_checkpoint_create(vm);
    g_autofree char *outcome = rig_finish(vm, VM_NO_LIMIT);

    vm_restore(vm, early);
    assert_int_equal(stored_word(vm), 0);
    vm_restore(vm, late);
    assert_int_equal(stored_word(vm), 6);
    assert_int_equal(vm_receipt_count(vm), 3);
    vm_restore(vm, early);
    g_autofree char *again = rig_finish(vm, VM_NO_LIMIT);
    assert_string_equal(again, outcome);
    vm_checkpoint_destroy(early);
    vm_checkpoint_destroy(late);
}

TEST(checkpoints_past_their_limit_are_thinned_out)
{
    enum { MARKS = 3 * CHECKPOINT_COUNT_LIMIT };
    g_autoptr(rig) rig = start(CODE(I(ADDI, 16, 16, .imm = 1), I(JMPB, .imm = 0)));
    struct history *history = history_create(rig->vm);
    for (uint64_t step = 1; step <= MARKS; step++) {
        vm_run(rig->vm, step, 0);
        history_mark(history);
    }
    size_t kept = 1;
    for (; vm_steps(rig->vm) > 0; kept++) {
        history_rewind(history, vm_steps(rig->vm) - 1);
        assert_int_equal(vm_registers(rig->vm)[16], (vm_steps(rig->vm) + 1) / 2);
    }
    assert_in_range(kept, CHECKPOINT_COUNT_LIMIT / 2, CHECKPOINT_COUNT_LIMIT);
    history_destroy(history);
}

TEST(writes_take_effect_even_in_code_but_cannot_break_the_memory_rules)
{
    g_autoptr(rig) rig = start_loop();
    struct vm *vm = rig->vm;
    const uint64_t *reg = vm_registers(vm);
    vm_run(vm, 5, 0);
    assert_false(vm_write_register(vm, REG_HP, 0));
    assert_false(vm_write_register(vm, REG_SP, FUEL_MEMORY_SIZE + 1));
    assert_false(vm_write_register(vm, REG_CGAS, UINT64_MAX));
    assert_false(vm_write_memory(vm, reg[REG_SP], (const uint8_t *)"x", 1));
    assert_true(vm_write_register(vm, 17, 21));
    g_autoptr(GBytes) stride = CODE(I(ADDI, 16, 16, .imm = 10));
    assert_true(vm_write_memory(vm, reg[REG_IS] + 8, tx_bytes_data(stride), INSTRUCTION_SIZE));
    vm_run(vm, VM_NO_LIMIT, 0);
    assert_int_equal(vm_receipt(vm, 0)->val, 21);
    assert_int_equal(vm_steps(vm), 12);
}

// Takes over the script, and gives its profile as CONTEXT:OFFSET=GAS for each row.
static char *describe_profile(GBytes *script, size_t context_count, uint32_t last_call_site)
{
    g_autoptr(rig) rig = start(script);
    vm_set_profiling(rig->vm, true);
    vm_run(rig->vm, VM_NO_LIMIT, 0);
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile(rig->vm, &contexts, &rows);
    assert_int_equal(contexts->len, context_count);
    assert_int_equal(g_array_index(contexts, struct vm_profile_context, context_count - 1).offset,
                     last_call_site);

    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < rows->len; i++) {
        const struct vm_profile_row *row = &g_array_index(rows, struct vm_profile_row, i);
        g_string_append_printf(text, "%u:%u=%u%s ", row->context, row->offset, (unsigned)row->gas,
                               row->taken ? " taken" : "");
    }
    return g_string_free(text, FALSE);
}

TEST(a_profile_tells_call_sites_apart_and_counts_taken_jumps)
{
    g_autofree char *text = describe_profile(
        CODE(I(JAL, 62, REG_PC, .imm = 3), I(JAL, 62, REG_PC, .imm = 2), I(RET, REG_ONE),
             I(JNZF, 16, .imm = 1), I(MOVI, 16, .imm = 1), I(JAL, REG_ZERO, 62)),
        3, 4);
    assert_string_equal(text, "0:0=2 0:4=2 0:8=64 1:12=1 1:16=1 1:20=2 2:12=1 taken 2:20=2 ");
}

#define SAVE_RETURN(distance)                                                                      \
    I(SUB, 62, REG_PC, REG_IS), I(SRLI, 62, 62, .imm = 2), I(ADDI, 62, 62, .imm = (distance))

// A near call and a far one, of a function with a plain jump in it.
TEST(a_profile_follows_the_calls_of_compilers_before_jal)
{
    g_autofree char *text = describe_profile(CODE(SAVE_RETURN(4), I(JMPF, .imm = 6), SAVE_RETURN(5),
                                                  I(MOVI, 60, .imm = 1), I(JMPF, 60),
                                                  I(RET, REG_ONE), I(JMPF, .imm = 0), I(JMP, 62)),
                                             3, 32);
    assert_string_equal(text, "0:0=2 0:4=1 0:8=1 0:12=1 0:16=2 0:20=1 0:24=1 0:28=1 0:32=1 0:36=64 "
                              "1:40=1 1:44=2 2:40=1 2:44=2 ");
}

TEST(calls_that_never_return_fill_a_profile_only_up_to_its_limit)
{
    g_autoptr(GBytes) code = CODE(I(JAL, 62, REG_PC));
    g_autoptr(rig) rig = rig_create(code, code, 3 * VM_PROFILE_CONTEXT_LIMIT);
    vm_set_profiling(rig->vm, true);
    vm_run(rig->vm, VM_NO_LIMIT, 0);
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile(rig->vm, &contexts, &rows);
    assert_int_equal(contexts->len, VM_PROFILE_CONTEXT_LIMIT);
    assert_int_equal(rig_profile_total(rig->vm).gas, 3 * VM_PROFILE_CONTEXT_LIMIT);
}

// Each call loads 8 MiB that differ from the last, and runs the RET at their start.
TEST(code_loaded_from_memory_is_kept_only_up_to_a_limit_and_runs_beyond_it)
{
    g_autoptr(GBytes) contract =
        CODE(I(MOVE, 19, REG_SSP), I(LDC, REG_HP, 0, 17, .imm = 2), I(JAL, REG_ZERO, 19));
    g_autoptr(GBytes) script =
        CODE(POINT_TO_DATA(16), I(SLLI, 17, REG_ONE, .imm = 23), I(ALOC, 17),
             I(MOVI, 18, .imm = OP_RET), I(SB, REG_HP, 18), I(MOVI, 18, .imm = 10),
             I(SW, REG_HP, 18, .imm = 1), I(CALL, 16, 0, 16, REG_CGAS), I(SUBI, 18, 18, .imm = 1),
             I(JNZB, 18, .imm = 2), I(RET, REG_ONE));
    g_autoptr(rig) rig = rig_create(script, contract, 10000000);
    vm_run(rig->vm, VM_NO_LIMIT, 0);
    assert_true(vm_succeeded(rig->vm));
    assert_int_equal(vm_code_count(rig->vm), 2 + 7);
}

TEST(the_blobs_of_one_program_become_one_piece_of_code)
{
    // A blob of 24 bytes, whose prelude puts its configurables at byte 40.
    g_autoptr(GBytes) blob = g_bytes_new((const uint8_t[24]){[23] = 40}, 24);
    struct instruction load = I(LDC, 16, 0, 17, .imm = 1);
    g_autoptr(GBytes) script = CODE(POINT_TO_DATA(16), I(MOVI, 17, .imm = 24), load, load, load);
    g_autoptr(rig) rig = rig_create(script, blob, GAS);
    vm_run(rig->vm, 5, 0);
    assert_int_equal(vm_mapping_count(rig->vm), 3);
    assert_int_equal(vm_mapping(rig->vm, 1)->code->size, 48);
    assert_int_equal(vm_mapping(rig->vm, 2)->code->kind, VM_CODE_BLOB);
}

// Operands that mostly work: r16 to r19 hold numbers, r20 and r21 point to owned memory.
static struct instruction random_instruction(GRand *random)
{
    static const uint8_t arithmetic[] = {OP_ADD,  OP_ADDI, OP_MULI, OP_XOR, OP_SRLI, OP_LT, OP_EQ,
                                         OP_MOVE, OP_MODI, OP_SUB,  OP_NOT, OP_MOVI, OP_SLL};
    uint8_t a = (uint8_t)g_rand_int_range(random, 16, 20), b = a ^ 1, pointer = 20 + a % 2;
    uint32_t small = (uint32_t)g_rand_int_range(random, 0, 5);
    const struct instruction others[] = {
        I(LW, a, pointer, .imm = small),
        I(SW, pointer, a, .imm = small),
        I(LB, a, pointer, .imm = small),
        I(SHW, pointer, a, .imm = small),
        I(MCPI, 20, 21, .imm = 8 * small),
        I(MCLI, pointer, .imm = small),
        I(JNZF, a, .imm = small),
        I(JNEB, a, b, .imm = small),
        I(JMPF, .imm = small),
        I(JAL, 22, REG_PC, .imm = small + 1),
        I(PSHL, .imm = small),
        I(POPL, .imm = small),
        I(CFEI, .imm = 8 * small),
        I(FLAG, 23),
        I(ADD, a, REG_PC, (uint8_t)(small * 2 + 1)),
        I(LOG, a, REG_OF, REG_ERROR, REG_CGAS),
    };
    if (g_rand_boolean(random))
        return others[g_rand_int_range(random, 0, G_N_ELEMENTS(others))];
    struct instruction instruction = {
        .opcode = arithmetic[g_rand_int_range(random, 0, G_N_ELEMENTS(arithmetic))], .a = a};
    const struct opcode_info *info = opcode_info(instruction.opcode);
    instruction.b = info->registers > 1 ? b : 0;
    instruction.c = info->registers > 2 ? a : 0;
    instruction.imm = info->has_immediate ? small * 100 : 0;
    return instruction;
}

TEST(random_programs_end_alike_in_every_way_of_running_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    uint64_t steps = 0;
    for (int i = 0; i < 400; i++) {
        struct instruction program[60] = {
            I(MOVI, 23, .imm = 64),
            I(ALOC, 23),
            I(MOVE, 21, REG_HP),
            I(MOVE, 20, REG_SP),
            I(CFEI, .imm = 128),
            I(MOVI, 23, .imm = i % 8 ? 3 : 0),
            I(FLAG, 23),
        };
        for (size_t j = 7; j < G_N_ELEMENTS(program); j++)
            program[j] = random_instruction(random);
        g_autoptr(GBytes) code = assemble(program, G_N_ELEMENTS(program));
        g_autoptr(rig) rig = rig_create(code, code, (uint64_t)g_rand_int_range(random, 0, 3000));
        const char *way = rig_compare_ways(rig->vm, (uint64_t)g_rand_int_range(random, 1, 20));
        if (way)
            fail_msg("program %d differs under %s", i, way);
        steps += vm_steps(rig->vm);
    }
    assert_true(steps > 40000);
}

enum { FRAME = 59, LINK = 62 };

static uint8_t random_below(GRand *random, int limit)
{
    return (uint8_t)g_rand_int_range(random, 0, limit);
}

#define APPEND(program, ...)                                                                       \
    g_array_append_vals(program, (struct instruction[]){__VA_ARGS__},                              \
                        sizeof((struct instruction[]){__VA_ARGS__}) / sizeof(struct instruction))

// What forc emits and the fast path joins, with registers that often coincide. r16 to r19 mostly
// point to locals, and jumps land anywhere.
static void append_idiom(GArray *program, GRand *random)
{
    static const uint32_t masks[] = {0, 1, 3, 7, 5, 0x15, 0x80000, 0x81f00, 0xffffff};
    uint8_t a = 16 + random_below(random, 4), b = 16 + random_below(random, 4);
    uint8_t size = random_below(random, 12) ? 24 : b, other = random_below(random, 20) ? 25 : FRAME;
    uint32_t local = 80U * random_below(random, 48), bytes = 8U * random_below(random, 11);
    uint32_t word = random_below(random, 40), few = random_below(random, 6);
    uint32_t mask = masks[random_below(random, G_N_ELEMENTS(masks))];
    b = a == b && few ? 21 : b;
    switch (random_below(random, 14)) {
    case 0 ... 2:
        APPEND(program, I(ADDI, a, FRAME, .imm = local), I(MCPI, a, b, .imm = bytes));
        break;
    case 3 ... 4:
        APPEND(program, I(ADDI, a, FRAME, .imm = local), I(MOVI, size, .imm = bytes),
               I(MCP, a, b, size));
        break;
    case 5:
        APPEND(program, I(MOVI, 24, .imm = bytes), I(MCP, few ? 21 : a, few ? a : REG_PC, 24));
        break;
    case 6:
        APPEND(program, I(SW, FRAME, a, .imm = word), I(SW, FRAME, 25, .imm = few));
        break;
    case 7:
        APPEND(program, I(LW, other, FRAME, .imm = word), I(LW, 26, few ? FRAME : a, .imm = few));
        break;
    case 8:
        APPEND(program, I(EQ, 26, 25, 26), I(JNZF, 26, .imm = few), I(JMPF, .imm = word % 4));
        break;
    case 9:
        APPEND(program, I(PSHL, .imm = mask), I(PSHH, .imm = 0x80000), I(MOVE, FRAME, REG_SP),
               I(CFEI, .imm = 64), I(SW, FRAME, a, .imm = few), I(CFSI, .imm = 64), I(MOVE, 26, 25),
               I(POPH, .imm = 0x80000), I(POPL, .imm = mask));
        break;
    case 10:
        APPEND(program, I(PSHH, .imm = mask), I(ADDI, FRAME, FRAME, .imm = 8),
               I(POPH, .imm = mask));
        break;
    case 11:
        APPEND(program, I(SUB, LINK, REG_PC, REG_IS), I(SRLI, LINK, LINK, .imm = 2),
               I(ADDI, LINK, LINK, .imm = 5 + few), I(JMPF), I(JMP, LINK));
        break;
    case 12:
        APPEND(program, I(MOVI, 26, .imm = local), I(ALOC, 26),
               I(DIVI, other, REG_HP, .imm = few + 1));
        break;
    default:
        for (uint32_t i = 0; i < few; i++)
            APPEND(program, I(ADDI, 25, 25, .imm = word));
    }
}

static GBytes *random_idioms(GRand *random)
{
    g_autoptr(GArray) program = g_array_new(false, false, sizeof(struct instruction));
    APPEND(program, I(MOVI, 21, .imm = 96), I(ALOC, 21), I(MOVE, 21, REG_HP),
           I(MCPI, 21, 0, .imm = 96), I(MOVE, FRAME, REG_SP), I(CFEI, .imm = 3900),
           I(MCPI, FRAME, REG_IS, .imm = 400));
    while (program->len < 150)
        append_idiom(program, random);
    APPEND(program, I(MOVI, 24, .imm = 96), I(RETD, 21, 24));
    return assemble((struct instruction *)program->data, program->len);
}

TEST(joined_instructions_do_what_they_do_alone)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    uint64_t steps = 0;
    for (int i = 0; i < 400; i++) {
        g_autoptr(GBytes) code = random_idioms(random);
        g_autoptr(rig) rig = rig_create(code, code, i % 4 ? GAS : random_below(random, 255));
        const char *way = rig_compare_ways(rig->vm, 1 + random_below(random, 40));
        if (way)
            fail_msg("program %d differs under %s", i, way);
        steps += vm_steps(rig->vm);
    }
    assert_true(steps > 20000);
}

TEST(a_trap_is_hit_inside_instructions_that_have_been_joined)
{
    g_autoptr(GBytes) code = CODE(
        I(MOVE, FRAME, REG_SP), I(CFEI, .imm = 64), I(MOVI, 20, .imm = 1), I(MOVI, 21, .imm = 2),
        I(MOVI, 22, .imm = 3), I(MOVI, 23, .imm = 4), I(ADDI, 16, FRAME, .imm = 8),
        I(MOVI, 17, .imm = 8), I(MCP, 16, 0, 17), I(ADDI, 16, FRAME, .imm = 16),
        I(MOVI, 17, .imm = 8), I(MCP, 16, 0, 17), I(RET, REG_ONE));
    for (uint64_t index = 1; index < 13; index++) {
        g_autoptr(rig) rig = rig_create(code, code, GAS);
        struct vm_checkpoint *start = vm_checkpoint_create(rig->vm);
        vm_run(rig->vm, VM_NO_LIMIT, 0);
        vm_restore(rig->vm, start);
        vm_checkpoint_destroy(start);
        vm_add_traps(vm_code(rig->vm, 0), 4 * index, 4 * index + 4, 1);
        assert_true(vm_run(rig->vm, VM_NO_LIMIT, 0) & VM_EVENT_TRAP);
        assert_int_equal(vm_steps(rig->vm), index);
    }
}

// The outcome of that script in a second VM on the rig's inputs.
static char *run_again(struct rig *rig, struct vm_reuse *reuse, GBytes *script, bool trapped)
{
    g_autoptr(tx) tx = tx_create_for_test(script, NULL, NULL, 0, &rig->chain);
    struct vm_inputs inputs = {
        .tx = tx, .chain = &rig->chain, .state = rig->state, .block = &rig->block, .reuse = reuse};
    g_autoptr(vm) vm = vm_create(&inputs, NULL);
    if (trapped)
        vm_add_traps(vm_code(vm, 0), 8, 16, 1);
    assert_int_equal(!!(vm_run(vm, VM_NO_LIMIT, 0) & VM_EVENT_TRAP), trapped);
    return rig_finish(vm, VM_NO_LIMIT);
}

TEST(a_vm_sees_nothing_of_those_whose_memory_and_translations_it_has)
{
    // Each logs a hash of new memory, and then fills some of it.
#define LOOK_AND_SOIL(start)                                                                       \
    I(MOVI, 19, .imm = 32), I(ALOC, 19), I(S256, REG_HP, start, 16), I(LOGD, 0, 0, REG_HP, 19),    \
        I(MCPI, start, 0, .imm = 32), I(ADD, 18, start, 16), I(SUBI, 18, 18, .imm = 32),           \
        I(MCPI, 18, 0, .imm = 32), I(RET, REG_ONE)
#define ON_HEAP(size)                                                                              \
    CODE(I(MOVI, 16, .imm = (size)), I(ALOC, 16), I(MOVE, 17, REG_HP), LOOK_AND_SOIL(17))
    GBytes *scripts[] = {
        ON_HEAP(100),
        ON_HEAP(9000),
        ON_HEAP(30000),
        CODE(I(MOVI, 16, .imm = 9000), I(MOVE, 17, REG_SP), I(CFE, 16), LOOK_AND_SOIL(17)),
        // A stack that reaches where the heaps were.
        CODE(I(SUB, 17, REG_HP, REG_SP), I(SUBI, 17, 17, .imm = 64), I(CFE, 17),
             I(MOVI, 16, .imm = 40000), I(SUB, 17, REG_SP, 16), LOOK_AND_SOIL(17)),
    };
    g_autoptr(rig) rig = rig_create(scripts[0], scripts[0], GAS);
    g_autoptr(vm_reuse) reuse = vm_reuse_create();
    for (const char *turn = "0120103321024210"; *turn; turn++) {
        GBytes *script = scripts[*turn - '0'];
        g_autofree char *fresh = run_again(rig, NULL, script, false);
        g_autofree char *reused = run_again(rig, reuse, script, *turn == '1');
        assert_non_null(strstr(fresh, "Success"));
        assert_string_equal(reused, fresh);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        g_bytes_unref(scripts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_arrival_at_a_trap_is_reported_once_however_the_run_is_cut),
        cmocka_unit_test(a_trap_stays_until_its_last_flag_goes),
        cmocka_unit_test(a_run_stops_at_exactly_the_step_asked_for),
        cmocka_unit_test(a_memory_watch_sees_writes_to_its_bytes_alone),
        cmocka_unit_test(calls_report_their_events_and_can_be_trapped_before_they_begin),
        cmocka_unit_test(traps_follow_code_that_is_loaded_from_an_offset),
        cmocka_unit_test(a_run_can_stop_for_logs_and_pass_other_receipts),
        cmocka_unit_test(a_failure_stops_before_its_instruction),
        cmocka_unit_test(checkpoints_restore_in_any_order),
        cmocka_unit_test(checkpoints_past_their_limit_are_thinned_out),
        cmocka_unit_test(writes_take_effect_even_in_code_but_cannot_break_the_memory_rules),
        cmocka_unit_test(a_profile_tells_call_sites_apart_and_counts_taken_jumps),
        cmocka_unit_test(a_profile_follows_the_calls_of_compilers_before_jal),
        cmocka_unit_test(calls_that_never_return_fill_a_profile_only_up_to_its_limit),
        cmocka_unit_test(code_loaded_from_memory_is_kept_only_up_to_a_limit_and_runs_beyond_it),
        cmocka_unit_test(the_blobs_of_one_program_become_one_piece_of_code),
        cmocka_unit_test(random_programs_end_alike_in_every_way_of_running_them),
        cmocka_unit_test(joined_instructions_do_what_they_do_alone),
        cmocka_unit_test(a_trap_is_hit_inside_instructions_that_have_been_joined),
        cmocka_unit_test(a_vm_sees_nothing_of_those_whose_memory_and_translations_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
