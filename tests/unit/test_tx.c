// Transactions, receipts and state survive each of their forms. That the forms are fuel-vm's is
// shown by the recorded vectors.
#include "common/text.h"
#include "common/tx/chain.h"
#include "common/tx/state_merge.h"
#include "common/tx/state_pack.h"
#include "common/tx/tx_fields.h"
#include "common/tx/tx_json.h"
#include "tests/unit/state_text.h"
#include "tests/unit/unit.h"

static GBytes *random_bytes(GRand *random, int least)
{
    size_t size = (size_t)g_rand_int_range(random, least, 20);
    uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    return g_bytes_new_take(bytes, size);
}

static void fill(void *record, const struct field *fields, unsigned variant, GRand *random)
{
    for (const struct field *field = fields; field->name; field++) {
        void *to = (char *)record + field->offset;
        uint32_t number = g_rand_int(random);
        if (field->variants && !(field->variants & variant))
            continue;
        if (field->type == FIELD_B256)
            *(struct b256 *)to = b256_sha256(&number, sizeof(number));
        else if (field->type == FIELD_BYTES)
            *(GBytes **)to = random_bytes(random, 1);
        else
            *(uint64_t *)to = field->type == FIELD_U64 ? ~(uint64_t)number : number % 1000;
    }
}

static struct tx *random_tx(GRand *random)
{
    static const enum tx_kind kinds[] = {TX_SCRIPT, TX_CREATE, TX_BLOB};
    struct tx *tx = tx_create(kinds[g_rand_int_range(random, 0, 3)]);
    fill(tx, tx_body_fields[tx->kind], 0, random);
    if (tx->kind == TX_SCRIPT) {
        tx->script = random_bytes(random, 0);
        tx->script_data = random_bytes(random, 0);
    } else if (tx->kind == TX_CREATE) {
        g_array_set_size(tx->storage_slots, 1);
        fill(tx->storage_slots->data, tx_storage_slot_fields, 0, random);
    }
    tx->policy_bits = (uint64_t)g_rand_int_range(random, 0, 1 << POLICY_COUNT);
    for (enum tx_policy policy = 0; policy < POLICY_COUNT; policy++)
        tx->policies[policy] = tx_has_policy(tx, policy) ? g_rand_int(random) : 0;
    for (int count = g_rand_int_range(random, 0, 4); count > 0; count--) {
        struct tx_input input = {.kind = g_rand_int_range(random, 0, INPUT_MESSAGE + 1)};
        struct tx_output output = {.kind = g_rand_int_range(random, 0, 5)};
        fill(&input, tx_input_fields[input.kind], 1U << g_rand_int_range(random, 0, 4), random);
        fill(&output, tx_output_fields[output.kind], 0, random);
        g_array_append_val(tx->inputs, input);
        g_array_append_val(tx->outputs, output);
        g_ptr_array_add(tx->witnesses, random_bytes(random, 0));
    }
    return tx;
}

static void assert_parses_to(const void *form, size_t size, GBytes *canonical)
{
    g_autoptr(tx) parsed = tx_parse(form, size, NULL);
    REQUIRE(parsed);
    g_autoptr(GBytes) again = tx_encode(parsed, NULL);
    assert_true(g_bytes_equal(again, canonical));
}

TEST(a_transaction_survives_hex_and_bytes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 300; i++) {
        g_autoptr(tx) tx = random_tx(random);
        g_autoptr(GBytes) bytes = tx_encode(tx, NULL);
        g_autofree char *hex = text_hex(tx_bytes_data(bytes), tx_bytes_size(bytes));
        g_autofree char *saved = g_strconcat("\xef\xbb\xbf 0x", hex, "\r\n", NULL);
        assert_parses_to(tx_bytes_data(bytes), tx_bytes_size(bytes), bytes);
        assert_parses_to(saved, strlen(saved), bytes);
    }
}

