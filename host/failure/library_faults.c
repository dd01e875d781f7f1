#include "host/failure/library_faults.h"

#include "common/bytes.h"
#include "common/literal.h"
#include "host/failure/source.h"

#define NARROW "u8 u16 u32"
#define INTEGERS NARROW " u64 u256"
#define LISTS "Vec Bytes"
#define BOUNDS(index, length)                                                                      \
    "index {" index "} is out of bounds for a {Self} of length {" length "}"
#define TAKES(size, length) "it takes " #size " bytes, not {" length "}"
#define FROM_BYTES(types, size)                                                                    \
    {                                                                                              \
        FAULT_ASSERTS, types, "from_le_bytes from_be_bytes", "bytes.len() == " #size,              \
            TAKES(size, "bytes.len()")                                                             \
    }
#define TRY_BYTES(length, size)                                                                    \
    {                                                                                              \
        FAULT_RETURNS, NULL, "try_from try_into", "if " length " != " #size " {",                  \
            TAKES(size, length)                                                                    \
    }
#define SUM "{self} + {other} overflows {Self}"
#define PRODUCT "{self} * {other} overflows {Self}"
#define POWER "{self} ** {exponent} overflows {Self}"
#define DIFFERENCE "{self} - {other} underflows: it is below zero"
#define NO_INPUT(kind, index) "the transaction has no " kind " as input {" index "}"
#define TRANSACTION_KIND "the transaction is of a kind that this function does not handle"

