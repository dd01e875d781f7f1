#include "host/engine/written.h"

#include "host/forc/files/sources.h"
#include "host/model/memo.h"

static const void *parse_function(const struct model *model, uint32_t function)
{
    struct model_position at = model->functions[function].declaration;
    struct model_file file = at.file == MODEL_NONE ? (struct model_file){0} : model->files[at.file];
    if (!file.text || at.start >= at.end || at.end > file.size)
        return NULL;
    file.size = at.end - at.start;
    file.text = arena_copy(model->arena, file.text + at.start, file.size);
    const struct source *source =
        sources_add(sources_create(model->arena, model->arena, NULL), file);
    struct written written = {model, at, source, source->outline.functions};
    return source->outline.function_count > 0 ? arena_copy(model->arena, &written, sizeof written)
                                              : NULL;
}

const struct written *written_function(const struct model *model, uint32_t scope)
{
    return scope == MODEL_NONE ? NULL
                               : model_memo(model, parse_function, model->scopes[scope].function);
}

// The line's offset in the function, which is below 0 for its first. False if there is no such
// line.
static bool find_line(const struct written *written, uint32_t line, int64_t *offset_ret)
{
    struct model_position declaration = written->declaration;
    size_t length;
    const char *text = model_line_text(written->model, declaration.file, line, &length);
    if (text)
        *offset_ret = text - written->model->files[declaration.file].text - declaration.start;
    return text;
}

const struct sway_statement *written_statement_at(const struct written *written,
                                                  struct model_position position)
{
    int64_t line;
    if (!written || position.file != written->declaration.file || position.column == 0 ||
        !find_line(written, position.line, &line) || line + position.column <= 0)
        return NULL;
    return sway_statement_at(written->function, (uint32_t)(line + position.column - 1));
}

uint32_t written_line(const struct written *written, uint32_t offset)
{
    return written->declaration.line + source_line(written->source, offset) - 1;
}

struct model_position written_stop_position(const struct model *model, const struct model_row *row,
                                            uint32_t scope)
{
    struct model_position position = *model_position_in(model, row, scope);
    const struct written *written = written_function(model, scope);
    const struct sway_statement *statement = written_statement_at(written, position);
    uint32_t line = statement ? written_line(written, statement->start) : position.line;
    int64_t line_start;
    if (line >= position.line || !find_line(written, line, &line_start))
        return position;
    uint32_t shift = written->declaration.start;
    return (struct model_position){position.file, line,
                                   (uint32_t)(statement->start - line_start + 1),
                                   shift + statement->start, shift + statement->end};
}

struct model_position written_line_position(const struct model *model, uint32_t file, uint32_t line)
{
    size_t length = 0;
    const char *text = model_line_text(model, file, line, &length);
    uint32_t indent = 0;
    while (indent < length && g_ascii_isspace(text[indent]))
        indent++;
    return (struct model_position){.file = file, .line = line, .column = indent + 1};
}
