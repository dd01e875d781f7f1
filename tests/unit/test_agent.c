// The agent in a toy interpreter, whose state is a function of the count. So the right answer to
// any request can be worked out by looking at every moment.
#include "tests/unit/unit.h"

#include "common/bytes.h"
#include "common/wire_buffer.h"
#include "fueldbg/agent.h"
#include "host/link/expression.h"
#include "host/link/inbox.h"

enum { LENGTH = 300, PLACES = 40, CELLS = 30, COUNT_REGISTER = 16, MEMORY_SIZE = 4096 };

static const uint8_t code_id[FUELDBG_ID_SIZE] = {1};

struct toy {
    uint64_t count;
    uint32_t phase;
    uint64_t checkpoint_gap, oldest_checkpoint;
    uint8_t registers[8 * FUELDBG_REGISTER_COUNT];
    struct fueldbg_agent *agent;
    struct fueldbg_peer peer;
    struct inbox inbox;
    uint64_t memory[MEMORY_SIZE / 8];
};

static uint32_t offset_at(uint64_t count)
{
    return 4 * (uint32_t)(count * count / 7 % PLACES);
}

// The address that instruction `count` changes.
static uint32_t cell_at(uint64_t count)
{
    return 8 * (uint32_t)(count * 11 / 3 % CELLS);
}

static void toy_send(void *connection, const uint8_t *data, size_t size)
{
    assert_true(inbox_feed(connection, data, size, NULL));
}

static uint32_t toy_read(void *vm, const struct fueldbg_access *access, struct fueldbg_bytes *data)
{
    static const uint8_t text[] = "\x01\x02\x03\x04\x05\x06\x07\x08\x09";
    struct toy *toy = vm;
    store_be64(toy->registers + 8 * COUNT_REGISTER, toy->count);
    if (access->space == FUELDBG_SPACE_STORAGE) {
        *data = (struct fueldbg_bytes){text, 4};
        return access->key[0] ? FUELDBG_OK : FUELDBG_ABSENT;
    }
    bool is_memory = access->space == FUELDBG_SPACE_MEMORY;
    if ((size_t)access->address + access->length >
        (is_memory ? sizeof text : sizeof toy->registers))
        return FUELDBG_ABSENT;
    *data = (struct fueldbg_bytes){(is_memory ? text : toy->registers) + access->address,
                                   access->length};
    return FUELDBG_OK;
}

static const struct fueldbg_mapping *toy_mapping(void *vm G_GNUC_UNUSED,
                                                 uint32_t index G_GNUC_UNUSED)
{
    return NULL;
}

// The last instruction reverts.
static void toy_execute(struct toy *toy)
{
    if (toy->count == LENGTH - 1 && toy->phase == FUELDBG_READY) {
        toy->phase = FUELDBG_REVERTING;
    } else if (toy->phase == FUELDBG_REVERTING) {
        toy->phase = FUELDBG_FAILED;
        toy->count++;
    } else {
        fueldbg_agent_changed_memory(toy->agent, cell_at(toy->count++), 8);
    }
}

// Until the agent waits, or lets the program end. Returns the stop, if there is one.
static struct link_event *toy_run(struct toy *toy)
{
    for (;;) {
        struct fueldbg_moment moment = {toy->count, code_id, offset_at(toy->count),
                                        toy->phase, 0,       0};
        struct fueldbg_order order;
        fueldbg_agent_decide(toy->agent, &moment, &order);
        if (order.action == FUELDBG_REWIND) {
            toy->count =
                MAX(order.count - order.count % toy->checkpoint_gap, toy->oldest_checkpoint);
            toy->phase = FUELDBG_READY;
        } else if (order.action == FUELDBG_WAIT || toy->phase == FUELDBG_FAILED) {
            return g_queue_pop_head(&toy->inbox.events);
        } else {
            assert_true(order.count > toy->count);
            toy_execute(toy);
        }
    }
}

