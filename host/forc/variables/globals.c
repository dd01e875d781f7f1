// Constants, configurables and storage fields.
#include <string.h>

#include "common/literal.h"
#include "common/tx/b256.h"
#include "host/forc/listing/scan.h"
#include "host/forc/variables/recovery.h"

// What the head of the IR says of a name.
struct ir_declaration {
    const char *text; // after `NAME : `, `NAME = config ` or `NAME = `
    uint64_t offset;  // of a configurable, from $ssp
    bool has_offset;
    bool is_in_source;
};

struct globals {
    struct recovery *recovery;
    GHashTable *declared;    // constants by `module::NAME`, storage by `storage.NAME`
    GPtrArray *contract_ids; // the names of those that forc declares for packages
    GHashTable *words;       // from the text of a span to the constant of the IR that has it
    GArray *decoded;         // struct location: the code that runs once configurables are in place
};

// The prelude decodes each configurable in turn, to the address in its third argument.
static bool next_configurable_offset(const struct join *join, uint32_t *index, uint64_t *offset)
{
    const struct assembly *assembly = &join->assembly;
    for (; *index < assembly->instruction_count &&
           assembly->instructions[*index].role == ASM_OUTSIDE;) {
        struct instruction decoded = assembly->instructions[(*index)++].decoded;
        *offset = decoded.imm;
        if (decoded.a == join->conventions->registers->first_argument - 2 &&
            (decoded.opcode == OP_ADDI || decoded.opcode == OP_MOVE) && decoded.b == REG_SSP)
            return true;
    }
    return false;
}

// A name that is given twice stands for nothing.
static void declare(struct globals *globals, char *name, struct ir_declaration *declared)
{
    bool is_unique = !g_hash_table_contains(globals->declared, name);
    g_hash_table_insert(globals->declared, name, is_unique ? declared : NULL);
}

static void read_declarations(struct globals *globals)
{
    const struct recovery *recovery = globals->recovery;
    uint32_t prelude = 0;
    for (guint i = 0; i < recovery->module->declarations->len; i++) {
        const char *line = recovery->module->declarations->pdata[i];
        bool is_global = scan_literal(&line, "global ");
        bool is_stored = !is_global && scan_literal(&line, "storage_key ");
        const char *name = line, *rest = line + strcspn(line, " ");
        char *key = arena_copy(recovery->arena, name, (size_t)(rest - name));
        struct ir_declaration *declared = ARENA_NEW(recovery->arena, struct ir_declaration, 1);
        if (!scan_literal(&rest, is_global ? " : " : is_stored ? " = " : " = config "))
            continue;
        declared->text = rest;
        if (!is_global && !is_stored)
            declared->has_offset =
                next_configurable_offset(recovery->join, &prelude, &declared->offset);
        // Only the last module of a path is known from a file's name.
        char *last = g_strrstr(key, "::"),
             *before = last ? g_strrstr_len(key, last - key, "::") : NULL;
        declare(globals, key, declared);
        if (is_global && before)
            declare(globals, before + 2, declared);
        else if (is_global && g_str_has_suffix(key, "::CONTRACT_ID"))
            g_ptr_array_add(globals->contract_ids, key);
    }
}

static void find_decoded_code(struct globals *globals)
{
    const struct assembly *assembly = &globals->recovery->join->assembly;
    for (uint32_t i = 0; i < assembly->function_count; i++) {
        const struct asm_function *function = &assembly->functions[i];
        struct location *last =
            globals->decoded->len
                ? &g_array_index(globals->decoded, struct location, globals->decoded->len - 1)
                : NULL;
        struct location range = {function->first * INSTRUCTION_SIZE,
                                 function->end * INSTRUCTION_SIZE, LOCATION_MEMORY,
                                 .base_register = REG_SSP};
        if (g_str_has_prefix(function->name, "abi_decode") || range.start == range.end)
            continue;
        if (last && last->end == range.start)
            last->end = range.end;
        else
            g_array_append_val(globals->decoded, range);
    }
}

