#include "host/forc/listing/listing.h"

#include <string.h>

#include "common/text.h"

struct splitter {
    struct arena *arena;
    GArray *packages, *programs;
    struct listing_program program;
    struct listing_section *open; // the section of `program` that lines are being added to
};

bool listing_take_line(struct listing_section *section, struct listing_section *line_ret)
{
    if (section->size == 0)
        return false;
    const char *newline = memchr(section->text, '\n', section->size);
    size_t length = newline ? (size_t)(newline - section->text) : section->size;
    size_t taken = length + (newline != NULL);
    while (length > 0 && g_ascii_isspace(section->text[length - 1]))
        length--;
    *line_ret = (struct listing_section){section->text, length, section->first_line++};
    section->text += taken;
    section->size -= taken;
    return true;
}

static char *without_colour(const struct listing_section *line)
{
    GString *plain = g_string_sized_new(line->size);
    bool in_escape = false;
    for (size_t i = 0; i < line->size; i++) {
        char byte = line->text[i];
        if (byte == '\033')
            in_escape = true;
        else if (in_escape)
            in_escape = byte != 'm';
        else
            g_string_append_c(plain, byte);
    }
    return g_strstrip(g_string_free(plain, false));
}

static void close_section(struct splitter *splitter, const char *end)
{
    struct listing_section *open = g_steal_pointer(&splitter->open);
    if (open)
        open->size = (size_t)(end - open->text);
    if (open == &splitter->program.assembly && splitter->program.ir.text) {
        g_array_append_val(splitter->programs, splitter->program);
        splitter->program.ir.text = NULL;
    }
}

// Reads `Compiling script orders (/home/dev/orders)`.
static void read_status(struct splitter *splitter, const struct listing_section *line)
{
    g_autofree char *plain = without_colour(line);
    g_auto(GStrv) words = g_strsplit(plain, " ", 4);
    if (g_strv_length(words) < 3 || strcmp(words[0], "Compiling") != 0)
        return;
    close_section(splitter, line->text);
    struct listing_package package = {.name = arena_strdup(splitter->arena, words[2])};
    const char *place = words[3];
    if (place && g_str_has_prefix(place, "(/") && g_str_has_suffix(place, ")"))
        package.directory = arena_copy(splitter->arena, place + 1, strlen(place) - 2);
    g_array_append_val(splitter->packages, package);
    splitter->program = (struct listing_program){.package = package};
}

// Such a line is indented by three, and no line of a program is.
static bool may_be_status(const struct listing_section *line)
{
    return line->size > 3 && listing_line_starts(line, "   ") && line->text[3] != ' ';
}

struct listing listing_split(struct arena *arena, const char *text, size_t size)
{
    struct splitter splitter = {
        .arena = arena,
        .packages = g_array_new(false, false, sizeof(struct listing_package)),
        .programs = g_array_new(false, false, sizeof(struct listing_program)),
    };
    size_t mark = text_byte_order_mark(text, size);
    struct listing_section rest = {text + mark, size - mark, 1}, line;
    while (listing_take_line(&rest, &line)) {
        bool opens_ir = listing_line_starts(&line, "// IR: ");
        if (opens_ir || listing_line_starts(&line, ";; ASM: "))
            close_section(&splitter, line.text);
        if (opens_ir && listing_line_starts(&line, "// IR: Final")) {
            splitter.program.ir = rest;
            splitter.open = &splitter.program.ir;
        } else if (listing_line_starts(&line, ";; ASM: Final program")) {
            splitter.program.assembly = rest;
            splitter.open = &splitter.program.assembly;
        } else if (may_be_status(&line)) {
            read_status(&splitter, &line);
        }
    }
    close_section(&splitter, text + size);

    struct listing listing = {.package_count = splitter.packages->len,
                              .program_count = splitter.programs->len};
    listing.packages = arena_adopt_array(arena, splitter.packages);
    listing.programs = arena_adopt_array(arena, splitter.programs);
    return listing;
}

static bool holds(const struct listing_section *section, const char *text)
{
    return memmem(section->text, section->size, text, strlen(text));
}

// Every function sets its register for locals, and each style has its own words for that.
static enum comment_style comment_style_of(const struct listing_section *assembly)
{
    static const struct {
        const char *text;
        enum comment_style style;
    } marks[] = {
        {"; [entry init: ", COMMENTS_NAMED},
        {"; save locals base register for function ", COMMENTS_TAGGED},
        {"; save locals base register for ", COMMENTS_TERSE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (holds(assembly, marks[i].text))
            return marks[i].style;
    return 0;
}

// The release that took the byte from `()` also went from values named `v7` to `v7v1`.
static enum type_style type_style_of(struct listing_section ir)
{
    static const char value[] = "        v";
    struct listing_section rest = ir, line;
    while (listing_take_line(&rest, &line)) {
        size_t end = strlen(value);
        if (!listing_line_starts(&line, value))
            continue;
        while (end < line.size && g_ascii_isdigit(line.text[end]))
            end++;
        if (end == strlen(value) || end == line.size)
            continue;
        if (line.text[end] == 'v')
            return TYPES_EMPTY_UNITS;
        if (holds(&ir, " __ptr "))
            return TYPES_RAW_POINTERS;
        return holds(&ir, "get_local ptr ") ? TYPES_FIRST : 0;
    }
    return 0;
}

void listing_add_signs(const struct listing *listing, struct forc_signs *signs)
{
    for (uint32_t i = 0; i < listing->program_count; i++) {
        const struct listing_program *program = &listing->programs[i];
        signs->comments = signs->comments ? signs->comments : comment_style_of(&program->assembly);
        signs->types = signs->types ? signs->types : type_style_of(program->ir);
        if (signs->types == TYPES_FIRST && (holds(&program->assembly, "\njnzf $zero ") ||
                                            holds(&program->assembly, "\njnzf $one ")))
            signs->back_end = BACK_END_PLAIN;
    }
    for (uint32_t i = 0; i < listing->package_count; i++) {
        if (g_str_equal(listing->packages[i].name, "core"))
            signs->operators = OPERATORS_IN_CORE;
        else if (g_str_equal(listing->packages[i].name, "std") && !signs->operators)
            signs->operators = OPERATORS_IN_STD;
    }
}