// Gives the agent one byte at a time, and returns its answer.
static enum fueldbg_status toy_feed(struct toy *toy, const uint8_t *bytes, size_t size)
{
    g_array_set_size(toy->inbox.replies, 0);
    for (size_t i = 0; i < size; i++)
        fueldbg_agent_receive(toy->agent, &toy->peer, &bytes[i], 1);
    REQUIRE(toy->inbox.replies->len == 1);
    return g_array_index(toy->inbox.replies, struct link_reply, 0).status;
}

static enum fueldbg_status toy_ask(struct toy *toy, fueldbg_Request request)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    wire_buffer_append(bytes, fueldbg_Request_fields, &request);
    return toy_feed(toy, bytes->data, bytes->len);
}

static enum fueldbg_status toy_trap(struct toy *toy, fueldbg_Trap trap)
{
    return toy_ask(toy, (fueldbg_Request){fueldbg_Request_set_trap_tag, {.set_trap = trap}});
}

static void toy_clear(struct toy *toy, uint32_t id)
{
    fueldbg_Request request = {fueldbg_Request_clear_traps_tag, {.clear_traps = id}};
    assert_int_equal(toy_ask(toy, request), FUELDBG_OK);
}

static enum fueldbg_status toy_start(struct toy *toy, fueldbg_Motion motion, uint64_t count)
{
    fueldbg_Resume resume = {.motion = motion, .count = count};
    return toy_ask(toy, (fueldbg_Request){fueldbg_Request_resume_tag, {.resume = resume}});
}

static struct link_event *toy_resume(struct toy *toy, fueldbg_Motion motion, uint64_t count)
{
    assert_int_equal(toy_start(toy, motion, count), FUELDBG_OK);
    struct link_event *event = toy_run(toy);
    REQUIRE(event && event->kind == LINK_STOP);
    return event;
}

static void toy_destroy(struct toy *toy)
{
    inbox_deinit(&toy->inbox);
    g_free(toy);
}

AUTOPTR(toy, toy_destroy)

// With a host attached. A gap of 0 means that it cannot rewind.
static struct toy *toy_create(uint64_t checkpoint_gap)
{
    struct toy *toy = g_new0(struct toy, 1);
    toy->checkpoint_gap = checkpoint_gap;
    inbox_init(&toy->inbox);
    struct fueldbg_config config = {
        .callbacks = {toy_send, toy_read, NULL, toy_mapping},
        .vm = toy,
        .features = {.triggers = ~(1U << FUELDBG_ON_LOG),
                     .readable = 7,
                     .rewinds = !!checkpoint_gap},
        .token = {(const uint8_t *)"key", 3},
        .max_request = 256,
        .wait_for_host = true,
    };
    memset(toy->memory, 0xa5, sizeof toy->memory);
    toy->agent = fueldbg_agent_init(toy->memory, sizeof toy->memory, &config);
    REQUIRE(toy->agent);
    assert_null(toy_run(toy));
    fueldbg_agent_connect(toy->agent, &toy->peer, &toy->inbox);
    fueldbg_Request login = {fueldbg_Request_login_tag, {.login = {config.token}}};
    assert_int_equal(toy_ask(toy, login), FUELDBG_OK);
    g_autoptr(link_event) first = toy_run(toy);
    REQUIRE(first && first->stop.count == 0);
    return toy;
}

// One breakpoint, one watchpoint and perhaps a stop at the revert.
struct plan {
    uint32_t offset, cell;
    bool catches;
};

enum { BREAKPOINT = 1, WATCHPOINT, CATCH };