// Up to forc 0.66.8 the IR has no globals. Each use of a constant that fits a register has the
// value, with the span of the expression that defines it.
static void find_words(struct globals *globals)
{
    const struct ir_module *module = globals->recovery->module;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const struct ir_instruction *word = &module->instructions[i];
        if (word->op != IR_CONST || !word->is_number || word->chain.count != 1)
            continue;
        const struct ir_span *span = ir_chain_span(module, word->chain, 0);
        const struct source *source = globals->recovery->join->files[span->file];
        if (source && source_fits(source, span->start, span->end))
            g_hash_table_insert(globals->words, (void *)(source->file.text + span->start),
                                (void *)word);
    }
}

// The constant of the IR that has the span of the item's whole value, or NULL.
static const struct ir_instruction *word_of(const struct globals *globals, const struct item *item)
{
    const struct sway_tokens *tokens = &item->module->tokens;
    const struct ir_instruction *word =
        item->value == SWAY_NO_TOKEN
            ? NULL
            : g_hash_table_lookup(globals->words, tokens->text + tokens->at[item->value].start);
    return word && ir_chain_span(globals->recovery->module, word->chain, 0)->end ==
                       tokens->at[item->end - 1].end
               ? word
               : NULL;
}

struct globals *globals_read(struct recovery *recovery)
{
    struct arena *arena = recovery->arena;
    struct globals *globals = ARENA_NEW(arena, struct globals, 1);
    *globals = (struct globals){recovery, arena_table(arena, g_str_hash, g_str_equal),
                                arena_pointer_array(arena), arena_table(arena, NULL, NULL),
                                arena_array(arena, sizeof(struct location))};
    read_declarations(globals);
    find_words(globals);
    find_decoded_code(globals);
    return globals;
}

static const char *value_of(const struct ir_declaration *declared)
{
    const char *value = declared ? strstr(declared->text, " = const ") : NULL;
    return value ? value + strlen(" = const ") : NULL;
}

const char *globals_value(const struct globals *globals, const struct ir_instruction *access)
{
    const char *name = strrchr(access->text, ' ');
    return name ? value_of(g_hash_table_lookup(globals->declared, name + 1)) : NULL;
}

static const char *constant_path(struct arena *arena, const struct item *item)
{
    const struct module *module = item->module;
    bool is_root = g_str_equal(module->stem, "main") || g_str_equal(module->stem, "lib");
    return arena_printf(arena, "%s::%s", is_root ? module->package : module->stem, item->name);
}

// forc declares the id of a contract for its tests, and older listings do not name it.
static bool is_own_contract_id(const struct recovery *recovery, const struct module *user,
                               const struct syntax *path)
{
    ITEM_FOR_EACH (import, user->imports) {
        if (syntax_is(path, import->name))
            return false;
    }
    return !path->qualifier && user->is_own && g_str_equal(recovery->module->kind, "contract");
}

void globals_describe(const struct globals *globals, const struct module *user,
                      const struct syntax *path, const struct item *item, struct symbol *symbol)
{
    struct recovery *recovery = globals->recovery;
    const char *name = NULL;
    if (item && item->kind == ITEM_CONFIGURABLE)
        name = item->name;
    else if (item && item->kind == ITEM_CONSTANT && !item->owner)
        name = constant_path(recovery->scratch, item);
    else if (!item && syntax_is(path, "CONTRACT_ID") && path->qualifier)
        name = arena_printf(recovery->scratch, "%s::%s", path->qualifier, path->name);
    else if (!item && syntax_is(path, "CONTRACT_ID") && is_own_contract_id(recovery, user, path))
        symbol_add_name(recovery, symbol, path->name);
    const struct ir_declaration *declared =
        name ? g_hash_table_lookup(globals->declared, name) : NULL;
    const char *text = declared ? declared->text : NULL;
    if (!text || !type_fits(recovery, symbol->type, ir_type_parse(recovery->module->types, &text)))
        return;
    struct location decoded = {
        .kind = LOCATION_MEMORY, .base_register = REG_SSP, .offset = declared->offset};
    if (declared->has_offset)
        symbol->global = arena_copy(recovery->scratch, &decoded, sizeof decoded);
    else
        symbol->ir_constant = value_of(declared);
}

// The declared type if it agrees with the IR's, which `text` starts with and which may be NULL.
static uint32_t type_of(struct recovery *recovery, const struct item *item, const char *text,
                        const char *literal)
{
    struct term *term =
        !item->type && literal
            ? term_of_literal(recovery->arena, literal)
            : term_from_syntax(&(struct type_scope){recovery->declarations, item, NULL},
                               item->type);
    const struct ir_type *layout = text ? ir_type_parse(recovery->module->types, &text) : NULL;
    if (layout && !type_fits(recovery, term, layout))
        return layout_bare_type(recovery->layouts, layout);
    return layout_type(recovery->layouts, term);
}