// Left out are checks that cannot fail, such as an `unwrap` after a test for None, and those that
// log their own reason, such as `require` and `panic`.
static const struct library_fault faults[] = {
    {FAULT_ASSERTS, LISTS, "set remove insert", "(index <", BOUNDS("index", "self.len")},
    {FAULT_ASSERTS, LISTS, "swap", "element1_index <", BOUNDS("element1_index", "self.len")},
    {FAULT_ASSERTS, LISTS, "swap", "element2_index <", BOUNDS("element2_index", "self.len")},
    {FAULT_ASSERTS, "Bytes", "split_at", "self.len >= mid", BOUNDS("mid", "self.len")},
    {FAULT_ASSERTS, "Bytes", "splice", "end <= self.len", BOUNDS("end", "self.len")},
    {FAULT_ASSERTS, "Bytes", "splice", "start <= end",
     "the start {start} lies after the end {end}"},
    {FAULT_RETURNS, LISTS, "get", NULL, BOUNDS("index", "self.len")},
    {FAULT_RETURNS, LISTS, "pop last", NULL, "the {Self} is empty"},

    {FAULT_ASSERTS, "StorageVec", "set remove swap_remove insert", "(index <",
     BOUNDS("index", "len")},
    {FAULT_ASSERTS, "StorageVec", "swap", "element1_index <", BOUNDS("element1_index", "len")},
    {FAULT_ASSERTS, "StorageVec", "swap", "element2_index <", BOUNDS("element2_index", "len")},
    {FAULT_ASSERTS, "StorageVec",
     "set remove swap_remove insert swap reverse fill load_vec store_vec", "size_",
     "it does not work on nested storage, or on other elements of size zero"},
    {FAULT_RETURNS, "StorageVec", "get", NULL, BOUNDS("index", "len|self.len()")},
    {FAULT_RETURNS, "StorageVec", "first last", NULL, "the {Self} is empty"},
    // It also gives None for an element of size zero.
    {FAULT_RETURNS, "StorageVec", "pop", NULL, "pop gave nothing from a {Self} of length {len}"},
    {FAULT_RETURNS, "StorageBytes StorageString", "read_slice", NULL, "the {Self} is empty"},
    {FAULT_RETURNS, "StorageMap", "try_insert", NULL, "the key {args::key} already has a value"},
    {FAULT_RETURNS, "StorageKey", "try_read", NULL, NULL},
    {FAULT_RETURNS, "", "read read_quads read_slot", NULL, NULL},
    {FAULT_UNWRAPS, "StorageKey", "read", NULL, NULL},

    {FAULT_REVERTS, NARROW, "add", NULL, SUM},
    {FAULT_REVERTS, NARROW, "subtract", NULL, DIFFERENCE},
    {FAULT_REVERTS, NARROW, "multiply", NULL, PRODUCT},
    {FAULT_REVERTS, NARROW " U128", "pow", NULL, POWER},
    {FAULT_OVERFLOWS, NARROW " U128 u256", "pow", NULL, POWER},
    {FAULT_ASSERTS, "U128", "add", NULL, SUM},
    {FAULT_ASSERTS, "U128", "subtract", "self < other", DIFFERENCE},
    {FAULT_OVERFLOWS, "U128", "multiply", NULL, PRODUCT},
    {FAULT_ASSERTS, "U128", "divide", "divisor != zero", "{self} / 0 is a division by zero"},
    {FAULT_ASSERTS, "U128", "modulo", "other != ", "{self} % 0 is a division by zero"},
    {FAULT_ASSERTS, "U128", "sqrt", "self != zero", "the library refuses the square root of 0"},
    {FAULT_ASSERTS, "U128 u256", "log log2", "self != ", "the logarithm of 0 is not defined"},
    {FAULT_ASSERTS, "U128 u256", "log", "base >= ", "the base {base} is below 2"},

    {FAULT_RETURNS, INTEGERS, "try_from", "try_from(u: ", "{u|parts} does not fit in {Self}"},
    {FAULT_RETURNS, INTEGERS, "try_as_u8", NULL, "{self} does not fit in u8"},
    {FAULT_RETURNS, INTEGERS, "try_as_u16", NULL, "{self} does not fit in u16"},
    {FAULT_RETURNS, INTEGERS, "try_as_u32", NULL, "{self} does not fit in u32"},
    {FAULT_RETURNS, "U128", "as_u64 try_as_u64", NULL, "{self} does not fit in u64"},
    {FAULT_RETURNS, "b256 u256", "try_from", "(val: B512)", "the B512 does not fit in {Self}"},
    FROM_BYTES("u16", 2),
    FROM_BYTES("u32", 4),
    FROM_BYTES("u64", 8),
    FROM_BYTES("u256 b256", 32),
    TRY_BYTES("bytes.len()", 20),
    TRY_BYTES("bytes.len()", 32),
    TRY_BYTES("bytes.len()", 64),
    TRY_BYTES("bytes.len", 32),
    TRY_BYTES("b.len()", 32),
    TRY_BYTES("self.len", 32),
    TRY_BYTES("self.bytes.len()", 32),
    TRY_BYTES("self.bytes.len()", 64),
    TRY_BYTES("scalar.bytes.len()", 32),
    {FAULT_RETURNS, "PublicKey", "try_from", "== 32 || ", TAKES(32 or 64, "bytes.len()")},
    {FAULT_RETURNS, "Identity", "as_address", NULL, "the Identity is a ContractId, not an Address"},
    {FAULT_RETURNS, "Identity", "as_contract_id", NULL,
     "the Identity is an Address, not a ContractId"},

    {FAULT_REVERTS, "bool", "abi_decode", NULL, "the encoded byte {match} is not a bool"},
    // forc generates these for each enum.
    {FAULT_REVERTS, "", "abi_decode", NULL, "an encoded enum has no variant {match}"},
    {FAULT_REVERTS, NULL, "abi_decode", NULL, "the enum {Self} has no variant {match}"},

    {FAULT_RETURNS, "", "tx_tip tx_maturity tx_witness_limit tx_max_fee tx_expiration", NULL,
     "the transaction does not set that policy"},
    {FAULT_RETURNS, "", "tx_witness_data_length tx_witness_data tx_witness_pointer", NULL,
     "the transaction has no witness {index}"},
    {FAULT_RETURNS, "", "input_coin_owner", NULL, NO_INPUT("coin", "index")},
    {FAULT_RETURNS, "",
     "input_amount input_asset_id input_address input_predicate_length input_predicate_data "
     "input_predicate_data_length",
     NULL, NO_INPUT("coin or message", "index")},
    {FAULT_RETURNS, "",
     "input_message_sender input_message_recipient input_message_nonce input_message_data_length",
     NULL, NO_INPUT("message", "index")},
    {FAULT_ASSERTS, "", "input_message_data", "Input::Message", NO_INPUT("message", "index")},
    {FAULT_REVERTS, "", "input_predicate", NULL, NO_INPUT("coin or message", "index")},
    {FAULT_REVERTS, "", "input_type", NULL, "input {index} is of an unknown kind"},
    {FAULT_REVERTS, "BufferReader", "from_predicate_data_by_index", NULL,
     NO_INPUT("coin or message", "predicate_index")},
    {FAULT_REVERTS, "", "output_amount", NULL, "output {index} is a contract, which has no amount"},
    {FAULT_REVERTS, "", "output_type", NULL, "output {index} is of an unknown kind"},
    {FAULT_REVERTS, "", "tx_type tx_witnesses_count input_count output_count output_pointer", NULL,
     TRANSACTION_KIND},
    {FAULT_REVERTS, "",
     "tx_script_length tx_script_data_length tx_script_start_pointer "
     "tx_script_data_start_pointer tx_script_bytecode_hash",
     NULL, "the transaction is not a script"},
};

