#include "firmware-sim/supplier.h"

#include <errno.h>
#include <stdio.h>

#include "common/file.h"
#include "common/text.h"

struct supplier {
    struct vm_supplier public;
    FILE *stream;
    struct chain_state *state;
    struct block_context *block;
};

static const struct json *ask(struct supplier *supplier, const struct state_key *key,
                              struct arena *arena)
{
    g_autoptr(GString) question = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(question);
    state_key_write_json(writer, NULL, key);
    g_string_append_c(question, '\n');
    if (!file_write_all(fileno(supplier->stream), question->str, question->len))
        return NULL;
    g_autofree char *line = NULL;
    ssize_t length = getline(&line, &(size_t){0}, supplier->stream);
    return length > 0 ? json_parse(arena, line, (size_t)length, NULL) : NULL;
}

static bool keep(struct supplier *supplier, const struct state_key *key, const struct json *value)
{
    if (key->kind == STATE_BLOCK)
        return block_context_add_header(supplier->block, value, NULL);
    g_autoptr(GByteArray) parsed =
        json_string(value) ? text_parse_hex(value->text, value->length) : NULL;
    g_autoptr(GBytes) bytes = parsed ? g_byte_array_free_to_bytes(g_steal_pointer(&parsed)) : NULL;
    return (bytes || value->type == JSON_NULL) &&
           chain_state_record(supplier->state, key, bytes, NULL);
}

static bool supply(struct vm_supplier *public, const struct state_key *key)
{
    struct supplier *supplier = (struct supplier *)public;
    g_autoptr(arena) scratch = arena_create();
    const struct json *answer = ask(supplier, key, scratch);
    const struct json *value = json_get(answer, "value");
    g_free(public->refusal);
    public->refusal = g_strdup(json_string(json_get(answer, "refusal")));
    return value && keep(supplier, key, value);
}

struct vm_supplier *supplier_create(int fd, struct chain_state *state, struct block_context *block,
                                    GError **error)
{
    FILE *stream = fdopen(fd, "r");
    if (!stream)
        return error_null(error, "cannot ask on descriptor %d: %s", fd, g_strerror(errno));
    struct supplier *supplier = g_new(struct supplier, 1);
    *supplier = (struct supplier){{.supply = supply}, stream, state, block};
    return &supplier->public;
}

void supplier_destroy(struct vm_supplier *supplier)
{
    if (!supplier)
        return;
    (void)fclose(((struct supplier *)supplier)->stream);
    g_free(supplier->refusal);
    g_free(supplier);
}
