// Locations as users write them.
#include <stdlib.h>

#include "common/file_guard.h"
#include "common/text.h"
#include "host/engine/commands/command.h"
#include "host/engine/location.h"
#include "host/engine/scope.h"
#include "host/model/call_site.h"

// Cuts a final separator and number off the text.
static bool take_number(char *text, char separator, uint32_t *number_ret)
{
    char *end = strrchr(text, separator);
    guint64 number;
    if (!end || !g_ascii_string_to_unsigned(end + 1, 10, 0, UINT32_MAX, &number, NULL))
        return false;
    *end = '\0';
    *number_ret = (uint32_t)number;
    return true;
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

// A name that is not the end of a source's path may still lead to it, through `..` or a link.
static const char *follow_path(struct console *console, const char *name)
{
    size_t count;
    const struct model *const *models = session_models(console->session, &count);
    if (location_find_file(models, count, name, NULL))
        return name;
    const char *directory = console->options.directory;
    g_autofree char *path = directory && !g_path_is_absolute(name)
                                ? g_build_filename(directory, name, NULL)
                                : g_strdup(name);
    for (size_t m = 0; m < count; m++) {
        for (uint32_t i = 0; i < models[m]->file_count; i++) {
            if (file_is_same(path, models[m]->files[i].path))
                return models[m]->files[i].path;
        }
    }
    // It may belong to code that has not run yet, wherever that was built.
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *tail = g_canonicalize_filename(name, "/");
    if (!real || (g_str_has_suffix(real, tail) && !strstr(name, "../")))
        return name;
    g_free(console->linked_path);
    return console->linked_path = g_steal_pointer(&real);
}

// The first test, `main`, a function of src/main.sw, or any of the user's, in that order.
static const struct model_position *find_start(const struct model *model)
{
    if (model->test_count > 0 && !model_scope_is_library(model, model->tests[0].scope))
        return &model_function_of(model, model->tests[0].scope)->declaration;
    const struct model_position *first = NULL, *in_main_file = NULL;
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_position *at = &model->functions[i].declaration;
        if (model_file_is_library(model, at->file))
            continue;
        if (g_str_equal(model->functions[i].name, "main"))
            return at;
        first = first ?: at;
        if (!in_main_file && g_str_equal(model->files[at->file].short_path, "src/main.sw"))
            in_main_file = at;
    }
    return in_main_file ?: first;
}

bool find_default_file(struct console *console, const struct model **model_ret,
                       struct model_position *position_ret, GError **error)
{
    const struct frame *frame = console_frame(console, NULL, NULL);
    bool is_written = frame && frame->file &&
                      (frame->file->origin != ORIGIN_GENERATED ||
                       session_settings(console->session)->library_depth);
    if (is_written) {
        *model_ret = frame->code->model;
        *position_ret = frame->position;
        return true;
    }
    // Before the first statement and after the last, it is the main file of the code that runs. If
    // that has no source, as the script of a call, the first object that has one stands in.
    size_t count;
    const struct model *const *models = session_models(console->session, &count);
    const struct model *model = frame && frame->code ? frame->code->model : NULL;
    const struct model_position *found = model ? find_start(model) : NULL;
    for (size_t i = 0; !found && i < count; i++) {
        model = models[i];
        found = find_start(model);
    }
    if (!found)
        return error_fail(error, "there is no current source file; name one, as in main.sw:12");
    *model_ret = model;
    *position_ret = *found;
    return true;
}

// LINE, +N or -N.
static bool parse_line(struct console *console, const char *text, struct break_location *location,
                       GError **error)
{
    const struct model *model;
    struct model_position here;
    gint64 line;
    if (!g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, &line, NULL))
        return error_fail(error, "`%s` is not a line number", text);
    if (!find_default_file(console, &model, &here, error))
        return false;
    if (!g_ascii_isdigit(text[0]))
        line += here.line;
    *location = (struct break_location){.kind = BREAK_AT_LINE,
                                        .name = model->files[here.file].path,
                                        .line = (uint32_t)MAX(line, 1)};
    return true;
}

// `*$pc + 8` is an address in the VM's memory. A bare number is an offset in the frame's code, as
// objects and listings give it.
static bool parse_address(struct console *console, const char *text,
                          struct break_location *location, GError **error)
{
    const struct frame *frame = console_frame(console, NULL, error);
    if (!frame)
        return false;
    uint64_t address = frame->offset, base = 0;
    const struct code *code = frame->code;
    if (text[0] && !text_parse_u64(text, &address)) {
        if (!evaluate_word(console, text, &address, error))
            return false;
        code = session_code_at(console->session, address, &base);
    }
    if (!code || address - base > UINT32_MAX)
        return error_fail(error, "there is no code at 0x%" PRIx64, address);
    *location = (struct break_location){
        .kind = BREAK_AT_INSTRUCTION, .code = code, .offset = (uint32_t)(address - base)};
    return true;
}

bool parse_location(struct console *console, char *text, struct break_location *location_ret,
                    GError **error)
{
    text = unquote(g_strstrip(text));
    if (!text[0] || text[0] == '*')
        return parse_address(console, g_strchug(text + (text[0] == '*')), location_ret, error);
    if (call_site_is_one(text)) {
        *location_ret = (struct break_location){.kind = BREAK_AT_CALL_SITE, .name = text};
        return true;
    }
    uint32_t line, column = 0;
    if (take_number(text, ':', &line)) {
        uint32_t last = line;
        if (take_number(text, ':', &line))
            column = last;
        *location_ret = (struct break_location){.kind = BREAK_AT_LINE,
                                                .name = follow_path(console, unquote(text)),
                                                .line = line,
                                                .column = column};
        return line > 0 || error_fail(error, "lines count from 1");
    }
    // FILE:FUNCTION
    const char *file = NULL;
    char *suffix = strstr(text, ".sw:");
    if (suffix && (g_ascii_isalpha(suffix[4]) || suffix[4] == '_')) {
        suffix[3] = '\0';
        file = follow_path(console, text);
        text = suffix + 4;
    } else if (suffix || g_str_has_suffix(text, ".sw")) {
        return error_fail(error, "`%s` has no line number; write FILE:LINE, as in main.sw:12",
                          text);
    } else if (g_ascii_isdigit(text[0]) || strchr("+-", text[0])) {
        return parse_line(console, text, location_ret, error);
    }
    line = 0;
    take_number(text, '+', &line);
    *location_ret = (struct break_location){
        .kind = BREAK_AT_FUNCTION, .name = text, .line = line, .file = file};
    return true;
}