static struct variable begin_variable(struct recovery *recovery, const struct item *item,
                                      enum variable_kind kind, const char *name, uint32_t type)
{
    const struct module *module = item->module;
    const struct source *source =
        module->file == MODEL_NONE ? NULL : recovery->join->sources->all->pdata[module->file];
    return (struct variable){
        .kind = kind,
        .name = layout_name(recovery->layouts, name),
        .type = type == MODEL_NONE ? layout_unknown_type(recovery->layouts) : type,
        .scope = MODEL_NONE,
        .file = module->file,
        .line = source ? source_line(source, module->tokens.at[item->token].start) : 0,
        .first_location = recovery->table->locations->len,
    };
}

static void add_everywhere(struct recovery *recovery, struct variable variable,
                           struct location location)
{
    location.start = 0;
    location.end = recovery->model->row_count * INSTRUCTION_SIZE;
    variable.location_count = 1;
    g_array_append_val(recovery->table->locations, location);
    g_array_append_val(recovery->table->variables, variable);
}

static void add_constant(struct globals *globals, struct item *item)
{
    struct recovery *recovery = globals->recovery;
    const struct module *module = item->module;
    const char *name = constant_path(recovery->arena, item);
    struct ir_declaration *declared = g_hash_table_lookup(globals->declared, name);
    if (declared)
        declared->is_in_source = true;
    const char *literal = constant_literal(recovery->declarations, item);
    const char *value = value_of(declared);
    if (!declared && module->is_standard && module->file == MODEL_NONE)
        return;
    const struct ir_instruction *word = declared || literal ? NULL : word_of(globals, item);
    if (word)
        literal = arena_printf(recovery->arena, "%" G_GUINT64_FORMAT, word->number);
    const char *layout = value ? declared->text : word ? word->type->text : NULL;
    uint32_t type = type_of(recovery, item, layout, word ? NULL : literal);
    struct location location;
    bool is_known =
        type != MODEL_NONE &&
        (literal
             ? constant_from_literal(recovery, literal,
                                     variable_table_type(recovery->table, type)->size, &location)
             : value && constant_from_ir(recovery, value, &location));
    add_everywhere(recovery, begin_variable(recovery, item, VARIABLE_CONSTANT, name, type),
                   is_known ? location : (struct location){0});
}

static void add_contract_id(struct globals *globals, const char *name)
{
    struct recovery *recovery = globals->recovery;
    const struct ir_declaration *declared = g_hash_table_lookup(globals->declared, name);
    const char *value = value_of(declared);
    struct location location;
    if (!value || declared->is_in_source || !g_str_has_prefix(value, "b256 ") ||
        !constant_from_ir(recovery, value, &location))
        return;
    struct variable variable = {
        .kind = VARIABLE_CONSTANT,
        .name = layout_name(recovery->layouts, name),
        .type = layout_type(recovery->layouts, term_primitive(recovery->arena, PRIMITIVE_B256)),
        .scope = MODEL_NONE,
        .file = MODEL_NONE,
        .first_location = recovery->table->locations->len,
    };
    add_everywhere(recovery, variable, location);
}

static void add_configurable(struct globals *globals, const struct item *item)
{
    struct recovery *recovery = globals->recovery;
    const struct ir_declaration *declared = g_hash_table_lookup(globals->declared, item->name);
    uint32_t type = type_of(recovery, item, declared ? declared->text : NULL, NULL);
    struct variable variable =
        begin_variable(recovery, item, VARIABLE_CONFIGURABLE, item->name, type);
    if (!declared || !declared->has_offset || type == MODEL_NONE) {
        add_everywhere(recovery, variable, (struct location){0});
        return;
    }
    for (; variable.location_count < globals->decoded->len; variable.location_count++) {
        struct location location =
            g_array_index(globals->decoded, struct location, variable.location_count);
        location.offset = declared->offset;
        g_array_append_val(recovery->table->locations, location);
    }
    g_array_append_val(recovery->table->variables, variable);
}

