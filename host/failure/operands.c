#include "host/failure/operands.h"

#include "host/engine/scope.h"
#include "host/failure/in_instructions.h"
#include "host/failure/library_faults.h"
#include "host/failure/source.h"
#include "host/model/code.h"
#include "host/value/expression.h"
#include "host/value/internal.h"

enum { SHOWN_OPERAND_SIZE = 100, SHOWN_ARGUMENT_LIMIT = 8 };

// Variables

static struct value *evaluate(struct inquiry *inquiry, size_t frame, const char *expression)
{
    struct value_context *context = session_values(inquiry->session, frame, NULL);
    return context ? value_evaluate(context, expression, NULL) : NULL;
}

// NULL unless it is known.
static const char *format(const struct invocation *invocation, struct value *value)
{
    if (!value || !value_is_known(value))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!model_scope_is_library(invocation->model, invocation->scope) ||
        !library_append_number(value, text))
        value_format(value, &(struct value_style){.max_length = SHOWN_OPERAND_SIZE}, text);
    return text->str[0] == '<' ? NULL : arena_strdup(invocation->inquiry->arena, text->str);
}

static const struct variable *variables_of(const struct invocation *invocation, size_t *count_ret)
{
    return variable_table_in_scope(model_variables(invocation->model, NULL), invocation->scope,
                                   count_ret);
}

// The instructions at which the variable that starts the expression has a place of its own. What a
// caller passed may be gone, and is known at the function's start anyway.
static GArray *find_variable_sites(const struct invocation *invocation, const char *expression)
{
    const struct variable_table *table = model_variables(invocation->model, NULL);
    bool is_parameter = g_str_has_prefix(expression, PARAMETER_PREFIX);
    const char *start = expression + (is_parameter ? strlen(PARAMETER_PREFIX) : 0);
    g_autofree char *name = g_strndup(start, strcspn(start, "."));
    GArray *sites = ranges_create();
    size_t count;
    const struct variable *variables = variables_of(invocation, &count);
    for (size_t i = 0; i < count; i++) {
        if (!g_str_equal(variable_table_name(table, variables[i].name), name) ||
            (is_parameter && variables[i].kind != VARIABLE_PARAMETER))
            continue;
        FOR_EACH_ADDRESS(address, invocation->model, invocation->scope)
        {
            const struct location *location = variable_location_at(table, &variables[i], address);
            if (location && location->kind != LOCATION_NONE && !location_is_passed(location) &&
                scope_row(invocation->model, invocation->scope, address))
                ranges_add(sites, address);
        }
    }
    return sites;
}

struct value *operand_go_back(const struct invocation *invocation, struct detour *detour,
                              const char *expression)
{
    g_autoptr(GArray) sites = find_variable_sites(invocation, expression);
    size_t frame;
    return invocation_go_back(invocation, detour, sites, &frame)
               ? evaluate(invocation->inquiry, frame, expression)
               : NULL;
}

static const char *from_past_variable(const struct invocation *invocation, const char *expression)
{
    g_autoptr(detour) detour = detour_begin(invocation->inquiry->session);
    return format(invocation, operand_go_back(invocation, detour, expression));
}

// Comparisons

// Where the two sides of a comparison are, just before one of its instructions.
struct sides {
    uint8_t registers[2];
    bool are_wide;     // the registers point at 256-bit numbers
    bool lacks_a_type; // those may as well be ids
};

static bool is_wide_comparison(struct instruction instruction)
{
    return instruction.opcode == OP_WQCM && instruction.imm & WIDE_RIGHT_IS_INDIRECT;
}

// Whether the instruction compares integers, as part of an operator that starts at `comparison`.
static bool compares(const struct model *model, uint32_t comparison, uint32_t address,
                     struct sides *ret)
{
    const struct model_row *row = scope_row(model, comparison, address);
    struct instruction compare;
    if (!row || !model_instruction_at(model, address, &compare))
        return false;
    bool is_order = compare.opcode == OP_LT || compare.opcode == OP_GT;
    bool is_wide = is_wide_comparison(compare);
    if (!is_order && !is_wide && compare.opcode != OP_EQ)
        return false;
    for (uint32_t inner = row->scope; inner != scope_parent(model, comparison);
         inner = scope_parent(model, inner)) {
        // The innermost frame may have been lost, and `>=` then seems to compare by itself. But an
        // EQ there may be the `!` of `!=`.
        bool must_be_basic = inner == row->scope && compare.opcode == OP_EQ;
        if (!library_compares_integers(model, inner, must_be_basic))
            return false;
    }
    *ret = (struct sides){{compare.b, compare.c}, .are_wide = is_wide};
    return true;
}

