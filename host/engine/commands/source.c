// Shows source text, from the object and so as it was compiled.
#include "common/text.h"
#include "host/engine/commands/command.h"
#include "host/engine/location.h"
#include "host/model/twins.h"
#include "host/run/text.h"

enum { LISTED_LINES = 10 };

bool print_source_line(const struct console *console, const struct model *model, uint32_t file,
                       uint32_t line)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool is_there = run_append_source_line(out, model, file, line, console->options.colour);
    console_write_lines(console, out);
    return is_there;
}

// A line need have no code to be listed.
static bool find_line(const struct model *const *models, size_t count,
                      const struct break_location *location, struct source_place *place,
                      GError **error)
{
    const struct model_file *file = location_find_file(models, count, location->name, error);
    for (size_t i = 0; file && i < count; i++) {
        if (file < models[i]->files || file >= models[i]->files + models[i]->file_count)
            continue;
        struct model_position position = {.file = (uint32_t)(file - models[i]->files),
                                          .line = location->line};
        *place = (struct source_place){models[i], position, MODEL_NONE};
        return true;
    }
    return false;
}

bool find_source(struct console *console, char *text, struct source_place *place_ret,
                 GError **error)
{
    *place_ret = (struct source_place){.scope = MODEL_NONE};
    if (!text[0])
        return find_default_file(console, &place_ret->model, &place_ret->position, error);
    size_t count;
    const struct model *const *models = session_models(console->session, &count);
    struct break_location location = {.kind = BREAK_AT_LINE, .name = text, .line = 1};
    if (!g_str_has_suffix(text, ".sw") && !parse_location(console, text, &location, error))
        return false;
    if (location.kind == BREAK_AT_LINE)
        return find_line(models, count, &location, place_ret, error);
    struct resolution resolution;
    if (!location_resolve(models, count, &location, &resolution, error))
        return false;
    g_autoptr(GArray) sites = resolution.sites;
    const struct site *site = (const struct site *)sites->data;
    const struct model_row *row =
        site->model ? model_row_in(site->model, site->scope, site->offset) : NULL;
    if (!row)
        return error_fail(error, "that code has no source");
    *place_ret = (struct source_place){
        site->model, *model_position_in(site->model, row, site->scope), site->scope};
    return place_ret->position.file != MODEL_NONE || error_fail(error, "that code has no source");
}

static bool list_lines(struct console *console, struct listed_lines wanted, GError **error)
{
    const struct model_file *file = &wanted.model->files[wanted.file];
    uint32_t count = model_line_count(wanted.model, wanted.file);
    if (count == 0)
        return error_fail(error, "the object does not hold the text of %s", file->short_path);
    if (wanted.first > count)
        return error_fail(error, "%s has only %u lines", file->short_path, count);
    wanted.last = MIN(wanted.last, count);
    for (uint32_t line = wanted.first; line <= wanted.last; line++)
        print_source_line(console, wanted.model, wanted.file, line);
    console->listing = wanted;
    return true;
}

static uint32_t lines_before(uint32_t line, uint32_t count)
{
    return line > count ? line - count : 1;
}

static COMMAND(run_list)
{
    struct listed_lines last = console->listing;
    bool goes_back = strcmp(argument, "-") == 0;
    if (last.model && goes_back && last.first == 1)
        return error_fail(error, "that was the start of the file");
    if (last.model && goes_back)
        return list_lines(console,
                          (struct listed_lines){last.model, last.file,
                                                lines_before(last.first, LISTED_LINES),
                                                last.first - 1},
                          error);
    if (last.model && !argument[0])
        return list_lines(
            console,
            (struct listed_lines){last.model, last.file, last.last + 1, last.last + LISTED_LINES},
            error);

    uint64_t end = 0;
    char *comma = strrchr(argument, ',');
    bool is_range = comma && !strchr(comma, '>');
    if (is_range) {
        *comma = '\0';
        if (!parse_number(g_strchug(comma + 1), "a line number", &end, error))
            return false;
    }
    struct source_place place;
    if (!find_source(console, argument + goes_back, &place, error))
        return false;
    uint32_t first = lines_before(place.position.line, is_range ? 0 : LISTED_LINES / 2);
    return list_lines(
        console,
        (struct listed_lines){place.model, place.position.file, first,
                              (uint32_t)MIN(end ?: (uint64_t)first + LISTED_LINES - 1, UINT32_MAX)},
        error);
}

const struct command source_commands[] = {
    {"list", "l", "[LOCATION[,LAST] | -]",
     "Show the source around here or around a location\nAgain, it shows the lines after, and with "
     "- those before.",
     .run = run_list, .takes = TAKES_LOCATION, .repeats = true},
    {0},
};