// What follows `in` in the field's declaration: a number, or a constant that is one.
static const char *written_key(const struct recovery *recovery, struct item *field)
{
    const struct syntax *value = item_read_value(recovery->arena, field);
    if (!value || value->kind != SYNTAX_PATH)
        return value && value->kind == SYNTAX_NUMBER ? value->name : NULL;
    struct item *named =
        declarations_resolve(recovery->declarations, field->module, value, NAMES_OF_VALUES);
    return named ? constant_literal(recovery->declarations, named) : NULL;
}

// A field lies at the hash of its path, unless it is declared `in` a slot. Newer IR has the slots
// of the fields that are used, and before forc 0.72 leaves out their leading zeros.
static bool find_storage_key(struct globals *globals, struct item *item, struct b256 *key)
{
    g_autofree char *path = library_field_path(item->name);
    const struct ir_declaration *declared = g_hash_table_lookup(globals->declared, path);
    if (!declared && item->value == SWAY_NO_TOKEN) {
        library_field_id(globals->recovery->model->hashing, path, key->bytes);
        return true;
    }
    const char *digits = declared ? declared->text : written_key(globals->recovery, item);
    const char *end = digits ? literal_read_integer(digits, key->bytes, sizeof key->bytes) : NULL;
    return end && end != digits;
}

static void add_storage_field(struct globals *globals, struct item *item)
{
    struct recovery *recovery = globals->recovery;
    struct b256 key;
    if (!find_storage_key(globals, item, &key))
        return;
    uint32_t type = type_of(recovery, item, NULL, NULL);
    // Of a type that is not known, the first slot can still be shown.
    if (type == MODEL_NONE)
        type = layout_type(recovery->layouts, term_primitive(recovery->arena, PRIMITIVE_B256));
    struct variable variable = begin_variable(recovery, item, VARIABLE_STORAGE, item->name, type);
    variable.key = variable_table_add_bytes(recovery->table, key.bytes, sizeof key.bytes);
    g_array_append_val(recovery->table->variables, variable);
}

// Forc.toml can switch domains on early, and then the ids of the fields show it.
struct key_hashing globals_key_hashing(const struct globals *globals)
{
    const struct recovery *recovery = globals->recovery;
    const struct model *model = recovery->model;
    struct key_hashing usual = {library_key_style(model),
                                model->conventions->usual_hashing.no_domains};
    struct key_hashing switched = {usual.style, !usual.no_domains};
    for (guint i = 0; i < recovery->declarations->modules->len; i++) {
        const struct module *module = recovery->declarations->modules->pdata[i];
        ITEM_FOR_EACH (item, module->items) {
            g_autofree char *path =
                item->kind == ITEM_STORAGE ? library_field_path(item->name) : NULL;
            if (path && library_shows_field(model, usual, path))
                return usual;
            if (path && library_shows_field(model, switched, path))
                return switched;
        }
    }
    return usual;
}

static void add_module(struct globals *globals, const struct module *module)
{
    bool is_program = module->is_own || (!globals->recovery->join->sources->own_directory &&
                                         module->file != MODEL_NONE);
    ITEM_FOR_EACH (item, module->items) {
        if (item->kind == ITEM_CONSTANT)
            add_constant(globals, item);
        else if (item->kind == ITEM_CONFIGURABLE && is_program)
            add_configurable(globals, item);
        else if (item->kind == ITEM_STORAGE && is_program)
            add_storage_field(globals, item);
    }
}

// Lists keep this order.
enum rank { RANK_OWN, RANK_DEPENDENCY, RANK_STANDARD };

static void add_modules(struct globals *globals, enum rank wanted)
{
    const GPtrArray *modules = globals->recovery->declarations->modules;
    for (guint i = 0; i < modules->len; i++) {
        const struct module *module = modules->pdata[i];
        if (wanted == (module->is_own        ? RANK_OWN
                       : module->is_standard ? RANK_STANDARD
                                             : RANK_DEPENDENCY))
            add_module(globals, module);
    }
}

void globals_add_variables(struct globals *globals)
{
    add_modules(globals, RANK_OWN);
    for (guint i = 0; i < globals->contract_ids->len; i++)
        add_contract_id(globals, globals->contract_ids->pdata[i]);
    add_modules(globals, RANK_DEPENDENCY);
    add_modules(globals, RANK_STANDARD);
}