TEST(every_truncation_is_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 10; i++) {
        g_autoptr(tx) tx = random_tx(random);
        g_autoptr(GBytes) bytes = tx_encode(tx, NULL);
        for (size_t size = 0; size < tx_bytes_size(bytes); size++) {
            g_autoptr(GError) error = NULL;
            assert_null(tx_decode(tx_bytes_data(bytes), size, &error));
            assert_contains(error->message, "cut short");
        }
    }
}

TEST(the_id_ignores_what_a_block_producer_fills_in)
{
    struct chain_config chain;
    chain_config_init(&chain);
    g_autoptr(GBytes) script = g_bytes_new_static("\x24\x04\0\0", 4);
    g_autoptr(tx) tx = tx_create_for_test(script, NULL, &(struct b256){{1}}, 1, &chain);
    struct b256 before = tx_id(tx, 0);
    tx->receipts_root.bytes[0] = 1;
    tx_input(tx, 1)->state_root.bytes[0] = 1;
    g_ptr_array_add(tx->witnesses, g_bytes_ref(script));
    struct b256 after = tx_id(tx, 0), elsewhere = tx_id(tx, 9889);
    assert_true(b256_equal(&before, &after));
    assert_false(b256_equal(&before, &elsewhere));
}

// The sizes and limits are those of tests recorded from forc test.
TEST(the_test_transaction_has_the_gas_limit_of_forc)
{
    static const struct b256 contracts[2];
    static const uint64_t cases[][3] = {
        {5712, 0, 99966304}, {16648, 1, 99917588}, {10232, 2, 99944509}};
    struct chain_config chain;
    chain_config_init(&chain);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) script = g_bytes_new_take(g_malloc0(cases[i][0]), cases[i][0]);
        g_autoptr(tx) tx = tx_create_for_test(script, NULL, contracts, cases[i][1], &chain);
        assert_int_equal(tx->script_gas_limit, cases[i][2]);
    }
}

static char *receipt_text(const struct receipt *receipt)
{
    GString *text = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(text);
    receipt_write_json(writer, NULL, receipt);
    json_writer_destroy(writer);
    return g_string_free(text, FALSE);
}

TEST(each_kind_of_receipt_survives_json)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (enum receipt_kind kind = 0; kind < RECEIPT_KIND_COUNT; kind++) {
        struct receipt receipt = {.kind = kind, .result = SCRIPT_PANIC, .reason = PANIC_OUT_OF_GAS};
        fill(&receipt, receipt_fields[kind], 0, random);
        receipt.has_contract_id = true;
        receipt.data = receipt_kind_has_data(kind) ? random_bytes(random, 0) : NULL;
        g_autofree char *text = receipt_text(&receipt);
        receipt_clear(&receipt);

        g_autoptr(arena) arena = arena_create();
        struct receipt parsed;
        REQUIRE(receipt_from_json(json_parse(arena, text, strlen(text), NULL), &parsed, NULL));
        g_autofree char *again = receipt_text(&parsed);
        receipt_clear(&parsed);
        assert_string_equal(again, text);
    }
}

TEST(a_state_survives_json)
{
    const struct b256 id = {{1}}, key = {{2}}, undeployed = {{3}};
    g_autoptr(GBytes) code = g_bytes_new_static("code", 4);
    g_autoptr(GBytes) empty = g_bytes_new_static("", 0);
    g_autoptr(chain_state) made = chain_state_create();
    chain_state_set_code(made, &id, code);
    chain_state_set_blob(made, &key, code);
    chain_state_set_slot(made, &id, &key, empty);
    chain_state_set_balance(made, &undeployed, &key, &(uint64_t){UINT64_MAX});
    made->last_block_height = 7;
    g_autofree char *json = chain_state_to_json(made);

    g_autoptr(chain_state) parsed = chain_state_parse(json, strlen(json), NULL);
    REQUIRE(parsed);
    assert_true(g_bytes_equal(chain_state_code(parsed, &id), code));
    assert_true(g_bytes_equal(chain_state_blob(parsed, &key), code));
    assert_true(g_bytes_equal(chain_state_slot(parsed, &id, &key), empty));
    assert_null(chain_state_slot(parsed, &id, &id));
    assert_null(chain_state_code(parsed, &undeployed));
    assert_int_equal(*chain_state_balance(parsed, &undeployed, &key), UINT64_MAX);
    assert_int_equal(parsed->last_block_height, 7);
}

