// Completes the names of commands, files, functions, variables and fields.
#include "common/literal.h"
#include "common/text.h"
#include "host/engine/commands/command.h"
#include "host/engine/scope.h"

static void offer(GPtrArray *words, const char *begun, const char *word, const char *after)
{
    g_autofree char *bare = strchr(begun, '#') ? literal_bare_names(begun) : NULL;
    if (g_str_has_prefix(word, bare ?: begun))
        g_ptr_array_add(words, g_strconcat(begun, word + strlen(bare ?: begun), after, NULL));
}

static void offer_commands(GPtrArray *words, const char *begun, const struct command *parent)
{
    g_autoptr(GPtrArray) all = command_list(parent);
    for (size_t i = 0; i < all->len; i++)
        offer(words, begun, ((const struct command *)all->pdata[i])->name, "");
}

static void offer_locations(GPtrArray *words, const char *begun, const struct model *model,
                            bool all)
{
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct model_file *file = &model->files[i];
        g_autofree char *name =
            strchr(begun, '/') ? g_strdup(file->short_path) : g_path_get_basename(file->path);
        if (all || file->origin == ORIGIN_USER)
            offer(words, begun, name, ":");
    }
    for (uint32_t i = 0; i < model->function_count; i++) {
        if (all || !model_file_is_library(model, model->functions[i].declaration.file))
            offer(words, begun, model->functions[i].name, "");
    }
}

// `*start` is the offset of the argument at first, and then of the word to replace.
static void offer_arguments(struct console *console, const struct command *command,
                            const char *line, size_t *start, GPtrArray *words)
{
    const char *begun = line + *start, *condition = strstr(begun, " if ");
    if (command->takes == TAKES_EXPRESSION || (command->takes == TAKES_LOCATION && condition)) {
        struct value_context *context = console_values(console, NULL);
        if (context)
            g_ptr_array_extend_and_steal(words, expression_complete(context, line, start));
    } else if (command->takes == TAKES_LOCATION) {
        size_t count;
        const struct model *const *models = session_models(console->session, &count);
        // The standard library's names are offered when none of the user's fits.
        for (int all = 0; all <= 1 && words->len == 0; all++) {
            for (size_t i = 0; i < count; i++)
                offer_locations(words, begun, models[i], all);
        }
    } else if (command->takes != TAKES_OTHER) {
        offer_commands(words, begun, command->subcommands ? command : NULL);
    }
}

char **console_complete(struct console *console, const char *line, size_t *start_ret)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    size_t start = strspn(line, " \t"), length = command_name_length(line + start);
    g_autofree char *name = g_strndup(line + start, length);
    const struct command *command = command_find(NULL, name, NULL);
    if (!line[start + length]) {
        offer_commands(words, name, NULL);
    } else if (command) {
        start += length + strspn(line + start + length, " \t");
        offer_arguments(console, command, line, &start, words);
    }
    sort_distinct(words);
    g_ptr_array_add(words, NULL);
    *start_ret = start;
    return (char **)g_ptr_array_free(words, false);
}
