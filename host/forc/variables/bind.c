// Gives each expression a symbol, and each variable the symbols that it holds along its function.
// Where an expression is an operand or the result of an instruction, the two are the same value.
#include "host/forc/variables/binder.h"

static struct symbol *fresh(struct binder *binder, const struct syntax *node)
{
    return symbol_create(binder->recovery, meaning_of(binder->instance, node)->type);
}

void bind_pattern(struct binder *binder, const struct syntax *pattern, struct symbol *symbol)
{
    if (pattern->kind == SYNTAX_BINDER)
        binding_assign(binder, binding_of(binder->instance, pattern->variable), symbol, 0);
    unsigned position = 0;
    SYNTAX_FOR_EACH (part, pattern->child) {
        char number[12];
        g_snprintf(number, sizeof number, "%u", position++);
        const char *name = pattern->kind == SYNTAX_VARIANT_PATTERN ? pattern->name
                           : part->label                           ? part->label
                                                                   : number;
        bind_pattern(binder, part,
                     !symbol || pattern->kind == SYNTAX_ALTERNATIVES
                         ? NULL
                         : symbol_member(binder->recovery, symbol, name,
                                         meaning_of(binder->instance, part)->type));
    }
}

// A call that stayed one. An aggregate comes back through a pointer after the arguments.
static void tie_call(struct binder *binder, const struct syntax *node, struct symbol *result)
{
    struct recovery *recovery = binder->recovery;
    const struct meaning *meaning = meaning_of(binder->instance, node);
    const struct ir_instruction *call = &recovery->module->instructions[meaning->operation];
    uint32_t count = 0;
    SYNTAX_FOR_EACH (argument, node->child) {
        if (!call_may_change(recovery, meaning, count))
            symbol_add_value(recovery, symbol_at(binder->instance, argument),
                             ir_operand(recovery->module, call, count), meaning->operation);
        count++;
    }
    const struct ir_function *callee = &recovery->module->functions[call->target];
    for (uint32_t i = count; i < call->operand_count && callee->first + i < callee->end; i++) {
        if (is_result_parameter(&recovery->module->instructions[callee->first + i])) {
            symbol_add_value(recovery, result, ir_operand(recovery->module, call, i),
                             meaning->operation + 1);
            return;
        }
    }
    if (!ir_type_pointee(call->type) || term_resolve(result->type)->kind == TERM_REFERENCE)
        symbol_add_value(recovery, result, meaning->operation, meaning->operation);
}

// Arithmetic on 256 bits takes pointers, and the last is for its result. `%` has a zero in between.
static void tie_wide(struct binder *binder, const struct syntax *node, struct symbol *result)
{
    struct recovery *recovery = binder->recovery;
    const struct ir_module *module = recovery->module;
    uint32_t index = meaning_of(binder->instance, node)->operation;
    const struct ir_instruction *operation = &module->instructions[index];
    uint32_t last = operation->operand_count - 1;
    if (!g_str_has_prefix(operation->text, "cmp "))
        symbol_add_value(recovery, result, ir_operand(module, operation, last--), index + 1);
    symbol_add_value(recovery, symbol_at(binder->instance, node->child),
                     ir_operand(module, operation, 0), index);
    if (node->child->next)
        symbol_add_value(recovery, symbol_at(binder->instance, node->child->next),
                         ir_operand(module, operation, last), index);
}

static struct symbol *bind_operator(struct binder *binder, const struct syntax *node)
{
    struct recovery *recovery = binder->recovery;
    const struct meaning *meaning = meaning_of(binder->instance, node);
    struct symbol *left = bind_expression(binder, node->child),
                  *right = bind_expression(binder, node->child->next);
    if (syntax_is(node, "="))
        return right;
    struct symbol *result = fresh(binder, node);
    result->is_constant =
        left->is_constant && right->is_constant &&
        fold_arithmetic(node->name, left->constant, right->constant, &result->constant);
    if (meaning->operation_count != 1)
        return result;
    const struct ir_instruction *operation = &recovery->module->instructions[meaning->operation];
    if (operation->op == IR_CALL || operation->op == IR_VM) {
        (operation->op == IR_CALL ? tie_call : tie_wide)(binder, node, result);
        return result;
    }
    symbol_add_value(recovery, left, ir_operand(recovery->module, operation, 0),
                     meaning->operation);
    symbol_add_value(recovery, right, ir_operand(recovery->module, operation, 1),
                     meaning->operation);
    // A narrower integer is masked after it is shifted.
    const struct term *type = term_resolve(result->type);
    if (!g_str_has_prefix(node->name, "<<") || type->kind == TERM_INTEGER_HOLE ||
        (type->kind == TERM_PRIMITIVE && type->number == PRIMITIVE_U64))
        symbol_add_value(recovery, result, meaning->operation, meaning->operation);
    return result;
}

