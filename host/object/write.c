// The ELF file around the bytecode, the DWARF and the index.
#include <errno.h>
#include <libelf.h>
#include <string.h>

#include "common/file.h"
#include "host/model/tree.h"
#include "host/object/bytecode.h"
#include "host/object/conventions_section.h"
#include "host/object/dwarf_writer.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/variables_section.h"

enum { TEXT_SECTION = 1, INDEX_SECTION_ALIGNMENT = 64 };

static const char *const debug_section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = ".debug_info",         [DEBUG_ABBREV] = ".debug_abbrev",
    [DEBUG_STR] = ".debug_str",           [DEBUG_LINE] = ".debug_line",
    [DEBUG_RNGLISTS] = ".debug_rnglists", [DEBUG_LOCLISTS] = ".debug_loclists",
    [DEBUG_ARANGES] = ".debug_aranges",   [DEBUG_FRAME] = ".debug_frame",
};

struct elf_section {
    const char *name;
    const void *data;
    size_t size;
    Elf64_Shdr header; // with no name, offset or size
};

static void add_section(GArray *sections, const char *name, const void *data, size_t size,
                        Elf64_Shdr header)
{
    struct elf_section section = {name, data, size, header};
    g_array_append_val(sections, section);
}

// The data section is apart from the instructions, or GNU addr2line would give it to the last
// function. The two are adjacent, so the file holds the bytecode in one piece.
static void add_bytecode(GArray *sections, const struct model *model)
{
    size_t code_size = (size_t)model->row_count * MODEL_INSTRUCTION_SIZE;
    Elf64_Shdr text = {.sh_type = SHT_PROGBITS,
                       .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                       .sh_addralign = MODEL_INSTRUCTION_SIZE};
    Elf64_Shdr data = {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_addr = code_size};
    add_section(sections, BYTECODE_CODE_SECTION, model->bytecode, code_size, text);
    add_section(sections, BYTECODE_DATA_SECTION, model->bytecode + code_size,
                model->bytecode_size - code_size, data);
}

static void add_symbols(GArray *sections, const struct model *model, GArray *symbols,
                        GString *names)
{
    const struct model_tree *tree = model_tree(model);
    g_array_set_size(symbols, 1);
    put_string(names, "");
    for (uint32_t it = tree->first_root; it != MODEL_NONE; it = tree->nodes[it].next_sibling) {
        const struct model_scope *scope = &model->scopes[it];
        Elf64_Sym symbol = {.st_name = (Elf64_Word)names->len,
                            .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                            .st_shndx = TEXT_SECTION,
                            .st_value = scope->low,
                            .st_size = scope->high - scope->low};
        g_array_append_val(symbols, symbol);
        put_string(names, model_function_of(model, it)->name);
    }
    add_section(sections, ".strtab", names->str, names->len, (Elf64_Shdr){.sh_type = SHT_STRTAB});
    Elf64_Shdr table = {.sh_type = SHT_SYMTAB,
                        .sh_link = sections->len,
                        .sh_info = 1, // the first that is not local
                        .sh_addralign = _Alignof(Elf64_Sym),
                        .sh_entsize = sizeof(Elf64_Sym)};
    add_section(sections, ".symtab", symbols->data, symbols->len * sizeof(Elf64_Sym), table);
}

static bool give_section(Elf *elf, const struct elf_section *section, size_t name)
{
    Elf_Scn *added = elf_newscn(elf);
    Elf64_Shdr *header = elf64_getshdr(added);
    Elf_Data *data = elf_newdata(added);
    if (!header || !data)
        return false;
    *header = section->header;
    header->sh_name = (Elf64_Word)name;
    data->d_buf = (void *)section->data;
    data->d_size = section->size;
    data->d_align = MAX(header->sh_addralign, 1);
    return true;
}

static bool give_sections(Elf *elf, const GArray *sections, GString *names)
{
    put_string(names, "");
    for (guint i = 0; i < sections->len; i++) {
        const struct elf_section *section = &g_array_index(sections, struct elf_section, i);
        if (!give_section(elf, section, names->len))
            return false;
        put_string(names, section->name);
    }
    size_t own_name = names->len;
    put_string(names, ".shstrtab");
    struct elf_section table = {
        .data = names->str, .size = names->len, .header.sh_type = SHT_STRTAB};
    return give_section(elf, &table, own_name);
}

