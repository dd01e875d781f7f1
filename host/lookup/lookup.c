// Opening checks only that the tables lie in the file, so each query checks what it follows.
#include "fueldbg/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/search.h"
#include "host/lookup/index.h"

// What a frame keeps in its private fields.
enum { FRAME_SCOPE, FRAME_FILE, FRAME_START, FRAME_END };

struct fueldbg_lookup {
    struct index_view index;
    void *mapping; // NULL if the memory is the caller's
    size_t mapping_size;
};

enum fueldbg_lookup_status fueldbg_lookup_open_memory(const void *data, size_t size,
                                                      struct fueldbg_lookup **ret)
{
    if ((uintptr_t)data % INDEX_ALIGNMENT != 0) {
        errno = EINVAL;
        return FUELDBG_LOOKUP_SYSTEM_ERROR;
    }
    struct index_view index;
    enum fueldbg_lookup_status status =
        fueldbg_index_find((struct index_bytes){data, size}, &index);
    if (status != FUELDBG_LOOKUP_OK)
        return status;
    struct fueldbg_lookup *lookup = malloc(sizeof *lookup);
    if (!lookup)
        return FUELDBG_LOOKUP_SYSTEM_ERROR;
    *lookup = (struct fueldbg_lookup){.index = index};
    *ret = lookup;
    return FUELDBG_LOOKUP_OK;
}

static enum fueldbg_lookup_status open_mapped(int fd, struct fueldbg_lookup **ret)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return FUELDBG_LOOKUP_SYSTEM_ERROR;
    size_t size = (size_t)file.st_size;
    if (size == 0)
        return FUELDBG_LOOKUP_NOT_ELF;
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED)
        return FUELDBG_LOOKUP_SYSTEM_ERROR;
    enum fueldbg_lookup_status status = fueldbg_lookup_open_memory(mapping, size, ret);
    if (status != FUELDBG_LOOKUP_OK) {
        munmap(mapping, size);
        return status;
    }
    (*ret)->mapping = mapping;
    (*ret)->mapping_size = size;
    return status;
}

enum fueldbg_lookup_status fueldbg_lookup_open(const char *path, struct fueldbg_lookup **ret)
{
    // A pipe cannot be mapped, and opening it could wait for ever.
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        errno = S_ISDIR(file.st_mode) ? EISDIR : ESPIPE;
        return FUELDBG_LOOKUP_SYSTEM_ERROR;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FUELDBG_LOOKUP_SYSTEM_ERROR;
    enum fueldbg_lookup_status status = open_mapped(fd, ret);
    close(fd);
    return status;
}

void fueldbg_lookup_close(struct fueldbg_lookup *lookup)
{
    if (lookup && lookup->mapping)
        munmap(lookup->mapping, lookup->mapping_size);
    free(lookup);
}

const char *fueldbg_lookup_message(enum fueldbg_lookup_status status)
{
    switch (status) {
    case FUELDBG_LOOKUP_OK:
        return "success";
    case FUELDBG_LOOKUP_NOT_FOUND:
        return "not found";
    case FUELDBG_LOOKUP_SYSTEM_ERROR:
        return strerror(errno);
    case FUELDBG_LOOKUP_NOT_ELF:
        return "not a debug object; `fueldbg build` and `fueldbg convert` make those";
    case FUELDBG_LOOKUP_NO_INDEX:
        return "the object has no index";
    case FUELDBG_LOOKUP_NEWER_INDEX:
        return "the object was written by a later release of fueldbg";
    default:
        return "the object is damaged or cut short";
    }
}

static inline bool read_path(const struct index_view *index, const struct index_position *position,
                             struct fueldbg_text *ret)
{
    if (position->line == 0)
        return index_read_text(index, (struct index_text){0}, ret);
    return position->file < index->header->files.count &&
           index_read_text(index, index->files[position->file].path, ret);
}

static inline bool read_names(const struct index_view *index, uint32_t scope,
                              struct fueldbg_frame *frame)
{
    if (scope >= index->header->scopes.count)
        return false;
    const struct index_scope *copy = &index->scopes[scope];
    frame->inlined = copy->parent != INDEX_NONE;
    // Parents come first, so that no chain of callers is a loop.
    return (!frame->inlined || copy->parent < scope) &&
           copy->function < index->header->functions.count &&
           index_read_text(index, index->functions[copy->function].name, &frame->function) &&
           index_read_text(index, copy->linkage_name, &frame->linkage_name);
}

static inline enum fueldbg_lookup_status read_frame(const struct index_view *index, uint32_t scope,
                                                    const struct index_position *position,
                                                    uint32_t discriminator,
                                                    struct fueldbg_frame *frame)
{
    bool placed = position->line != 0;
    frame->line = position->line;
    frame->column = placed ? position->column : 0;
    frame->discriminator = discriminator;
    frame->private_fields[FRAME_SCOPE] = scope;
    frame->private_fields[FRAME_FILE] = placed ? position->file : INDEX_NONE;
    frame->private_fields[FRAME_START] = position->start;
    frame->private_fields[FRAME_END] = position->end;
    if (scope == INDEX_NONE) {
        frame->function = frame->linkage_name = (struct fueldbg_text){"", 0};
        frame->inlined = false;
    } else if (!read_names(index, scope, frame)) {
        return FUELDBG_LOOKUP_DAMAGED;
    }
    return read_path(index, position, &frame->file) ? FUELDBG_LOOKUP_OK : FUELDBG_LOOKUP_DAMAGED;
}

