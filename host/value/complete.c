// Completion of the name at the end of an unfinished expression.
#include <string.h>

#include "common/literal.h"
#include "common/opcode.h"
#include "common/text.h"
#include "host/value/evaluator.h"

// Where the chain of names, fields and indexes that ends at `end` begins.
static size_t receiver_start(const char *text, size_t end)
{
    unsigned depth = 0;
    for (; end > 0; end--) {
        char byte = text[end - 1];
        if (byte == ')' || byte == ']')
            depth++;
        else if (depth > 0)
            depth -= byte == '(' || byte == '[';
        else if (!literal_is_word_byte(byte) && !strchr(".:#", byte))
            break;
    }
    return end;
}

static void collect_members(struct value_context *context, const char *receiver, GPtrArray *names)
{
    g_autoptr(expression) expression = expression_parse_query(receiver, NULL);
    if (!expression)
        return;
    struct evaluator evaluator = {expression, .context = context};
    if (names_storage(&evaluator, expression->root)) {
        collect_storage_fields(&evaluator, expression->root, names);
        return;
    }
    struct value *value = evaluate_receiver(&evaluator, expression->root);
    if (!value)
        return;
    for (uint32_t i = 0; i < value->shape->member_count; i++)
        g_ptr_array_add(names, (void *)value->shape->members[i].name);
    collect_method_names(value->shape, names);
}

GPtrArray *expression_complete(struct value_context *context, const char *text, size_t *start)
{
    size_t word = strlen(text);
    while (word > 0 && literal_is_word_byte(text[word - 1]))
        word--;
    *start = word;
    const char *begun = text + word;
    if (word >= 2 && g_str_has_prefix(begun - 2, "r#"))
        word -= 2;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (word > 0 && text[word - 1] == '.') {
        size_t first = receiver_start(text, word - 1);
        g_autofree char *receiver = g_strndup(text + first, word - 1 - first);
        collect_members(context, receiver, names);
    } else if (word > 0 && text[word - 1] == '$') {
        for (unsigned i = 0; i < REG_COUNT; i++)
            g_ptr_array_add(names, (void *)register_name(i));
    } else {
        context_collect_names(context, names);
    }

    GPtrArray *matches = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        if (g_str_has_prefix(names->pdata[i], begun))
            g_ptr_array_add(matches, g_strdup(names->pdata[i]));
    }
    sort_distinct(matches);
    return matches;
}

void sort_distinct(GPtrArray *texts)
{
    g_ptr_array_sort(texts, text_compare_elements);
    size_t kept = 0;
    for (size_t i = 0; i < texts->len; i++) {
        void *text = texts->pdata[i];
        if (kept > 0 && strcmp(text, texts->pdata[kept - 1]) == 0)
            continue;
        texts->pdata[i] = texts->pdata[kept];
        texts->pdata[kept++] = text;
    }
    g_ptr_array_set_size(texts, (gint)kept);
}