static void toy_set_plan(struct toy *toy, const struct plan *plan)
{
    uint32_t place[] = {GUINT32_TO_LE(plan->offset), GUINT32_TO_LE(plan->offset + 4)};
    uint32_t byte[] = {GUINT32_TO_LE(plan->cell + 7), GUINT32_TO_LE(plan->cell + 8)};
    fueldbg_Trap traps[] = {
        {BREAKPOINT, .code = {code_id, sizeof code_id}, .ranges = {(uint8_t *)place, 8}},
        {WATCHPOINT, fueldbg_Trigger_MEMORY_CHANGE, .ranges = {(uint8_t *)byte, 8}},
        {CATCH, .trigger = fueldbg_Trigger_REVERT},
    };
    // One at a time, so that the others move down the table.
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++) {
        toy_clear(toy, traps[i].id);
        if (traps[i].id != CATCH || plan->catches)
            assert_int_equal(toy_trap(toy, traps[i]), FUELDBG_OK);
    }
}

// Moments in order: 2N before instruction N, and 2N + 1 at the revert and at the end.
static int64_t expected_tick(const struct plan *plan, int64_t from, int direction, int64_t bound)
{
    for (int64_t tick = from + direction; tick != bound; tick += direction) {
        uint64_t count = (uint64_t)tick / 2;
        uint64_t writer = direction > 0 ? count - 1 : count;
        if (tick % 2 ? plan->catches && count == LENGTH - 1
                     : (count < LENGTH && offset_at(count) == plan->offset) ||
                           (writer < LENGTH - 1 && cell_at(writer) == plan->cell))
            return tick;
    }
    return bound;
}

static int64_t tick_of(const struct toy *toy)
{
    return 2 * (int64_t)toy->count + (toy->phase != FUELDBG_READY);
}

static void check_random_motion(struct toy *toy, GRand *random, const struct plan *plan)
{
    int64_t now = tick_of(toy), end = 2 * LENGTH + 1, expected;
    int64_t count = g_rand_int_range(random, 0, LENGTH);
    fueldbg_Motion motion = (fueldbg_Motion)g_rand_int_range(random, 0, 3);
    if (motion == fueldbg_Motion_SEEK) {
        expected = 2 * count;
    } else if (motion == fueldbg_Motion_FORWARD) {
        count = 2 * count > now ? count : 0;
        expected = now == end ? end : expected_tick(plan, now, 1, count ? 2 * count : end);
    } else {
        count = count < now / 2 ? count : 0;
        expected = now < 2 ? 0 : expected_tick(plan, now & ~1, -1, 2 * count);
    }
    g_autoptr(link_event) event = toy_resume(toy, motion, (uint64_t)count);
    assert_int_equal(tick_of(toy), expected);
    assert_int_equal(event->stop.registers[COUNT_REGISTER], toy->count);
    assert_int_equal(event->stop.hits->len > 0, event->stop.reason == FUELDBG_TRAPPED);
    if (expected != 2 * count)
        assert_int_equal(event->stop.reason, expected == end ? FUELDBG_ENDED : FUELDBG_TRAPPED);
}

// The two toys take turns, which also shows that agents in one process do not meet.
TEST(every_motion_stops_where_a_look_at_each_moment_says)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        g_autoptr(toy) dense = toy_create((uint64_t)g_rand_int_range(random, 1, 9));
        g_autoptr(toy) sparse = toy_create((uint64_t)g_rand_int_range(random, 9, 2 * LENGTH));
        struct toy *toys[] = {dense, sparse};
        struct plan plans[2];
        for (int turn = 0; turn < 100; turn++) {
            struct plan *plan = &plans[turn % 2];
            if (turn % 20 < 2) {
                plan->offset = 4 * (uint32_t)g_rand_int_range(random, 0, PLACES + 10);
                plan->cell = 8 * (uint32_t)g_rand_int_range(random, 0, 2 * CELLS);
                plan->catches = g_rand_boolean(random);
                toy_set_plan(toys[turn % 2], plan);
            }
            check_random_motion(toys[turn % 2], random, plan);
        }
    }
}