static struct symbol *bind_assignment(struct binder *binder, const struct syntax *node)
{
    struct symbol *value = bind_operator(binder, node);
    const struct syntax_variable *variable = syntax_place_variable(node->child);
    if (variable && variable->is_mutable)
        binding_assign(binder, binding_of(binder->instance, variable),
                       parts_after_assignment(binder, node->child, value), node->end);
    return value;
}

// The compiler keeps no `abi(Name, id)`, but evaluates `id` again at each call. So the handle has
// a value only if that is sure to give the same, wherever in the function it stands.
static bool is_same_everywhere(const struct syntax_function *function, const struct syntax *id)
{
    while (id->kind == SYNTAX_FIELD)
        id = id->child;
    if (id->kind != SYNTAX_LOCAL)
        return id->kind == SYNTAX_PATH || id->kind == SYNTAX_NUMBER;
    for (uint32_t i = id->variable->index + 1; i < function->variables->len; i++) {
        if (syntax_is(id, syntax_variable(function, i)->name))
            return false;
    }
    return !id->variable->is_mutable;
}

// Looks through `id.into()` and `id.bits()` of a ContractId, which give the same bytes.
static const struct syntax *contract_named(const struct binder *binder, const struct syntax *id)
{
    if (id->kind != SYNTAX_METHOD || !id->child || id->child->next ||
        !(syntax_is(id, "into") || syntax_is(id, "bits")))
        return id;
    const struct term *type = term_resolve(symbol_at(binder->instance, id->child)->type);
    return type->kind == TERM_NAMED && g_str_equal(type->item->name, "ContractId") ? id->child : id;
}

static bool is_read_of_field(const struct syntax *id)
{
    return id->kind == SYNTAX_METHOD && syntax_is(id, "read") && id->child->kind == SYNTAX_FIELD &&
           id->child->child->kind == SYNTAX_STORAGE;
}

static void name_field(struct recovery *recovery, const struct syntax *field, struct symbol *symbol)
{
    // A field in a namespace is written `storage::space.field`.
    const struct syntax *space = field->child;
    symbol_add_name(recovery, symbol,
                    space->qualifier
                        ? arena_printf(recovery->arena, "storage::%s.%s", space->name, field->name)
                        : arena_printf(recovery->arena, "storage.%s", field->name));
}

// Compilers differ in whether a size that is no multiple of a word is rounded up.
static void fold_size(struct binder *binder, const struct syntax *node, struct symbol *result)
{
    struct symbol measured = {.type = term_from_syntax(&binder->instance->scope, node->generics)};
    const struct type *layout = symbol_layout(binder->recovery, &measured);
    result->is_constant = layout && layout->size % WORD_SIZE == 0;
    result->constant = result->is_constant ? layout->size : 0;
}

static struct symbol *bind_call(struct binder *binder, const struct syntax *node)
{
    const struct meaning *meaning = meaning_of(binder->instance, node);
    struct symbol *result = fresh(binder, node);
    SYNTAX_FOR_EACH (argument, node->child)
        bind_expression(binder, argument);
    if (syntax_is_abi_cast(node) && syntax_child_count(node) == 2) {
        const struct syntax *id = contract_named(binder, node->child->next);
        if (is_same_everywhere(binder->instance->syntax, id))
            result->same = symbol_at(binder->instance, id);
        else if (is_read_of_field(id))
            name_field(binder->recovery, id->child, result);
    }
    if (meaning->operation_count == 1 && meaning->callee)
        tie_call(binder, node, result);
    else if (meaning->operation_count == 1)
        symbol_add_value(binder->recovery, result, meaning->operation, meaning->operation);
    if (syntax_is(node, "__size_of") && node->generics)
        fold_size(binder, node, result);
    if (syntax_names_no_function(node))
        parts_of_literal(binder, node, result);
    uint32_t i = 0;
    SYNTAX_FOR_EACH (argument, node->child) {
        const struct syntax_variable *variable = syntax_place_variable(argument);
        if (call_may_change(binder->recovery, meaning, i++) && variable && variable->is_mutable &&
            !syntax_names_no_function(node)) {
            binding_hold(binder, binding_of(binder->instance, variable), NULL,
                         node->child->end + 1);
            binding_assign(binder, binding_of(binder->instance, variable), NULL, node->end);
        }
    }
    return result;
}

