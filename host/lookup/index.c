#include "host/lookup/index.h"

#include <string.h>

#include "common/os/elf.h"

static bool lies_in(struct index_bytes whole, uint64_t offset, uint64_t size)
{
    return offset <= whole.size && size <= whole.size - offset;
}

static bool read_section(struct index_bytes file, const Elf64_Shdr *header, struct index_bytes *ret)
{
    if (header->sh_type == SHT_NOBITS || !lies_in(file, header->sh_offset, header->sh_size))
        return false;
    *ret = (struct index_bytes){file.data + header->sh_offset, header->sh_size};
    return true;
}

// By hand, because loading libelf would take longer than the rest of a lookup.
enum fueldbg_lookup_status fueldbg_elf_section(struct index_bytes file, const char *name,
                                               struct index_bytes *ret)
{
    if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return FUELDBG_LOOKUP_NOT_ELF;
    if (file.size < sizeof(Elf64_Ehdr))
        return FUELDBG_LOOKUP_DAMAGED;
    const Elf64_Ehdr *elf = (const Elf64_Ehdr *)file.data;
    if (elf->e_ident[EI_CLASS] != ELFCLASS64 || elf->e_ident[EI_DATA] != ELFDATA2LSB)
        return FUELDBG_LOOKUP_NOT_FOUND;
    if (elf->e_shentsize != sizeof(Elf64_Shdr) || elf->e_shstrndx >= elf->e_shnum ||
        elf->e_shoff % _Alignof(Elf64_Shdr) != 0 ||
        !lies_in(file, elf->e_shoff, elf->e_shnum * sizeof(Elf64_Shdr)))
        return FUELDBG_LOOKUP_DAMAGED;
    const Elf64_Shdr *headers = (const Elf64_Shdr *)(file.data + elf->e_shoff);
    struct index_bytes names;
    if (!read_section(file, &headers[elf->e_shstrndx], &names))
        return FUELDBG_LOOKUP_DAMAGED;
    size_t size = strlen(name) + 1;
    for (size_t i = 0; i < elf->e_shnum; i++) {
        if (lies_in(names, headers[i].sh_name, size) &&
            memcmp(names.data + headers[i].sh_name, name, size) == 0)
            return read_section(file, &headers[i], ret) ? FUELDBG_LOOKUP_OK
                                                        : FUELDBG_LOOKUP_DAMAGED;
    }
    return FUELDBG_LOOKUP_NOT_FOUND;
}

static const void *find_table(struct index_bytes section, struct index_table table, size_t size)
{
    bool sound = table.offset % INDEX_ALIGNMENT == 0 &&
                 lies_in(section, table.offset, (uint64_t)table.count * size);
    return sound ? section.data + table.offset : NULL;
}

enum fueldbg_lookup_status fueldbg_index_view(struct index_bytes section, struct index_view *ret)
{
    if (section.size < sizeof(struct index_header) || (uintptr_t)section.data % INDEX_ALIGNMENT)
        return FUELDBG_LOOKUP_DAMAGED;
    const struct index_header *header = (const struct index_header *)section.data;
    if (memcmp(header->magic, INDEX_MAGIC, sizeof header->magic) != 0 || header->version == 0)
        return FUELDBG_LOOKUP_DAMAGED;
    if (header->version > INDEX_VERSION)
        return FUELDBG_LOOKUP_NEWER_INDEX;
    struct index_view view = {
        .section = section,
        .header = header,
        .files = find_table(section, header->files, sizeof *view.files),
        .functions = find_table(section, header->functions, sizeof *view.functions),
        .scopes = find_table(section, header->scopes, sizeof *view.scopes),
        .rows = find_table(section, header->rows, sizeof *view.rows),
        .tests = find_table(section, header->tests, sizeof *view.tests),
        .twins = find_table(section, header->twins, sizeof *view.twins),
        .twin_calls = find_table(section, header->twin_calls, sizeof *view.twin_calls),
    };
    if (!view.files || !view.functions || !view.scopes || !view.rows || !view.tests ||
        !view.twins || !view.twin_calls)
        return FUELDBG_LOOKUP_DAMAGED;
    if (header->twin_rows.count &&
        find_table(section, header->twin_rows, sizeof *view.rows) != view.rows + header->rows.count)
        return FUELDBG_LOOKUP_DAMAGED;
    *ret = view;
    return FUELDBG_LOOKUP_OK;
}

enum fueldbg_lookup_status fueldbg_index_find(struct index_bytes file, struct index_view *ret)
{
    struct index_bytes section;
    enum fueldbg_lookup_status status = fueldbg_elf_section(file, INDEX_SECTION, &section);
    if (status == FUELDBG_LOOKUP_NOT_FOUND)
        return FUELDBG_LOOKUP_NO_INDEX;
    return status == FUELDBG_LOOKUP_OK ? fueldbg_index_view(section, ret) : status;
}