// Other EQs tell nothing by themselves: one may be a `!`, or compare just a field.
static bool tests_for_zero(const struct invocation *invocation, const struct model_row *row,
                           uint32_t address, struct instruction test)
{
    const struct model *model = invocation->model;
    return test.opcode == OP_EQ && test.c == REG_ZERO && address > 0 &&
           model->bytecode[address - INSTRUCTION_SIZE] != OP_EQ &&
           g_str_has_suffix(source_quote(invocation->inquiry->arena, model, row->position),
                            " == 0");
}

// An operator may leave no frame.
static bool compares_with_no_frame(const struct invocation *invocation, uint32_t address,
                                   struct sides *ret)
{
    const struct model *model = invocation->model;
    const struct model_row *row = scope_row(model, invocation->scope, address);
    struct instruction compare;
    if (!row || row->scope != invocation->scope || !model_instruction_at(model, address, &compare))
        return false;
    bool is_wide = is_wide_comparison(compare);
    *ret = (struct sides){{compare.b, compare.c}, .are_wide = is_wide, .lacks_a_type = true};
    return is_wide || compare.opcode == OP_LT || compare.opcode == OP_GT ||
           tests_for_zero(invocation, row, address, compare);
}

// Whether the instruction is part of a comparison in the invocation's own source, or calls one.
static bool find_sides(const struct invocation *invocation, uint32_t address, struct sides *ret)
{
    const struct model *model = invocation->model;
    uint32_t comparison = scope_callee(model, invocation->scope, address);
    if (comparison == MODEL_NONE || !library_compares_integers(model, comparison, false))
        return compares_with_no_frame(invocation, address, ret);
    if (scope_parent(model, comparison) != MODEL_NONE)
        return compares(model, comparison, address, ret);
    FOR_EACH_ADDRESS(inner, model, comparison)
    {
        if (compares(model, comparison, inner, ret)) {
            ret->registers[0] = model->conventions->registers->first_argument;
            ret->registers[1] = ret->registers[0] - 1;
            return true;
        }
    }
    return false;
}

static struct model_position position_of(const struct invocation *invocation, uint32_t address)
{
    const struct model *model = invocation->model;
    return *model_position_in(model, scope_row(model, invocation->scope, address),
                              invocation->scope);
}

static const char *read_side(struct inquiry *inquiry, const struct sides *sides, unsigned side)
{
    uint64_t word = session_stop(inquiry->session)->registers[sides->registers[side]];
    if (!sides->are_wide)
        return arena_printf(inquiry->arena, "%" PRIu64, word);
    struct b256 id;
    static const uint8_t zeros[WIDE_SIZE / 2];
    if (sides->lacks_a_type && inquiry_read(inquiry, word, &id, sizeof id) &&
        memcmp(id.bytes, zeros, sizeof zeros) != 0)
        return inquiry_hex(inquiry, &id);
    return inquiry_wide_number(inquiry, word, WIDE_SIZE);
}

// Goes back to the last of those comparisons, and gives its address.
static bool go_to_comparison(const struct invocation *invocation, struct detour *detour,
                             const GArray *sites, uint32_t *address_ret, struct sides *sides_ret)
{
    size_t frame;
    if (!invocation_go_back(invocation, detour, sites, &frame))
        return false;
    *address_ret = session_stack(invocation->inquiry->session, NULL)->frames[frame].offset;
    return find_sides(invocation, *address_ret, sides_ret);
}

// 0 if the expression is the left side of the comparison at the address, 1 if the right, or -1.
static int side_of(const struct invocation *invocation, uint32_t address, const char *expression)
{
    if (g_str_equal(expression, OPERAND_MATCHED))
        return 0;
    static const char *const signs[] = {" < ", " <= ", " > ", " >= ", " == ", " != "};
    const char *text = source_quote(invocation->inquiry->arena, invocation->model,
                                    position_of(invocation, address));
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_auto(GStrv) sides = g_strsplit(text, signs[i], 0);
        for (int side = 0; g_strv_length(sides) == 2 && side < 2; side++) {
            if (g_str_equal(sides[side], expression))
                return side;
        }
    }
    return -1;
}