static const struct {
    const char *type, *function;
    enum library_raiser raiser;
} raisers[] = {
    {"", "revert", RAISER_REVERT},
    {"", "assert", RAISER_ASSERT},
    {"", "require", RAISER_REQUIRE},
    {"", "assert_eq assert_ne revert_with_log", RAISER_WITH_LOGS},
    {"Option", "unwrap", RAISER_UNWRAP_OPTION},
    {"Result", "unwrap", RAISER_UNWRAP_RESULT},
    {"Option", "expect", RAISER_EXPECT_OPTION},
    {"Result", "expect", RAISER_EXPECT_RESULT},
};

static bool is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words;; at++) {
        size_t other = strcspn(at, " ");
        if (other == length && strncmp(at, word, length) == 0)
            return true;
        at += other;
        if (*at == '\0')
            return false;
    }
}

char *library_type_of(const char *function)
{
    static const char stored[] = "StorageKey<Storage";
    if (!strstr(function, "::"))
        return g_strdup("");
    if (g_str_has_prefix(function, stored))
        function = strchr(function, '<') + 1;
    return g_strndup(function, strcspn(function, "<>:"));
}

static bool is_function(const struct model *model, uint32_t scope, const char *types,
                        const char *functions)
{
    if (scope == MODEL_NONE || !model_scope_is_library(model, scope))
        return false;
    const char *name = model_function_of(model, scope)->name, *last = strrchr(name, ':');
    if (!is_among(last ? last + 1 : name, functions))
        return false;
    g_autofree char *type = library_type_of(name);
    return !types || is_among(type, types);
}

enum library_raiser library_raiser_of(const struct model *model, uint32_t scope)
{
    for (size_t i = 0; i < G_N_ELEMENTS(raisers); i++) {
        if (is_function(model, scope, raisers[i].type, raisers[i].function))
            return raisers[i].raiser;
    }
    return RAISER_NONE;
}

bool library_names_revert(const char *name)
{
    return is_among(name, "revert __revert");
}

bool library_compares_integers(const struct model *model, uint32_t scope, bool must_be_basic)
{
    if (must_be_basic)
        return is_function(model, scope, INTEGERS, "eq lt gt");
    // The last space lets in a function whose trait is not known.
    return is_function(model, scope, INTEGERS " PartialEq Eq Ord OrdEq ", "eq neq lt gt le ge");
}

bool library_append_number(struct value *value, GString *out)
{
    const char *type = value_type_name(value);
    bool is_u256 =
        g_str_equal(type, "(u64, u64, u64, u64)") && g_strcmp0(value_name(value), "parts") == 0;
    size_t count = is_u256 ? 4 : 2;
    uint8_t bytes[WIDE_SIZE];
    if (!(is_u256 || g_str_equal(type, "U128")) || value_children(value).count != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        if (!value_to_word(value_child(value, i), &word, NULL))
            return false;
        store_be64(bytes + i * WORD_SIZE, word);
    }
    literal_append_decimal(out, bytes, count * WORD_SIZE);
    return true;
}

const struct library_fault *library_fault_of(const struct model *model, uint32_t scope,
                                             enum fault_kind kind, struct model_position site)
{
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        const struct library_fault *fault = &faults[i];
        if (fault->kind != kind || !is_function(model, scope, fault->types, fault->functions))
            continue;
        if (kind != FAULT_ASSERTS)
            site = model_function_of(model, scope)->declaration;
        if (!fault->text || source_contains(model, site, fault->text))
            return fault;
    }
    return NULL;
}