enum fueldbg_lookup_status fueldbg_lookup_address(const struct fueldbg_lookup *lookup,
                                                  uint64_t address, struct fueldbg_frame *ret)
{
    const struct index_view *index = &lookup->index;
    if (address / INDEX_INSTRUCTION_SIZE >= index->header->rows.count)
        return FUELDBG_LOOKUP_NOT_FOUND;
    const struct index_row *row = &index->rows[address / INDEX_INSTRUCTION_SIZE];
    if (row->scope == INDEX_NONE && row->position.line == 0)
        return FUELDBG_LOOKUP_NOT_FOUND;
    return read_frame(index, row->scope, &row->position, row->discriminator, ret);
}

enum fueldbg_lookup_status fueldbg_lookup_alternative(const struct fueldbg_lookup *lookup,
                                                      uint64_t address, uint32_t number,
                                                      struct fueldbg_frame *ret)
{
    const struct index_view *index = &lookup->index;
    const struct index_header *header = index->header;
    if (number == 0 || address > UINT32_MAX)
        return fueldbg_lookup_address(lookup, address, ret);
    uint64_t found =
        (uint64_t)FIRST_ABOVE(index->twins, header->twins.count, high, (uint32_t)address) + number -
        1;
    if (found >= header->twins.count || index->twins[found].low > address)
        return FUELDBG_LOOKUP_NOT_FOUND;
    const struct index_twin *twin = &index->twins[found];
    uint64_t at = twin->first_row + (address - twin->low) / INDEX_INSTRUCTION_SIZE;
    if (at >= (uint64_t)header->rows.count + header->twin_rows.count)
        return FUELDBG_LOOKUP_DAMAGED;
    const struct index_row *row = &index->rows[at];
    return read_frame(index, row->scope, &row->position, row->discriminator, ret);
}

void fueldbg_lookup_prefetch(const struct fueldbg_lookup *lookup, uint64_t address)
{
    if (address / INDEX_INSTRUCTION_SIZE < lookup->index.header->rows.count)
        __builtin_prefetch(&lookup->index.rows[address / INDEX_INSTRUCTION_SIZE]);
}

enum fueldbg_lookup_status fueldbg_lookup_caller(const struct fueldbg_lookup *lookup,
                                                 struct fueldbg_frame *frame)
{
    if (!frame->inlined)
        return FUELDBG_LOOKUP_NOT_FOUND;
    const struct index_scope *copy = &lookup->index.scopes[frame->private_fields[FRAME_SCOPE]];
    return read_frame(&lookup->index, copy->parent, &copy->call, copy->discriminator, frame);
}

enum fueldbg_lookup_status fueldbg_lookup_function(const struct fueldbg_lookup *lookup,
                                                   const struct fueldbg_frame *frame,
                                                   struct fueldbg_function *ret)
{
    if (frame->private_fields[FRAME_SCOPE] == INDEX_NONE)
        return FUELDBG_LOOKUP_NOT_FOUND;
    const struct index_view *index = &lookup->index;
    const struct index_scope *copy = &index->scopes[frame->private_fields[FRAME_SCOPE]];
    const struct index_position *declaration = &index->functions[copy->function].declaration;
    struct fueldbg_text file;
    if (!read_path(index, declaration, &file))
        return FUELDBG_LOOKUP_DAMAGED;
    *ret = (struct fueldbg_function){file, declaration->line, copy->low, copy->high,
                                     copy->range_count == 1};
    return FUELDBG_LOOKUP_OK;
}

enum fueldbg_lookup_status fueldbg_lookup_source(const struct fueldbg_lookup *lookup,
                                                 const struct fueldbg_frame *frame,
                                                 struct fueldbg_source *ret)
{
    uint32_t file = frame->private_fields[FRAME_FILE];
    if (file == INDEX_NONE || lookup->index.files[file].text.offset == 0)
        return FUELDBG_LOOKUP_NOT_FOUND;
    struct fueldbg_source source = {.start = frame->private_fields[FRAME_START],
                                    .end = frame->private_fields[FRAME_END]};
    if (!index_read_text(&lookup->index, lookup->index.files[file].text, &source.text) ||
        source.start > source.end || source.end > source.text.length)
        return FUELDBG_LOOKUP_DAMAGED;
    *ret = source;
    return FUELDBG_LOOKUP_OK;
}

static bool is_same(struct fueldbg_text a, struct fueldbg_text b)
{
    return a.length == b.length && a.length > 0 && memcmp(a.data, b.data, a.length) == 0;
}

enum fueldbg_lookup_status fueldbg_lookup_name(const struct fueldbg_lookup *lookup,
                                               struct fueldbg_text name, uint64_t *address_ret)
{
    const struct index_view *index = &lookup->index;
    const struct index_scope *found = NULL;
    for (uint32_t i = 0; i < index->header->scopes.count; i++) {
        const struct index_scope *copy = &index->scopes[i];
        if (copy->parent != INDEX_NONE || copy->range_count == 0)
            continue;
        struct fueldbg_frame frame;
        if (!read_names(index, i, &frame))
            return FUELDBG_LOOKUP_DAMAGED;
        if (is_same(name, frame.linkage_name)) {
            found = copy;
            break;
        }
        if (!found && is_same(name, frame.function))
            found = copy;
    }
    if (!found)
        return FUELDBG_LOOKUP_NOT_FOUND;
    *address_ret = found->low;
    return FUELDBG_LOOKUP_OK;
}