TEST(going_back_ends_where_history_does)
{
    g_autoptr(toy) toy = toy_create(10);
    toy->oldest_checkpoint = 50;
    link_event_destroy(toy_resume(toy, fueldbg_Motion_SEEK, 100));
    g_autoptr(link_event) searched = toy_resume(toy, fueldbg_Motion_BACKWARD, 0);
    assert_int_equal(searched->stop.count, 50);
    assert_int_equal(searched->stop.reason, FUELDBG_ARRIVED);
    g_autoptr(link_event) sought = toy_resume(toy, fueldbg_Motion_SEEK, 3);
    assert_int_equal(sought->stop.count, 50);
}

TEST(what_the_greeting_leaves_out_is_refused)
{
    g_autoptr(toy) toy = toy_create(0);
    assert_false(toy->inbox.hello.rewinds);
    link_event_destroy(toy_resume(toy, fueldbg_Motion_SEEK, 100));
    assert_int_equal(toy_start(toy, fueldbg_Motion_SEEK, 99), FUELDBG_UNSUPPORTED);
    assert_int_equal(toy_start(toy, fueldbg_Motion_BACKWARD, 0), FUELDBG_UNSUPPORTED);
    assert_int_equal(toy_trap(toy, (fueldbg_Trap){1, .trigger = fueldbg_Trigger_LOG}),
                     FUELDBG_UNSUPPORTED);
    assert_int_equal(toy_ask(toy, (fueldbg_Request){.which_body = fueldbg_Request_write_tag}),
                     FUELDBG_UNSUPPORTED);
}

TEST(traps_with_one_id_count_a_moment_once)
{
    g_autoptr(toy) toy = toy_create(1);
    for (int copy = 0; copy < 3; copy++)
        assert_int_equal(toy_trap(toy, (fueldbg_Trap){.id = 5, .skip = 9}), FUELDBG_OK);
    g_autoptr(link_event) event = toy_resume(toy, fueldbg_Motion_FORWARD, 0);
    assert_int_equal(event->stop.count, 10);
    assert_int_equal(event->stop.hits->len, 1);
    assert_int_equal(g_array_index(event->stop.hits, struct link_hit, 0).hits, 10);
}

TEST(a_full_table_has_room_again_after_clearing)
{
    g_autoptr(toy) toy = toy_create(1);
    uint32_t id = 1;
    while (toy_trap(toy, (fueldbg_Trap){.id = id}) == FUELDBG_OK)
        id++;
    assert_int_equal(toy_trap(toy, (fueldbg_Trap){.id = id}), FUELDBG_FULL);
    toy_clear(toy, 3);
    assert_int_equal(toy_trap(toy, (fueldbg_Trap){.id = id}), FUELDBG_OK);
    g_autoptr(link_event) event = toy_resume(toy, fueldbg_Motion_FORWARD, 0);
    assert_int_equal(event->stop.hits->len, id - 1);
}

TEST(the_program_runs_on_when_the_host_goes_in_mid_search)
{
    g_autoptr(toy) toy = toy_create(7);
    link_event_destroy(toy_resume(toy, fueldbg_Motion_SEEK, 100));
    toy_set_plan(toy, &(struct plan){.catches = true});
    assert_int_equal(toy_start(toy, fueldbg_Motion_BACKWARD, 0), FUELDBG_OK);
    fueldbg_agent_disconnect(toy->agent, &toy->peer);
    assert_null(toy_run(toy));
    assert_int_equal(toy->count, LENGTH);
}

TEST(a_number_in_place_of_bytes_is_malformed)
{
    g_autoptr(toy) toy = toy_create(1);
    static const uint8_t condition_as_varint[] = {6, 0x12, 4, 0x08, 1, 0x38, 1};
    assert_int_equal(toy_feed(toy, condition_as_varint, 7), FUELDBG_MALFORMED);
    assert_int_equal(toy_feed(toy, (const uint8_t *)"\xff\xff\xff\xff\xff", 5), FUELDBG_MALFORMED);
}