static bool write_elf(Elf *elf, const GArray *sections, size_t bytecode_size)
{
    g_autoptr(GString) names = g_string_new(NULL);
    Elf64_Ehdr *header = elf64_newehdr(elf);
    Elf64_Phdr *segment = elf64_newphdr(elf, 1);
    if (!header || !segment || !give_sections(elf, sections, names))
        return false;
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    header->e_type = ET_EXEC;
    header->e_machine = EM_NONE;
    header->e_version = EV_CURRENT;
    header->e_shstrndx = (Elf64_Half)(sections->len + 1);
    if (elf_update(elf, ELF_C_NULL) < 0)
        return false;
    *segment = (Elf64_Phdr){.p_type = PT_LOAD,
                            .p_flags = PF_R | PF_X,
                            .p_offset = elf64_getshdr(elf_getscn(elf, TEXT_SECTION))->sh_offset,
                            .p_filesz = bytecode_size,
                            .p_memsz = bytecode_size,
                            .p_align = MODEL_INSTRUCTION_SIZE};
    return elf_update(elf, ELF_C_WRITE) >= 0;
}

// libelf writes only to a descriptor. The result is a private mapping, and may be changed.
static GMappedFile *lay_out(const GArray *sections, size_t bytecode_size, GError **error)
{
    AUTO_CLOSE int fd = file_in_memory(NULL, 0);
    if (fd < 0)
        return error_null(error, "cannot make the object: %s", g_strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    GMappedFile *file = write_elf(elf, sections, bytecode_size)
                            ? g_mapped_file_new_from_fd(fd, true, error)
                            : error_null(error, "cannot make the object: %s", elf_errmsg(-1));
    elf_end(elf);
    return file;
}

static GBytes *seal(GMappedFile *file, GError **error)
{
    g_autoptr(GBytes) object = g_mapped_file_get_bytes(file);
    struct index_view index;
    if (g_bytes_get_size(object) > OBJECT_SIZE_LIMIT ||
        fueldbg_index_find(index_bytes_of(object), &index) != FUELDBG_LOOKUP_OK)
        return error_null(error, "the object would be larger than the limit of %d MiB",
                          OBJECT_SIZE_LIMIT >> 20);
    index_digest(index_bytes_of(object), &index, (uint8_t *)index.header->digest);
    return g_steal_pointer(&object);
}

// NULL if there is no variable, as the DWARF then has no types either.
static GBytes *encode_variables(const struct model *model)
{
    const struct variable_table *table = model_variables(model, NULL);
    return table && table->variables->len ? variables_section_encode(table) : NULL;
}

GBytes *object_encode(const struct model *model, GError **error)
{
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(struct elf_section));
    if (model->bytecode)
        add_bytecode(sections, model);

    g_autoptr(GBytes) index = index_encode(model);
    add_section(sections, INDEX_SECTION, g_bytes_get_data(index, NULL), g_bytes_get_size(index),
                (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = INDEX_SECTION_ALIGNMENT});

    g_autoptr(GBytes) variables = encode_variables(model);
    if (variables)
        add_section(sections, VARIABLES_SECTION, g_bytes_get_data(variables, NULL),
                    g_bytes_get_size(variables), (Elf64_Shdr){.sh_type = SHT_PROGBITS});

    g_autoptr(GBytes) conventions = conventions_section_encode(model);
    add_section(sections, CONVENTIONS_SECTION, g_bytes_get_data(conventions, NULL),
                g_bytes_get_size(conventions), (Elf64_Shdr){.sh_type = SHT_PROGBITS});

    g_autoptr(dwarf_writer) dwarf = dwarf_writer_create(model);
    dwarf_write_info(dwarf);
    dwarf_write_lines(dwarf);
    dwarf_write_frames(dwarf);
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
        const GString *section = dwarf->sections[i];
        Elf64_Shdr header = {.sh_type = SHT_PROGBITS,
                             .sh_flags = i == DEBUG_STR ? SHF_MERGE | SHF_STRINGS : 0,
                             .sh_entsize = i == DEBUG_STR};
        if (section->len)
            add_section(sections, debug_section_names[i], section->str, section->len, header);
    }

    g_autoptr(GArray) symbols = g_array_new(false, true, sizeof(Elf64_Sym));
    g_autoptr(GString) symbol_names = g_string_new(NULL);
    add_symbols(sections, model, symbols, symbol_names);

    g_autoptr(GMappedFile) file = lay_out(sections, model->bytecode_size, error);
    return file ? seal(file, error) : NULL;
}

bool object_write(const struct model *model, const char *path, GError **error)
{
    g_autoptr(GBytes) object =
        model->object ? g_bytes_ref(model->object) : object_encode(model, error);
    return object &&
           file_write_cache(path, g_bytes_get_data(object, NULL), g_bytes_get_size(object), error);
}