static const char *from_comparison(const struct invocation *invocation, const char *expression)
{
    g_autoptr(GArray) sites = ranges_create();
    struct sides sides;
    FOR_EACH_ADDRESS(address, invocation->model, invocation->scope)
    {
        if (find_sides(invocation, address, &sides) &&
            side_of(invocation, address, expression) >= 0)
            ranges_add(sites, address);
    }
    g_autoptr(detour) detour = detour_begin(invocation->inquiry->session);
    uint32_t address;
    if (!go_to_comparison(invocation, detour, sites, &address, &sides))
        return NULL;
    return read_side(invocation->inquiry, &sides, side_of(invocation, address, expression) == 1);
}

void explain_compared_values(struct inquiry *inquiry, const struct frame *frame)
{
    struct invocation caller;
    if (!invocation_of_frame(inquiry, frame, &caller))
        return;
    struct model_position condition = source_split_call(inquiry->arena, frame).first_argument;
    g_autoptr(GArray) sites = ranges_create();
    struct sides sides;
    // Only the first instruction is sure to have the sides in their order.
    for (uint32_t address = caller.model->scopes[caller.scope].low;
         address < caller.model->scopes[caller.scope].high && sites->len == 0;
         address += INSTRUCTION_SIZE) {
        if (scope_row(caller.model, caller.scope, address) &&
            position_of(&caller, address).start == condition.start &&
            source_is_at(position_of(&caller, address), condition) &&
            find_sides(&caller, address, &sides))
            ranges_add(sites, address);
    }
    g_autoptr(detour) detour = detour_begin(inquiry->session);
    uint32_t address;
    if (!go_to_comparison(&caller, detour, sites, &address, &sides))
        return;
    const char *left = read_side(inquiry, &sides, 0), *right = read_side(inquiry, &sides, 1);
    if (left && right)
        inquiry_add_detail(inquiry, "it compared %s with %s", left, right);
}

// All of them

static const char *from_source_names(const struct invocation *invocation, const char *expression)
{
    struct inquiry *inquiry = invocation->inquiry;
    const char *text = NULL;
    size_t frame = (size_t)(invocation->frame - inquiry->stack->frames);
    if (invocation->frame->scope == invocation->scope)
        text = format(invocation, evaluate(inquiry, frame, expression));
    if (!text)
        text = from_comparison(invocation, expression);
    return text ?: from_past_variable(invocation, expression);
}

const char *operand_find(const struct invocation *invocation, const char *expression)
{
    return from_source_names(invocation, expression)
               ?: operand_in_instructions(invocation, expression);
}

// By its bare name, a parameter would be taken for a local that shadows it.
static const char *from_parameter(const struct invocation *invocation,
                                  const struct variable *parameter)
{
    const struct variable_table *table = model_variables(invocation->model, NULL);
    const char *name = variable_table_name(table, parameter->name);
    size_t count;
    const struct variable *variables = variables_of(invocation, &count);
    for (size_t i = 0; i < count; i++) {
        if (&variables[i] != parameter &&
            g_str_equal(variable_table_name(table, variables[i].name), name))
            return from_source_names(
                invocation, arena_printf(invocation->inquiry->arena, PARAMETER_PREFIX "%s", name));
    }
    return from_source_names(invocation, name);
}

const char *operand_find_parameter(const struct invocation *invocation, size_t from_last)
{
    size_t count;
    const struct variable *variables = variables_of(invocation, &count);
    while (count-- > 0) {
        if (variables[count].kind == VARIABLE_PARAMETER && from_last-- == 0)
            return from_parameter(invocation, &variables[count]);
    }
    return NULL;
}

const char *operand_describe_call(const struct invocation *invocation)
{
    const struct variable_table *table = model_variables(invocation->model, NULL);
    const char *function = invocation_function(invocation)->name;
    g_autoptr(GString) arguments = g_string_new(NULL);
    size_t count, shown = 0;
    bool knows_any = false;
    const struct variable *variables = variables_of(invocation, &count);
    for (size_t i = 0; i < count; i++) {
        if (variables[i].kind != VARIABLE_PARAMETER)
            continue;
        const char *name = variable_table_name(table, variables[i].name);
        const char *value =
            shown < SHOWN_ARGUMENT_LIMIT ? from_parameter(invocation, &variables[i]) : NULL;
        g_string_append_printf(arguments, "%s%s=%s", shown++ ? ", " : "", name, value ?: "...");
        knows_any |= value != NULL;
    }
    return knows_any ? arena_printf(invocation->inquiry->arena, "%s(%s)", function, arguments->str)
                     : function;
}