TEST(init_refuses_too_little_memory_and_a_bad_token)
{
    uint64_t memory[128];
    struct fueldbg_config config = {.token = {code_id, 1}, .max_request = 100};
    assert_non_null(fueldbg_agent_init(memory, FUELDBG_AGENT_STATE_SIZE + 101, &config));
    assert_null(fueldbg_agent_init(memory, 100, &config));
    config.max_request = UINT32_MAX;
    assert_null(fueldbg_agent_init(memory, sizeof memory, &config));
    assert_null(fueldbg_agent_init(memory, sizeof memory, &(struct fueldbg_config){0}));
}

enum outcome { FAILS, HOLDS, FAULTS };

static enum outcome outcome_of(struct fueldbg_bytes condition)
{
    g_autoptr(toy) toy = toy_create(1);
    assert_int_equal(toy_trap(toy, (fueldbg_Trap){.id = 1, .condition = condition}), FUELDBG_OK);
    g_autoptr(link_event) event = toy_resume(toy, fueldbg_Motion_FORWARD, 1);
    if (event->stop.hits->len == 0)
        return FAILS;
    return g_array_index(event->stop.hits, struct link_hit, 0).faulted ? FAULTS : HOLDS;
}

// Also clears the expression.
static void assert_value(struct link_expression *expression, uint64_t value)
{
    assert_int_equal(outcome_of(link_expression_bytes(expression)), value ? HOLDS : FAILS);
    link_expression_const(expression, value);
    link_expression_binary(expression, FUELDBG_OP_EQ);
    assert_int_equal(outcome_of(link_expression_bytes(expression)), HOLDS);
    assert_int_equal(expression->depth, 1);
    link_expression_clear(expression);
}