// Makes the same change to both: to one of a few slots, balances, blobs or contracts.
static void change_both(struct chain_state *one, struct chain_state *other, GRand *random)
{
    struct b256 id = {{(uint8_t)g_rand_int_range(random, 0, 4)}};
    struct b256 key = {{(uint8_t)g_rand_int(random)}};
    uint64_t word = g_rand_int(random);
    g_autoptr(GBytes) value = g_bytes_new(&word, word % (sizeof word + 1));
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct tx_storage_slot));
    int choice = g_rand_int_range(random, 0, 100);
    for (struct chain_state *state = one; state; state = state == one ? other : NULL) {
        if (choice == 0 && id.bytes[0] == 0)
            chain_state_deploy(state, &id, value, slots);
        else if (choice < 3)
            chain_state_set_code(state, &id, value);
        else if (choice < 6)
            chain_state_set_blob(state, &key, value);
        else if (choice < 20)
            chain_state_set_balance(state, &id, &key, choice % 2 ? &word : NULL);
        else
            chain_state_set_slot(state, &id, &key, choice % 4 ? value : NULL);
    }
}

static void assert_states_agree(const struct chain_state *one, const struct chain_state *other)
{
    for (unsigned i = 0; i < 4 * 256 * STATE_BLOCK; i++) {
        struct state_key key = {i / 1024, .id = {{i % 4}}, .key = {{(uint8_t)(i / 4)}}};
        if (key.kind >= STATE_CODE)
            key = (struct state_key){key.kind, .id = key.key};
        assert_int_equal(chain_state_knows(one, &key), chain_state_knows(other, &key));
        assert_true(chain_states_agree(one, other, &key));
    }
}

static size_t count_slots(const struct chain_state *state)
{
    size_t count = 0;
    for (unsigned i = 0; i < 4 * 256; i++)
        count += chain_state_slot(state, &(struct b256){{i % 4}}, &(struct b256){{i / 4}}) != NULL;
    return count;
}

TEST(a_stack_of_packs_holds_what_a_plain_state_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int is_partial = 0; is_partial <= 1; is_partial++) {
        g_autoptr(chain_state) plain = chain_state_create();
        plain->last_block_height = 7;
        if (is_partial)
            chain_state_make_partial(plain);
        g_autoptr(GPtrArray) packs = state_pack_whole(plain);
        guint highest = 0;
        for (int round = 0; round < 200; round++) {
            g_autoptr(chain_state) packed = state_from_packs(packs);
            size_t slots = count_slots(plain);
            if (round % 10 == 4 && slots > 0)
                assert_true(chain_state_has_more_slots(packed, slots - 1) &&
                            !chain_state_has_more_slots(packed, slots));
            if (round % 10 == 9)
                assert_states_agree(packed, plain);
            assert_int_equal(packed->last_block_height, 7);
            for (int i = 0; i < 20; i++)
                change_both(plain, packed, random);
            g_ptr_array_unref(packs);
            packs = state_pack_changes(packed);
            highest = MAX(highest, packs->len);
        }
        assert_in_range(highest, 3, 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transaction_survives_hex_and_bytes),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(the_id_ignores_what_a_block_producer_fills_in),
        cmocka_unit_test(the_test_transaction_has_the_gas_limit_of_forc),
        cmocka_unit_test(each_kind_of_receipt_survives_json),
        cmocka_unit_test(a_state_survives_json),
        cmocka_unit_test(a_stack_of_packs_holds_what_a_plain_state_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
