#include "host/traffic/rust_test.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>

#include "common/file.h"

enum { THREAD_NAME_LENGTH = 15, LEGACY_HASH_LENGTH = 17 };

struct rust_tests {
    GMutex lock;
    GHashTable *known; // a name or NULL, by the program and the places in it
};

struct rust_tests *rust_tests_create(void)
{
    struct rust_tests *tests = g_new0(struct rust_tests, 1);
    g_mutex_init(&tests->lock);
    tests->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return tests;
}

void rust_tests_destroy(struct rust_tests *tests)
{
    if (!tests)
        return;
    g_hash_table_unref(tests->known);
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

// Sets the symbol of each of the thread's frames that has one.
static void find_symbols(Elf *elf, const struct note_thread *thread, const char **symbols)
{
    GElf_Ehdr file;
    uint64_t base = gelf_getehdr(elf, &file) && file.e_type == ET_DYN ? thread->base : 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(table, index, &symbol); index++) {
            for (size_t i = 0; GELF_ST_TYPE(symbol.st_info) == STT_FUNC && i < NOTE_OUTER_FRAMES;
                 i++) {
                if (thread->frames[i] - 1 - base - symbol.st_value < symbol.st_size)
                    symbols[i] = elf_strptr(elf, header.sh_link, symbol.st_name);
            }
        }
    }
}

// The test is the first function that the harness calls, unless that was inlined.
static char *choose_name(const char *const *symbols, const char *thread)
{
    bool is_in_harness = false;
    for (size_t i = 0; i < NOTE_OUTER_FRAMES; i++) {
        g_autofree char *path = symbols[i] ? rust_function_path(symbols[i]) : NULL;
        if (!path)
            continue;
        const char *name = strstr(path, "::") + 2;
        if (is_in_harness && strncmp(name, thread, THREAD_NAME_LENGTH) == 0)
            return g_strdup(name);
        is_in_harness |= g_str_has_prefix(path, "test::");
        if (!g_regex_match_simple("^(std|core|alloc|test)::", path, G_REGEX_RAW, 0))
            break;
    }
    return NULL;
}

static char *find_name(const char *program, const struct note_thread *thread)
{
    AUTO_CLOSE int file = open(program, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = file >= 0 ? elf_begin(file, ELF_C_READ_MMAP, NULL) : NULL;
    if (!elf)
        return NULL;
    const char *symbols[NOTE_OUTER_FRAMES] = {0};
    find_symbols(elf, thread, symbols);
    char *name = choose_name(symbols, thread->name);
    elf_end(elf);
    return name;
}

static const char *name_of(struct rust_tests *tests, const char *program,
                           const struct note_thread *thread)
{
    g_autoptr(GString) key = g_string_new(program);
    g_string_append_printf(key, " %s", thread->name);
    for (size_t i = 0; i < NOTE_OUTER_FRAMES; i++)
        g_string_append_printf(key, " %" PRIx64, thread->frames[i] - thread->base);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tests->lock);
    void *name;
    if (!g_hash_table_lookup_extended(tests->known, key->str, NULL, &name))
        g_hash_table_insert(tests->known, g_strdup(key->str), name = find_name(program, thread));
    return name;
}

// In a test with many threads the workers send, on connections that the test's thread has made.
const char *rust_tests_name(struct rust_tests *tests, const struct note_caller *caller)
{
    if (!caller->program[0])
        return NULL;
    return name_of(tests, caller->program, &caller->sender)
               ?: name_of(tests, caller->program, &caller->connector);
}
