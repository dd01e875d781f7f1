#include "host/traffic/rust_test.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/file_place.h"
#include "common/lock.h"

enum { THREAD_NAME_LENGTH = 15, LEGACY_HASH_LENGTH = 17 };

struct symbol_range {
    uint64_t start, size;
    uint32_t name;
};

struct program {
    struct stat status; // a new build is a new file
    Elf *elf;
    size_t names;      // the section that has them
    GArray *functions; // by address
    bool is_movable;
};

struct rust_tests {
    GMutex lock;
    GHashTable *programs; // by path
    GStringChunk *names;
};

static void program_destroy(void *user)
{
    struct program *program = user;
    g_array_unref(program->functions);
    elf_end(program->elf);
    g_free(program);
}

struct rust_tests *rust_tests_create(void)
{
    struct rust_tests *tests = g_new0(struct rust_tests, 1);
    g_mutex_init(&tests->lock);
    tests->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, program_destroy);
    tests->names = g_string_chunk_new(PATH_MAX);
    return tests;
}

void rust_tests_destroy(struct rust_tests *tests)
{
    if (!tests)
        return;
    g_hash_table_unref(tests->programs);
    g_string_chunk_free(tests->names);
    g_mutex_clear(&tests->lock);
    g_free(tests);
}

// Both manglings put its length before each name. In v0 a number such as `s1a_` may come first.
static bool take_name(const char **text, bool is_v0, GString *path)
{
    const char *at = *text;
    if (is_v0 && *at == 's' && strchr(at, '_'))
        at = strchr(at, '_') + 1;
    if (*at < '1' || *at > '9')
        return false;
    char *name;
    guint64 length = g_ascii_strtoull(at, &name, 10);
    name += is_v0 && *name == '_';
    if (strnlen(name, length) < length || memchr(name, '$', length) ||
        (!is_v0 && length == LEGACY_HASH_LENGTH && name[0] == 'h' && name[length] == 'E'))
        return false;
    g_string_append_len(g_string_append(path, path->len ? "::" : ""), name, (gssize)length);
    *text = name + length;
    return true;
}

char *rust_function_path(const char *symbol)
{
    bool is_v0 = g_str_has_prefix(symbol, "_R");
    if (!is_v0 && !g_str_has_prefix(symbol, "_ZN"))
        return NULL;
    size_t names = SIZE_MAX;
    const char *at = symbol + strlen(is_v0 ? "_R" : "_ZN");
    if (is_v0) {
        at += *at == 'I'; // generic arguments follow the path
        for (names = 1; at[0] == 'N' && at[1]; at += 2)
            names++;
        if (*at++ != 'C')
            return NULL;
    }
    GString *path = g_string_new(NULL);
    while (names-- > 0 && take_name(&at, is_v0, path))
        continue;
    return g_string_free(path, !strstr(path->str, "::"));
}

static int by_address(const void *left, const void *right)
{
    const struct symbol_range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int find_address(const void *address, const void *candidate)
{
    const struct symbol_range *function = candidate;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < function->start ? -1 : wanted - function->start >= function->size;
}

static void read_functions(struct program *program)
{
    Elf *elf = program->elf;
    GElf_Ehdr file;
    program->is_movable = gelf_getehdr(elf, &file) && file.e_type == ET_DYN;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        program->names = header.sh_link;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(table, index, &symbol); index++) {
            struct symbol_range function = {symbol.st_value, symbol.st_size, symbol.st_name};
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && function.size > 0)
                g_array_append_val(program->functions, function);
        }
    }
    g_array_sort(program->functions, by_address);
}

static const struct program *find_program(struct rust_tests *tests, const char *path)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return NULL;
    struct program *program = g_hash_table_lookup(tests->programs, path);
    if (program && file_status_is_same(&program->status, &status))
        return program;
    elf_version(EV_CURRENT);
    program = g_new(struct program, 1);
    *program = (struct program){
        status, elf_begin(file, ELF_C_READ_MMAP, NULL),
        .functions = g_array_sized_new(false, false, sizeof(struct symbol_range), 1)};
    read_functions(program);
    elf_cntl(program->elf, ELF_C_FDDONE);
    g_hash_table_insert(tests->programs, g_strdup(path), program);
    return program;
}

static char *function_at(const struct program *program, uint64_t address)
{
    const struct symbol_range *function =
        bsearch(&address, program->functions->data, program->functions->len, sizeof *function,
                find_address);
    const char *symbol = function ? elf_strptr(program->elf, program->names, function->name) : NULL;
    return symbol ? rust_function_path(symbol) : NULL;
}

// The test is the first function that the harness calls, unless that was inlined.
static char *test_on(const struct program *program, const struct note_thread *thread)
{
    static const char *const harness_crates[] = {"std", "core", "alloc", "test", NULL};
    bool is_in_harness = false;
    for (size_t i = 0; i < NOTE_OUTER_FRAMES; i++) {
        uint64_t call = thread->frames[i] - 1 - (program->is_movable ? thread->base : 0);
        g_autofree char *crate = function_at(program, call);
        if (!crate)
            continue;
        char *separator = strstr(crate, "::");
        const char *name = separator + 2;
        *separator = '\0';
        if (is_in_harness && strncmp(name, thread->name, THREAD_NAME_LENGTH) == 0)
            return g_strdup(name);
        is_in_harness |= g_str_equal(crate, "test");
        if (!g_strv_contains(harness_crates, crate))
            break;
    }
    return NULL;
}

// In a test with many threads the workers send, on connections that the test's thread has made.
const char *rust_tests_name(struct rust_tests *tests, const struct note_caller *caller)
{
    LOCK(&tests->lock);
    const struct program *program =
        caller->program[0] ? find_program(tests, caller->program) : NULL;
    g_autofree char *name =
        program ? test_on(program, &caller->sender) ?: test_on(program, &caller->connector) : NULL;
    return name ? g_string_chunk_insert_const(tests->names, name) : NULL;
}