static struct symbol *bind_path(struct binder *binder, const struct syntax *node)
{
    struct recovery *recovery = binder->recovery;
    struct item *item = declarations_resolve(recovery->declarations, binder->instance->item->module,
                                             node, NAMES_OF_VALUES);
    const char *literal =
        item && !syntax_is_associated(node) ? constant_literal(recovery->declarations, item) : NULL;
    const struct meaning *meaning = meaning_of(binder->instance, node);
    if (literal)
        return symbol_of_literal(recovery, meaning->type, literal);
    struct symbol *symbol = fresh(binder, node);
    if (!item || item->kind == ITEM_MEMBER)
        parts_of_literal(binder, node, symbol);
    if (meaning->global &&
        type_fits(recovery, symbol->type, ir_type_pointee(meaning->global->type)))
        symbol->ir_constant = globals_value(recovery->globals, meaning->global);
    else if (!syntax_is_associated(node))
        globals_describe(recovery->globals, binder->instance->item->module, node, item, symbol);
    return symbol;
}

static struct symbol *bind_other(struct binder *binder, const struct syntax *node)
{
    struct symbol *last = NULL;
    SYNTAX_FOR_EACH (part, node->child)
        last = bind_expression(binder, part);
    if (node->kind == SYNTAX_FIELD && last)
        return symbol_member(binder->recovery, last, node->name,
                             meaning_of(binder->instance, node)->type);
    const struct meaning *meaning = meaning_of(binder->instance, node);
    if (node->kind == SYNTAX_INDEX && last && node->child->next)
        return symbol_element(binder->recovery, symbol_at(binder->instance, node->child), last,
                              meaning->type);
    if (node->has_value && last)
        return last;
    struct symbol *symbol = fresh(binder, node);
    if (node->kind == SYNTAX_UNARY && last && meaning->operation_count == 1 &&
        binder->recovery->module->instructions[meaning->operation].op == IR_VM)
        tie_wide(binder, node, symbol);
    if (node->kind == SYNTAX_ASM && meaning->operation_count == 1)
        symbol_add_value(binder->recovery, symbol, meaning->operation, meaning->operation + 1);
    parts_of_literal(binder, node, symbol);
    return symbol;
}

static struct symbol *bind_node(struct binder *binder, const struct syntax *node)
{
    switch (node->kind) {
    case SYNTAX_NUMBER:
    case SYNTAX_BOOL:
        return symbol_of_literal(binder->recovery, meaning_of(binder->instance, node)->type,
                                 node->name);
    case SYNTAX_LOCAL: {
        struct symbol *current = binding_of(binder->instance, node->variable)->current;
        return current ? current : fresh(binder, node);
    }
    case SYNTAX_PATH:
        return bind_path(binder, node);
    case SYNTAX_CALL:
    case SYNTAX_METHOD:
        return bind_call(binder, node);
    case SYNTAX_BINARY:
        return syntax_is(node, "&&") || syntax_is(node, "||") ? bind_branches(binder, node)
                                                              : bind_operator(binder, node);
    case SYNTAX_ASSIGN:
        return bind_assignment(binder, node);
    case SYNTAX_IF:
    case SYNTAX_MATCH:
        return bind_branches(binder, node);
    case SYNTAX_WHILE:
    case SYNTAX_FOR:
        return bind_loop(binder, node);
    case SYNTAX_LET:
        bind_pattern(binder, node->child->next, bind_expression(binder, node->child));
        if (node->child->next && node->child->next->kind == SYNTAX_BINDER)
            meaning_of(binder->instance, node->child)->receiver =
                binding_of(binder->instance, node->child->next->variable);
        return fresh(binder, node);
    default:
        return bind_other(binder, node);
    }
}

struct symbol *bind_expression(struct binder *binder, const struct syntax *node)
{
    struct meaning *meaning = meaning_of(binder->instance, node);
    meaning->symbol = bind_node(binder, node);
    // A pointer to a variable that changes may be taken long before it is read.
    if (meaning->kept_in && (node->kind != SYNTAX_LOCAL || !node->variable->is_mutable ||
                             g_str_has_prefix(meaning->kept_in->local->name, "__")))
        symbol_add_object(binder->recovery, meaning->symbol, meaning->kept_in, meaning->kept_at);
    bind_exit(binder, node);
    return meaning->symbol;
}
