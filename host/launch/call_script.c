#include "host/launch/call_script.h"

#include "common/bytes.h"
#include "common/tx/fields.h"
#include "common/vm_memory.h"
#include "host/model/code.h"

enum { GTF_SCRIPT_DATA = 0x00a };

// The script's data starts with what CALL points at: the contract, and the addresses of the
// method's name and of the arguments. The asset and the coins follow, and then those two.
enum {
    ASSET_AT = sizeof(struct b256) + 2 * WORD_SIZE,
    COINS_AT = ASSET_AT + sizeof(struct b256),
    METHOD_AT = COINS_AT + WORD_SIZE,
};

static GBytes *write_call_script(void)
{
    enum { DATA = REG_FIRST_WRITABLE, ASSET, COINS };
    static const struct instruction script[] = {
        {OP_GTF, DATA, REG_ZERO, .imm = GTF_SCRIPT_DATA},
        {OP_ADDI, ASSET, DATA, .imm = ASSET_AT},
        {OP_LW, COINS, DATA, .imm = COINS_AT / WORD_SIZE},
        {OP_CALL, DATA, COINS, ASSET, .d = REG_CGAS},
        {OP_RET, .a = REG_ONE},
    };
    uint8_t bytes[G_N_ELEMENTS(script) * INSTRUCTION_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(script); i++)
        store_be32(bytes + i * INSTRUCTION_SIZE, instruction_encode(script[i]));
    return g_bytes_new(bytes, sizeof bytes);
}

static uint64_t address_of_data(const struct draft *draft)
{
    struct tx_layout layout = {0};
    g_bytes_unref(tx_encode(draft->tx, &layout));
    uint64_t offset = layout.script_data;
    tx_layout_clear(&layout);
    return FREE_BALANCES_ADDRESS + FREE_BALANCE_SIZE * draft->chain->max_inputs + WORD_SIZE +
           offset;
}

struct draft call_script_draft(struct stage *stage, const struct b256 *sender,
                               const struct b256 *contract, const char *method, GBytes *arguments,
                               uint64_t coins, const struct b256 *asset)
{
    g_autoptr(GBytes) script = write_call_script();
    struct draft draft = stage_begin_draft(stage, script, sender);
    uint64_t method_address = address_of_data(&draft) + METHOD_AT;
    g_autoptr(GBytes) name = g_bytes_new_static(method, strlen(method));
    GByteArray *data = g_byte_array_new();
    g_byte_array_append(data, contract->bytes, sizeof *contract);
    encode_word(data, method_address);
    encode_word(data, method_address + WORD_SIZE + pad_to_word(strlen(method)));
    g_byte_array_append(data, asset->bytes, sizeof *asset);
    encode_word(data, coins);
    encode_word(data, strlen(method));
    encode_padded(data, name);
    g_byte_array_append(data, tx_bytes_data(arguments), (guint)tx_bytes_size(arguments));
    draft.tx->script_data = g_byte_array_free_to_bytes(data);

    draft_complete(&draft);
    draft_add_contract(&draft, contract);
    if (coins > 0)
        draft_add_coins(&draft, asset, coins);
    return draft;
}

struct model *call_script_model(GError **error)
{
    static const char text[] = "contract_call();\n";
    g_autoptr(GBytes) script = write_call_script();
    g_autoptr(model) made = model_create();
    struct arena *arena = made->arena;
    made->name = "script";
    made->kind = PROGRAM_SCRIPT;
    made->has_frames = true;
    made->conventions = conventions_latest();
    made->bytecode_size = (uint32_t)tx_bytes_size(script);
    made->bytecode = arena_copy(arena, tx_bytes_data(script), made->bytecode_size);

    struct model_position line = {.line = 1, .column = 1};
    struct model_file file = {"<generated>/call.sw", "<generated>/call.sw", text, sizeof text - 1,
                              ORIGIN_GENERATED};
    struct model_function function = {"__call", line, .last_line = 1};
    struct model_scope scope = {
        .parent = MODEL_NONE, .linkage_name = function.name, .call.file = MODEL_NONE};
    made->file_count = made->function_count = made->scope_count = 1;
    made->files = arena_copy(arena, &file, sizeof file);
    made->functions = arena_copy(arena, &function, sizeof function);
    made->scopes = arena_copy(arena, &scope, sizeof scope);
    made->row_count = made->bytecode_size / INSTRUCTION_SIZE;
    made->rows = ARENA_NEW(arena, struct model_row, made->row_count);
    for (uint32_t i = 0; i < made->row_count; i++) {
        bool is_call = model_is_call(made, (uint64_t)i * INSTRUCTION_SIZE);
        made->rows[i] = (struct model_row){
            .position = line, .statement_scope = MODEL_NONE, .flags = is_call ? ROW_CALL : 0};
    }
    return model_finish(made, error) ? g_steal_pointer(&made) : NULL;
}