TEST(operators_work_on_unsigned_words)
{
    static const struct {
        uint64_t a;
        enum fueldbg_op op;
        uint64_t b, result;
    } sums[] = {
        {UINT64_MAX, FUELDBG_OP_ADD, 3, 2},
        {1, FUELDBG_OP_SUB, 2, UINT64_MAX},
        {1 << 30, FUELDBG_OP_MUL, 16, 1ULL << 34},
        {UINT64_MAX, FUELDBG_OP_DIV, 2, INT64_MAX},
        {17, FUELDBG_OP_MOD, 5, 2},
        {12, FUELDBG_OP_AND, 10, 8},
        {12, FUELDBG_OP_OR, 10, 14},
        {12, FUELDBG_OP_XOR, 10, 6},
        {1, FUELDBG_OP_SHL, 63, 1ULL << 63},
        {1, FUELDBG_OP_SHL, 64, 0},
        {UINT64_MAX, FUELDBG_OP_SHR, 63, 1},
        {UINT64_MAX, FUELDBG_OP_SHR, 1ULL << 32, 0},
        {1ULL << 32, FUELDBG_OP_EQ, 0, 0},
        {1, FUELDBG_OP_LT, UINT64_MAX, 1},
        {4, FUELDBG_OP_LT, 4, 0},
        {5, FUELDBG_OP_GT, 4, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
        struct link_expression expression = {0};
        link_expression_const(&expression, sums[i].a);
        link_expression_const(&expression, sums[i].b);
        link_expression_binary(&expression, sums[i].op);
        assert_value(&expression, sums[i].result);
    }
}

TEST(expressions_read_registers_memory_and_slots)
{
    static const uint8_t unset[FUELDBG_ID_SIZE] = {0};
    struct link_expression expression = {0};
    link_expression_register(&expression, COUNT_REGISTER);
    link_expression_load(&expression, 8);
    link_expression_pick(&expression, 0);
    link_expression_binary(&expression, FUELDBG_OP_ADD);
    assert_value(&expression, 2 * 0x0203040506070809);
    link_expression_const(&expression, 2);
    link_expression_slot(&expression, code_id, code_id, 2);
    assert_value(&expression, 0x0304);
    link_expression_const(&expression, 2);
    link_expression_slot(&expression, code_id, unset, 8);
    assert_value(&expression, 0);
    link_expression_at_most(&expression, COUNT_REGISTER, 1);
    assert_value(&expression, 1);
    link_expression_at_most(&expression, COUNT_REGISTER, 0);
    assert_value(&expression, 0);
}

TEST(a_short_circuit_skips_its_right_side)
{
    for (uint64_t left = 0; left < 2; left++) {
        struct link_expression expression = {0};
        link_expression_const(&expression, left);
        size_t skipping =
            link_expression_branch(&expression, left ? FUELDBG_OP_OR_ELSE : FUELDBG_OP_AND_THEN);
        link_expression_register(&expression, 200);
        link_expression_join(&expression, skipping);
        size_t going_on =
            link_expression_branch(&expression, left ? FUELDBG_OP_AND_THEN : FUELDBG_OP_OR_ELSE);
        link_expression_const(&expression, 42);
        link_expression_join(&expression, going_on);
        assert_value(&expression, 42);
    }
}

TEST(bad_code_faults)
{
#define CODE(...)                                                                                  \
    {                                                                                              \
        (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})                     \
    }
    const struct fueldbg_bytes codes[] = {
        CODE(FUELDBG_OP_ADD),
        CODE(FUELDBG_OP_CONST),
        CODE(FUELDBG_OP_CONST, 2, 1),
        CODE(FUELDBG_OP_CONST, 9, 1, 1, 1, 1, 1, 1, 1, 1, 1),
        CODE(FUELDBG_OP_REGISTER, 64),
        CODE(FUELDBG_OP_CONST, 0, FUELDBG_OP_PICK, 1),
        CODE(FUELDBG_OP_CONST, 0, FUELDBG_OP_CONST, 0, FUELDBG_OP_MOD),
        CODE(FUELDBG_OP_CONST, 0, FUELDBG_OP_CONST, 0, 99),
        CODE(FUELDBG_OP_CONST, 5, 1, 0, 0, 0, 0, FUELDBG_OP_LOAD, 1),
        CODE(FUELDBG_OP_CONST, 0, FUELDBG_OP_SLOT, 1, 0),
        CODE(FUELDBG_OP_CONST, 0, FUELDBG_OP_AND_THEN, 0, 1),
        CODE(FUELDBG_OP_CONST, 0, FUELDBG_OP_OR_ELSE, 0, 0),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        assert_int_equal(outcome_of(codes[i]), FAULTS);

    struct link_expression deep = {0};
    for (int depth = 1; depth <= FUELDBG_EXPRESSION_DEPTH + 1; depth++) {
        link_expression_const(&deep, 1);
        assert_int_equal(deep.too_complex, depth > FUELDBG_EXPRESSION_DEPTH);
        assert_int_equal(outcome_of(link_expression_bytes(&deep)),
                         deep.too_complex ? FAULTS : HOLDS);
    }
    link_expression_clear(&deep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_motion_stops_where_a_look_at_each_moment_says),
        cmocka_unit_test(going_back_ends_where_history_does),
        cmocka_unit_test(what_the_greeting_leaves_out_is_refused),
        cmocka_unit_test(traps_with_one_id_count_a_moment_once),
        cmocka_unit_test(a_full_table_has_room_again_after_clearing),
        cmocka_unit_test(the_program_runs_on_when_the_host_goes_in_mid_search),
        cmocka_unit_test(a_number_in_place_of_bytes_is_malformed),
        cmocka_unit_test(init_refuses_too_little_memory_and_a_bad_token),
        cmocka_unit_test(operators_work_on_unsigned_words),
        cmocka_unit_test(expressions_read_registers_memory_and_slots),
        cmocka_unit_test(a_short_circuit_skips_its_right_side),
        cmocka_unit_test(bad_code_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
